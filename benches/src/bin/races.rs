//! How often a default concurrent check catches each race, and what it shrinks to.

#[path = "../../../tests/support/races.rs"]
mod races;

use std::sync;
use std::time::Instant;

use fugato::{Check, Concurrent, FailureKind, Model};
use races::{Accounts, CheckThenAct, Dispenser, Locking};

fn row<C, S>(name: &str, checks: u64, set_up: fn(&C::State) -> S)
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    let clock = Instant::now();
    let failures =
        (0..checks).filter_map(|seed| Check::new().seed(seed).try_concurrent(set_up).err());
    let (bugs, others): (Vec<_>, Vec<_>) =
        failures.partition(|failure| failure.kind() == FailureKind::Bug);
    let two = bugs.iter().filter(|failure| failure.len() == 2).count();
    let seconds = clock.elapsed().as_secs_f64() / checks as f64;
    println!(
        "| {name} | {checks} | {} | {two} | {} | {seconds:.2} |",
        bugs.len(),
        others.len()
    );
}

fn main() {
    println!(
        "| system | checks | caught | shrunk to two calls | too few overlaps | seconds each |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    row("load-then-store dispenser", 40, Dispenser::racy);
    row("atomic dispenser", 40, Dispenser::atomic);
    row("check-then-act map", 40, |_| CheckThenAct::default());
    row("torn read", 40, |_| Accounts::new(Locking::TornRead));
    row("sound transfers", 10, |_| Accounts::new(Locking::Sound));
    row("lock-order deadlock", 4, |_| {
        Accounts::new(Locking::AnyOrder)
    });
}
