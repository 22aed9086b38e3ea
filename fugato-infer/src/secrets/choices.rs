//! Counts how the texts of each variable come and go, to find its few recurring choices.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::credentials::looks_like_words;
use crate::log::Log;
use crate::state::{State, Value};

/// The most texts that a variable with choices has.
pub(crate) const MAX_CHOICES: usize = 12;

/// What a log shows of the texts of one variable.
#[derive(Default)]
pub(super) struct TextUsage<'a> {
    /// How often it took a value.
    changes: usize,
    /// Counting stops once there are more than `MAX_CHOICES`.
    texts: BTreeMap<&'a str, TextCounts>,
}

#[derive(Default)]
struct TextCounts {
    /// How many of the variable's values had the text.
    present: usize,
    /// How many of those came after a value without it.
    arrivals: usize,
}

fn texts(value: Option<&Value>) -> BTreeSet<&str> {
    let mut texts = BTreeSet::new();
    if let Some(value) = value {
        value.visit_scalars(&mut |it| texts.extend(it.as_str()));
    }
    texts
}

impl<'a> TextUsage<'a> {
    /// One for each variable that has texts or arrays.
    pub fn of(log: &'a Log) -> FxHashMap<&'a str, Self> {
        let mut all = FxHashMap::<_, Self>::default();
        for trace in &log.traces {
            let observations = trace.events.iter().map(|event| event.after);
            let observations = [trace.initial].into_iter().chain(observations);
            let mut before: Option<&State> = None;
            for state in observations.filter_map(|it| log.state(it)) {
                for (name, value) in state.iter() {
                    if matches!(value, Value::Text(_) | Value::Array(_)) {
                        let old = before.and_then(|it| it.get(name));
                        all.entry(name).or_default().add(old, value);
                    }
                }
                before = Some(state);
            }
        }
        all
    }

    fn add(&mut self, old: Option<&'a Value>, new: &'a Value) {
        if self.texts.len() > MAX_CHOICES || old == Some(new) {
            return;
        }
        self.changes += 1;
        let old = texts(old);
        for text in texts(Some(new)).into_iter().take(MAX_CHOICES + 1) {
            let counts = self.texts.entry(text).or_default();
            counts.present += 1;
            counts.arrivals += usize::from(!old.contains(text));
        }
    }

    /// Some of its texts, or all if they are few.
    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.texts.keys().copied()
    }

    /// The words that go away and come back, if there are several, and little else.
    pub fn choices(&self) -> Vec<&'a str> {
        let words = Vec::from_iter(self.texts.iter().filter(|(it, _)| looks_like_words(it)));
        let recurs = |counts: &TextCounts| counts.arrivals > 1 && counts.present < self.changes;
        let recurring = words.iter().filter(|(_, counts)| recurs(counts));
        let choices = Vec::from_iter(recurring.map(|(text, _)| **text));
        // An empty text is no alternative: a key is empty until it is set.
        let are_several = choices.iter().filter(|it| !it.is_empty()).count() > 1;
        let are_few = self.texts.len() <= MAX_CHOICES;
        match are_several && are_few && 2 * words.len() > self.texts.len() {
            true => choices,
            false => Vec::new(),
        }
    }
}
