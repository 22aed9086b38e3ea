//! Runs each example as a user would, and reads what it prints.

use std::process::Command;

use crate::support::assert_contains;

fn run(example: &str, succeeds: bool) -> String {
    let (succeeded, text) = output(example);
    assert_eq!(succeeded, succeeds, "{text}");
    text
}

fn output(example: &str) -> (bool, String) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", example]);
    cargo.env("FUGATO_SEED", "1");
    cargo.env_remove("FUGATO_CASES").env_remove("FUGATO_TIME");
    if cfg!(feature = "serde") {
        // The same features as this build, so that nothing is compiled again.
        cargo.arg("--all-features");
    }
    let output = cargo.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text)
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

/// Whether a race shows, or calls overlap at all, depends on the machine's load.
#[test]
fn race_and_dashmap() {
    let race = output("race").1;
    let quiet = race.contains("did not show") || race.contains("tested too little");
    assert!(quiet || race.contains("No order of the calls"), "{race}");
    let (passed, dashmap) = output("dashmap");
    assert!(
        dashmap.contains(if passed {
            "calls overlapped in"
        } else {
            "tested too little"
        }),
        "{dashmap}"
    );
}

#[test]
#[cfg(all(feature = "graph", feature = "serde"))]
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
#[cfg(all(feature = "infer", feature = "serde"))]
fn experiment() {
    let text = run("experiment", true);
    let table = &text[text.find("system ").unwrap()..];
    assert_eq!(table.lines().count(), 4, "{text}");
    assert_contains(include_str!("../docs/data-invariants.md"), &[table]);
}

#[test]
#[cfg(all(feature = "infer", feature = "serde"))]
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
