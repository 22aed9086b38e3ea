//! When each call of a run began and returned, and with what. The log can be read at any moment,
//! so that a run that never ends can still be reported.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, TryLockError};

use crate::execute::{Evidence, Position, Span, lock, show};
use crate::system::Cause;
use crate::{Fault, Verdict};

/// A call's times on the log's clock, which are 0 until they come, and its result.
#[derive(Debug)]
pub(super) struct LogEntry<T> {
    start: AtomicU64,
    end: AtomicU64,
    result: Mutex<Option<Verdict<T>>>,
}

impl<T> LogEntry<T> {
    /// Judges what the call returned.
    pub fn check(&self, postcondition: impl FnOnce(&T) -> Verdict) -> Verdict {
        match &*lock(&self.result) {
            Some(Ok(output)) => postcondition(output),
            _ => Err(Fault::unlocated(
                Cause::Inconclusive,
                "a call has no result",
            )),
        }
    }

    /// Reads the result without waiting: a check that hangs may be holding it.
    fn peek<R>(&self, read: impl FnOnce(&Verdict<T>) -> Option<R>) -> Option<R> {
        let result = match self.result.try_lock() {
            Ok(result) => result,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        read(result.as_ref()?)
    }
}

pub(super) struct CallLog<T> {
    clock: AtomicU64,
    /// One for each command.
    pub entries: Vec<LogEntry<T>>,
    /// The indexes of the commands in branches.
    parallel: Range<usize>,
}

impl<T: Debug> CallLog<T> {
    pub fn new(length: usize, parallel: Range<usize>) -> Self {
        let entry = |_| LogEntry {
            start: AtomicU64::new(0),
            end: AtomicU64::new(0),
            result: Mutex::new(None),
        };
        Self {
            clock: AtomicU64::new(1),
            entries: (0..length).map(entry).collect(),
            parallel,
        }
    }

    pub fn begin(&self, index: usize) {
        self.entries[index]
            .start
            .store(self.clock.fetch_add(1, SeqCst), SeqCst);
    }

    /// Keeps a call's result, and returns its fault if it has one.
    pub fn end(&self, index: usize, result: Verdict<T>) -> Verdict {
        let (entry, time) = (&self.entries[index], self.clock.fetch_add(1, SeqCst));
        let verdict = result.as_ref().map(|_| ()).map_err(Fault::clone);
        *lock(&entry.result) = Some(result);
        entry.end.store(time, SeqCst);
        verdict
    }

    /// The fault in the branches that came first, with the index of its command. A panic that
    /// poisons a lock makes other branches panic too.
    pub fn first_fault(&self) -> Option<(usize, Fault)> {
        let fault = |index: usize| {
            self.entries[index].peek(|result| Some((index, result.as_ref().err()?.clone())))
        };
        let faults = self.parallel.clone().filter_map(fault);
        faults.min_by_key(|(index, fault)| {
            (fault.is_poisoning(), self.entries[*index].end.load(SeqCst))
        })
    }

    pub fn spans(&self) -> Vec<Span> {
        let time = |time: &AtomicU64| Some(time.load(SeqCst)).filter(|&time| time > 0);
        let span = |entry: &LogEntry<T>| Span {
            start: time(&entry.start),
            end: time(&entry.end),
        };
        self.entries.iter().map(span).collect()
    }

    /// The indexes of each two calls that were in progress at once, both ways round.
    pub fn overlaps(&self) -> Vec<(usize, usize)> {
        let (spans, mut pairs) = (self.spans(), Vec::new());
        for a in self.parallel.clone() {
            for b in self.parallel.clone() {
                if spans[a].start < spans[b].start && spans[b].start < spans[a].end {
                    pairs.extend([(a, b), (b, a)]);
                }
            }
        }
        pairs
    }

    /// The evidence of a fault, with the outputs and times so far.
    pub fn evidence(&self, position: Position, fault: Fault) -> Evidence {
        let output = |entry: &LogEntry<T>| entry.peek(|result| Some(show(result.as_ref().ok()?)));
        let outputs = self.entries.iter().map(|it| output(it).unwrap_or_default());
        let spans = self.spans();
        let has_branched = self.parallel.clone().any(|it| spans[it].start.is_some());
        Evidence {
            outputs: outputs.collect(),
            timeline: has_branched.then_some(spans),
            ..Evidence::new(position, fault)
        }
    }
}
