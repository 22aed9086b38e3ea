//! The points of a search from which no order could be completed.

use super::frontier::Frontier;

const NONE: usize = usize::MAX;

struct Record<State> {
    hash: u64,
    /// The next record in the same bucket.
    next: usize,
    started: usize,
    state: State,
}

/// A chained hash table. It compares in full, so a collision costs only time.
pub(super) struct DeadEnds<State> {
    buckets: Vec<usize>,
    records: Vec<Record<State>>,
    /// The frontier's bits for each record, end to end.
    bits: Vec<u64>,
}

impl<State: Eq> DeadEnds<State> {
    /// Allocates nothing, since many searches never backtrack.
    pub(super) fn new() -> Self {
        Self {
            buckets: Vec::new(),
            records: Vec::new(),
            bits: Vec::new(),
        }
    }

    /// The steps charged for a record, apart from what its state points to.
    pub(super) fn cost(frontier: &Frontier) -> u64 {
        (size_of::<Record<State>>() + 8 + size_of_val(&frontier.bits[..])).div_ceil(16) as u64
    }

    /// Whether this point failed before, with at least these optional calls still unplaced.
    pub(super) fn covers(
        &self,
        hash: u64,
        frontier: &Frontier,
        state: &State,
        steps: &mut u64,
    ) -> bool {
        if self.records.is_empty() {
            return false;
        }
        let width = frontier.bits.len();
        let mut at = self.buckets[self.bucket(hash)];
        while let Some(record) = self.records.get(at) {
            if record.hash == hash && record.started == frontier.started {
                *steps += 1 + width as u64 / 16;
                let bits = &self.bits[at * width..][..width];
                if frontier.is_subsumed_by(bits) && record.state == *state {
                    return true;
                }
            }
            at = record.next;
        }
        false
    }

    pub(super) fn insert(&mut self, hash: u64, frontier: &Frontier, state: State) {
        if self.records.len() == self.buckets.len() {
            self.grow(frontier.bits.len());
        }
        let bucket = self.bucket(hash);
        let next = std::mem::replace(&mut self.buckets[bucket], self.records.len());
        self.bits.extend_from_slice(&frontier.bits);
        self.records.push(Record {
            hash,
            next,
            started: frontier.started,
            state,
        });
    }

    fn bucket(&self, hash: u64) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    #[cold]
    fn grow(&mut self, width: usize) {
        let more = self.records.len().max(16);
        self.buckets = vec![NONE; self.records.len() + more];
        self.records.reserve_exact(more);
        self.bits.reserve_exact(more * width);
        for at in 0..self.records.len() {
            let bucket = self.bucket(self.records[at].hash);
            self.records[at].next = std::mem::replace(&mut self.buckets[bucket], at);
        }
    }
}
