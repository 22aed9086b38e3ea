//! The language of the labels on vertices and edges.

mod loose;
mod script;

use unicode_ident::{is_xid_continue, is_xid_start};

use super::Weight;
use crate::error::clip;

const MAX_KIBIBYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Vertex,
    Edge,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Yed,
    /// A name is any text and comes first, and actions may repeat and need no `;`.
    Dot,
}

/// What a label says. Empty text means "none".
#[derive(Default)]
pub(super) struct Parts {
    pub name: String,
    pub guard: String,
    /// An edge's own, or on a vertex, the model's.
    pub actions: Vec<String>,
    pub shared_state: String,
    pub requirements: Vec<String>,
    pub is_blocked: bool,
    pub weight: Weight,
    pub dependency: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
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
    fn starting(text: &str) -> Option<(Self, usize)> {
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

    fn fits(self, kind: Kind) -> bool {
        match self {
            Self::Name | Self::Requirements | Self::Blocked => true,
            Self::Init | Self::Shared => kind == Kind::Vertex,
            Self::Guard | Self::Actions | Self::Weight | Self::Dependency => kind == Kind::Edge,
        }
    }

    fn title(self) -> &'static str {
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

/// An error quotes the label, and gives the place in it.
pub(super) fn parse(text: &str, kind: Kind, dialect: Dialect) -> Result<Parts, String> {
    let mut parser = Parser {
        text,
        kind,
        dialect,
        offset: 0,
        parts: Parts::default(),
    };
    let Err(cause) = parser.label() else {
        return Ok(parser.parts);
    };
    let before = &text[..parser.offset];
    let line = before.split('\n').count();
    let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
    let text = clip(text);
    Err(format!(
        "label `{text}`, line {line}, column {column}: {cause}"
    ))
}

/// After an error, `offset` is the place to blame.
struct Parser<'t> {
    text: &'t str,
    kind: Kind,
    dialect: Dialect,
    offset: usize,
    parts: Parts,
}

impl<'t> Parser<'t> {
    fn label(&mut self) -> Result<(), String> {
        if self.text.len() > MAX_KIBIBYTES << 10 {
            return Err(format!("it is over the limit of {MAX_KIBIBYTES} KiB"));
        }
        let mut seen = Vec::new();
        if self.dialect == Dialect::Dot {
            let name = self.take(loose::name_length(self.text, self.kind));
            self.parts.name = Vec::from_iter(name.split_whitespace()).join(" ");
            seen.extend((!self.parts.name.is_empty()).then_some(Part::Name));
        }
        while let Some(next) = self.skip_blanks()? {
            let Some((part, length)) = Part::starting(self.rest()) else {
                return Err(match next {
                    '0'..='9' => "a name cannot begin with a digit".into(),
                    _ => format!("{next:?} cannot be in a name, and begins no other part"),
                });
            };
            let title = part.title();
            if !part.fits(self.kind) {
                return Err(match self.kind {
                    Kind::Vertex => format!("a vertex takes no {title}"),
                    Kind::Edge => format!("an edge takes no {title}"),
                });
            }
            let may_repeat = part == Part::Actions && self.dialect == Dialect::Dot;
            if seen.contains(&part) && !may_repeat {
                return Err(match part {
                    Part::Name if self.dialect == Dialect::Dot => {
                        "this text follows the name and begins no other part".into()
                    }
                    Part::Name => "a second name; a name has no spaces".into(),
                    _ => format!("a second {title}"),
                });
            }
            seen.push(part);
            self.part(part, length)?;
        }
        Ok(())
    }

    fn part(&mut self, part: Part, length: usize) -> Result<(), String> {
        let opening = self.take(length);
        match part {
            Part::Name => self.parts.name = opening.into(),
            Part::Blocked => self.parts.is_blocked = true,
            Part::Guard => {
                let end = script::closing_bracket(self.rest());
                let end = end.ok_or("the guard has no closing `]`")?;
                self.parts.guard = self.take(end + 1)[..end].trim().into();
            }
            Part::Actions => self.actions()?,
            Part::Init => {
                self.sign(opening, &[':'])?;
                self.actions()?;
            }
            Part::Shared => {
                self.sign(opening, &[':'])?;
                let Some((Part::Name, length)) = Part::starting(self.rest()) else {
                    return Err("SHARED needs the name of a state".into());
                };
                self.parts.shared_state = self.take(length).into();
            }
            Part::Requirements => {
                self.sign(opening, &[':', '='])?;
                self.requirements()?;
            }
            Part::Weight => {
                let rule = "a weight must be a number that is not negative, or `never`";
                self.parts.weight = self.value(opening, weight)?.ok_or(rule)?;
            }
            Part::Dependency => {
                let rule = "a dependency must be a whole number from 0 to 100";
                let percent = |text: &str| text.parse().ok().filter(|it| *it <= 100);
                self.parts.dependency = self.value(opening, percent)?.ok_or(rule)?;
            }
        }
        Ok(())
    }

    fn actions(&mut self) -> Result<(), String> {
        let length = match self.dialect {
            Dialect::Yed => {
                script::last_semicolon(self.rest()).ok_or("actions must end with `;`")? + 1
            }
            Dialect::Dot => loose::action_length(self.rest()),
        };
        let action = self.take(length).trim();
        self.parts.actions.push(action.into());
        Ok(())
    }

    fn requirements(&mut self) -> Result<(), String> {
        loop {
            let tag = self.take(self.tag_length()).trim();
            if !tag.is_empty() {
                self.parts.requirements.push(tag.into());
            }
            if self.skip_blanks()? != Some(',') {
                break;
            }
            self.take(1);
            self.skip_blanks()?;
        }
        match self.parts.requirements.is_empty() {
            true => Err("REQTAG needs a requirement".into()),
            false => Ok(()),
        }
    }

    /// A tag ends at a comma, with its line, or at a word that begins a comment or a part.
    fn tag_length(&self) -> usize {
        let (rest, mut after_blank) = (self.rest(), true);
        for (offset, character) in rest.char_indices() {
            let begins_more = || match Part::starting(&rest[offset..]) {
                None | Some((Part::Name, _)) => false,
                Some((Part::Guard | Part::Actions, _)) if self.kind == Kind::Vertex => {
                    script::comment(&rest.as_bytes()[offset..]).is_some()
                }
                Some(_) => true,
            };
            if matches!(character, ',' | '\n') || after_blank && begins_more() {
                return offset;
            }
            after_blank = character.is_whitespace();
        }
        rest.len()
    }

    /// Reads `= word`, and stays at a word that `read` refuses.
    fn value<T>(&mut self, key: &str, read: fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        self.sign(key, &['='])?;
        let ends = |it: char| it.is_whitespace() || it == '[' || it == '/';
        let word = self.rest().split(ends).next().unwrap_or_default();
        Ok(read(word).inspect(|_| self.offset += word.len()))
    }

    fn sign(&mut self, keyword: &str, signs: &[char]) -> Result<(), String> {
        if !self.skip_blanks()?.is_some_and(|it| signs.contains(&it)) {
            return Err(format!("expected `{}` after {keyword}", signs[0]));
        }
        self.take(1);
        self.skip_blanks().map(drop)
    }

    /// Skips white space and comments, and shows the character after them.
    fn skip_blanks(&mut self) -> Result<Option<char>, String> {
        loop {
            self.offset = self.text.len() - self.rest().trim_start().len();
            match script::comment(self.rest().as_bytes()) {
                Some(length) => self.offset += length.or(Err("the comment has no closing `*/`"))?,
                None => return Ok(self.rest().chars().next()),
            }
        }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    fn take(&mut self, length: usize) -> &'t str {
        let taken = &self.rest()[..length];
        self.offset += length;
        taken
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

fn weight(text: &str) -> Option<Weight> {
    match text.parse::<f64>() {
        Ok(0.0) => Some(Weight::Rest),
        Ok(chance) if chance > 0.0 && chance.is_finite() => Some(Weight::Chance(chance)),
        _ => text.eq_ignore_ascii_case("never").then_some(Weight::Never),
    }
}
