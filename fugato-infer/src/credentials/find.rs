//! Finds and masks the credentials inside a text, such as an event's name.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::names::{Secrecy, is_among, secrecy};
use super::randomness::{looks_like_words, looks_random};

/// What stands in the place of a secret.
pub(crate) const MASK: &str = "***";
/// Random letters and digits are a key from this length.
const KEY_LENGTH: usize = 20;
/// After the name of a secret, these tell what became of it, and so tell events apart.
const OUTCOMES: &str = "true false null none yes no ok valid invalid correct incorrect wrong \
    bad missing empty required expired accepted rejected denied success failure failed \
    changed reset set created issued refreshed revoked verified sent";
/// Alone, these names often have another meaning.
const AMBIGUOUS: &str = "key auth pass";

fn regex(patterns: &[&str]) -> Regex {
    Regex::new_many(patterns).expect("the patterns are valid")
}

/// The first group of each is a credential.
static KNOWN_FORMS: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[
        // The password of a URL. A careless one has `/` or `@` in it, but `host:80/@me` has none.
        r"://[^\s:/?#\[]*:([^\s/?#]+|[0-9]*[^\s0-9/?#]\S*?)@",
        r"(?:^|\s)(?:-u|--user)[ =][^\s:]+:(\S+)",
        r"(?:mysql[a-z]*|mariadb) (?:\S+ )*?-p(\S+)",
        r"(?i-u:cookie): *(\S+=.*)",
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.+)",
        r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]+)",
        r"(?-u:\b)((?:[sr]k_(?:live|test)_|gh[opsu]_|github_pat_|glpat-|xox[abps]-|AKIA)[A-Za-z0-9_-]{8,})",
        r"(?-u:\b)(sk-[A-Za-z0-9_-]{16,})",
    ])
});
/// A name, and the separator before its value.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(&[r#"([A-Za-z0-9_.-]+)(\\?["']? *(?:=>|[=:]) *| +)"#]));
/// A value in quotes, or else a bare one after any scheme of HTTP.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[
        r#"^"((?:[^"\\]|\\.)+)"#,
        r#"^\\"([^\\]+)"#,
        r"^'([^']+)",
        r"^\[([^\]]+)",
        concat!(
            r#"^(?:(?i-u:bearer|basic|digest|token) +)?([^\s&;,"'=:(\\][^\s"']*?)"#,
            // A password may have `&` in it, so that ends a value only before another field.
            r#"(?:[&;,][A-Za-z0-9_.-]+[=:]|[&;,]?(?:[\s"']|$))"#,
        ),
    ])
});
static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(&["[A-Za-z0-9_+-]{20,}"]));

/// Whether a value is a credential, given the name and the separator before it.
fn is_credential(name: &str, separator: &str, value: &str) -> bool {
    let is_flag = name.starts_with("--") && !name.starts_with("--no-") && !value.starts_with('-');
    let is_assigned = is_flag || separator.contains(['=', ':']);
    let is_ambiguous = is_among(AMBIGUOUS, name) || (is_among("token", name) && separator == ": ");
    let is_count = secrecy(name) == Secrecy::Plural && value.parse::<f64>().is_ok();
    if is_count {
        return false;
    }
    if is_assigned && !is_ambiguous {
        return !is_among(OUTCOMES, value.trim_end_matches(['.', ')', '}', ']']));
    }
    let least = if is_ambiguous { 6 } else { 4 };
    let is_setting = !is_assigned && value.trim_end_matches('=').contains('=');
    value.len() >= least && !is_setting && !looks_like_words(value)
}

/// Whether a text calls itself a secret, as `my-token-2` does and `token expired` does not.
pub(crate) fn names_itself(text: &str) -> bool {
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()));
    (words.len() > 2 || text.contains(|c: char| c.is_ascii_digit()))
        && !text.starts_with('/')
        && secrecy(text) == Secrecy::Secret
        && !words.iter().any(|word| is_among(OUTCOMES, word))
}

/// Where the credentials in a text are, sorted by their starts. They may overlap.
pub(crate) fn find_credentials(text: &str) -> Vec<Range<usize>> {
    let known = KNOWN_FORMS.captures_iter(text);
    let mut found = Vec::from_iter(known.filter_map(|it| Some(it.get_group(1)?.range())));
    let tokens = TOKEN.find_iter(text).map(|it| it.range());
    found.extend(tokens.filter(|it| looks_random(&text[it.clone()], KEY_LENGTH)));
    let (mut value, mut done) = (VALUE.create_captures(), 0);
    for groups in NAME.captures_iter(text) {
        let Some((name, separator)) = groups.get_group(1).zip(groups.get_group(2)) else {
            continue;
        };
        if name.start < done || secrecy(&text[name]) == Secrecy::None {
            continue;
        }
        VALUE.captures(&text[separator.end..], &mut value);
        let Some(span) = value.get_group(1) else {
            continue;
        };
        let range = separator.end + span.start..separator.end + span.end;
        if is_credential(&text[name], &text[separator], &text[range.clone()]) {
            done = range.end;
            found.push(range);
        }
    }
    found.sort_by_key(|range| range.start);
    found
}

/// A text with `***` for each credential in it.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut done) = (String::new(), 0);
    for range in find_credentials(text) {
        if masked.is_empty() || range.start > done {
            masked.extend([&text[done..range.start], MASK]);
        }
        done = done.max(range.end);
    }
    match masked.is_empty() {
        true => text.into(),
        false => (masked + &text[done..]).into(),
    }
}
