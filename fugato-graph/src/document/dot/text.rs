//! The text that DOT's ids and labels stand for.

use std::rc::Rc;

use html_escape::decode_html_entities;
use tree_sitter::Node;

use super::syntax::children;

/// An id or an attribute's value, without its quotes. Clones share their text.
#[derive(Clone)]
pub(super) struct Text {
    pub value: Rc<str>,
    is_html: bool,
    /// Where it stands in the file.
    pub offset: usize,
}

impl Text {
    /// `Err` is the cause of a mistake that the grammar lets pass.
    pub fn of(id: Node<'_>, file: &str) -> Result<Self, &'static str> {
        let (mut value, mut is_html) = (String::new(), false);
        for piece in children(id) {
            let text = &file[piece.byte_range()];
            let inner = || &text[1..text.len() - 1];
            if (piece.children(&mut piece.walk())).any(|child| child.is_extra()) {
                return Err("a string cannot begin like a comment");
            }
            match piece.kind() {
                "operator" => {}
                "string_literal" => value += &unquoted(inner()),
                "html_string" => (value, is_html) = (inner().into(), true),
                _ if continues_word(&file[piece.end_byte()..]) => {
                    return Err("an id such as `2nd`, `step-1` or `v1.2` needs quotes");
                }
                _ => value += text,
            }
        }
        Ok(Self {
            value: value.into(),
            is_html,
            offset: id.start_byte(),
        })
    }

    /// What Graphviz would show. `names` has the meanings of escapes such as `\N`.
    /// The result is cut soon after `limit` bytes.
    pub fn shown(&self, names: &[(char, &str)], limit: usize) -> String {
        let text = match self.is_html {
            true => without_tags(&self.value),
            false => unescaped(&self.value, names, limit),
        };
        // Each `&` is decoded apart, so that one of a guard's `&&` hides no entity after it.
        let mut pieces = text.split('&');
        let mut shown = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            shown += &decode_html_entities(&format!("&{piece}"));
        }
        shown
    }
}

/// Whether the text after a bare id runs on from it. DOT would split the word into two ids.
fn continues_word(after: &str) -> bool {
    let after = after.strip_prefix('-').unwrap_or(after);
    after.starts_with(|it: char| it.is_alphanumeric() || it == '_' || it == '.')
}

/// In a quoted string, a backslash escapes only a quote or a line break.
fn unquoted(text: &str) -> String {
    let pieces = text.split(r"\\");
    let pieces = pieces.map(|piece| piece.replace("\\\"", "\"").replace("\\\n", ""));
    Vec::from_iter(pieces).join(r"\\")
}

/// An unknown escape keeps its backslash, which a script may need.
fn unescaped(label: &str, names: &[(char, &str)], limit: usize) -> String {
    let (mut text, mut characters) = (String::new(), label.chars());
    while text.len() <= limit
        && let Some(character) = characters.next()
    {
        let escaped = match character {
            '\\' => characters.next(),
            _ => None,
        };
        match escaped {
            None | Some('\\') => text.push(character),
            Some('n' | 'l' | 'r') => text.push('\n'),
            Some(other) => match names.iter().find(|(letter, _)| *letter == other) {
                Some((_, name)) => text += name,
                None => text.extend([character, other]),
            },
        }
    }
    text
}

/// Only `<br/>` and the end of a table's cell break a line.
fn without_tags(html: &str) -> String {
    let html = html.replace('\n', " ");
    let mut text = String::new();
    for piece in html.split('<') {
        let (tag, after) = piece.split_once('>').unwrap_or(("", piece));
        let name = tag.trim_end_matches('/').split(' ').next();
        if matches!(name.map(str::to_lowercase).as_deref(), Some("br" | "/td")) {
            text.push('\n');
        }
        text += after;
    }
    text
}
