//! Compares the system with the states that its history may have ended in.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use fugato_core::__private::Node;

use crate::evidence::Stage;
use crate::panics::catch;
use crate::verdict::Cause;
use crate::{Fault, Model, System, Verdict};

/// How often `finish` must pass twice in a row before it is believed to leave the
/// system as it was.
const PROOFS: u32 = 8;

/// What a check has learnt of its system's `finish`, which may drain or close it.
/// Only one that does not can be tried against several states.
#[derive(Default)]
pub(crate) struct Finishes {
    repeated: AtomicU32,
    destructive: AtomicBool,
}

/// On success, returns whether `finish` was called more than once. If the system could not
/// be tried against every state, the fault is an inconclusive one.
pub(super) fn conclude<C: Model>(
    system: &mut impl System<C>,
    ends: &[&Node<C>],
    finishes: &Finishes,
    enter: impl Fn(Stage),
) -> Verdict<bool> {
    let mut states = Vec::from_iter(ends.iter().map(|end| &end.state));
    let alike = || ends[1..].iter().all(|end| end.look() == ends[0].look());
    enter(Stage::Invariant);
    match first_to_pass(&states, |state| system.invariant(state)) {
        Ok(index) => _ = states.drain(..index),
        Err(faults) => return Err(blame(faults)),
    }

    enter(Stage::Finish);
    let destructive = finishes.destructive.load(Relaxed);
    let tried = if destructive {
        &states[..1]
    } else {
        &states[..]
    };
    let faults = match first_to_pass(tried, |state| system.finish(state)) {
        Ok(0) if !destructive && finishes.repeated.load(Relaxed) < PROOFS && !alike() => {
            match catch(|| system.finish(states[0])).flatten() {
                Ok(()) => _ = finishes.repeated.fetch_add(1, Relaxed),
                Err(_) => finishes.destructive.store(true, Relaxed),
            }
            return Ok(true);
        }
        Ok(index) => return Ok(index > 0),
        Err(faults) => faults,
    };
    let mut says_the_same = || {
        let again = catch(|| system.finish(states[0])).flatten();
        again.is_err_and(|again| again.message() == faults[0].message())
    };
    let harmless = !destructive && finishes.repeated.load(Relaxed) >= PROOFS;
    if states.len() == 1 || alike() || (harmless && says_the_same()) {
        return Err(blame(faults));
    }
    Err(unjudged(
        "`finish` changes the system, so it could be tried on only one of the possible end states; \
         compare them in `invariant`",
    ))
}

pub(super) fn unjudged(why: &str) -> Fault {
    Fault::at(Cause::Inconclusive, why.to_owned(), None)
}

/// The index of the first state that passes, or why each one failed.
fn first_to_pass<S>(
    states: &[&S],
    mut check: impl FnMut(&S) -> Verdict,
) -> Result<usize, Vec<Fault>> {
    let mut faults = Vec::new();
    for (index, state) in states.iter().enumerate() {
        match catch(|| check(state)).flatten() {
            Ok(()) => return Ok(index),
            Err(fault) => faults.push(fault),
        }
    }
    Err(faults)
}

/// The fault to report, when no state passed.
fn blame(mut faults: Vec<Fault>) -> Fault {
    if faults.iter().skip(1).any(Fault::is_poisoning) && !faults[0].is_poisoning() {
        return unjudged("a panic over one possible end state poisoned a lock; use `ensure_eq!`");
    }
    let fault = faults.swap_remove(0);
    if !fault.message().contains(crate::vars::MISSING) {
        return fault;
    }
    let hint = "if a client made it, implement `Concurrent::join` to take it over";
    Fault::at(Cause::Check, format!("{}\n{hint}", fault.message()), None)
}
