//! Decides which values may go into a model or a message, both of which get shared.
//!
//! No list of secrets is complete, so a text is hidden unless it is one of a few recurring
//! choices. Names are a second guard, which covers numbers too.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::TextUsage;
use crate::credentials::{
    MASK, Secrecy, find_credentials, looks_like_words, looks_random, names_itself, secrecy,
};
use crate::log::Log;
use crate::state::{State, Value};

/// A smaller number is a count or a flag, unless it is in an array.
const MIN_CODE: f64 = 100.0;
/// A shorter secret would occur inside other values by chance.
const MIN_PART: usize = 4;
/// Random letters and digits in a variable's name are a map's key from this length.
const MIN_KEY: usize = 8;
/// So are digits alone from this length, such as a card's number.
const MIN_NUMERIC_KEY: usize = 12;

/// What some states tell of which values are secret.
#[derive(Default)]
pub(crate) struct Secrets<'a> {
    /// The variables that the user named, of which nothing is hidden.
    kept: BTreeSet<&'a str>,
    /// Each variable with each of its choices.
    choices: FxHashSet<(&'a str, &'a str)>,
    /// The variables that are secret by name, or that hold a copy of a secret array.
    guarded: FxHashMap<&'a str, Secrecy>,
    /// The values of those, which are as secret in any other variable.
    texts: FxHashSet<&'a str>,
    codes: FxHashSet<i64>,
}

impl<'a> Secrets<'a> {
    pub fn of(log: &'a Log, kept: impl Iterator<Item = &'a str>) -> Self {
        let mut secrets = Self::among(log.states.iter(), kept);
        for (name, usage) in TextUsage::of(log) {
            secrets.allow(name, usage.choices());
            for text in usage.texts() {
                let found = find_credentials(text).into_iter();
                secrets.texts.extend(found.map(|range| &text[range]));
            }
        }
        secrets
    }

    /// For states outside a log. They are too few to tell which texts are choices.
    pub fn among(
        states: impl Iterator<Item = &'a State> + Clone,
        kept: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut secrets = Self {
            kept: kept.collect(),
            ..Self::default()
        };
        let mut arrays = FxHashSet::default();
        for (name, value) in states.clone().flat_map(State::iter) {
            let entry = secrets.guarded.entry(name);
            let secrecy = *entry.or_insert_with(|| secrecy(name));
            let elements = value.as_array().unwrap_or_default();
            if secrecy == Secrecy::None || secrets.kept.contains(name) {
                secrets.note_arguments(elements);
                continue;
            }
            if elements.len() >= MIN_PART {
                arrays.insert(value);
            }
            let has_codes = secrecy == Secrecy::Secret || !elements.is_empty();
            value.visit_scalars(&mut |value| {
                secrets.texts.extend(value.as_str());
                let code = value.as_int().filter(|&it| it as f64 >= MIN_CODE);
                secrets.codes.extend(code.filter(|_| has_codes));
            });
        }
        if !arrays.is_empty() {
            let copies = states.flat_map(State::iter);
            let copies = copies.filter(|(_, value)| arrays.contains(value));
            (secrets.guarded).extend(copies.map(|(name, _)| (name, Secrecy::Secret)));
        }
        secrets
    }

    /// Notes the `x` of `["--password", "x"]`.
    fn note_arguments(&mut self, arguments: &'a [Value]) {
        let is_flag = |text: &str| text.starts_with("--") && secrecy(text) != Secrecy::None;
        for two in arguments.windows(2) {
            if two[0].as_str().is_some_and(is_flag) {
                self.texts.extend(two[1].as_str());
            }
        }
    }

    /// Takes some texts as the choices of a variable.
    pub fn allow(&mut self, name: &'a str, texts: impl IntoIterator<Item = &'a str>) {
        self.choices.extend(texts.into_iter().map(|it| (name, it)));
    }

    fn secrecy(&self, name: &str) -> Secrecy {
        match self.kept.contains(name) {
            true => Secrecy::None,
            false => (self.guarded.get(name).copied()).unwrap_or_else(|| secrecy(name)),
        }
    }

    /// Whether a text has a secret in it. It must be short, since each part is looked up.
    fn is_copy(&self, text: &str) -> bool {
        let starts = 0..text.len();
        let ranges = starts.flat_map(|at| (at + MIN_PART..=text.len()).map(move |end| at..end));
        let mut parts = ranges.filter_map(|range| text.get(range)).chain([text]);
        parts.any(|part| {
            self.texts.contains(part) || part.parse().is_ok_and(|it| self.codes.contains(&it))
        })
    }

    /// Whether a text passes every test for being shown, other than that it is a choice.
    pub fn is_harmless(&self, name: &str, text: &str) -> bool {
        self.secrecy(name) == Secrecy::None
            && looks_like_words(text)
            && find_credentials(text).is_empty()
            && !names_itself(text)
            && !self.is_copy(text)
    }

    /// Whether a value of a variable may be shown. `is_element` if it is inside that value.
    pub fn shows(&self, name: &str, value: &Value, is_element: bool) -> bool {
        match value {
            _ if self.kept.contains(name) => true,
            Value::Null | Value::Bool(_) => true,
            Value::Array(elements) => elements.iter().all(|it| self.shows(name, it, true)),
            Value::Text(text) if text.is_empty() => true,
            Value::Text(text) => {
                self.choices.contains(&(name, &**text)) && self.is_harmless(name, text)
            }
            Value::Int(_) | Value::Float(_) => {
                let is_small = value.as_float().is_some_and(|it| it.abs() < MIN_CODE);
                let is_allowed = match self.secrecy(name) {
                    Secrecy::None => true,
                    Secrecy::Plural => !is_element,
                    Secrecy::Secret => !is_element && is_small,
                };
                is_allowed && !value.as_int().is_some_and(|it| self.codes.contains(&it))
            }
        }
    }

    /// A value for a message, with `***` for what is hidden.
    pub fn display(&self, name: &str, value: &Value, is_element: bool) -> String {
        match value {
            Value::Array(elements) => {
                let elements = elements.iter().map(|it| self.display(name, it, true));
                format!("[{}]", Vec::from_iter(elements).join(", "))
            }
            _ if self.shows(name, value, is_element) => value.to_string(),
            Value::Text(_) => format!("{MASK:?}"),
            _ => MASK.into(),
        }
    }

    /// Whether a variable's name may be shown. The keys of a map are parts of names, as in
    /// `sessions.f3a9c1d27b.user`, and they may be secrets.
    pub fn shows_name(&self, name: &str) -> bool {
        let parts = Vec::from_iter(name.split('.'));
        let is_secret_key = |two: &[&str]| {
            let (map, key) = (two[0], two[1]);
            let holds_secrets = secrecy(map) == Secrecy::Plural || map.ends_with("sessions");
            let is_name = looks_like_words(key) || secrecy(key) != Secrecy::None;
            (holds_secrets && !is_name)
                || (key.len() >= MIN_NUMERIC_KEY && key.bytes().all(|it| it.is_ascii_digit()))
                || (key.len() > MIN_PART && self.texts.contains(key))
                || key.parse().is_ok_and(|it| self.codes.contains(&it))
        };
        self.kept.contains(name)
            || !(looks_random(name, MIN_KEY)
                || !find_credentials(name).is_empty()
                || parts.windows(2).any(is_secret_key))
    }

    /// A variable's name for a message.
    pub fn display_name<'n>(&self, name: &'n str) -> &'n str {
        if self.shows_name(name) { name } else { MASK }
    }
}
