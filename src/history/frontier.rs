//! Which calls are placed, and which real time allows next.
//!
//! The placed calls are those that have started and are no longer open. Calls
//! that overlap get different bits, so a count and the bits of the open calls describe the
//! placed set exactly, however long the history is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fugato_core::runner::chain;

use super::call::Call;
use super::specification::Specification;

/// How many different calls an optional one is compared with, to keep set-up linear.
const MAX_CLASSES: usize = 256;

/// A call that returned, and so must be placed.
pub(super) struct Returned {
    pub(super) index: usize,
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) read_only: bool,
    /// The read-only call that ends first, of this one and all later ones.
    pub(super) next_read: Option<usize>,
    /// Its index in the frontier's bits.
    bit: usize,
}

/// A call with an unknown outcome, which may be left out.
pub(super) struct Optional {
    pub(super) index: usize,
    pub(super) start: u64,
    /// An earlier call that does the same, and so is placed first.
    equivalent: Option<usize>,
}

/// A placed call, with what it takes to undo that.
#[derive(Clone, Copy)]
pub(super) enum Move {
    Returned {
        call: usize,
        slot: usize,
        started: usize,
    },
    Optional(usize),
}

pub(super) struct Frontier {
    /// By start.
    pub(super) returned: Vec<Returned>,
    /// By start.
    pub(super) optional: Vec<Optional>,
    /// The returned calls that may come next, by end.
    pub(super) open: Vec<usize>,
    pub(super) started: usize,
    /// The bits of the open calls, then those of the optional calls that are placed.
    pub(super) bits: Vec<u64>,
    open_words: usize,
    pub(super) trail: Vec<Move>,
}

impl Frontier {
    pub(super) fn new<S: Specification>(
        specification: &S,
        calls: &[Call<S::Operation>],
        part: impl ExactSizeIterator<Item = usize>,
    ) -> Self {
        let size = part.len();
        let mut returned = Vec::with_capacity(size);
        let mut optional = Vec::new();
        for index in part {
            let Call { start, end, .. } = calls[index];
            let read_only = specification.is_read_only(&calls[index].operation);
            match end {
                Some(end) => returned.push(Returned {
                    index,
                    start,
                    end,
                    read_only,
                    next_read: None,
                    bit: 0,
                }),
                None if read_only => {}
                None => optional.push(Optional {
                    index,
                    start,
                    equivalent: None,
                }),
            }
        }
        returned.sort_unstable_by_key(|call| (call.start, call.index));
        optional.sort_unstable_by_key(|call| (call.start, call.index));
        link_reads(&mut returned);
        link_equivalents(&mut optional, |a, b| {
            specification.interchangeable(&calls[a].operation, &calls[b].operation)
        });
        let open_words = assign_bits(&mut returned).div_ceil(64);
        let mut frontier = Self {
            open: Vec::with_capacity(size.min(64)),
            started: 0,
            bits: vec![0; open_words + optional.len().div_ceil(64)],
            open_words,
            trail: Vec::with_capacity(size),
            returned,
            optional,
        };
        frontier.admit();
        frontier
    }

    /// How many returned calls are placed.
    #[inline]
    pub(super) fn placed(&self) -> usize {
        self.started - self.open.len()
    }

    /// The caller's index of the call that was placed.
    #[inline]
    pub(super) fn index(&self, placed: Move) -> usize {
        match placed {
            Move::Returned { call, .. } => self.returned[call].index,
            Move::Optional(call) => self.optional[call].index,
        }
    }

    /// Adds the placed returned calls to a hash.
    #[inline]
    pub(super) fn hash(&self, seed: u64) -> u64 {
        let open = self.bits[..self.open_words].iter();
        open.fold(chain(seed, self.started as u64), |h, &word| chain(h, word))
    }

    /// Whether `other` has the same calls open, and every optional call left that is left here.
    #[inline]
    pub(super) fn is_subsumed_by(&self, other: &[u64]) -> bool {
        let mut pairs = self.bits.iter().zip(other);
        let same_open = pairs.by_ref().take(self.open_words).all(|(a, b)| a == b);
        same_open && pairs.all(|(ours, theirs)| theirs & !ours == 0)
    }

    #[inline]
    pub(super) fn is_optional_placed(&self, call: usize) -> bool {
        self.bits[self.open_words + call / 64] >> (call % 64) & 1 == 1
    }

    /// Whether an optional call is the first that is left of those interchangeable with it.
    #[inline]
    pub(super) fn is_next_of_class(&self, call: usize) -> bool {
        let equivalent = self.optional[call].equivalent;
        !self.is_optional_placed(call)
            && equivalent.is_none_or(|equivalent| self.is_optional_placed(equivalent))
    }

    /// Places the open call in `slot`.
    #[inline]
    pub(super) fn place(&mut self, slot: usize) {
        let call = self.open.remove(slot);
        self.flip(self.returned[call].bit);
        self.trail.push(Move::Returned {
            call,
            slot,
            started: self.started,
        });
        self.admit();
    }

    /// Places an optional call.
    #[inline]
    pub(super) fn place_optional(&mut self, call: usize) {
        self.flip(self.open_words * 64 + call);
        self.trail.push(Move::Optional(call));
    }

    /// Undoes all but the first `length` moves.
    pub(super) fn rewind(&mut self, length: usize) {
        for at in (length..self.trail.len()).rev() {
            match self.trail[at] {
                Move::Optional(call) => self.flip(self.open_words * 64 + call),
                Move::Returned {
                    call,
                    slot,
                    started,
                } => {
                    if started < self.started {
                        for admitted in started..self.started {
                            self.flip(self.returned[admitted].bit);
                        }
                        self.open.retain(|&call| call < started);
                        self.started = started;
                    }
                    self.open.insert(slot, call);
                    self.flip(self.returned[call].bit);
                }
            }
        }
        self.trail.truncate(length);
    }

    /// Opens every call that no unplaced call precedes.
    #[inline]
    fn admit(&mut self) {
        while let Some(&Returned {
            start, end, bit, ..
        }) = self.returned.get(self.started)
        {
            let end_of = |call: &usize| self.returned[*call].end;
            if self.open.first().is_some_and(|first| end_of(first) < start) {
                break;
            }
            let slot = self.open.partition_point(|call| end_of(call) <= end);
            self.open.insert(slot, self.started);
            self.flip(bit);
            self.started += 1;
        }
    }

    #[inline]
    fn flip(&mut self, bit: usize) {
        self.bits[bit / 64] ^= 1 << (bit % 64);
    }
}

/// Gives overlapping calls different bits, and returns how many it took.
fn assign_bits(calls: &mut [Returned]) -> usize {
    let mut bits = 0;
    // Up to two words of bits, giving each call its own is cheaper than finding one to reuse.
    let reuse = calls.len() > 128;
    let mut busy = BinaryHeap::new();
    for call in calls {
        match busy.peek() {
            Some(&Reverse((end, bit))) if end < call.start => {
                busy.pop();
                call.bit = bit;
            }
            _ => {
                call.bit = bits;
                bits += 1;
            }
        }
        if reuse {
            busy.push(Reverse((call.end, call.bit)));
        }
    }
    bits
}

fn link_reads(calls: &mut [Returned]) {
    let mut first: Option<(u64, usize)> = None;
    for (at, call) in calls.iter_mut().enumerate().rev() {
        if call.read_only && first.is_none_or(|(end, _)| call.end <= end) {
            first = Some((call.end, at));
        }
        call.next_read = first.map(|(_, at)| at);
    }
}

fn link_equivalents(calls: &mut [Optional], alike: impl Fn(usize, usize) -> bool) {
    let mut last_of_class: Vec<usize> = Vec::new();
    for at in 0..calls.len() {
        let mut recent = last_of_class.iter_mut().rev().take(MAX_CLASSES);
        match recent.find(|last| alike(calls[**last].index, calls[at].index)) {
            Some(last) => calls[at].equivalent = Some(std::mem::replace(last, at)),
            None => last_of_class.push(at),
        }
    }
}
