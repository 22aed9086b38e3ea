//! Tells words that a person chose from keys that a machine made.

use heck::ToSnakeCase;

/// The most characters in a choice.
const MAX_CHOICE: usize = 32;
/// The most letters in a word, and the most consonants in a row.
const MAX_WORD: usize = 16;
const MAX_CONSONANTS: usize = 5;
/// The most digits in a choice, and the longest word that has any, such as `ipv4`.
const MAX_DIGITS: usize = 3;
const MAX_NUMBERED_WORD: usize = 5;
/// Letters and digits look random if they alternate this often, or are long with so many digits.
const RANDOM_SWITCHES: usize = 4;
const MIXED_DIGITS: usize = 8;

/// The runs of letters and digits in a text.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    (text.split(|c: char| !c.is_alphanumeric())).filter(|run| !run.is_empty())
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// How often a letter and a digit meet.
fn switches(run: &str) -> usize {
    let differ = |two: &&[u8]| two[0].is_ascii_digit() != two[1].is_ascii_digit();
    run.as_bytes().windows(2).filter(differ).count()
}

/// Whether the case changes too often for `camelCase`.
fn has_random_case(run: &str) -> bool {
    let words = run.to_snake_case().split('_').count();
    words > 2 && run.len() <= 3 * words
}

fn is_word(word: &str) -> bool {
    let mut consonants = word.split(|c: char| !c.is_ascii_alphabetic() || "aeiouy".contains(c));
    word.chars().count() <= MAX_WORD && consonants.all(|it| it.len() <= MAX_CONSONANTS)
}

/// Whether a text is short and made of words, as `admin`, `NOT_FOUND` and `/api/v2` are.
pub(crate) fn looks_like_words(text: &str) -> bool {
    let is_plain = |run: &str| match digits(run) {
        0 => !has_random_case(run) && run.to_snake_case().split('_').all(is_word),
        _ => run.len() <= MAX_NUMBERED_WORD && switches(run) <= 1,
    };
    let is_symbol = |c: char| c.is_control() || "!#$%&*=@^~{}\\\"".contains(c);
    text.chars().nth(MAX_CHOICE).is_none()
        && digits(text) <= MAX_DIGITS
        && (text.len() <= 2 || !text.contains(is_symbol))
        && runs(text).all(is_plain)
}

/// Whether a text has at least so many letters and digits in a row that look random.
pub(crate) fn looks_random(text: &str, length: usize) -> bool {
    let is_random = |run: &str| {
        let is_mixed = (MIXED_DIGITS..run.len()).contains(&digits(run)) || has_random_case(run);
        switches(run) >= RANDOM_SWITCHES || (run.len() >= MAX_WORD && is_mixed)
    };
    runs(text).any(|run| run.len() >= length && run.is_ascii() && is_random(run))
}
