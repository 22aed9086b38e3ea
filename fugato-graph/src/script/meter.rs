//! Counts what scripts cost, so that a budget means much the same time whatever they do.
//!
//! A plan must not depend on the machine, nor on what the thread happens to remember. So
//! a run has a price that follows from its data, and is paid for once in each account.

use rustc_hash::FxHashSet;

use super::memo::CAPACITY;

/// Work is counted in links that a search tries, of which about this many take a second.
pub(crate) const SECOND: usize = 4_000_000;

/// What a run costs apart from its data: on this thread, and on the other.
const CALL: (usize, usize) = (12, 120);
/// The bytes that cost 1: of objects to rebuild, of text to copy, and of either to look up.
const BYTES: (usize, usize, usize) = (2, 16, 256);

/// The bill for one script on one input.
pub(super) struct Bill {
    price: usize,
    look_up: usize,
    /// The room that the run takes in a memo.
    pub bytes: usize,
    /// The latest account that is known to have paid.
    account: u64,
}

impl Bill {
    /// For a run that reads and writes `bytes` in all, `heap` of them as objects.
    pub fn new(is_plain: bool, heap: usize, bytes: usize) -> Self {
        let call = if is_plain && heap == 0 {
            CALL.0
        } else {
            CALL.1
        };
        Self {
            price: call + heap / BYTES.0 + bytes / BYTES.1,
            look_up: bytes / BYTES.2,
            bytes,
            account: u64::MAX,
        }
    }
}

#[derive(Default)]
pub(super) struct Meter {
    /// It wraps, so only differences have a meaning.
    pub work: usize,
    account: u64,
    /// The keys of the runs that this account has paid for, and their room.
    paid: FxHashSet<u64>,
    bytes: usize,
}

impl Meter {
    pub fn open_account(&mut self) {
        (self.account, self.paid, self.bytes) = (self.account + 1, FxHashSet::default(), 0);
    }

    #[inline]
    pub fn charge(&mut self, key: u64, bill: &mut Bill) {
        self.work = self.work.wrapping_add(bill.look_up);
        if bill.account != self.account {
            self.pay(key, bill);
        }
    }

    fn pay(&mut self, key: u64, bill: &mut Bill) {
        bill.account = self.account;
        if self.paid.insert(key) {
            self.work = self.work.wrapping_add(bill.price);
            self.bytes += bill.bytes;
            // A memo forgets as often, and its runs are then made again.
            if self.bytes > CAPACITY {
                self.open_account();
            }
        }
    }
}
