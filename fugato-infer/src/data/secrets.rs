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
/// So is text this long that has letters and digits and no spaces.
const KEY_LENGTH: usize = 20;

fn looks_like_a_key(text: &str) -> bool {
    text.len() >= KEY_LENGTH
        && !text.contains(char::is_whitespace)
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(char::is_alphabetic)
}

fn texts<'a>(value: &'a Value, found: &mut impl FnMut(&'a str)) {
    match value {
        Value::Text(text) => found(text),
        Value::Array(elements) => elements.iter().for_each(|it| texts(it, found)),
        _ => {}
    }
}

/// Drops the invariants and remembered texts that would give a secret away.
pub(super) fn redact(findings: &mut Findings, log: &Log) {
    let is_secret = |name: &&String| {
        let letters = name
            .replace(|c: char| !c.is_alphabetic(), "")
            .to_lowercase();
        NAMES.iter().any(|word| letters.contains(word))
    };
    let names = Vec::from_iter(findings.domains.0.keys().filter(is_secret));
    let mut secrets = FxHashSet::default();
    let values = log
        .states
        .iter()
        .flat_map(|it| names.iter().filter_map(|name| it.get(name)));
    values.for_each(|value| {
        texts(value, &mut |text| {
            secrets.extend((!text.is_empty()).then_some(text))
        })
    });
    let is_private = |text: &str| secrets.contains(text) || looks_like_a_key(text);

    let is_safe = |invariant: &Invariant| {
        let mut is_safe = true;
        for value in invariant.form.values() {
            texts(value, &mut |text| is_safe &= !is_private(text));
        }
        is_safe
    };
    findings.everywhere.retain(is_safe);
    for constraint in findings.edges.iter_mut().chain([&mut findings.initial]) {
        *constraint = constraint.filtered(is_safe);
    }
    for mut domain in findings.domains.0.values_mut().map(Some) {
        while let Some(Domain {
            texts, elements, ..
        }) = domain
        {
            texts.retain(|text| !is_private(text));
            domain = elements.as_deref_mut();
        }
    }
}
