//! Which calls are placed, and which real time allows next.
//!
//! The placed calls are those that have started and are no longer open. Calls
//! that overlap get different lanes, so a count and one bit a lane describe the
//! placed set exactly, however long the history is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::digest::chain;
use super::{Call, Specification};

/// How many unlike calls an unknown one is compared with, to keep set-up linear.
const MAX_KINDS: usize = 256;

/// A call that returned, and so must be placed.
pub(super) struct Returned {
    pub(super) index: usize,
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) read_only: bool,
    /// The read-only call that ends first, of this one and all later ones.
    pub(super) next_read: Option<usize>,
    lane: usize,
}

/// A call with an unknown outcome, which may be left out.
pub(super) struct Optional {
    pub(super) index: usize,
    pub(super) start: u64,
    /// An earlier call that does the same, and so is spent first.
    twin: Option<usize>,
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
    open: Vec<usize>,
    started: usize,
    /// The lanes of the open calls, then the optional calls that are spent.
    bits: Vec<u64>,
    lane_words: usize,
    trail: Vec<Move>,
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
                    lane: 0,
                }),
                None if read_only => {}
                None => optional.push(Optional {
                    index,
                    start,
                    twin: None,
                }),
            }
        }
        returned.sort_unstable_by_key(|call| (call.start, call.index));
        optional.sort_unstable_by_key(|call| (call.start, call.index));
        link_reads(&mut returned);
        link_twins(&mut optional, |a, b| {
            specification.interchangeable(&calls[a].operation, &calls[b].operation)
        });
        let lane_words = assign_lanes(&mut returned).div_ceil(64);
        let mut frontier = Self {
            open: Vec::with_capacity(size.min(64)),
            started: 0,
            bits: vec![0; lane_words + optional.len().div_ceil(64)],
            lane_words,
            trail: Vec::with_capacity(size),
            returned,
            optional,
        };
        frontier.admit();
        frontier
    }

    #[inline]
    pub(super) fn open(&self) -> &[usize] {
        &self.open
    }

    #[inline]
    pub(super) fn started(&self) -> usize {
        self.started
    }

    /// How many returned calls are placed.
    #[inline]
    pub(super) fn placed(&self) -> usize {
        self.started - self.open.len()
    }

    #[inline]
    pub(super) fn bits(&self) -> &[u64] {
        &self.bits
    }

    #[inline]
    pub(super) fn trail(&self) -> &[Move] {
        &self.trail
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
        let lanes = self.bits[..self.lane_words].iter();
        lanes.fold(chain(seed, self.started as u64), |h, &word| chain(h, word))
    }

    /// Whether `other` has the same calls open, and spent no call that is left here.
    #[inline]
    pub(super) fn is_no_freer_than(&self, other: &[u64]) -> bool {
        let mut pairs = self.bits.iter().zip(other);
        let lanes = pairs.by_ref().take(self.lane_words).all(|(a, b)| a == b);
        lanes && pairs.all(|(ours, theirs)| theirs & !ours == 0)
    }

    #[inline]
    pub(super) fn is_spent(&self, call: usize) -> bool {
        self.bits[self.lane_words + call / 64] >> (call % 64) & 1 == 1
    }

    /// Whether an optional call is the first of its kind that is left.
    #[inline]
    pub(super) fn is_next_of_kind(&self, call: usize) -> bool {
        let twin = self.optional[call].twin;
        !self.is_spent(call) && twin.is_none_or(|twin| self.is_spent(twin))
    }

    /// Places the open call in `slot`.
    #[inline]
    pub(super) fn place(&mut self, slot: usize) {
        let call = self.open.remove(slot);
        self.flip(self.returned[call].lane);
        self.trail.push(Move::Returned {
            call,
            slot,
            started: self.started,
        });
        self.admit();
    }

    /// Places an optional call.
    #[inline]
    pub(super) fn spend(&mut self, call: usize) {
        self.flip(self.lane_words * 64 + call);
        self.trail.push(Move::Optional(call));
    }

    /// Undoes all but the first `length` moves.
    pub(super) fn rewind(&mut self, length: usize) {
        for at in (length..self.trail.len()).rev() {
            match self.trail[at] {
                Move::Optional(call) => self.flip(self.lane_words * 64 + call),
                Move::Returned {
                    call,
                    slot,
                    started,
                } => {
                    if started < self.started {
                        for admitted in started..self.started {
                            self.flip(self.returned[admitted].lane);
                        }
                        self.open.retain(|&call| call < started);
                        self.started = started;
                    }
                    self.open.insert(slot, call);
                    self.flip(self.returned[call].lane);
                }
            }
        }
        self.trail.truncate(length);
    }

    /// Opens every call that no unplaced call precedes.
    #[inline]
    fn admit(&mut self) {
        while let Some(&Returned {
            start, end, lane, ..
        }) = self.returned.get(self.started)
        {
            let end_of = |call: &usize| self.returned[*call].end;
            if self.open.first().is_some_and(|first| end_of(first) < start) {
                break;
            }
            let slot = self.open.partition_point(|call| end_of(call) <= end);
            self.open.insert(slot, self.started);
            self.flip(lane);
            self.started += 1;
        }
    }

    #[inline]
    fn flip(&mut self, bit: usize) {
        self.bits[bit / 64] ^= 1 << (bit % 64);
    }
}

/// Gives overlapping calls different lanes, and returns how many it took.
fn assign_lanes(calls: &mut [Returned]) -> usize {
    let mut lanes = 0;
    // Two words are cheaper than a heap.
    let reuse = calls.len() > 128;
    let mut busy = BinaryHeap::new();
    for call in calls {
        match busy.peek() {
            Some(&Reverse((end, lane))) if end < call.start => {
                busy.pop();
                call.lane = lane;
            }
            _ => {
                call.lane = lanes;
                lanes += 1;
            }
        }
        if reuse {
            busy.push(Reverse((call.end, call.lane)));
        }
    }
    lanes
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

fn link_twins(calls: &mut [Optional], alike: impl Fn(usize, usize) -> bool) {
    let mut last_of_kind: Vec<usize> = Vec::new();
    for at in 0..calls.len() {
        let mut recent = last_of_kind.iter_mut().rev().take(MAX_KINDS);
        match recent.find(|last| alike(calls[**last].index, calls[at].index)) {
            Some(last) => calls[at].twin = Some(std::mem::replace(last, at)),
            None => last_of_kind.push(at),
        }
    }
}
