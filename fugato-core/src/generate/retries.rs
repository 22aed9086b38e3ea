//! How hard the arguments of each kind are to find.

/// The tries that a kind gets before its record in this sequence is known.
const FIRST_TRIES: u32 = 1024;
/// The fewest tries that a kind gets.
const FEWEST_TRIES: u32 = 32;
/// The tries that each kind gets when the sequence would otherwise end.
pub(super) const LAST_TRIES: u32 = 20_000;

/// How hard one kind's arguments have been to find in this sequence.
#[derive(Clone, Copy, Default)]
pub(super) struct Retries {
    /// Draws that were impossible or not valid.
    rejections: u64,
    /// The most tries that a success took.
    pub longest: u32,
    /// How often the limit was reached.
    pub give_ups: u32,
    /// Whether the last rejection came from `valid`.
    was_invalid: bool,
}

impl Retries {
    /// A `valid` that depends only on the state would waste every try each time,
    /// so the limit follows what has paid off before.
    pub fn limit(&self) -> u32 {
        let untried = FIRST_TRIES
            .checked_shr(self.give_ups.saturating_mul(2))
            .unwrap_or(0);
        (untried.max(self.longest.saturating_mul(16))).clamp(FEWEST_TRIES, LAST_TRIES)
    }
}

/// The retries of each kind that has had a rejection, by kind. A sequence meets few of a
/// large model's kinds, and must not pay for a table of them all.
#[derive(Default)]
pub(super) struct RetryLog(Vec<(usize, Retries)>);

impl RetryLog {
    fn place(&self, kind: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&kind, |entry| entry.0)
    }

    /// Whether the last rejection of a kind came from `valid`.
    pub fn was_invalid(&self, kind: usize) -> bool {
        self.place(kind)
            .is_ok_and(|place| self.0[place].1.was_invalid)
    }

    pub fn entry(&mut self, kind: usize) -> &mut Retries {
        let place = self.place(kind).unwrap_or_else(|place| {
            self.0.insert(place, (kind, Retries::default()));
            place
        });
        &mut self.0[place].1
    }

    /// Counts a draw that `valid` refused, or else that was impossible.
    #[cold]
    pub fn reject(&mut self, kind: usize, was_invalid: bool) -> &mut Retries {
        let retries = self.entry(kind);
        retries.rejections += 1;
        retries.was_invalid = was_invalid;
        retries
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|(_, retries)| retries.rejections).sum()
    }

    pub fn rejections(&self) -> Vec<(usize, u64)> {
        let counts = self.0.iter().map(|(kind, it)| (*kind, it.rejections));
        counts.collect()
    }
}
