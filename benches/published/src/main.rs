//! Checks published crates against plain models. The packages `faulty` and
//! `fixed` both build this program, and differ only in the releases they pin.

mod bitmap;
mod graph_map;
mod measure;
mod range_map;
mod stable_graph;

use std::process::ExitCode;

use measure::{Find, check};

const SEEDS: u64 = 30;

type Checker = fn(&str, u64) -> Option<Find>;

const MODELS: [(&str, Checker); 4] = [
    ("RangeMap", check::<_, range_map::Real>),
    ("RoaringBitmap", check::<_, bitmap::Real>),
    ("StableGraph", check::<_, stable_graph::Real>),
    ("DiGraphMap", check::<_, graph_map::Real>),
];

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let model = |name: &String| MODELS.into_iter().find(|model| model.0 == name);
    match &arguments[..] {
        [] => table(),
        [flag, name] if flag == "--report" => match model(name) {
            Some((name, check)) => report(name, check),
            None => return usage(),
        },
        _ => return usage(),
    }
    ExitCode::SUCCESS
}

fn usage() -> ExitCode {
    let names = MODELS.map(|(name, _)| name).join("|");
    eprintln!("usage: {} [--report {names}]", env!("CARGO_BIN_NAME"));
    ExitCode::from(2)
}

fn report(name: &str, check: Checker) {
    match (0..SEEDS).find_map(|seed| check(name, seed)) {
        Some(find) => println!("{}", find.report),
        None => println!("{name} passed with each of {SEEDS} seeds"),
    }
}

fn table() {
    println!("| model | found | commands to failure | shrunk length | shrink runs |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (name, check) in MODELS {
        let finds = Vec::from_iter((0..SEEDS).filter_map(|seed| check(name, seed)));
        print!("| `{name}` | {}/{SEEDS} ", finds.len());
        if finds.is_empty() {
            println!("| | | |");
            continue;
        }
        let [_, commands, _] = spread(&finds, |find| find.commands);
        let [least, median, most] = spread(&finds, |find| find.length);
        let [_, runs, _] = spread(&finds, |find| find.shrink_runs);
        println!("| {commands} | {least} / {median} / {most} | {runs} |");
    }
}

/// The minimum, the upper median and the maximum.
fn spread(finds: &[Find], figure: fn(&Find) -> usize) -> [usize; 3] {
    let mut figures = Vec::from_iter(finds.iter().map(figure));
    figures.sort_unstable();
    [0, figures.len() / 2, figures.len() - 1].map(|index| figures[index])
}

#[test]
fn only_the_faulty_releases_fail() {
    let faulty = env!("CARGO_PKG_NAME") == "published-faulty";
    for (name, check) in MODELS {
        // One check can miss a rare bug, so a faulty release gets a few.
        match (0..5).find_map(|seed| check(name, seed)) {
            Some(find) => assert!(faulty, "{}", find.report),
            None => assert!(!faulty, "{name} passed"),
        }
    }
}
