//! Reads `Debug` text as a tree, since that is all that a state is sure to offer.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use fugato_core::runner::Quotes;

/// Deeper text than this is left unread.
const MAX_DEPTH: usize = 64;

/// A value: a word or literal, perhaps with a bracketed list after it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Node<'a> {
    /// Such as `12`, `"text"` or `Some`; empty for a list, map or tuple.
    pub head: &'a str,
    pub open: Option<Bracket>,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Entry<'a> {
    /// A field's name or a map's key.
    pub key: Option<Node<'a>>,
    pub value: Node<'a>,
}

impl<'a> Entry<'a> {
    /// What identifies the entry within a struct, map or set.
    pub fn name(&self) -> &Node<'a> {
        self.key.as_ref().unwrap_or(&self.value)
    }

    fn order(&self, other: &Self) -> Ordering {
        let names = self.name().order(other.name());
        match self.key {
            Some(_) => names.then_with(|| self.value.order(&other.value)),
            None => names,
        }
    }
}

impl<'a> Node<'a> {
    /// Text that does not look derived becomes a single word.
    pub fn parse(text: &'a str) -> Self {
        let mut rest = text;
        let node = read(&mut rest, 0).filter(|_| rest.is_empty());
        node.unwrap_or(Self::word(text))
    }

    fn word(head: &'a str) -> Self {
        Self {
            head,
            open: None,
            entries: Vec::new(),
        }
    }

    /// Whether this is a map or a set.
    pub fn is_keyed(&self) -> bool {
        self.head.is_empty() && self.open == Some(Bracket::Curly)
    }

    /// Whether this is a list, a map or a set.
    pub fn is_collection(&self) -> bool {
        self.head.is_empty() && matches!(self.open, Some(Bracket::Square | Bracket::Curly))
    }

    pub fn is_sorted(&self) -> bool {
        (self.entries).is_sorted_by(|a, b| a.order(b).is_le())
    }

    pub fn sort(&mut self) {
        self.entries.sort_by(Entry::order);
    }

    /// Whether this value, or one inside it, passes `test`.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || (self.entries.iter()).any(|it| {
                it.value.contains(test) || it.key.as_ref().is_some_and(|key| key.contains(test))
            })
    }

    /// Numbers by value, and all else by text.
    pub fn order(&self, other: &Self) -> Ordering {
        let number = |node: &Self| node.head.parse::<i128>().ok();
        let heads = (number(self), self.head).cmp(&(number(other), other.head));
        let entries = self.entries.iter().zip(&other.entries);
        let mut entries = entries.map(|(a, b)| a.order(b));
        heads
            .then_with(|| entries.find(|it| it.is_ne()).unwrap_or(Ordering::Equal))
            .then(self.entries.len().cmp(&other.entries.len()))
    }

    /// Writes the brackets, with each entry written by `entry`.
    pub fn enclose(&self, entry: impl FnMut((usize, &Entry<'a>)) -> String) -> String {
        let inner: Vec<_> = self.entries.iter().enumerate().map(entry).collect();
        let inner = inner.join(", ");
        match self.open {
            None => String::new(),
            Some(Bracket::Round) if self.head.is_empty() && self.entries.len() == 1 => {
                format!("({inner},)")
            }
            Some(Bracket::Round) => format!("({inner})"),
            Some(Bracket::Square) => format!("[{inner}]"),
            Some(Bracket::Curly) if self.head.is_empty() => format!("{{{inner}}}"),
            Some(Bracket::Curly) => format!(" {{ {inner} }}"),
        }
    }
}

impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.head,
            self.enclose(|(_, entry)| entry.to_string())
        )
    }
}

impl Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) => write!(f, "{key}: {}", self.value),
            None => self.value.fmt(f),
        }
    }
}

fn read<'a>(rest: &mut &'a str, depth: usize) -> Option<Node<'a>> {
    let start = *rest;
    let node = read_one(rest, depth)?;
    if rest.is_empty()
        || rest.trim_start().starts_with([',', ')', ']', '}'])
        || rest.starts_with(": ")
    {
        return Some(node);
    }
    // Text goes on after the bracket, as in `[::1]:80` or `Key(1)..Key(2)`: it is all one word.
    let mut marks = outside_brackets(start);
    let end = marks.find(|&(at, c)| ",)]}".contains(c) || start[at..].starts_with(": "));
    let (word, after) = start.split_at(end.map_or(start.len(), |(at, _)| at));
    *rest = after;
    Some(Node::word(word.trim())).filter(|node| !node.head.is_empty())
}

fn read_one<'a>(rest: &mut &'a str, depth: usize) -> Option<Node<'a>> {
    let (head, after) = rest.split_at(head_length(rest)?);
    *rest = after;
    let mut node = Node::word(head.trim());
    let (bracket, close) = match rest.as_bytes().first() {
        Some(b'(') => (Bracket::Round, ')'),
        Some(b'[') => (Bracket::Square, ']'),
        Some(b'{') => (Bracket::Curly, '}'),
        _ => return (!node.head.is_empty()).then_some(node),
    };
    if depth >= MAX_DEPTH {
        return None;
    }
    node.open = Some(bracket);
    *rest = &rest[1..];
    while !skip(rest, close) {
        let mut value = read(rest, depth + 1)?;
        let mut key = None;
        if skip(rest, ':') {
            key = Some(std::mem::replace(&mut value, read(rest, depth + 1)?));
        }
        node.entries.push(Entry { key, value });
        if !skip(rest, ',') && !rest.trim_start().starts_with(close) {
            return None;
        }
    }
    Some(node)
}

fn skip(rest: &mut &str, mark: char) -> bool {
    let after = rest.trim_start().strip_prefix(mark);
    after.map(|after| *rest = after).is_some()
}

/// The length up to the first punctuation outside quotes. `None` if a quote is left open.
fn head_length(text: &str) -> Option<usize> {
    let mut quotes = Quotes::default();
    for (at, byte) in text.bytes().enumerate() {
        let is_punctuation = match byte {
            b':' => text[at..].starts_with(": "),
            _ => b",()[]{}".contains(&byte),
        };
        if !quotes.cover(byte) && is_punctuation {
            return Some(at);
        }
    }
    (!quotes.is_open()).then_some(text.len())
}

/// The characters that are in no brackets and no quotes, with their positions.
pub(crate) fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quotes) = (0_usize, Quotes::default());
    text.char_indices().filter(move |&(at, c)| {
        // The name of a type may hold the lifetime `'_`, which opens no quote.
        let is_lifetime = text[at..].starts_with("'_") && !text[at..].starts_with("'_'");
        if (is_lifetime && !quotes.is_open()) || quotes.cover(text.as_bytes()[at]) {
            return false;
        }
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            _ => return depth == 0,
        }
        false
    })
}
