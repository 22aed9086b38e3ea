//! Tells from a name, word by word, whether it is that of a secret.

use heck::ToSnakeCase;

/// These also count at the end of a longer word, as in `PGPASSWORD`.
const STEMS: &str = "password passwd passphrase passcode secret token credential cookie \
    authorization apikey privatekey accesskey secretkey passwordhash";
/// These count only as whole words, since `monkey` and `author` are no secrets.
const WORDS: &str = "pass pwd pw pin pincode otp totp cvv cvc key auth jwt bearer cred ssn";
/// A name that ends in one of these says something about a secret, as `token_count` does.
const ATTRIBUTES: &str = "count total attempts tries retries failures errors left remaining \
    used length len size age ttl ms seconds limit rate type kind method mode scheme state \
    status result role version index";
/// After one of these, `key` is an index and not a secret.
const PLAIN_KEYS: &str = "sort cache primary foreign partition routing map row";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Secrecy {
    None,
    /// As in `tokens`, where one number is a count, but texts and arrays are secret.
    Plural,
    Secret,
}

/// Whether `word` is one of the `words`, which have spaces between them.
pub(super) fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

fn is_secret(word: &str) -> bool {
    is_among(WORDS, word) || STEMS.split(' ').any(|stem| word.ends_with(stem))
}

pub(crate) fn secrecy(name: &str) -> Secrecy {
    let name = name.to_snake_case();
    let words = name.split(|c: char| !c.is_alphabetic());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    if words.last().is_some_and(|last| is_among(ATTRIBUTES, last)) {
        return Secrecy::None;
    }
    let of_word = |(index, &word): (usize, &&str)| {
        if word.starts_with("key") && index > 0 && is_among(PLAIN_KEYS, words[index - 1]) {
            Secrecy::None
        } else if is_secret(word) {
            Secrecy::Secret
        } else if word.strip_suffix('s').is_some_and(is_secret) {
            Secrecy::Plural
        } else {
            Secrecy::None
        }
    };
    let all = words.iter().enumerate().map(of_word);
    all.max().unwrap_or(Secrecy::None)
}
