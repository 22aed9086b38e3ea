//! Counts what scripts cost, so that a budget means much the same time whatever they do.
//!
//! A plan must not depend on the machine, nor on what the thread happens to remember. So
//! an evaluation has a cost that follows from its data, and is charged once in each
//! *epoch*, whether or not the memo already has it.

use rustc_hash::FxHashSet;

/// Work is counted in links that a search tries, of which about this many take a second.
pub(crate) const WORK_PER_SECOND: usize = 4_000_000;
/// Roughly how many bytes of evaluations are remembered for one graph on one thread.
pub(super) const MEMO_BYTES: usize = 32 << 20;

/// What a call costs apart from its data, on this thread and on the worker thread.
const LOCAL_CALL: usize = 12;
const WORKER_CALL: usize = 120;
/// The bytes that make one unit of work, when objects are rebuilt from them, when they are
/// copied, and when they are looked up in the memo.
const BYTES_REBUILT: usize = 2;
const BYTES_COPIED: usize = 16;
const BYTES_LOOKED_UP: usize = 256;
/// The work between two polls of the interrupt handler: some thousand turns of a loop.
const WORK_PER_POLL: usize = 1_500;

/// The cost of one script on one input.
pub(super) struct Cost {
    to_evaluate: usize,
    to_look_up: usize,
    /// The room that the evaluation takes in a memo.
    pub bytes: usize,
    /// The latest epoch that is known to have been charged for the evaluation.
    charged_in: u64,
}

impl Cost {
    /// For an evaluation that reads and writes `bytes` in all, `heap` of them as objects.
    pub fn new(is_plain: bool, heap: usize, bytes: usize, polls: usize) -> Self {
        let call = if is_plain && heap == 0 {
            LOCAL_CALL
        } else {
            WORKER_CALL
        };
        Self {
            to_evaluate: call + heap / BYTES_REBUILT + bytes / BYTES_COPIED + polls * WORK_PER_POLL,
            to_look_up: bytes / BYTES_LOOKED_UP,
            bytes,
            charged_in: u64::MAX,
        }
    }
}

#[derive(Default)]
pub(super) struct Meter {
    /// It wraps, so only differences have a meaning.
    pub work: usize,
    epoch: u64,
    /// The hashes of the evaluations that this epoch has been charged for, and their size.
    charged: FxHashSet<u64>,
    bytes: usize,
}

impl Meter {
    pub fn begin_epoch(&mut self) {
        self.epoch += 1;
        self.charged = FxHashSet::default();
        self.bytes = 0;
    }

    #[inline]
    pub fn charge(&mut self, hash: u64, cost: &mut Cost) {
        self.work = self.work.wrapping_add(cost.to_look_up);
        if cost.charged_in == self.epoch {
            return;
        }
        cost.charged_in = self.epoch;
        if self.charged.insert(hash) {
            self.work = self.work.wrapping_add(cost.to_evaluate);
            self.bytes += cost.bytes;
            // A full memo is emptied, and its evaluations are then made again.
            if self.bytes > MEMO_BYTES {
                self.begin_epoch();
            }
        }
    }
}
