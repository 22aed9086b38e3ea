//! Runs each example as a user would, and reads what it prints.

use crate::built::{example, text};
use crate::support::assert_contains;

/// How often an example on real threads is run, since a busy machine may let no calls overlap.
const ATTEMPTS: u64 = 200;

fn run(name: &str, succeeds: bool) -> String {
    let (succeeded, text) = output(name, 1);
    assert_eq!(succeeded, succeeds, "{text}");
    text
}

fn output(name: &str, seed: u64) -> (bool, String) {
    let mut example = example(name);
    example.env("FUGATO_SEED", seed.to_string());
    example.env_remove("FUGATO_CASES").env_remove("FUGATO_TIME");
    let output = example.output().unwrap();
    (output.status.success(), text(&output))
}

#[test]
fn bank() {
    let minimal = "     Ledger { balances: {} }
  1  Deposit { account: 0, amount: 1 }
  2  Withdraw { account: 0, amount: 1 }
";
    let text = run("bank", true);
    assert!(text.ends_with(minimal), "{text}");
}

#[test]
fn rooms() {
    let minimal = "\n  1  TakeKey(First)\n  2  Unlock(First)\n  3  Lock(First)\n)";
    assert_contains(&run("rooms", false), &[minimal]);
}

#[test]
fn handles() {
    let minimal = "  1  Open(Var(0))
  2  Write(Var(0), 1)
  3  Close(Var(0))
  4  Open(Var(1))
  5  Read(Var(1))
";
    assert_contains(&run("handles", true), &[minimal]);
}

#[test]
fn tickets() {
    let minimal = "
     0
  1  Take    -> Some(0)   1
  2  Reset   -> None      0
  3  Take    -> Some(1)   1
     postcondition failed at examples/tickets.rs:";
    let repeat = "FUGATO_SEED=0000000000000001 cargo run --example tickets";
    let parts = [minimal, "Some(1) != Some(0)", repeat];
    assert_contains(&run("tickets", true), &parts);
}

#[test]
fn database() {
    let parts = ["30 cases passed", "\nCommit ", "\nAbort ", "\nReopen "];
    assert_contains(&run("database", true), &parts);
}

#[test]
fn service() {
    let parts = [
        "  1  Create(Var(0), ",
        "  2  Create(Var(1), ",
        "  3  Delete(Var(0)) ",
        "  4  Create(Var(2), ",
        "  5  Read(Var(1)) ",
        "postcondition failed at examples/service.rs:",
        ".sequential_async(set_up).await",
    ];
    assert_contains(&run("service", true), &parts);
}

#[test]
fn race() {
    for seed in 0..ATTEMPTS {
        let (_, text) = output("race", seed);
        if !text.contains("did not show") && !text.contains("tested too little") {
            return assert_contains(&text, &["No order of the calls", "Take"]);
        }
    }
    panic!("the race never showed");
}

#[test]
fn dashmap() {
    for seed in 0..ATTEMPTS {
        let (passed, text) = output("dashmap", seed);
        if passed {
            return assert_contains(&text, &["calls overlapped in"]);
        }
        assert_contains(&text, &["tested too little"]);
    }
    panic!("calls never overlapped enough");
}

#[test]
#[cfg(feature = "graph")]
fn transactions() {
    let text = run("transactions", true);
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    assert_contains(
        &text,
        &["edges 7 7 100.0%", "vertices 3 3", "requirements 3 3"],
    );
}

/// The page on data invariants publishes what the example prints.
#[test]
#[cfg(feature = "infer")]
fn experiment() {
    let text = run("experiment", true);
    let table = &text[text.find("system ").unwrap()..];
    assert_eq!(table.lines().count(), 4, "{text}");
    assert_contains(include_str!("../../docs/data-invariants.md"), &[table]);
}

#[test]
#[cfg(feature = "infer")]
fn alternating_bit() {
    let text = run("alternating_bit", true);
    let parts = [
        "; 0 of ",
        "100.0%",
        "commands to 9 in",
        r#""deliver" != "A!a0""#,
    ];
    assert_contains(&text, &parts);
}
