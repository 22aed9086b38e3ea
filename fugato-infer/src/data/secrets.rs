//! Keeps passwords and keys out of a model, which is likely to be shared.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::domains::Domain;
use super::{Findings, Invariant};
use crate::{Log, State, Value};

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
/// A shorter secret is inside other texts by chance.
const LEAST_PART: usize = 4;
/// A secret is known by this many bytes, which keeps the search for it linear.
const PREFIX: usize = 32;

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

/// The password of each URL in a text, as in `pg://user:password@host`.
fn url_passwords(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        let url = rest.split(char::is_whitespace).next()?;
        let (user, rest) = url.split_once(':')?;
        // A careless password has `/` or `@` in it, but `host:80/@me` has none.
        let authority = rest.split(['/', '?', '#']).next()?;
        let is_port = authority.bytes().all(|it| it.is_ascii_digit());
        let (password, _) = (authority.rsplit_once('@')).or_else(|| rest.split_once('@'))?;
        let is_login = !user.contains(['/', '?', '#', '[']) && !is_port;
        (is_login && !password.is_empty()).then_some(password)
    })
}

/// Whether a text gives a value to a secret name, as `?token=x` and `{"password":"x"}` do.
fn assigns_a_secret(text: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let parts = text.split(['=', ':']);
    parts.clone().zip(parts.skip(1)).any(|(before, after)| {
        let before = before.trim_end_matches([' ', '"', '\'', '\\']);
        let name = before.rsplit(|c| !is_name(c)).next().unwrap_or_default();
        !after.trim().is_empty() && secrecy(name).0
    })
}

/// The values of the secret variables, which are as secret in any other.
#[derive(Default)]
struct Secrets<'a> {
    /// The beginning of each text, and the digits of each code.
    texts: FxHashSet<Cow<'a, [u8]>>,
    /// Those of the texts that count inside another.
    lengths: BTreeSet<usize>,
    codes: FxHashSet<i64>,
}

impl<'a> Secrets<'a> {
    fn of(log: &'a Log) -> Self {
        let (mut secrets, mut names) = (Self::default(), FxHashMap::default());
        for (name, value) in log.states.iter().flat_map(State::iter) {
            if !matches!(
                value,
                Value::Text(_) | Value::Array(_) | Value::Int(LEAST_CODE..)
            ) {
                continue;
            }
            let (has_texts, has_codes) = *names.entry(name).or_insert_with(|| secrecy(name));
            scalars(value, &mut |value| match *value {
                Value::Text(ref text) if text.is_empty() => {}
                Value::Text(ref text) => {
                    let own = has_texts.then_some(&**text);
                    let inner = text.contains('@').then(|| url_passwords(text));
                    for text in own.into_iter().chain(inner.into_iter().flatten()) {
                        secrets.add(text.as_bytes()[..text.len().min(PREFIX)].into());
                    }
                }
                Value::Int(code @ LEAST_CODE..) if has_codes && secrets.codes.insert(code) => {
                    secrets.add(code.to_string().into_bytes().into());
                }
                _ => {}
            });
        }
        secrets
    }

    fn add(&mut self, text: Cow<'a, [u8]>) {
        (self.lengths).extend(Some(text.len()).filter(|&it| it >= LEAST_PART));
        self.texts.insert(text);
    }

    fn has_text(&self, text: &str) -> bool {
        let is_known = |part: &[u8]| self.texts.contains(part);
        is_known(text.as_bytes())
            || looks_like_a_key(text)
            || assigns_a_secret(text)
            || (self.lengths.iter()).any(|&length| text.as_bytes().windows(length).any(is_known))
            || url_passwords(text).next().is_some()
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
    let secrets = Secrets::of(log);
    let is_safe = |it: &Invariant| !it.form.values().iter().any(|value| secrets.are_in(value));
    let others = [&mut findings.initial, &mut findings.everywhere];
    for constraint in findings.edges.iter_mut().chain(others) {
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
