//! Races on real threads.
//!
//! How often a race shows depends on the machine's load. So a test that needs one
//! searches until it shows, and asserts only what holds of any failing run. The
//! exact minima are asserted under shuttle.

#[path = "../support/races.rs"]
mod races;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{self, Arc, Mutex};
use std::time::Duration;

use fugato::{Check, Concurrent, Failure, FailureKind, Model, System, Var, Vars, Verdict};
use races::{Accounts, CheckThenAct, Dispenser, Locking, Ticket};

use crate::support::{assert_contains, line};

fn find<C, S>(check: Check<C>, set_up: impl Fn(&C::State) -> S) -> Failure<C>
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    (0..200)
        .filter_map(|seed| check.clone().seed(seed).try_concurrent(&set_up).err())
        .find(|failure| failure.kind() == FailureKind::Bug)
        .expect("the race shows")
}

/// A busy machine may allow too few overlaps, so the check has several tries to pass. None may
/// find a bug.
fn assert_sound<C, S>(check: Check<C>, set_up: impl Fn(&C::State) -> S)
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    for seed in 0..200 {
        match check.clone().seed(seed).cases(60).try_concurrent(&set_up) {
            Ok(summary) => return assert!(summary.overlaps() >= summary.cases()),
            Err(failure) => assert_eq!(failure.kind(), FailureKind::Coverage, "{failure}"),
        }
    }
    panic!("calls never overlapped enough");
}

#[test]
fn a_lost_update_is_found() {
    let report = find(Check::new(), Dispenser::racy).to_string();
    assert_contains(
        &report,
        &[
            "branch 1",
            "branch 2",
            "✗",
            "No order of the calls",
            "pass when they run one after",
        ],
    );
}

#[test]
fn check_then_act_and_a_torn_read_are_found() {
    assert_contains(
        &find(Check::new(), |_| CheckThenAct::default()).to_string(),
        &["PutIfAbsent"],
    );
    assert_contains(
        &find(Check::new(), |_| Accounts::new(Locking::TornRead)).to_string(),
        &["Total", "!= 20"],
    );
}

#[test]
fn a_deadlock_is_reported_with_its_open_calls() {
    let check = Check::new().timeout(Duration::from_secs(2));
    let report = find(check, |_| Accounts::new(Locking::AnyOrder)).to_string();
    assert_contains(&report, &["has not returned", "timed out"]);
}

#[test]
fn sound_systems_pass() {
    assert_sound(Check::new(), Dispenser::atomic);
    // An overdraft would fail, and only `args` rules it out.
    assert_sound(Check::new().branch_length(4), |_| {
        Accounts::new(Locking::Sound)
    });
    assert_sound(Check::new().branches(3).branch_length(2), Dispenser::atomic);
}

#[test]
fn a_sequential_bug_is_called_that() {
    let failure = find(Check::new(), |_| Dispenser::new(|_| 0));
    assert_eq!(line(failure.commands().unwrap()), "Take Take");
    assert_contains(
        &failure.to_string(),
        &["fail one after another too", ".replay(["],
    );
}

#[test]
fn a_slow_system_is_not_repeated_much() {
    let mut runs = 0;
    let result = Check::new().seed(1).cases(10).try_concurrent(|_| {
        runs += 1;
        Dispenser::new(|next| {
            std::thread::sleep(Duration::from_millis(5));
            next.fetch_add(1, SeqCst)
        })
    });
    let summary = result.unwrap();
    let slow_cases = summary.cases() + summary.inconclusive();
    // A case of nothing but resets is quick, and is repeated in full.
    assert!(runs <= 4 * slow_cases + 640, "{runs}");
}

#[test]
fn a_model_with_no_parallel_commands_does_not_pass() {
    #[derive(Clone, Debug, Model)]
    #[model(state = bool)]
    enum Toggle {
        #[model(run = |on| !on, next_state = |on| *on = true)]
        On,
        #[model(run = |on| *on, next_state = |on| *on = false)]
        Off,
    }
    impl System<Toggle> for () {
        type Output = ();

        fn apply(&mut self, _: &Toggle) -> Verdict {
            Ok(())
        }
    }
    impl Concurrent<Toggle> for () {
        fn client(&self) {}
    }
    let failure = Check::<Toggle>::new()
        .seed(1)
        .try_concurrent(|_| ())
        .unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Coverage);
    assert_contains(&failure.to_string(), &["no two commands in either order"]);

    let illegal = Check::new().replay_concurrent([], [vec![Toggle::On], vec![Toggle::Off]], []);
    assert_contains(
        &illegal.try_concurrent(|_| ()).unwrap_err().to_string(),
        &["not legal in every"],
    );
}

#[test]
fn a_branch_uses_only_its_own_vars_and_the_prefixs() {
    #[derive(Clone, Debug, Model)]
    #[model(state = BTreeSet<Var>)]
    enum Handle {
        #[model(next_state = |open, var| open.insert(*var))]
        Open(Var),
        #[model(args = |open, draw| *draw.pick(open))]
        Use(Var),
        #[model(args = |open, draw| *draw.pick(open), next_state = |open, var| open.remove(var))]
        Close(Var),
    }
    #[derive(Clone, Default)]
    struct Table {
        own: Vars<()>,
        open: Arc<Mutex<BTreeSet<Var>>>,
        made_in_branch: Option<BTreeSet<Var>>,
    }
    static USED_IN_BRANCH: AtomicUsize = AtomicUsize::new(0);
    impl System<Handle> for Table {
        type Output = ();

        fn apply(&mut self, command: &Handle) -> Verdict {
            match *command {
                Handle::Open(var) => {
                    assert!(self.open.lock()?.insert(var));
                    self.own.insert(var, ());
                    self.made_in_branch
                        .iter_mut()
                        .for_each(|made| _ = made.insert(var));
                }
                Handle::Use(var) => {
                    assert!(self.own.get(var).is_some() && self.open.lock()?.contains(&var));
                    let own = self.made_in_branch.iter().any(|made| made.contains(&var));
                    USED_IN_BRANCH.fetch_add(own.into(), SeqCst);
                }
                Handle::Close(var) => {
                    assert!(self.own.remove(var).is_some() && self.open.lock()?.remove(&var))
                }
            }
            Ok(())
        }
    }
    impl Concurrent<Handle> for Table {
        fn client(&self) -> Self {
            Self {
                made_in_branch: Some(BTreeSet::new()),
                ..self.clone()
            }
        }
    }
    for seed in 0..50 {
        if let Err(failure) = Check::new()
            .seed(seed)
            .cases(40)
            .try_concurrent(|_| Table::default())
        {
            assert_eq!(failure.kind(), FailureKind::Coverage, "{failure}");
        }
        if USED_IN_BRANCH.load(SeqCst) > 0 {
            return;
        }
    }
    panic!("no branch used a `Var` of its own");
}

#[test]
fn a_panic_or_a_call_that_never_returns_is_a_failure_in_any_part() {
    let check = Check::new().timeout(Duration::from_millis(300));
    let in_branch = check.clone().replay_concurrent(
        [Ticket::Reset],
        [vec![Ticket::Reset], vec![Ticket::Take]],
        [],
    );
    let report = in_branch
        .try_concurrent(|_| Dispenser::new(|_| panic!("jammed")))
        .unwrap_err()
        .to_string();
    assert_contains(&report, &["└ failed", "the command panicked", "jammed"]);

    let stuck = |_: &u32| {
        Dispenser::new(|_| {
            loop {
                std::thread::park()
            }
        })
    };
    let in_prefix = check.replay_concurrent(
        [Ticket::Take],
        [vec![Ticket::Reset], vec![Ticket::Reset]],
        [],
    );
    assert_contains(
        &in_prefix.try_concurrent(stuck).unwrap_err().to_string(),
        &["1  Take", "timed out"],
    );
}

#[test]
fn a_postcondition_that_never_returns_is_a_failure_too() {
    struct Undecided;
    impl System<Ticket> for Undecided {
        type Output = ();

        fn apply(&mut self, _: &Ticket) -> Verdict {
            Ok(())
        }

        fn postcondition(_: &fugato::Step<Ticket>, (): &()) -> Verdict {
            loop {
                std::thread::park();
            }
        }
    }
    impl Concurrent<Ticket> for Undecided {
        fn client(&self) -> Self {
            Self
        }
    }
    let check = Check::new().replay_concurrent([], [vec![Ticket::Take], vec![Ticket::Take]], []);
    let failure = check
        .timeout(Duration::from_millis(300))
        .try_concurrent(|_| Undecided);
    assert_contains(&failure.unwrap_err().to_string(), &["timed out"]);
}

/// Counts the cores that a thread started from a call may use.
#[derive(Clone)]
struct Spawning(usize);

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

impl System<Ticket> for Spawning {
    type Output = ();

    fn apply(&mut self, _: &Ticket) -> Verdict {
        fugato::ensure_eq!(std::thread::spawn(cores).join().unwrap(), self.0);
        Ok(())
    }
}

impl Concurrent<Ticket> for Spawning {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[test]
fn a_thread_started_in_a_branch_may_use_every_core() {
    let check = Check::new().replay_concurrent([], [vec![Ticket::Take]], []);
    assert_eq!(check.concurrent(|_| Spawning(cores())).cases(), 1);
}
