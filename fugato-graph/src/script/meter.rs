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

/// What a beat of the engine costs, which is some thousand turns of a loop.
const BEAT: usize = 1_500;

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
    pub fn new(is_plain: bool, heap: usize, bytes: usize, beats: usize) -> Self {
        let call = if is_plain && heap == 0 {
            CALL.0
        } else {
            CALL.1
        };
        Self {
            price: call + heap / BYTES.0 + bytes / BYTES.1 + beats * BEAT,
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

#[cfg(test)]
mod tests {
    use crate::script::{Scripts, Variables};

    /// The work of running an action five times in each of three accounts.
    fn work(set_up: &str, action: &str) -> [usize; 3] {
        let mut scripts = Scripts::default();
        let ids = scripts.add_actions(0, &[set_up.into(), action.into()]);
        scripts.finish();
        let mut start = Variables::default();
        scripts.act(ids[0], &mut start).unwrap();
        let account = || {
            scripts.open_account();
            let (gauge, mut variables) = (scripts.gauge(), start.clone());
            (0..5).for_each(|_| scripts.act(ids[1], &mut variables).unwrap());
            gauge.work()
        };
        // The second finds every run remembered, and the third has a new engine.
        let elsewhere = || std::thread::scope(|it| it.spawn(account).join().unwrap());
        [account(), account(), elsewhere()]
    }

    #[test]
    fn work_grows_with_data_and_loops_and_is_the_same_whatever_ran_before() {
        let [least, ..] = work("n = 0", "n++");
        for (set_up, action) in [
            ("a = Array(500).fill(0)", "a.push(1)"),
            ("s = 'a'.repeat(1e5)", "s += 'a'"),
            ("n = 0", "for (let i = 0; i < 33333; i++) n++"),
        ] {
            let work = work(set_up, action);
            assert!(work[0] > 50 * least, "{action}: {work:?}");
            assert_eq!(work, [work[0]; 3], "{action}");
        }
    }
}
