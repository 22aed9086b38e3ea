//! How hard the arguments of each kind are to find.

use std::collections::BTreeMap;

/// The tries that a kind gets before its record in this sequence is known.
const FIRST_TRIES: u32 = 1024;
/// The fewest tries that a kind gets.
const FEWEST_TRIES: u32 = 32;
/// The tries that each kind gets when the sequence would otherwise end.
pub(crate) const LAST_TRIES: u32 = 20_000;
/// The kinds that are kept in a plain table.
const TABLE: usize = 256;

/// How hard one kind's arguments have been to find in this sequence.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    /// Draws that were impossible or not valid.
    pub rejections: u64,
    /// The most tries that a success took.
    pub longest: u32,
    pub give_ups: u32,
    /// Whether the last rejection came from `valid`.
    pub invalid: bool,
}

impl Effort {
    /// A `valid` that depends only on the state would waste every try each time,
    /// so patience follows what has paid off before.
    pub fn patience(&self) -> u32 {
        let hope = FIRST_TRIES.checked_shr(2 * self.give_ups).unwrap_or(0);
        (hope.max(self.longest.saturating_mul(16))).clamp(FEWEST_TRIES, LAST_TRIES)
    }
}

/// The effort of each kind. A sequence meets few of a large model's kinds, and
/// must not pay for a table of them all.
#[derive(Default)]
pub(crate) struct Efforts {
    first: Vec<Effort>,
    rest: BTreeMap<usize, Effort>,
}

impl Efforts {
    pub fn get(&self, kind: usize) -> Option<&Effort> {
        self.first.get(kind).or_else(|| self.rest.get(&kind))
    }

    #[inline]
    pub fn entry(&mut self, kind: usize) -> &mut Effort {
        if kind >= TABLE {
            return self.rest.entry(kind).or_default();
        }
        if self.first.len() <= kind {
            self.first.resize(kind + 1, Effort::default());
        }
        &mut self.first[kind]
    }

    /// Each kind that had rejections, in order, with their number.
    pub fn rejections(&self) -> Vec<(usize, u64)> {
        if self.first.is_empty() && self.rest.is_empty() {
            return Vec::new();
        }
        let rest = self.rest.iter().map(|(&kind, effort)| (kind, effort));
        (self.first.iter().enumerate().chain(rest))
            .map(|(kind, effort)| (kind, effort.rejections))
            .filter(|&(_, count)| count > 0)
            .collect()
    }
}
