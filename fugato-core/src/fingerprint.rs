//! Comparing values that offer nothing but `Debug`.

use std::fmt::{self, Debug, Write};

use crate::Model;
use crate::hash::{chain, identity, mix};

/// A hash of a value's `Debug` text.
///
/// Entries between braces count in any order, so equal `HashMap`s agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub hash: u64,
    /// One bit for each entry at any depth: values that look alike share most.
    pub sketch: u128,
    pub bytes: usize,
}

impl Fingerprint {
    /// `None` if the text is longer than `limit` bytes, which bounds the cost.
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

    pub fn of_state<C: Model>(state: &C::State, limit: usize) -> Option<Self> {
        match C::key(state) {
            Some(key) => Some(Self {
                hash: mix(identity(&key)),
                ..Self::default()
            }),
            None => Self::of(state, limit),
        }
    }

    /// Roughly, the number of entries that only one of the two has.
    pub fn distance(&self, other: &Self) -> u32 {
        (self.sketch ^ other.sketch).count_ones() + u32::from(self.hash != other.hash)
    }
}

/// What has been read since an opening bracket.
#[derive(Clone, Copy, Default)]
struct Group {
    entries: u64,
    entry: u64,
    unordered: bool,
}

#[derive(Default)]
struct Reader {
    room: usize,
    group: Group,
    outer: Vec<Group>,
    sketch: u128,
    quote: Option<u8>,
    escaped: bool,
}

impl Reader {
    fn end_entry(&mut self) {
        let entry = chain(std::mem::take(&mut self.group.entry), 0);
        self.sketch |= 1 << (entry >> 57);
        self.group.entries = if self.group.unordered {
            self.group.entries.wrapping_add(mix(entry))
        } else {
            chain(self.group.entries, entry)
        };
    }

    #[inline(always)]
    fn read(&mut self, byte: u8) {
        if let Some(quote) = self.quote {
            if byte == quote && !self.escaped {
                self.quote = None;
            }
            self.escaped = byte == b'\\' && !self.escaped;
        } else {
            match byte {
                b' ' => return,
                b',' => return self.end_entry(),
                b'"' | b'\'' => self.quote = Some(byte),
                b'{' | b'[' | b'(' => {
                    self.outer.push(std::mem::take(&mut self.group));
                    self.group.unordered = byte == b'{';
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
