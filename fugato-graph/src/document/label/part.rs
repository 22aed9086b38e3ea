//! The parts that a label can have, and how each begins.

use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Vertex,
    Edge,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Name,
    Guard,
    Actions,
    Init,
    Shared,
    Requirements,
    Blocked,
    Weight,
    Dependency,
}

impl Part {
    /// The part that `text` begins with, and the length of its opening word or sign.
    pub fn starting(text: &str) -> Option<(Self, usize)> {
        let word = name(text);
        let is_set = |key: &str| {
            word.eq_ignore_ascii_case(key) && text[word.len()..].trim_start().starts_with('=')
        };
        let part = match word {
            "" if text.starts_with('[') => return Some((Self::Guard, 1)),
            "" if text.starts_with('/') => return Some((Self::Actions, 1)),
            "" => return None,
            "INIT" => Self::Init,
            "SHARED" => Self::Shared,
            "REQTAG" => Self::Requirements,
            "BLOCKED" => Self::Blocked,
            _ if is_set("weight") => Self::Weight,
            _ if is_set("dependency") => Self::Dependency,
            _ => Self::Name,
        };
        Some((part, word.len()))
    }

    pub fn fits(self, kind: Kind) -> bool {
        match self {
            Self::Name | Self::Requirements | Self::Blocked => true,
            Self::Init | Self::Shared => kind == Kind::Vertex,
            Self::Guard | Self::Actions | Self::Weight | Self::Dependency => kind == Kind::Edge,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Guard => "guard",
            Self::Actions => "`/` with actions",
            Self::Init => "INIT",
            Self::Shared => "SHARED",
            Self::Requirements => "REQTAG",
            Self::Blocked => "BLOCKED",
            Self::Weight => "weight",
            Self::Dependency => "dependency",
        }
    }
}

/// The name that `text` begins with: identifiers, joined by `.` or `;`.
fn name(text: &str) -> &str {
    let begins = |it: char| is_xid_start(it) || it == '_' || it == '$';
    let continues = |&(offset, it): &(usize, char)| match it {
        _ if offset == 0 => begins(it),
        '.' | ';' => text[offset + 1..].starts_with(begins),
        _ => is_xid_continue(it) || it == '$',
    };
    let end = text.char_indices().find(|it| !continues(it));
    &text[..end.map_or(text.len(), |(offset, _)| offset)]
}
