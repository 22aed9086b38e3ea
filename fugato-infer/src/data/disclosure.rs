//! Applies the rules about secrets to invariants, domains and messages.

use super::domains::{Domain, Domains};
use super::formula::{Formula, Side};
use super::invariant::Invariant;
use super::term::{Term, View};
use crate::log::Log;
use crate::secrets::Secrets;
use crate::state::{State, Value};

impl Formula {
    /// Whether it gives no secret away. `name` gives the name of a term's variable.
    pub(super) fn is_public<'a>(
        &self,
        secrets: &Secrets<'_>,
        name: &impl Fn(Term) -> &'a str,
    ) -> bool {
        let shows = |term: Term, value: &Value| {
            term.view == View::Size || secrets.shows(name(term), value, term.view != View::Whole)
        };
        match self {
            Self::Exactly(_, condition) => condition.is_public(secrets, name),
            // The constant of `pin == tries + 4821` says as much as a value would.
            Self::Compare(_, _, Side::Sum(_, constant)) => {
                (self.terms().into_iter()).all(|term| shows(term, &constant.value()))
            }
            _ => self.values().iter().all(|it| shows(self.subject(), it)),
        }
    }
}

impl Domain {
    /// Forgets the values of a variable that may not be shown.
    pub(super) fn redact(&mut self, name: &str, secrets: &Secrets<'_>, is_element: bool) {
        let shows = |value: &Value| secrets.shows(name, value, is_element);
        self.texts.retain(|text| shows(&text.as_str().into()));
        if let Some([low, high]) = &mut self.range {
            // Only the number of digits shows.
            let nines = |end: &Value| {
                let size = end.as_float().unwrap_or(0.0).abs() as i64;
                10i64.saturating_pow(size.max(1).ilog10() + 1) - 1
            };
            if !shows(low) {
                *low = Value::Int(if *low < Value::Int(0) { -nines(low) } else { 0 });
            }
            if !shows(high) {
                *high = Value::Int(nines(high));
            }
        }
        if let Some(elements) = &mut self.elements {
            elements.redact(name, secrets, true);
        }
    }
}

impl Domains {
    fn kept(&self) -> impl Iterator<Item = &str> {
        let kept = self.0.iter().filter(|(_, domain)| domain.kept);
        kept.map(|(name, _)| name.as_str())
    }

    /// What messages about a log may show: its own choices, and those of the model.
    pub fn secrets_of<'a>(&'a self, log: &'a Log) -> Secrets<'a> {
        self.with_choices(Secrets::of(log, self.kept().chain(log.kept())))
    }

    /// What a message about one step may show.
    pub fn secrets_around<'a>(
        &'a self,
        before: Option<&'a State>,
        after: &'a State,
    ) -> Secrets<'a> {
        let states = before.into_iter().chain([after]);
        self.with_choices(Secrets::among(states, self.kept()))
    }

    fn with_choices<'a>(&'a self, mut secrets: Secrets<'a>) -> Secrets<'a> {
        for (name, domain) in &self.0 {
            for texts in [&domain.texts, &domain.inner().texts] {
                // A file of version 2 also has texts that never changed.
                if texts.len() > 1 {
                    secrets.allow(name, texts.iter().map(String::as_str));
                }
            }
        }
        secrets
    }
}

impl Invariant {
    /// Says that some states break it, and shows no variables but its own.
    pub(crate) fn violation(
        &self,
        before: Option<&State>,
        after: &State,
        secrets: &Secrets<'_>,
    ) -> String {
        let terms = self.formula.terms();
        let show = |state: &State, old: bool| {
            let is_used = |index| terms.iter().any(|it| it.variable == index && it.old == old);
            let names = self.variables().enumerate().filter(|&(at, _)| is_used(at));
            let pairs = names.filter_map(|(_, name)| {
                let value = secrets.display(name, state.get(name)?, false);
                Some(format!("{}: {value}", secrets.display_name(name)))
            });
            Vec::from_iter(pairs).join(", ")
        };
        let old = before.map(|it| show(it, true)).unwrap_or_default();
        let (new, text) = (show(after, false), self.masked(secrets));
        match (old.is_empty(), new.is_empty()) {
            (true, _) => format!("`{text}` is false of {{{new}}}"),
            (false, true) => format!("`{text}` is false of the state before, {{{old}}}"),
            (false, false) => format!("`{text}` is false of {{{new}}}, which was {{{old}}}"),
        }
    }

    /// Its text without the secrets that an edited file, or one of version 2, may have.
    fn masked(&self, secrets: &Secrets<'_>) -> String {
        let subject = match &self.formula {
            Formula::Exactly(_, condition) => condition.subject(),
            formula => formula.subject(),
        };
        let (name, mut text) = (&*self.names[subject.variable], self.to_string());
        for value in self.formula.values() {
            let is_harmless = (value.as_str()).is_some_and(|it| secrets.is_harmless(name, it));
            if subject.view != View::Size && !is_harmless {
                let shown = secrets.display(name, value, subject.view != View::Whole);
                let written = value.to_string();
                // A value comes after the name, which may have the same digits.
                if let Some(at) = text.rfind(&written) {
                    text.replace_range(at..at + written.len(), &shown);
                }
            }
        }
        (self.variables()).fold(text, |text, it| text.replace(it, secrets.display_name(it)))
    }
}
