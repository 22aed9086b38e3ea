//! Reading and cutting text. `Debug` text is all that a command or state is sure to offer.

use std::any::type_name;
use std::borrow::Cow;
use std::fmt::{self, Debug, Write};

use crate::hash::{chain, mix};

/// The most characters of a value in an error message.
const BRIEF: usize = 400;

/// At most `width` characters, with the middle left out if need be. Control
/// characters are escaped, so that they cannot break a layout.
#[must_use]
pub fn clip(text: &str, width: usize) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if text.contains(char::is_control) {
        let escape = |c: char| match c.is_control() {
            true => c.escape_debug().collect(),
            false => String::from(c),
        };
        text = text.chars().map(escape).collect::<String>().into();
    }
    let length = text.chars().count();
    if length <= width {
        return text;
    }
    let tail = width / 4;
    let start = text.chars().take((width - tail).saturating_sub(1));
    let end = text.chars().skip(length - tail);
    start.chain(['…']).chain(end).collect()
}

/// `Debug` text cut to a length that suits a message.
pub(crate) fn brief(value: &dyn Debug) -> String {
    clip(&format!("{value:?}"), BRIEF).into_owned()
}

/// A type's name without module paths.
#[must_use]
pub fn short_name<T>() -> String {
    let parts = type_name::<T>().split_inclusive(['<', ' ', '(', '[', '&']);
    parts
        .map(|part| part.rsplit("::").next().unwrap_or(part))
        .collect()
}

/// Tells which bytes of a `Debug` text belong to a string or character literal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quotes {
    open: Option<u8>,
    is_escaped: bool,
}

impl Quotes {
    /// Takes the next byte, and says whether it is part of a literal, as its quotes are.
    #[inline(always)]
    pub fn cover(&mut self, byte: u8) -> bool {
        let Some(quote) = self.open else {
            if matches!(byte, b'"' | b'\'') {
                self.open = Some(byte);
            }
            return self.open.is_some();
        };
        if byte == quote && !self.is_escaped {
            self.open = None;
        }
        self.is_escaped = byte == b'\\' && !self.is_escaped;
        true
    }

    /// Whether a literal has begun and not ended.
    #[must_use]
    pub fn is_open(self) -> bool {
        self.open.is_some()
    }
}

/// A hash of a value's `Debug` text, in which the entries of maps and sets count in any order.
#[must_use]
pub fn text_hash(value: &dyn Debug) -> u64 {
    Fingerprint::of(value, usize::MAX).map_or(0, |fingerprint| fingerprint.hash)
}

/// A summary of a value, by which to compare it with others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub hash: u64,
    /// One bit for each entry of its text, at any depth: values that look alike share most.
    pub sketch: u128,
    /// Roughly, the size of the value.
    pub bytes: usize,
}

impl Fingerprint {
    /// That of the `Debug` text. `None` if it is longer than `limit` bytes, which bounds the cost.
    ///
    /// Entries between braces count in any order, so equal `HashMap`s agree.
    pub fn of(value: &dyn Debug, limit: usize) -> Option<Self> {
        let mut reader = Reader {
            room: limit,
            ..Reader::default()
        };
        write!(reader, "{value:?}").ok()?;
        reader.end_entry();
        Some(Self {
            hash: reader.group.entries,
            sketch: reader.sketch,
            bytes: limit - reader.room,
        })
    }

    /// Roughly, the number of entries that only one of the two has.
    pub fn distance(&self, other: &Self) -> u32 {
        (self.sketch ^ other.sketch).count_ones() + u32::from(self.hash != other.hash)
    }
}

/// The hashes of what has been read since an opening bracket.
#[derive(Clone, Copy, Default)]
struct Group {
    entries: u64,
    /// The entry that is being read.
    entry: u64,
    is_unordered: bool,
}

#[derive(Default)]
struct Reader {
    room: usize,
    group: Group,
    outer: Vec<Group>,
    sketch: u128,
    quotes: Quotes,
}

impl Reader {
    fn end_entry(&mut self) {
        let entry = chain(std::mem::take(&mut self.group.entry), 0);
        self.sketch |= 1 << (entry >> 57);
        self.group.entries = if self.group.is_unordered {
            self.group.entries.wrapping_add(mix(entry))
        } else {
            chain(self.group.entries, entry)
        };
    }

    #[inline(always)]
    fn read(&mut self, byte: u8) {
        if !self.quotes.cover(byte) {
            match byte {
                b' ' => return,
                b',' => return self.end_entry(),
                b'{' | b'[' | b'(' => {
                    self.outer.push(std::mem::take(&mut self.group));
                    self.group.is_unordered = byte == b'{';
                    return;
                }
                b'}' | b']' | b')' => {
                    if let Some(outer) = self.outer.pop() {
                        self.end_entry();
                        let inner = std::mem::replace(&mut self.group, outer);
                        self.group.entry = chain(self.group.entry, inner.entries);
                    }
                }
                _ => {}
            }
        }
        let entry = self.group.entry.rotate_left(5) ^ byte as u64;
        self.group.entry = entry.wrapping_mul(0x517c_c1b7_2722_0a95);
    }
}

impl Write for Reader {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
        for &byte in text.as_bytes() {
            self.read(byte);
        }
        Ok(())
    }
}
