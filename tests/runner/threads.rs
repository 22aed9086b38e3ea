//! Checks that spread their cases over threads.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use fugato::{Check, Commands, FailureKind, Fault, Generator, Model, Verdict};

use crate::support::counter::{Counter, Op};

fn check(seed: u64) -> Check<Op> {
    let check = Check::with(Generator::new().length(1..=6)).seed(seed);
    check.cases(300).label("long", |ops| ops.len() > 4)
}

fn total(ops: &Commands<Op>) -> u32 {
    ops.final_state().by_key.values().sum()
}

#[test]
fn a_summary_is_that_of_one_thread() {
    let fussy = |ops: &Commands<Op>| -> Verdict {
        (!total(ops).is_multiple_of(3))
            .then_some(())
            .ok_or(Fault::inconclusive("a multiple of 3"))
    };
    for (seed, threads) in (0..6).zip([1, 2, 3, 8, 0, 40]) {
        let threaded = check(seed).threads(threads);
        assert_eq!(
            threaded.sequential(Counter::sound),
            check(seed).sequential(Counter::sound)
        );
        assert_eq!(threaded.property(fussy), check(seed).property(fussy));
    }
}

#[test]
fn a_failure_is_that_of_one_thread() {
    let is_small = |ops: &Commands<Op>| total(ops) < 800;
    let mut late = 0;
    for seed in 0..20 {
        let alone = check(seed).cases(5000).try_property(is_small).unwrap_err();
        let threaded = check(seed)
            .cases(5000)
            .threads(4)
            .try_property(is_small)
            .unwrap_err();
        assert_eq!(threaded.to_string(), alone.to_string());
        assert_eq!(threaded.summary(), alone.summary());
        late += usize::from(alone.summary().cases() > 5);
    }
    assert!(late > 10, "{late}");
}

#[test]
fn cases_run_on_several_threads_at_once() {
    let seen = Mutex::new(HashSet::new());
    check(1).cases(40).threads(3).property(|_| {
        seen.lock().unwrap().insert(std::thread::current().id());
        std::thread::sleep(Duration::from_millis(5));
    });
    assert!(seen.into_inner().unwrap().len() > 2);
}

#[test]
fn a_failure_that_does_not_repeat_is_not_lost() {
    let runs = AtomicU32::new(0);
    let failure = check(1)
        .threads(2)
        .try_property(|_| runs.fetch_add(1, Relaxed) != 50);
    assert_eq!(failure.unwrap_err().kind(), FailureKind::Flaky);
}

#[test]
fn giving_up_and_time_limits_end_the_workers() {
    let never = |_: &Commands<Op>| -> Verdict { Err(Fault::inconclusive("never")) };
    let failure = check(1)
        .cases(1 << 40)
        .threads(3)
        .try_property(never)
        .unwrap_err();
    assert_eq!(failure.summary().inconclusive(), 100);
    let timed = Check::<Op>::new()
        .time(Duration::from_millis(200))
        .threads(2);
    assert!(timed.property(|_| true).cases() > 1);
}

#[test]
fn a_model_that_fails_on_a_worker_fails_the_check() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Rare {
        #[model(next_state = |_, roll| assert_ne!(*roll, 777))]
        Roll(#[model(args = 0..5000)] u32),
    }
    let check = || Check::<Rare>::new().seed(1).cases(100_000);
    let alone = check().try_property(|_| true).unwrap_err();
    assert!(alone.summary().cases() > 1);
    assert_eq!(
        check()
            .threads(3)
            .try_property(|_| true)
            .unwrap_err()
            .to_string(),
        alone.to_string()
    );
}

#[test]
fn a_label_that_panics_stops_every_worker() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let check = check(1).cases(1_000_000).label("broken", |_| {
        assert!(CALLS.fetch_add(1, Relaxed) != 50, "a broken label");
        true
    });
    let run = std::panic::AssertUnwindSafe(|| check.threads(3).try_property(|_| true).is_ok());
    let panic = std::panic::catch_unwind(run).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"a broken label"));
    assert!(CALLS.load(Relaxed) < 900_000);
}
