//! Crashes and hangs. The ignored tests are subjects, which the others run as processes.

use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use fugato::{AsyncSystem, Check, Commands, FailureKind, Generator, Verdict, ensure};

use crate::Tally;
use crate::support::counter::{Calls, Counter, Op};
use crate::support::{assert_contains, line};

fn check() -> Check<Tally> {
    Check::with(Generator::new().length(1..=20))
}

type Apply = Box<dyn FnMut(&Tally) -> Verdict>;

/// Does `harm` on a `Look` at a total of 15 or more.
fn fragile(harm: fn()) -> impl Fn(&u32) -> Calls<Apply> + Sync {
    move |_| {
        let mut total = 0;
        Calls(Box::new(move |command| {
            match command {
                Tally::Add(amount) => total += amount,
                Tally::Look if total >= 15 => harm(),
                Tally::Look => {}
            }
            Ok(())
        }))
    }
}

const MINIMUM: &str = "Add(15) Look";

fn recurse() {
    if black_box(true) {
        recurse();
    }
    black_box([0; 64]);
}

fn hang() {
    loop {
        std::thread::park();
    }
}

fn panic_twice() {
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            panic!("the second cause");
        }
    }
    let _guard = Guard;
    panic!("the first cause");
}

#[test]
fn crashes_and_hangs_shrink_one_check_after_another() {
    let harms: [(fn(), &str); 5] = [
        (
            recurse,
            "the command crashed: the process ended with a stack overflow",
        ),
        (|| std::process::abort(), "the command crashed"),
        (|| std::process::exit(0), "the command crashed"),
        (panic_twice, "the first cause"),
        (hang, "the command timed out"),
    ];
    for (seed, (harm, message)) in (0..).zip(harms) {
        let limit = if message.contains("timed") {
            300
        } else {
            60_000
        };
        let check = check()
            .seed(seed)
            .fork(true)
            .timeout(Duration::from_millis(limit));
        let failure = check.try_sequential(fragile(harm)).unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Bug, "{failure}");
        assert_eq!(line(failure.commands().unwrap()), MINIMUM, "{failure}");
        assert_contains(
            &failure.to_string(),
            &[message, ".fork(true).sequential(set_up)"],
        );
    }
}

#[test]
fn a_child_changes_nothing_else() {
    let check = Check::<Op>::new().seed(1).cases(40);
    let forked = check.clone().fork(true);
    assert_eq!(
        forked.sequential(Counter::sound),
        check.sequential(Counter::sound)
    );
    let report = |check: &Check<Op>| {
        check
            .try_sequential(Counter::wrapping)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(report(&forked), report(&check));
}

#[test]
fn a_written_case_and_a_property_may_crash_too() {
    let written = [
        Tally::Look,
        Tally::Add(7),
        Tally::Add(8),
        Tally::Add(1),
        Tally::Look,
    ];
    let check = check()
        .given([Commands::new(0, written).unwrap()])
        .fork(true);
    let failure = check.threads(2).try_property(|commands| {
        if *commands.final_state() >= 15 {
            std::process::abort();
        }
    });
    assert_eq!(
        line(failure.unwrap_err().commands().unwrap()),
        "Add(7) Add(8)"
    );
}

#[tokio::test]
async fn an_async_system_may_crash() {
    struct Brittle;
    impl AsyncSystem<Tally> for Brittle {
        type Output = ();

        async fn apply(&mut self, command: &Tally) -> Verdict {
            if *command == Tally::Add(9) {
                std::process::abort();
            }
            Ok(())
        }
    }
    let check = check().seed(1).fork(true);
    let failure = check
        .try_sequential_async(async |_| Brittle)
        .await
        .unwrap_err();
    assert_eq!(line(failure.commands().unwrap()), "Add(9)");
}

#[test]
fn a_child_that_never_comes_to_the_check_is_an_error() {
    assert!(
        std::env::var_os("FUGATO_CHILD").is_none(),
        "the port is taken"
    );
    let failure = check().fork(true).try_property(|_| true).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Unusable);
    assert_contains(
        &failure.to_string(),
        &["did not come to the check", "the port is taken"],
    );
}

/// Whether [`subject`] started this process, and not `--include-ignored`.
fn is_subject() -> bool {
    std::env::var_os("IS_SUBJECT").is_some()
}

fn subject(name: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&format!("fork::{name}"), "--exact", "--ignored"]);
    command.env("IS_SUBJECT", "1");
    command.env("RUST_BACKTRACE", "0").env_remove("FUGATO_FORK");
    command
}

/// Whether it passed, and all that it printed.
fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.success(), text)
}

#[test]
#[ignore = "run by another test, in a process of its own"]
fn aborts_unless_mended() {
    if !is_subject() {
        return;
    }
    let is_mended = std::env::var_os("MENDED").is_some();
    let mut set_ups = 0;
    check().sequential(|total| {
        set_ups += 1;
        fragile(if is_mended { || {} } else { panic_twice })(total)
    });
    assert!(set_ups >= 256);
}

#[test]
fn the_run_after_an_abort_reports_it_shrunk() {
    let mended = || run(subject("aborts_unless_mended").env("MENDED", "1"));
    assert!(mended().0);
    let (passed, text) = run(&mut subject("aborts_unless_mended"));
    assert!(!passed && !text.contains("repeat:"), "{text}");
    assert_contains(&text, &["the first cause", "the second cause"]);
    for _ in 0..2 {
        let (_, text) = run(&mut subject("aborts_unless_mended"));
        assert_contains(
            &text,
            &["1  Add(15)", "2  Look", "crashed", "FUGATO_FORK=1 "],
        );
    }
    let (passed, text) = mended();
    assert!(passed, "{text}");
    let (_, text) = run(subject("aborts_unless_mended").env("FUGATO_FORK", "1"));
    assert_contains(&text, &["1  Add(15)", "the first cause"]);
}

#[test]
#[ignore = "run by another test, in a process of its own"]
fn hangs_on_a_candidate() {
    if !is_subject() {
        return;
    }
    let check = Check::<Tally>::with(Generator::new().length(9..=9)).fork(false);
    check.property(|commands| -> Verdict {
        if commands.len() < 9 {
            hang();
        }
        ensure!(commands.is_empty(), "the news");
        Ok(())
    });
}

#[test]
fn a_failure_is_printed_while_shrinking_hangs() {
    let mut command = subject("hangs_on_a_candidate");
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let text = Vec::from_iter(lines.take_while(|line| !line.starts_with("repeat:"))).join("\n");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_contains(
        &text,
        &[
            "has failed, and is still shrinking",
            "the news",
            "\n    9  ",
        ],
    );
}
