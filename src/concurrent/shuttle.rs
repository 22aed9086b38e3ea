//! Repeats a case under shuttle's scheduler, which switches threads at shuttle's
//! own locks and atomics, as a seed dictates.

use std::sync::{Arc, Mutex, Once};

use fugato_core::runner::chain;
use shuttle::scheduler::RandomScheduler;
use shuttle::{Config, FailurePersistence};

use super::budget::RetryBudget;
use super::end_check::Mode;
use super::end_states::EndStates;
use super::plan::Plan;
use super::repeated::Repeated;
use super::run::{Job, Run, STACK};
use crate::execute::{
    Activity, Evidence, Heartbeat, Outcome, catch_noting, chain_hook, lock, mute_hook,
};
use crate::system::Cause;
use crate::{Concurrent, Fault, Model};

/// The results of the schedules of one case so far.
struct Tally<C: Model, S: Concurrent<C>> {
    /// The run in progress; `None` during set-up.
    run: Option<Arc<Run<C, S>>>,
    repeated: Repeated,
    end_states: EndStates,
    runs: u64,
}

impl<C: Model, S: Concurrent<C>> Tally<C, S> {
    fn wants_runs(&self) -> bool {
        self.runs == 0 || (self.end_states.wants_runs(self.runs) && !self.repeated.is_decided())
    }
}

fn schedule(seed: u64, schedules: usize, body: impl Fn() + Send + Sync + 'static) {
    let mut config = Config::new();
    config.failure_persistence = FailurePersistence::None;
    config.silence_warnings = true;
    config.stack_size = STACK;
    shuttle::Runner::new(RandomScheduler::new_from_seed(seed, schedules), config).run(body);
}

fn run_in_parallel(jobs: Vec<Job>) {
    let threads = Vec::from_iter(jobs.into_iter().map(shuttle::thread::spawn));
    threads.into_iter().for_each(|thread| _ = thread.join());
}

pub(crate) fn repeat<C, S>(
    plan: &Arc<Plan<C>>,
    budget: RetryBudget,
    seed: u64,
    heartbeat: &Heartbeat,
    end_states: &mut EndStates,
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

    let schedules = match budget {
        _ if plan.branches.len() < 2 => 1,
        RetryBudget::Search => 20,
        RetryBudget::Shrink => 200,
        RetryBudget::Replay => 1000,
    };

    let tally = Arc::new(Mutex::new(Tally::<C, S> {
        run: None,
        repeated: Repeated::new(Outcome::Passed),
        end_states: end_states.for_new_case(),
        runs: 0,
    }));
    let (mut escaped, mut swallowed) = (None, None);
    while escaped.is_none() && lock(&tally).wants_runs() {
        let seed = seed.wrapping_add(lock(&tally).runs);
        let (tally, plan, set_up) = (Arc::clone(&tally), Arc::clone(plan), Arc::clone(set_up));
        let body = move || run_and_review(&tally, &plan, &*set_up, seed);
        escaped = catch_noting(&mut swallowed, || schedule(seed, schedules, body)).err();
    }

    let mut tally = lock(&tally);
    if escaped.is_some() {
        // It may hold clients, whose `Drop` cannot use shuttle's locks any more. Shuttle
        // leaks what its own failed threads hold for the same reason.
        std::mem::forget(tally.run.clone());
    }
    *end_states = tally.end_states;
    let mut repeated = std::mem::replace(&mut tally.repeated, Repeated::new(Outcome::Passed));
    let swallowed = swallowed.filter(|fault| heartbeat.forbids_panics && !fault.is_poisoning());
    repeated.outcome = match (escaped, &tally.run, swallowed) {
        _ if repeated.is_decided() => repeated.outcome,
        (None, _, None) => repeated.outcome,
        (None, _, Some(fault)) => {
            Outcome::Failed(Evidence::in_background(plan.commands.len(), fault))
        }
        (Some(fault), Some(run), _) if fault.message().starts_with("deadlock!") => {
            let fault = Fault::unlocated(Cause::Timeout, "every thread is blocked");
            Outcome::Failed(run.cut_off(fault))
        }
        (Some(fault), Some(run), _) => Outcome::Failed(run.cut_off(fault)),
        (Some(fault), None, _) => Outcome::Stopped(Evidence::unrun(Activity::SetUp, fault)),
    };
    repeated.ended(end_states)
}

/// The body of one schedule.
fn run_and_review<C, S>(
    tally: &Mutex<Tally<C, S>>,
    plan: &Arc<Plan<C>>,
    set_up: &impl Fn(&C::State) -> S,
    seed: u64,
) where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    let (mut end_states, runs) = {
        let mut tally = lock(tally);
        if tally.repeated.is_decided() {
            return;
        }
        tally.runs += 1;
        (tally.end_states, tally.runs)
    };
    let run_once = |mode| {
        lock(tally).run = None;
        shuttle::current::reset_step_count();
        let (system, run) = (
            set_up(plan.commands.initial_state()),
            Run::new(plan, mode, false),
        );
        // Loading a large initial state is no sign of a livelock.
        shuttle::current::reset_step_count();
        lock(tally).run = Some(Arc::clone(&run));
        let failure = run.lead(system, run_in_parallel);
        (run.outcome(failure, false), run)
    };
    let (outcome, run) = run_once(Mode::Race {
        choice: chain(seed, runs) >> 32,
        precaution: end_states.precaution,
    });
    let control = &mut |control| run_once(Mode::Control(control)).0;
    let review = end_states.review(run.end_check(), outcome, control);
    let mut tally = lock(tally);
    tally.repeated.add(review, run.log.overlaps());
    tally.end_states = end_states;
}
