//! Reads the labels on vertices and edges.

mod loose;
mod part;
mod script;

pub(super) use self::part::Kind;
use self::part::Part;
use crate::document::{Edge, Label, Weight};
use crate::error::{clip, line_and_column};

const MAX_KIBIBYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Yed,
    /// A name is any text and comes first, and actions may repeat and need no `;`.
    Dot,
}

/// What a label says. Empty text means "none".
#[derive(Default)]
pub(super) struct Parts {
    /// All but its id. A vertex's actions are meant for its model.
    pub label: Label,
    pub shared_state: String,
    /// The guard, weight and dependency of an edge.
    pub edge: Edge,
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
    let (line, column) = line_and_column(text, parser.offset);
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
            self.parts.label.name = Vec::from_iter(name.split_whitespace()).join(" ");
            if !self.parts.label.name.is_empty() {
                seen.push(Part::Name);
            }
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
            Part::Name => self.parts.label.name = opening.into(),
            Part::Blocked => self
                .parts
                .label
                .properties
                .extend([("blocked".into(), true.into())]),
            Part::Guard => {
                let end = script::closing_bracket(self.rest());
                let end = end.ok_or("the guard has no closing `]`")?;
                self.parts.edge.guard = self.take(end + 1)[..end].trim().into();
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
                self.parts.edge.weight = self.value(opening, Weight::parse)?.ok_or(rule)?;
            }
            Part::Dependency => {
                let rule = "a dependency must be a whole number from 0 to 100";
                let percent = |text: &str| text.parse().ok().filter(|it| *it <= 100);
                self.parts.edge.dependency = self.value(opening, percent)?.ok_or(rule)?;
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
        self.parts.label.actions.push(action.into());
        Ok(())
    }

    fn requirements(&mut self) -> Result<(), String> {
        loop {
            let tag = self.take(self.tag_length()).trim();
            if !tag.is_empty() {
                self.parts.label.requirements.push(tag.into());
            }
            if self.skip_blanks()? != Some(',') {
                break;
            }
            self.take(1);
            self.skip_blanks()?;
        }
        match self.parts.label.requirements.is_empty() {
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
        let value = read(word);
        if value.is_some() {
            self.offset += word.len();
        }
        Ok(value)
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
