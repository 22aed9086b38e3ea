//! The entry points, and the sharing of a budget between keys.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::call::{Call, Linearizability};
use super::search::Search;
use super::specification::Specification;

const DEFAULT_BUDGET: u64 = 50_000_000;
/// How many steps one key gets before the next has its turn.
const TIME_SLICE: u64 = 4096;

/// Checks histories against a [`Specification`].
#[derive(Clone, Debug)]
pub struct Checker<S> {
    specification: S,
    budget: u64,
}

impl<S: Specification> Checker<S> {
    /// A checker with the default budget.
    pub fn new(specification: S) -> Self {
        Self {
            specification,
            budget: DEFAULT_BUDGET,
        }
    }

    /// Sets the work after which a check gives up with
    /// [`Unknown`](Linearizability::Unknown). The default is 50 million steps.
    ///
    /// Trying a call is a step, and so is every 16 bytes of a state or of
    /// bookkeeping, so the budget bounds both time and memory. A state's size is
    /// judged by what it hashes. The count does not depend on the clock, but it
    /// may change in a compatible release.
    #[must_use]
    pub fn budget(mut self, steps: u64) -> Self {
        self.budget = steps;
        self
    }

    /// The specification that was given to [`new`](Self::new).
    pub fn specification(&self) -> &S {
        &self.specification
    }

    /// Looks for a legal order of `calls`, which need not be sorted.
    ///
    /// # Panics
    ///
    /// If a call ends before it starts.
    #[track_caller]
    pub fn check(&self, calls: &[Call<S::Operation>]) -> Linearizability {
        validate(calls);
        Search::new(&self.specification, calls, 0..calls.len()).run(self.budget)
    }

    /// Checks the calls of each key apart, each from the initial state. Calls
    /// with different keys must not affect each other, and the specification
    /// need only describe one key.
    ///
    /// The keys share one budget and take turns, so a hard key does not hide a
    /// plain failure in another. `Yes` orders the calls of all keys, and `No`
    /// names only those of one key that failed.
    ///
    /// # Panics
    ///
    /// If a call ends before it starts.
    #[track_caller]
    pub fn check_by_key<'a, K: Hash + Eq>(
        &self,
        calls: &'a [Call<S::Operation>],
        mut key: impl FnMut(&'a S::Operation) -> K,
    ) -> Linearizability {
        validate(calls);
        let mut numbers = HashMap::new();
        let mut parts: Vec<Vec<usize>> = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let number = *numbers.entry(key(&call.operation)).or_insert_with(|| {
                parts.push(Vec::new());
                parts.len() - 1
            });
            parts[number].push(index);
        }

        let mut unstarted = parts
            .into_iter()
            .map(|part| Search::new(&self.specification, calls, part.into_iter()));
        let mut waiting = VecDeque::new();
        let mut left = self.budget;
        let mut timed = Vec::with_capacity(calls.len());
        while let Some(mut search) = unstarted.next().or_else(|| waiting.pop_front()) {
            let before = search.steps;
            let verdict = search.run(left.min(TIME_SLICE));
            left = left.saturating_sub(search.steps - before);
            match verdict {
                // The latest start so far lies within each call, so sorting by it
                // merges the keys' orders without breaking real time.
                Linearizability::Yes { order } => {
                    timed.extend(order.into_iter().scan(0, |time, index| {
                        *time = calls[index].start.max(*time);
                        Some((*time, index))
                    }));
                }
                Linearizability::Unknown if left > 0 => waiting.push_back(search),
                verdict => return verdict,
            }
        }
        timed.sort_by_key(|&(time, _)| time);
        let order = timed.into_iter().map(|(_, index)| index).collect();
        Linearizability::Yes { order }
    }
}

#[track_caller]
fn validate<Op>(calls: &[Call<Op>]) {
    for (index, &Call { start, end, .. }) in calls.iter().enumerate() {
        if let Some(end) = end {
            assert!(
                start <= end,
                "call {index} ends at {end}, before it starts at {start}"
            );
        }
    }
}
