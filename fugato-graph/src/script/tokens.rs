//! Splits a script into tokens, roughly.

/// The prefix of a shared variable's name.
pub(super) const SHARED: &str = "global.";
pub(super) const DECLARING: [&str; 5] = ["var", "let", "const", "function", "class"];

/// The signs of several characters that matter here, longest first.
const SIGNS: [&str; 15] = [
    "===", "!==", "||=", "??=", "<<=", ">>=", "...", "==", "!=", "<=", ">=", "=>", "++", "--", "+=",
];
/// What a regular expression can follow, and a division cannot.
const BEFORE_PATTERN: [&str; 10] = ["", "(", "[", ",", "=", ":", ";", "!", "&", "|"];

pub(super) fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$' || !(c.is_ascii() || c.is_whitespace())
}

pub(super) fn is_path(c: char) -> bool {
    is_letter(c) || c == '.'
}

/// What a path such as `global.cart.length` is without its members.
pub(super) fn without_members(path: &str) -> &str {
    let skip = path.strip_prefix(SHARED).map_or(0, |_| SHARED.len());
    &path[..path[skip..].find('.').map_or(path.len(), |dot| skip + dot)]
}

/// Dotted paths, signs and literals, without blanks and comments.
pub(super) fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let starts_pattern = first == '/' && BEFORE_PATTERN.contains(tokens.last().unwrap_or(&""));
        let comment_end = [("//", "\n"), ("/*", "*/")]
            .into_iter()
            .find_map(|(start, end)| rest.starts_with(start).then_some(end));
        let length = if let Some(end) = comment_end {
            rest.find(end).map_or(rest.len(), |at| at + end.len())
        } else if let Some(sign) = SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
            sign.len()
        } else if matches!(first, '"' | '\'' | '`') || starts_pattern {
            literal_length(rest, first)
        } else if is_path(first) {
            rest.find(|c| !is_path(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        if comment_end.is_none() {
            tokens.push(&rest[..length]);
        }
        rest = rest[length..].trim_start();
    }
    tokens
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return at + 1;
        } else if c == '\\' {
            chars.next();
        }
    }
    text.len()
}
