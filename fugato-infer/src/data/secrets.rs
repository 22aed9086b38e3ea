//! Keeps passwords and keys out of a model, which is likely to be shared.

use rustc_hash::FxHashSet;

use super::domains::Domain;
use super::{Findings, Invariant};
use crate::{Log, Value};

/// A variable whose name has one of these, apart from case and punctuation, is secret.
const NAMES: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "privatekey",
    "authorization",
    "cookie",
    "credential",
];
/// So is one whose name ends in one of these.
const ENDINGS: [&str; 4] = ["pin", "passcode", "otp", "cvv"];
/// A smaller number is a count or a flag, and no secret.
const LEAST_CODE: i64 = 100;
/// Text this long that has letters and digits and no spaces is secret anywhere.
const KEY_LENGTH: usize = 20;

fn looks_like_a_key(text: &str) -> bool {
    text.len() >= KEY_LENGTH
        && !text.contains(char::is_whitespace)
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(char::is_alphabetic)
}

/// Whether a variable's texts are secret, and whether its numbers are. Those of `tokens` or
/// `secret_count` are not.
fn secrecy(name: &str) -> (bool, bool) {
    let letters = name
        .replace(|c: char| !c.is_alphabetic(), "")
        .to_lowercase();
    let is_code = NAMES
        .iter()
        .chain(&ENDINGS)
        .any(|word| letters.ends_with(word));
    (
        is_code || NAMES.iter().any(|word| letters.contains(word)),
        is_code,
    )
}

/// Visits a value, or each that an array holds.
fn scalars<'a>(value: &'a Value, found: &mut impl FnMut(&'a Value)) {
    match value {
        Value::Array(elements) => elements.iter().for_each(|it| scalars(it, found)),
        _ => found(value),
    }
}

/// The values of the secret variables, which are as secret in any other.
#[derive(Default)]
struct Secrets<'a> {
    texts: FxHashSet<&'a str>,
    codes: FxHashSet<i64>,
}

impl<'a> Secrets<'a> {
    fn of<'n>(log: &'a Log, names: impl Iterator<Item = &'n String>) -> Self {
        let mut secrets = Self::default();
        for name in names {
            let (true, has_codes) = secrecy(name) else {
                continue;
            };
            for value in log.states.iter().filter_map(|state| state.get(name)) {
                scalars(value, &mut |value| match *value {
                    Value::Text(ref text) if !text.is_empty() => _ = secrets.texts.insert(text),
                    Value::Int(code @ LEAST_CODE..) if has_codes => _ = secrets.codes.insert(code),
                    _ => {}
                });
            }
        }
        secrets
    }

    fn has_text(&self, text: &str) -> bool {
        self.texts.contains(text) || looks_like_a_key(text)
    }

    fn are_in(&self, value: &Value) -> bool {
        let mut found = false;
        scalars(value, &mut |value| {
            found |= match value {
                Value::Text(text) => self.has_text(text),
                _ => value.as_int().is_some_and(|int| self.codes.contains(&int)),
            }
        });
        found
    }
}

/// Drops the invariants and remembered values that would give a secret away.
pub(super) fn redact(findings: &mut Findings, log: &Log) {
    let secrets = Secrets::of(log, findings.domains.0.keys());
    let is_safe = |it: &Invariant| !it.form.values().iter().any(|value| secrets.are_in(value));
    findings.everywhere.retain(is_safe);
    for constraint in findings.edges.iter_mut().chain([&mut findings.initial]) {
        *constraint = constraint.filtered(is_safe);
    }
    for mut domain in findings.domains.0.values_mut().map(Some) {
        while let Some(Domain {
            texts,
            range,
            elements,
            ..
        }) = domain
        {
            texts.retain(|text| !secrets.has_text(text));
            if let Some([low, high]) = range {
                if secrets.are_in(low) {
                    *low = Value::Int(0);
                }
                if let Some(code) = high.as_int().filter(|_| secrets.are_in(high)) {
                    // Only the number of its digits shows.
                    *high = Value::Int(10i64.saturating_pow(code.ilog10() + 1) - 1);
                }
            }
            domain = elements.as_deref_mut();
        }
    }
}
