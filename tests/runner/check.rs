//! The runner: what it finds, what it keeps to, and what it counts.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Debug};
use std::rc::Rc;
use std::time::Duration;

use fugato::{
    AsyncSystem, Check, Commands, Failure, FailureKind, Fault, Generator, Model, System, Var, Vars,
    Verdict, ensure,
};

use crate::support::counter::{Calls, Counter, Op, Totals};
use crate::support::{assert_contains, line, panic_of};

const WRAPS: &str = "Add { key: 0, amount: 56 } Add { key: 0, amount: 200 } Read(0)";

fn check() -> Check<Op> {
    Check::new().seed(1)
}

fn shrunk<C: Model>(failure: &Failure<C>) -> String {
    line(failure.commands().unwrap())
}

#[test]
fn a_bug_shrinks_to_one_sequence_from_any_seed() {
    for seed in 0..20 {
        let failure = check()
            .seed(seed)
            .try_sequential(Counter::wrapping)
            .unwrap_err();
        assert_eq!(
            (failure.kind(), failure.len(), failure.seed()),
            (FailureKind::Bug, 3, Some(seed))
        );
        assert_eq!(shrunk(&failure), WRAPS);
    }
}

#[test]
fn a_failure_says_what_it_took() {
    let mut lengths = Vec::new();
    let failure = check().try_property(|ops| {
        lengths.push(ops.len());
        ops.len() <= 100
    });
    let failure = failure.unwrap_err();
    assert_eq!(
        (failure.summary().cases(), failure.original_len()),
        (31, lengths[31])
    );
    assert_eq!(failure.shrink_runs() as usize, lengths.len() - 32);
}

#[test]
fn a_summary_counts_what_ran() {
    let (mut cases, mut reads, mut long) = (0, 0, 0);
    let summary = check()
        .label("long", |ops| ops.len() > 100)
        .cover_all()
        .property(|ops| {
            cases += 1;
            reads += ops.iter().filter(|op| matches!(op, Op::Read(_))).count() as u64;
            long += u64::from(ops.len() > 100);
            assert!(ops.len() <= 1000);
        });
    assert_eq!(
        (
            summary.cases(),
            summary.runs("Read"),
            summary.labelled("long")
        ),
        (cases, reads, long)
    );
    assert_eq!((cases, long), (256, 8));
    assert!(summary.rejections("Read") > 0 && summary.rejections("Add") == 0);
    assert_contains(
        &summary.to_string(),
        &["256 cases passed", "rejected", "\nRead ", "3.1%"],
    );
}

#[test]
fn testing_too_little_is_a_failure() {
    let gap = |check: Check<Op>| {
        let failure = check.seed(1).try_sequential(Counter::sound).unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Coverage);
        failure.to_string()
    };
    assert_contains(&gap(check().cases(0)), &["no command ran"]);
    assert_contains(
        &gap(Check::with(Generator::new().length(0..=0))),
        &["no command ran"],
    );
    let readless = Check::with(Generator::new().weight("Read", 0));
    assert_contains(&gap(readless.cover_all()), &["Read never ran"]);
    let demanding = check().cover("long", 0.5, |ops| ops.len() > 100);
    assert_contains(
        &gap(demanding),
        &["3.1% of cases are \"long\", and 50.0% must be"],
    );
    check()
        .cover("any", 1.0, |_| true)
        .sequential(Counter::sound);
}

#[test]
fn inconclusive_cases_do_not_count_as_passes() {
    let summary = check().cases(20).property(|ops| match ops.len() % 2 {
        0 => Err(Fault::inconclusive("even")),
        _ => Ok(()),
    });
    assert!(summary.cases() == 20 && summary.inconclusive() > 0);
    let failure = check()
        .try_property(|_| Err(Fault::inconclusive("offline")))
        .unwrap_err();
    assert_contains(&failure.to_string(), &["gave up after 100", "offline"]);
}

#[test]
fn a_time_budget_lifts_the_limit_on_cases() {
    let started = std::time::Instant::now();
    check().time(Duration::from_millis(300)).property(|_| true);
    assert!(started.elapsed() >= Duration::from_millis(300));
    assert_eq!(check().time(Duration::ZERO).property(|_| true).cases(), 1);
}

#[test]
fn shrinking_keeps_to_the_first_failure() {
    // Each way of failing has a deep form, and a shallow one that needs a short start.
    let ways: [fn(bool) -> Verdict; 3] = [
        |deep| {
            if deep {
                panic!("deep")
            } else {
                panic!("shallow")
            }
        },
        |deep| {
            ensure!(!deep, "deep");
            Err(Fault::new("shallow"))
        },
        |deep| Err(if deep { "deep" } else { "shallow" }.into()),
    ];
    for fail in ways {
        let check = Check::<Op>::with(Generator::new().length(50..=50)).seed(1);
        let failure = check.try_property(|ops| fail(ops.len() >= 10)).unwrap_err();
        assert_eq!(
            (failure.len(), failure.fault().unwrap().message()),
            (10, "deep")
        );
    }
}

#[test]
fn a_failure_that_does_not_repeat_is_flaky_and_unshrunk() {
    for failing_runs in [1, 3] {
        let (mut runs, mut first) = (0, String::new());
        let failure = Check::<Op>::with(Generator::new().length(60..=60))
            .seed(1)
            .try_property(|ops| {
                runs += 1;
                if runs == 1 {
                    first = line(ops);
                }
                runs > failing_runs
            });
        let failure = failure.unwrap_err();
        assert_eq!(
            (failure.kind(), shrunk(&failure)),
            (FailureKind::Flaky, first)
        );
        assert_contains(&failure.to_string(), &["is flaky"]);
    }
}

#[test]
fn a_panic_in_set_up_stops_the_check() {
    let mut set_ups = 0;
    let failure = check().try_sequential(|totals| {
        set_ups += 1;
        assert!(set_ups < 3, "no database");
        Counter::sound(totals)
    });
    let failure = failure.unwrap_err();
    assert_eq!((failure.kind(), set_ups), (FailureKind::SetUp, 3));
    assert_contains(
        &failure.to_string(),
        &["set-up panicked at tests/runner/check.rs", "no database"],
    );
}

/// Logs its life, and panics where it is told to.
struct Fragile<'a> {
    log: &'a RefCell<String>,
    panics_in: &'a str,
}

impl Fragile<'_> {
    fn event(&self, letter: char) -> Verdict {
        self.log.borrow_mut().push(letter);
        assert!(!self.panics_in.contains(letter), "in {letter}");
        Ok(())
    }
}

impl System<Op> for Fragile<'_> {
    type Output = ();

    fn apply(&mut self, _: &Op) -> Verdict {
        self.event('a')
    }

    fn invariant(&self, _: &Totals) -> Verdict {
        self.event('i')
    }

    fn finish(&mut self, _: &Totals) -> Verdict {
        self.event('f')
    }

    fn tear_down(&mut self) -> Verdict {
        self.event('t')
    }
}

impl Drop for Fragile<'_> {
    fn drop(&mut self) {
        _ = self.event('d');
    }
}

#[test]
fn tear_down_always_runs_and_the_first_panic_is_reported() {
    let cases = [
        ("atd", "iatd", "the command panicked"),
        ("id", "itd", "invariant panicked"),
        ("f", "iaiftd", "finish panicked"),
        ("t", "iaiftd", "tear-down panicked"),
        ("d", "iaiftd", "tear-down panicked"),
    ];
    for (panics_in, life, message) in cases {
        let log = RefCell::new(String::new());
        let check = check().replay([Op::Add { key: 0, amount: 1 }]);
        let failure = check
            .try_sequential(|_| Fragile {
                log: &log,
                panics_in,
            })
            .unwrap_err();
        assert_eq!(*log.borrow(), life);
        assert_contains(
            &failure.to_string(),
            &[message, &format!("in {}", &panics_in[..1])],
        );
    }
}

#[test]
fn running_out_of_budget_is_reported() {
    let report = |check: Check<Op>| {
        check
            .try_sequential(Counter::wrapping)
            .unwrap_err()
            .to_string()
    };
    assert_contains(&report(check().shrink_runs(3)), &["ran out of its budget"]);
    assert_contains(
        &report(check().shrink_time(Duration::ZERO)),
        &["ran out of its budget"],
    );
    assert!(!report(check()).contains("ran out"));
}

#[test]
fn question_marks_give_the_line_and_the_causes() {
    let here = line!() + 1;
    let parses = |_: &Op| Ok(_ = "x".parse::<u8>()?);
    let failure = check().try_sequential(|_| Calls(parses)).unwrap_err();
    assert_eq!(
        failure.fault().unwrap().to_string(),
        format!("tests/runner/check.rs:{here}: invalid digit found in string")
    );
}

#[test]
fn a_slow_command_fails_under_a_timeout() {
    let naps = |op: &Op| {
        if let Op::Read(_) = op {
            std::thread::sleep(Duration::from_millis(350));
        }
        Ok(())
    };
    let check = check().replay([Op::Add { key: 0, amount: 1 }, Op::Read(0)]);
    let failure = check
        .timeout(Duration::from_millis(300))
        .try_sequential(|_| Calls(naps));
    assert_contains(
        &failure.unwrap_err().to_string(),
        &[
            "Read(0)\n     the command timed out: the limit is 300ms",
            "]).timeout(std::time::Duration::from_millis(300)).sequential(set_up);",
        ],
    );
}

#[test]
fn passing_cases_format_nothing() {
    #[derive(Clone, Default)]
    struct Mute(Rc<u8>);
    impl Debug for Mute {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            FORMATTED.set(true);
            Ok(())
        }
    }
    thread_local!(static FORMATTED: Cell<bool> = const { Cell::new(false) });
    #[derive(Clone, Debug, Model)]
    #[model(state = Mute)]
    enum Quiet {
        Say(#[model(args = |state, _| Mute(Rc::clone(&state.0)))] Mute),
    }
    impl System<Quiet> for () {
        type Output = Mute;

        fn apply(&mut self, Quiet::Say(word): &Quiet) -> Verdict<Mute> {
            Ok(word.clone())
        }
    }
    Check::<Quiet>::new().sequential(|_| ());
    Check::<Quiet>::with(Generator::new().starting_from(Mute::default())).sequential(|_| ());
    assert!(!FORMATTED.get());
}

#[test]
fn a_system_runs_inside_quickcheck() {
    let property: fn(Commands<Op>) -> _ =
        |ops| fugato::run(&ops, Counter::wrapping(ops.initial_state()));
    let report = panic_of(|| quickcheck::quickcheck(property));
    assert_contains(
        &report,
        &["3  Read(0)", "-> Some(0)", "Some(0) != Some(256)"],
    );
}

/// A counter that yields in every call, and may never answer a read.
struct Remote(Counter, bool);

impl AsyncSystem<Op> for Remote {
    type Output = Option<u32>;

    async fn apply(&mut self, op: &Op) -> Verdict<Option<u32>> {
        tokio::task::yield_now().await;
        if self.1 && matches!(op, Op::Read(_)) {
            std::future::pending::<()>().await;
        }
        System::apply(&mut self.0, op)
    }

    fn postcondition(step: &fugato::Step<Op>, output: &Option<u32>) -> Verdict {
        Counter::postcondition(step, output)
    }
}

#[tokio::test]
async fn an_async_system_is_checked_alike() {
    let failure = check()
        .try_sequential_async(async |totals| Remote(Counter::wrapping(totals), false))
        .await;
    assert_eq!(shrunk(&failure.unwrap_err()), WRAPS);
    let summary = check()
        .cases(9)
        .sequential_async(async |totals| Remote(Counter::sound(totals), false))
        .await;
    assert_eq!(summary.cases(), 9);
}

#[tokio::test]
async fn an_async_call_that_never_returns_is_dropped_and_shrunk() {
    let check = Check::<Op>::with(Generator::new().length(8..=8))
        .seed(1)
        .timeout(Duration::from_millis(200));
    let failure = check
        .try_sequential_async(async |totals| Remote(Counter::sound(totals), true))
        .await;
    assert_eq!(
        shrunk(&failure.unwrap_err()),
        "Add { key: 0, amount: 1 } Read(0)"
    );
}

#[test]
fn vars_name_the_one_that_is_missing() {
    let mut vars = Vars::new();
    vars.insert(Var(1), "one");
    vars[&Var(1)] = "uno";
    assert_eq!(vars.remove(Var(1)), Some("uno"));
    assert_contains(&panic_of(|| vars[Var(1)]), &["Var(1) stands for nothing"]);
}

#[test]
fn one_inconclusive_run_is_not_called_a_bug() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Call {
        Ping,
    }
    struct Busy;
    impl System<Call> for Busy {
        type Output = ();

        fn apply(&mut self, _: &Call) -> Verdict {
            Err(Fault::inconclusive("busy"))
        }
    }
    let calls = Commands::new((), [Call::Ping]).unwrap();
    let failure = fugato::run(&calls, Busy).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Coverage);
    assert!(failure.to_string().contains("the case is inconclusive"));
}
