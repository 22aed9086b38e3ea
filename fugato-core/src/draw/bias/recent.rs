//! The latest values of a sequence, for later draws to repeat.

use std::hint::select_unpredictable;

/// How many values are remembered. A power of two.
const MEMORY: usize = 64;
/// The same for lists, floats and `Arbitrary` values.
const SHORT_MEMORY: usize = 16;

pub(super) fn remember<T>(memory: &mut Vec<T>, value: T) {
    if memory.len() == SHORT_MEMORY {
        memory.remove(0);
    }
    memory.push(value);
}

#[derive(Clone, Copy)]
struct Seen {
    id: u64,
    /// The size of its range, or 0 for a pick.
    span: u64,
}

pub(super) struct Recent {
    seen: [Seen; MEMORY],
    count: usize,
}

impl Recent {
    pub const NONE: Self = Self {
        seen: [Seen { id: 0, span: 0 }; MEMORY],
        count: 0,
    };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    pub fn see(&mut self, id: u64, span: u64) {
        self.seen[self.count % MEMORY] = Seen { id, span };
        self.count += 1;
    }

    /// A value, if possible from a pick or a range of this size, and whether it is.
    ///
    /// The random `bits` choose three, from the last 8 or from all, and the last that suits wins.
    #[inline(always)]
    pub fn recall(&self, bits: u64, span: u64) -> (u64, bool) {
        let reach = [8, MEMORY][bits as usize % 2].min(self.count);
        let back = |shift: u32| ((bits >> shift) as u16 as usize * reach) >> 16;
        let seen = |shift| self.seen[self.count.wrapping_sub(1 + back(shift)) % MEMORY];
        let suits = |seen: Seen| (seen.span == span) | (seen.span == 0);
        let prefer = |id, seen: Seen| select_unpredictable(suits(seen), seen.id, id);
        let (first, second, third) = (seen(16), seen(32), seen(48));
        let id = prefer(prefer(first.id, second), third);
        (id, suits(first) | suits(second) | suits(third))
    }
}
