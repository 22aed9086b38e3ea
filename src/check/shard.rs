//! One of several disjoint parts of a check's generated cases.

use std::fmt::{self, Display};

use fugato_core::runner::chain;

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };
    const MAX_COUNT: u64 = 1_000_000;

    /// Reads `2/8`.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, count) = text.split_once('/')?;
        let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
        ((1..=count).contains(&number) && count <= Self::MAX_COUNT)
            .then_some(Self { number, count })
    }

    /// The index of its case at `offset`. The shards take each `count` cases in a
    /// different rotation, or one shard would get all the long ones.
    pub fn index(self, offset: u64) -> u64 {
        offset * self.count + (chain(offset, 0) % self.count + self.number - 1) % self.count
    }

    /// How many of the first `cases` are its own. It is at least 1, unless `cases` is 0.
    pub fn share(self, cases: u64) -> u64 {
        let rounds = cases / self.count;
        let extra = self.index(rounds) - rounds * self.count < cases % self.count;
        (rounds + u64::from(extra)).max(cases.min(1))
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
