//! Runs harnesses over a suite and prints the results as Markdown.

use std::marker::PhantomData;
use std::process::ExitCode;
use std::time::Duration;

use crate::{Budget, Case, Found, Harness, Suite, Trial, Visitor, trial};

/// One case paired with one harness.
pub struct Entry {
    pub case: &'static str,
    pub harness: &'static str,
    /// The length of the shortest counterexample.
    pub minimum: usize,
    pub run: fn(seed: u64, Budget) -> Trial,
}

/// Pairs every case of `S` with `H`.
pub fn entries<S: Suite, H: Harness>() -> Vec<Entry> {
    struct Collect<H>(Vec<Entry>, PhantomData<H>);
    impl<H: Harness> Visitor for Collect<H> {
        fn case<C: Case>(&mut self) {
            self.0.push(Entry {
                case: C::NAME,
                harness: H::NAME,
                minimum: C::witness().len(),
                run: trial::<C, H>,
            });
        }
    }
    let mut collect = Collect::<H>(Vec::new(), PhantomData);
    S::each(&mut collect);
    collect.0
}

const USAGE: &str = "options: [held-out | longer | extra] [--seeds N] [--commands N] [--seconds N] \
                     [--case NAME] [--harness NAME,..] [--show]";

/// The command-line program: filters `entries`, runs them, prints the tables.
pub fn main(mut entries: Vec<Entry>) -> ExitCode {
    let (mut seeds, mut budget, mut show) = (30, Budget::default(), false);
    let mut args = std::env::args().skip_while(|arg| !arg.starts_with("--"));
    while let Some(flag) = args.next() {
        if flag == "--show" {
            show = true;
            continue;
        }
        let value = args.next().unwrap_or_default();
        match (flag.as_str(), value.parse()) {
            ("--seeds", Ok(n @ 1..)) => seeds = n,
            ("--commands", Ok(n)) => budget.commands = n,
            ("--seconds", Ok(n)) => budget.time = Duration::from_secs(n),
            ("--case", _) => entries.retain(|entry| entry.case == value),
            ("--harness", _) => {
                entries.retain(|entry| value.split(',').any(|h| h == entry.harness))
            }
            _ => {
                eprintln!("{USAGE}");
                return ExitCode::FAILURE;
            }
        }
    }
    if entries.is_empty() {
        eprintln!("no such suite, case or harness");
        return ExitCode::FAILURE;
    }

    header(&[
        "case (minimum)",
        "harness",
        "found",
        "commands to failure",
        "minimal",
        "mean length",
        "shrink executions",
        "shrink commands",
        "time",
    ]);
    let mut rows = Vec::new();
    for case in distinct(entries.iter().map(|entry| entry.case)) {
        let first = rows.len();
        for entry in entries.iter().filter(|entry| entry.case == case) {
            rows.push(Row::measure(entry, seeds, budget, show));
        }
        let fastest = rows[first..]
            .iter()
            .map(|row| row.seconds)
            .fold(f64::MAX, f64::min);
        rows[first..].iter().for_each(|row| row.print(fastest));
    }
    summarize(&rows);
    ExitCode::SUCCESS
}

/// The statistics of one entry. Shrink figures cover the trials that found the
/// bug, and are NaN if none did.
struct Row<'a> {
    entry: &'a Entry,
    found: f64,
    /// The median, where a miss counts as the whole command budget.
    search_commands: f64,
    /// Misses that ran out of time before they ran out of commands.
    timeouts: usize,
    /// Reported counterexamples that pass when replayed.
    bogus: usize,
    minimal: f64,
    length: f64,
    shrink_executions: f64,
    shrink_commands: f64,
    seconds: f64,
}

impl<'a> Row<'a> {
    fn measure(entry: &'a Entry, seeds: u64, budget: Budget, show: bool) -> Self {
        let trials: Vec<Trial> = (0..seeds).map(|seed| (entry.run)(seed, budget)).collect();
        if show {
            for (seed, trial) in trials.iter().enumerate() {
                eprintln!("{} {} {seed}: {trial:?}", entry.case, entry.harness);
            }
        }
        let found: Vec<&Found> = trials.iter().filter_map(|t| t.found.as_ref()).collect();
        let cost = |t: &Trial| {
            t.found
                .as_ref()
                .map_or(budget.commands, |_| t.search_commands)
        };
        let minimal = |f: &Found| f.reproduces && f.counterexample.length() == entry.minimum;
        Self {
            entry,
            found: percent(trials.iter().map(|t| t.found.is_some())),
            search_commands: median(trials.iter().map(cost)),
            timeouts: trials
                .iter()
                .filter(|t| t.search_commands < cost(t))
                .count(),
            bogus: found.iter().filter(|f| !f.reproduces).count(),
            minimal: percent(found.iter().map(|f| minimal(f))),
            length: mean(found.iter().map(|f| f.counterexample.length() as f64)),
            shrink_executions: median(found.iter().map(|f| f.shrink_executions)),
            shrink_commands: median(found.iter().map(|f| f.shrink_commands)),
            seconds: trials.iter().map(|t| t.time.as_secs_f64()).sum(),
        }
    }

    fn print(&self, fastest: f64) {
        let note = |count, what| match count {
            0 => String::new(),
            _ => format!(" ({count} {what})"),
        };
        line(&[
            format!("{} ({})", self.entry.case, self.entry.minimum),
            self.entry.harness.to_owned(),
            cell(self.found, 0, "%") + &note(self.timeouts, "timed out"),
            cell(self.search_commands, 0, ""),
            cell(self.minimal, 0, "%") + &note(self.bogus, "do not fail"),
            cell(self.length, 1, ""),
            cell(self.shrink_executions, 0, ""),
            cell(self.shrink_commands, 0, ""),
            cell(self.seconds / fastest, 1, "x"),
        ]);
    }
}

fn summarize(rows: &[Row]) {
    let common = |case: &str| rows.iter().all(|r| r.entry.case != case || r.found > 0.0);
    let cases = distinct(rows.iter().map(|row| row.entry.case));
    println!(
        "\nPercentages are means over cases and the rest are geometric means. Shrink columns\n\
         cover the {} of {} cases that every harness found at least once.\n",
        cases.iter().filter(|case| common(case)).count(),
        cases.len(),
    );
    header(&[
        "harness",
        "found",
        "commands to failure",
        "minimal",
        "length / minimum",
        "shrink executions",
        "shrink commands",
        "time",
    ]);
    let harnesses = distinct(rows.iter().map(|row| row.entry.harness));
    let of = |harness| rows.iter().filter(move |row| row.entry.harness == harness);
    let seconds = |harness| geomean(of(harness).map(|row| row.seconds));
    let fastest = harnesses
        .iter()
        .map(|&h| seconds(h))
        .fold(f64::MAX, f64::min);
    for harness in harnesses {
        let shrunk = || of(harness).filter(|row| common(row.entry.case));
        let excess = |row: &Row| row.length / row.entry.minimum as f64;
        line(&[
            harness.to_owned(),
            cell(mean(of(harness).map(|row| row.found)), 0, "%"),
            cell(geomean(of(harness).map(|row| row.search_commands)), 0, ""),
            cell(mean(shrunk().map(|row| row.minimal)), 1, "%"),
            cell(geomean(shrunk().map(excess)), 2, ""),
            cell(geomean(shrunk().map(|row| row.shrink_executions)), 0, ""),
            cell(geomean(shrunk().map(|row| row.shrink_commands)), 0, ""),
            cell(seconds(harness) / fastest, 1, "x"),
        ]);
    }
}

fn header(titles: &[&str]) {
    println!(
        "| {} |\n|{}",
        titles.join(" | "),
        "---|".repeat(titles.len())
    );
}

fn line(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

fn cell(value: f64, decimals: usize, unit: &str) -> String {
    if value.is_nan() {
        "-".to_owned()
    } else {
        format!("{value:.decimals$}{unit}")
    }
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), v| (sum + v, count + 1.0));
    sum / count
}

fn percent(flags: impl Iterator<Item = bool>) -> f64 {
    100.0 * mean(flags.map(f64::from))
}

fn geomean(values: impl Iterator<Item = f64>) -> f64 {
    mean(values.map(f64::ln)).exp()
}

fn median(values: impl Iterator<Item = u64>) -> f64 {
    let mut values: Vec<u64> = values.collect();
    values.sort_unstable();
    match values.len() {
        0 => f64::NAN,
        n => (values[(n - 1) / 2] + values[n / 2]) as f64 / 2.0,
    }
}
