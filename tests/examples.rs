//! Runs each example as a user would, and reads what it prints.

mod support;

use std::process::Command;

use support::assert_contains;

fn run(example: &str, succeeds: bool) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", example]);
    if cfg!(feature = "serde") {
        // The same features as this build, so that nothing is compiled again.
        cargo.arg("--all-features");
    }
    let output = cargo.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.success(), succeeds, "{text}");
    text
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
