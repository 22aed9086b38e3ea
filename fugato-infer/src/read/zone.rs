//! Time zones as logs write them. jiff has no table of their abbreviations.

/// Abbreviations by their minutes east of UTC. Those of North America are as in RFC 2822.
const NAMES: &[(i32, &str)] = &[
    (-600, "HST"),
    (-540, "AKST"),
    (-480, "PST AKDT"),
    (-420, "MST PDT"),
    (-360, "CST MDT"),
    (-300, "EST CDT"),
    (-240, "EDT"),
    (0, "Z z UT UTC GMT WET"),
    (60, "CET WEST BST"),
    (120, "EET CEST"),
    (180, "EEST MSK"),
    (480, "AWST HKT SGT"),
    (540, "JST KST"),
    (570, "ACST"),
    (600, "AEST"),
    (630, "ACDT"),
    (660, "AEDT"),
    (720, "NZST"),
    (780, "NZDT"),
];

/// Reads a zone such as `Z`, `CEST`, `+02`, `+0200` or `GMT+2:00`. Returns its seconds east
/// of UTC, and the text after it.
pub(super) fn parse_prefix(text: &str) -> Option<(i32, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let name = &text[..text.len() - rest.len()];
    if matches!(name, "" | "GMT" | "UTC") && rest.starts_with(['+', '-']) {
        return offset(rest);
    }
    let (minutes, _) = (NAMES.iter()).find(|(_, names)| names.split(' ').any(|it| it == name))?;
    Some((minutes * 60, rest))
}

fn offset(text: &str) -> Option<(i32, &str)> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let (digits, rest) = split_digits(&text[1..], usize::MAX)?;
    let after_colon = rest.strip_prefix(':').and_then(|it| split_digits(it, 2));
    let (hours, minutes, rest) = match (digits.len(), after_colon) {
        (4, _) => (&digits[..2], &digits[2..], rest),
        (1 | 2, Some((minutes, rest))) => (digits, minutes, rest),
        (1 | 2, None) => (digits, "0", rest),
        _ => return None,
    };
    let (hours, minutes): (i32, i32) = (hours.parse().ok()?, minutes.parse().ok()?);
    (hours < 24 && minutes < 60).then_some((sign * (hours * 3600 + minutes * 60), rest))
}

/// One to `most` leading digits, and the rest.
pub(super) fn split_digits(text: &str, most: usize) -> Option<(&str, &str)> {
    let bytes = text.bytes().take(most);
    let length = bytes.take_while(u8::is_ascii_digit).count();
    (length > 0).then(|| text.split_at(length))
}
