//! Finds where names and actions end in DOT's labels, which are often plain prose.

use super::part::{Kind, Part};
use super::script;

/// These tell the action in `e_Add / n++` from the prose in `coin / unlock`.
const SCRIPT_SIGNS: [&str; 5] = [";", "=", "(", "++", "--"];

/// The length of the name that a label begins with: all that comes before another part.
pub(super) fn name_length(text: &str, kind: Kind) -> usize {
    let last_sign = SCRIPT_SIGNS.iter().filter_map(|it| text.rfind(it)).max();
    let (mut begins_word, mut begins_line) = (true, true);
    for (offset, character) in text.char_indices() {
        let rest = &text[offset..];
        let ends_name = match character {
            '/' if script::comment(rest.as_bytes()).is_some() => begins_word,
            '/' => kind == Kind::Edge && (begins_line || last_sign > Some(offset)),
            '[' => kind == Kind::Edge,
            _ if !begins_word => false,
            // A state may well be called INIT or BLOCKED.
            _ => match Part::starting(rest) {
                None | Some((Part::Name, _)) => false,
                Some((Part::Blocked, _)) => begins_line && offset > 0,
                Some((_, length)) => rest[length..].trim_start().starts_with([':', '=']),
            },
        };
        if ends_name {
            return offset;
        }
        begins_word = character.is_whitespace();
        begins_line = character == '\n' || begins_line && begins_word;
    }
    text.len()
}

/// The length of the action that `text` begins with. It ends before a line that begins with
/// `/`, or before another part that follows its last `;` or a later line break.
pub(super) fn action_length(text: &str) -> usize {
    let part_after = |offset: usize| {
        let rest = text[offset + 1..].trim_start_matches([' ', '\t']);
        let part = Part::starting(rest).map(|(part, _)| part);
        part.filter(|&it| it != Part::Name && script::comment(rest.as_bytes()).is_none())
    };
    let mut end = None;
    for offset in script::outermost(text) {
        match text.as_bytes()[offset] {
            b'\n' if part_after(offset) == Some(Part::Actions) => return end.unwrap_or(offset),
            b'\n' => end = end.or(part_after(offset).map(|_| offset)),
            b';' => end = part_after(offset).map(|_| offset + 1),
            _ => {}
        }
    }
    end.unwrap_or(text.len())
}
