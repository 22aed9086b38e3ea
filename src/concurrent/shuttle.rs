//! Repeats a case under shuttle's scheduler, which switches threads at shuttle's
//! own locks and atomics, as a seed dictates.

use std::sync::{Arc, Mutex, Once};

use shuttle::scheduler::RandomScheduler;
use shuttle::{Config, FailurePersistence, Runner};

use super::run::{Job, Run};
use super::{Concurrent, Plan, Repeated, STACK, Zeal};
use crate::evidence::{Evidence, Stage};
use crate::panics::{catch, chain_hook, lock, mute_hook};
use crate::search::Outcome;
use crate::verdict::Cause;
use crate::{Fault, Model};

/// What the schedules of one case have come to so far.
struct Tally<C: Model, S: Concurrent<C>> {
    /// The run in progress; `None` during set-up.
    run: Option<Arc<Run<C, S>>>,
    failure: Option<Evidence>,
    overlaps: u64,
}

fn schedule(seed: u64, schedules: usize, body: impl Fn() + Send + Sync + 'static) {
    let mut config = Config::new();
    config.failure_persistence = FailurePersistence::None;
    config.silence_warnings = true;
    config.stack_size = STACK;
    Runner::new(RandomScheduler::new_from_seed(seed, schedules), config).run(body);
}

fn is_failure(evidence: &Evidence) -> bool {
    *evidence.fault.cause() != Cause::Inconclusive
}

fn together(jobs: Vec<Job>) {
    let threads = Vec::from_iter(jobs.into_iter().map(shuttle::thread::spawn));
    threads.into_iter().for_each(|thread| _ = thread.join());
}

pub(crate) fn repeat<C, S>(
    plan: &Arc<Plan<C>>,
    zeal: Zeal,
    seed: u64,
    set_up: &Arc<impl Fn(&C::State) -> S + Send + Sync + 'static>,
) -> Repeated
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    // Shuttle's first run chains a hook that prints. Ours has to come after it.
    static HOOKS: Once = Once::new();
    HOOKS.call_once(|| {
        chain_hook();
        schedule(0, 1, || {});
        mute_hook();
    });

    let tally = Arc::new(Mutex::new(Tally::<C, S> {
        run: None,
        failure: None,
        overlaps: 0,
    }));
    let schedules = match zeal {
        _ if plan.branches.len() < 2 => 1,
        Zeal::Search => 20,
        Zeal::Shrink => 200,
        Zeal::Replay => 1000,
    };
    let (shared, plan, set_up) = (Arc::clone(&tally), Arc::clone(plan), Arc::clone(set_up));
    let body = move || {
        // After a run that was only inconclusive, a later one may still fail.
        if lock(&shared).failure.as_ref().is_some_and(is_failure) {
            return;
        }
        lock(&shared).run = None;
        let (system, run) = (
            set_up(plan.commands.initial_state()),
            Run::new(&plan, false),
        );
        // Loading a large initial state is no sign of a livelock.
        shuttle::current::reset_step_count();
        lock(&shared).run = Some(Arc::clone(&run));
        let failure = run.lead(system, together);
        let mut tally = lock(&shared);
        tally.failure = failure.or(tally.failure.take());
        tally.overlaps += u64::from(run.overlapped());
    };
    let escaped = catch(|| schedule(seed, schedules, body)).err();

    let mut tally = lock(&tally);
    if escaped.is_some() {
        // It may hold clients, whose `Drop` cannot use shuttle's locks any more. Shuttle
        // leaks what its own failed threads hold for the same reason.
        std::mem::forget(tally.run.clone());
    }
    let outcome = match (tally.failure.take(), escaped, &tally.run) {
        (Some(evidence), escaped, _) if escaped.is_none() || is_failure(&evidence) => {
            evidence.outcome()
        }
        (_, None, _) => Outcome::Passed,
        (_, Some(fault), Some(run)) if fault.message().starts_with("deadlock!") => {
            let fault = Fault::at(Cause::Timeout, "every thread is blocked".to_owned(), None);
            Outcome::Failed(run.cut_off(fault))
        }
        (_, Some(fault), Some(run)) => Outcome::Failed(run.cut_off(fault)),
        (_, Some(fault), None) => Outcome::Stopped(Evidence::unrun(Stage::SetUp, fault)),
    };
    Repeated {
        outcome,
        overlaps: tally.overlaps,
    }
}
