//! Compares the system with the states that its history may have ended in.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::failure::Stage;
use crate::panics::catch;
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

/// The end states, and whether they all look the same.
pub(super) struct Ends<'a, S> {
    pub states: Vec<&'a S>,
    pub alike: bool,
}

/// On success, returns whether `finish` was called more than once.
pub(super) fn conclude<C: Model>(
    system: &mut impl System<C>,
    Ends { mut states, alike }: Ends<'_, C::State>,
    finishes: &Finishes,
    enter: impl Fn(Stage),
) -> Verdict<bool> {
    enter(Stage::Invariant);
    match first_to_pass(&states, |state| system.invariant(state)) {
        Ok(index) => _ = states.drain(..index),
        Err(faults) => return blame(faults).map(|()| false),
    }

    enter(Stage::Finish);
    let destructive = finishes.destructive.load(Relaxed);
    let tried = if destructive {
        &states[..1]
    } else {
        &states[..]
    };
    let faults = match first_to_pass(tried, |state| system.finish(state)) {
        Ok(0) if !alike && !destructive && finishes.repeated.load(Relaxed) < PROOFS => {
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
    if alike || states.len() == 1 || (harmless && says_the_same()) {
        blame(faults)?;
    }
    Ok(true)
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

/// The first fault, unless the system had no chance: a panic over a wrong state
/// poisoned a lock, or it was not told of a `Var` that a client made.
fn blame(faults: Vec<Fault>) -> Verdict {
    let poisoned = faults.iter().skip(1).any(Fault::is_poisoning) && !faults[0].is_poisoning();
    let unfair = poisoned
        || faults
            .iter()
            .any(|fault| fault.message().contains(crate::vars::MISSING));
    faults
        .into_iter()
        .next()
        .filter(|_| !unfair)
        .map_or(Ok(()), Err)
}
