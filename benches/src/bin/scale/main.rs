//! The CPU time of every interface, on a small model and on large ones.
//!
//! `scale [MODEL [INTERFACE]]` runs one row, or one column of it. The last row is `graphs`.

mod drivers;
mod graphs;
mod models;

use std::hint::black_box;

use cpu_time::ProcessTime;
use models::{Deep, Large, Small, Subject, Text, Wide};

/// The milliseconds that a task takes, on all threads.
fn cell<T>(task: impl FnOnce() -> T) -> String {
    let start = ProcessTime::now();
    black_box(task());
    let millis = start.elapsed().as_secs_f64() * 1e3;
    format!("{millis:.*}", usize::from(millis < 10.0))
}

/// The same, with the length of the task's counterexample.
fn bug_cell(task: impl FnOnce() -> Option<usize>) -> String {
    let mut length = None;
    let time = cell(|| length = task());
    length.map_or("not found".to_owned(), |it| format!("{time} ({it})"))
}

fn is_wanted(position: usize, name: &str) -> bool {
    std::env::args().nth(position).is_none_or(|it| it == name)
}

fn row<C: Subject>(name: &str) {
    if !is_wanted(1, name) {
        return;
    }
    let generator = fugato::Generator::<C>::new();
    let generating = cell(|| (0..100).for_each(|seed| drop(black_box(generator.generate(seed)))));
    print!("| {name} | {generating} |");
    for (interface, driver) in drivers::all::<C>() {
        if is_wanted(2, interface) {
            print!(
                " {} / {}",
                cell(|| driver(false)),
                bug_cell(|| driver(true))
            );
        }
        print!(" |");
        _ = std::io::Write::flush(&mut std::io::stdout());
    }
    println!();
}

fn main() {
    let interfaces = drivers::all::<Small>().map(|(name, _)| name);
    println!("| model | generate | {} |", interfaces.join(" | "));
    println!("| --- |{}", " ---: |".repeat(interfaces.len() + 1));
    row::<Small>("small");
    row::<Wide>("wide");
    row::<Large>("large");
    row::<Deep>("deep");
    row::<Text>("text");
    if is_wanted(1, "graphs") {
        graphs::table();
    }
}
