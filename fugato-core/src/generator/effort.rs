//! How hard the arguments of each kind are to find.

/// The tries that a kind gets before its record in this sequence is known.
const FIRST_TRIES: u32 = 1024;
/// The fewest tries that a kind gets.
const FEWEST_TRIES: u32 = 32;
/// The tries that each kind gets when the sequence would otherwise end.
pub(super) const LAST_TRIES: u32 = 20_000;

/// How hard one kind's arguments have been to find in this sequence.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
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

/// The effort of each kind that has had a rejection, by kind. A sequence meets few of a
/// large model's kinds, and must not pay for a table of them all.
#[derive(Default)]
pub(super) struct Efforts(Vec<(usize, Effort)>);

impl Efforts {
    fn place(&self, kind: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&kind, |entry| entry.0)
    }

    /// Whether the last rejection of a kind came from `valid`.
    pub fn was_invalid(&self, kind: usize) -> bool {
        self.place(kind).is_ok_and(|place| self.0[place].1.invalid)
    }

    pub fn entry(&mut self, kind: usize) -> &mut Effort {
        let place = self.place(kind).unwrap_or_else(|place| {
            self.0.insert(place, (kind, Effort::default()));
            place
        });
        &mut self.0[place].1
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|(_, effort)| effort.rejections).sum()
    }

    pub fn rejections(&self) -> Vec<(usize, u64)> {
        (self
            .0
            .iter()
            .map(|(kind, effort)| (*kind, effort.rejections)))
        .collect()
    }
}
