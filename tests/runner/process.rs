//! What needs a process of its own: the environment, the real stderr, and exits.
//!
//! Each test runs this program again, for one of the ignored tests in `child`.

use std::process::Command;

use crate::support::assert_contains;

/// The exit code, and everything printed.
fn run(test: &str, variables: &[(&str, &str)]) -> (Option<i32>, String) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", &format!("process::child::{test}")]);
    command
        .env("RUST_BACKTRACE", "0")
        .env("IS_CHILD", "1")
        .envs(variables.iter().copied());
    let output = command.output().unwrap();
    (
        output.status.code(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

mod child {
    use std::time::Duration;

    use fugato::{Check, Generator};

    use crate::support::counter::{Calls, Counter, Op, Totals};
    use crate::support::graph::{Place, Rule};

    /// Defines tests that do nothing unless `run` started them.
    macro_rules! children {
        ($(fn $name:ident() $body:block)*) => {$(
            #[test]
            #[ignore = "run by another test, in a process of its own"]
            fn $name() {
                if std::env::var_os("IS_CHILD").is_some() $body
            }
        )*};
    }

    fn hang(generator: Generator<Op>, timeout: Option<Duration>) {
        let check = Check::with(generator.length(9..=9).weight("Read", 0)).seed(2);
        let check = timeout.into_iter().fold(check, Check::timeout);
        check
            .hang_time(Duration::from_millis(300))
            .cases(1)
            .sequential(|_| {
                let mut calls = 0;
                Calls(move |_: &Op| {
                    calls += 1;
                    let nap = if timeout.is_some() { 600 } else { 2 };
                    std::thread::sleep(Duration::from_secs(if calls == 3 { nap } else { 0 }));
                    Ok(())
                })
            });
    }

    children! {
        fn repeats() {
            Check::<Op>::new().cases(1).sequential(Counter::sound);
            Check::<Op>::new().cases(1).property(|ops| ops.len() <= 100);
        }

        fn remembers() {
            Check::<Op>::new().cases(1).property(|ops| ops.len() <= 100);
        }

        fn dawdles() {
            let slow = Generator::<Op>::new().init(|_| {
                std::thread::sleep(Duration::from_secs(2));
                Totals::default()
            });
            let check = Check::with(slow).seed(5).cases(1).hang_time(Duration::from_millis(300));
            check.timeout(Duration::from_millis(500)).property(|_| true);
        }

        fn lists() {
            let mut cases = String::new();
            let note = |ops: &fugato::Commands<Op>| cases += &format!("\ncase {:?}", ops.as_slice());
            Check::with(Generator::new().length(9..=9)).seed(1).cases(50).property(note);
            panic!("{cases}");
        }

        fn fails_late() {
            Check::<Op>::new().seed(1).cases(999).property(|ops| ops.len() <= 100);
        }

        fn counts() {
            panic!("{}", Check::<Op>::new().cases(5).sequential(Counter::sound));
        }

        fn panics() {
            Check::<Op>::new().seed(1).property(|ops| {
                if ops.len() == 2 {
                    _ = std::thread::spawn(|| panic!("another thread")).join();
                }
                assert!(ops.len() < 3, "too long");
            });
        }

        fn hangs() {
            hang(Generator::new(), None);
        }

        fn hangs_from_a_state() {
            hang(Generator::new().starting_from(Totals::default()), None);
        }

        fn hangs_in_a_graph() {
            let graph = Place::new([(0, 1, "e_Open", Rule::Free), (1, 0, "", Rule::Free)]);
            let check = Check::with(graph.generator().length(2..=2)).seed(2).cases(1);
            let nap = |_: &_| std::thread::sleep(Duration::from_secs(2));
            check.hang_time(Duration::from_millis(300)).property(nap);
        }

        fn never_returns() {
            hang(Generator::new(), Some(Duration::from_millis(200)));
        }
    }
}

fn report(output: &str) -> &str {
    let start = output.find(" failed ").unwrap();
    &output[start..output.find("keep:").unwrap()]
}

#[test]
fn the_printed_variables_repeat_the_report() {
    let (_, first) = run(
        "repeats",
        &[("FUGATO_CASES", "1_000"), ("FUGATO_SEED", "0xBEEF")],
    );
    let repeat = first
        .lines()
        .find_map(|line| line.strip_prefix("repeat:"))
        .unwrap();
    assert_contains(
        repeat,
        &[
            "test process::child::repeats --test runner",
            "--include-ignored",
        ],
    );
    let variables: Vec<_> = repeat
        .split_whitespace()
        .filter_map(|word| word.split_once('='))
        .collect();
    assert_eq!(report(&run("repeats", &variables).1), report(&first));
}

#[test]
fn the_last_failure_is_tried_first() {
    // Only a long case fails, and the one case of the second run would be short.
    assert_eq!(run("remembers", &[("FUGATO_CASES", "1000")]).0, Some(101));
    assert_contains(
        &run("remembers", &[]).1,
        &["failed on the case that failed last time"],
    );
    // The case may be another shard's, so the line that repeats it names none.
    let text = run("remembers", &[("FUGATO_SHARD", "2/3")]).1;
    assert!(
        text.contains("last time") && !text.contains("FUGATO_SHARD"),
        "{text}"
    );
    assert_contains(&run("remembers", &[("FUGATO_SEED", "")]).1, &["last time"]);
    assert_eq!(run("remembers", &[("FUGATO_SEED", "1")]).0, Some(0));
}

#[test]
fn variables_override_the_code_and_must_be_well_formed() {
    assert_contains(
        &run("counts", &[("FUGATO_CASES", "12")]).1,
        &["12 cases passed"],
    );
    assert_contains(
        &run("counts", &[("FUGATO_TIME", "0ms")]).1,
        &["1 case passed"],
    );
    let malformed = [
        ("FUGATO_SEED", "xyz"),
        ("FUGATO_CASES", "0"),
        ("FUGATO_TIME", "-3s"),
        ("FUGATO_TRACE", "yes"),
    ];
    for (name, value) in malformed {
        assert_contains(
            &run("counts", &[(name, value)]).1,
            &[&format!("cannot run: {name} is {value:?}")],
        );
    }
}

#[test]
fn a_blank_variable_is_unset() {
    let names = [
        "FUGATO_SEED",
        "FUGATO_CASES",
        "FUGATO_TIME",
        "FUGATO_SHARD",
        "FUGATO_TRACE",
    ];
    for blank in ["", " \t\n"] {
        let variables = names.map(|name| (name, blank));
        assert_contains(&run("counts", &variables).1, &["5 cases passed"]);
    }
}

#[test]
fn shrinking_is_quiet_unless_traced_and_other_threads_are_not() {
    let (_, output) = run("panics", &[]);
    assert_eq!(output.matches("too long").count(), 1, "{output}");
    assert!(
        output.contains("another thread")
            && !output.contains('\x1b')
            && !output.contains("drop one")
    );
    assert_contains(
        &run("panics", &[("FUGATO_TRACE", "1")]).1,
        &["drop one: 2 commands passes"],
    );
}

#[test]
fn a_hang_is_printed_past_the_capture_of_a_test_that_then_passes() {
    for (test, third) in [
        ("hangs", "3  Add { key: "),
        ("hangs_from_a_state", "3  Add .."),
    ] {
        let (code, output) = run(test, &[]);
        assert_contains(
            &output,
            &[
                "hangs: the command has not returned",
                third,
                "FUGATO_SEED=0000000000000002",
            ],
        );
        assert!(code == Some(0) && !output.contains("4  Add"), "{output}");
    }
    assert_contains(
        &run("hangs_from_a_state", &[("FUGATO_SEED", "2")]).1,
        &["3  Add { key: "],
    );
}

#[test]
fn a_hang_names_the_commands_of_a_model_loaded_at_run_time() {
    let (_, output) = run("hangs_in_a_graph", &[]);
    assert_contains(&output, &["1  e_Open ..", "2  (unnamed) .."]);
}

#[test]
fn a_call_that_never_returns_ends_the_process_under_a_timeout() {
    // Otherwise the next run would see that this one never ended, and fork.
    let (code, output) = run("never_returns", &[("FUGATO_FORK", "0")]);
    assert_eq!(code, Some(101));
    assert_contains(&output, &["3  Add { key: ", "the test program exits"]);
}

#[test]
fn shards_are_disjoint_and_together_the_whole() {
    let cases = |shard: &str| {
        let text = run("lists", &[("FUGATO_SHARD", shard)]).1;
        Vec::from_iter(
            text.lines()
                .filter(|it| it.starts_with("case "))
                .map(str::to_owned),
        )
    };
    let parts = ["1/4", "2/4", "3/4", "4/4"].map(cases);
    assert!(parts.iter().all(|part| (12..=13).contains(&part.len())));
    let (mut joined, mut whole) = (parts.concat(), cases("1/1"));
    joined.sort();
    whole.sort();
    assert_eq!(joined, whole);
    assert_eq!(cases("60/60").len(), 1);
    for wrong in ["0/4", "5/4", "2"] {
        assert_contains(
            &run("lists", &[("FUGATO_SHARD", wrong)]).1,
            &["such as 2/8"],
        );
    }
}

#[test]
fn every_shard_gets_long_cases_and_names_itself() {
    for shard in ["1/2", "2/2"] {
        let text = run("fails_late", &[("FUGATO_SHARD", shard)]).1;
        assert_contains(&text, &[&format!("0001 FUGATO_SHARD={shard} ")]);
    }
}

#[test]
fn a_model_that_hangs_is_named_and_waited_for() {
    let (code, text) = run("dawdles", &[]);
    assert_contains(
        &text,
        &[
            "hangs: the model has not returned",
            "FUGATO_SEED=0000000000000005",
        ],
    );
    assert_eq!(code, Some(0));
}
