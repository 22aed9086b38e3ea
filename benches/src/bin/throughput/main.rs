//! Generation speed and shrinking at scale, on a typed key-value model.
//!
//! Each measurement runs in a child process, so it has its own peak memory
//! and a crash costs only its row.

mod by_hand;
mod with_fugato;
#[cfg(feature = "hegel")]
mod with_hegel;
#[cfg(feature = "proptest")]
mod with_proptest;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{env, fs, hint, panic, process};

const KEYS: u8 = 64;
/// Each generation measurement produces at least this many commands.
const TOTAL: usize = 1_000_000;
/// Above the 300 seconds after which Hegel stops shrinking by itself.
const SHRINK_TIME: Duration = Duration::from_secs(360);

/// Only fugato reads the attributes.
#[derive(Clone, Debug, fugato::Model)]
#[model(state = Model)]
enum Op {
    #[model(next_state = |model, key, value| next_state(model, &Op::Put(*key, *value)))]
    Put(#[model(args = 0..KEYS)] u8, u8),
    #[model(next_state = |model, key, value| next_state(model, &Op::Update(*key, *value)))]
    Update(#[model(args = with_fugato::present)] u8, u8),
    Get(#[model(args = with_fugato::present)] u8),
    #[model(next_state = |model, key| next_state(model, &Op::Remove(*key)))]
    Remove(#[model(args = with_fugato::present)] u8),
    Contains(#[model(args = 0..KEYS)] u8),
}

/// `Update`, `Get` and `Remove` pick a present key, or key 0 if there is none.
type Model = BTreeMap<u8, u8>;

fn next_state(model: &mut Model, op: &Op) {
    match *op {
        Op::Put(key, value) => _ = model.insert(key, value),
        Op::Update(key, value) => _ = model.entry(key).and_modify(|old| *old = value),
        Op::Remove(key) => _ = model.remove(&key),
        Op::Get(key) | Op::Contains(key) => _ = hint::black_box(key),
    }
}

/// Generates sequences of `length` commands and passes each one to `test`,
/// which may exit the process. If `test` panics, a library shrinks the sequence.
type Driver = fn(length: usize, test: &mut dyn FnMut(&[Op]));

const DRIVERS: &[(&str, Driver)] = &[
    ("by hand", by_hand::drive),
    ("fugato", with_fugato::drive),
    ("fugato, swarm", with_fugato::drive_swarm),
    ("fugato, guided", with_fugato::drive_guided),
    ("fugato, Check", with_fugato::drive_check),
    #[cfg(feature = "proptest")]
    ("proptest", with_proptest::drive),
    #[cfg(feature = "hegel")]
    ("hegel", with_hegel::drive),
];

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    if let [name, task, length] = &args[..] {
        let (_, drive) = DRIVERS.iter().find(|d| d.0 == name).expect("a driver");
        let measure = if task == "shrink" { shrink } else { generate };
        return measure(*drive, length.parse().expect("a length"));
    }
    println!("| driver | length | ns per command | peak MiB |\n|---|---|---|---|");
    for length in ["100", "10000", "1000000"] {
        for (name, _) in DRIVERS {
            println!(
                "| {name} | {length} | {} |",
                in_child(name, "generate", length)
            );
        }
    }
    println!("\n| driver | first length | final length | executions | commands | seconds |");
    println!("|---|---|---|---|---|---|");
    for length in ["1000", "10000"] {
        for (name, _) in &DRIVERS[1..] {
            println!("| {name} | {} |", in_child(name, "shrink", length));
        }
    }
}

fn in_child(name: &str, task: &str, length: &str) -> String {
    let mut command = process::Command::new(env::current_exe().expect("own path"));
    let output = command
        .args([name, task, length])
        .output()
        .expect("a child");
    match String::from_utf8_lossy(&output.stdout).trim() {
        "" => format!("no result ({})", output.status),
        row => row.to_owned(),
    }
}

fn generate(drive: Driver, length: usize) {
    let (start, mut commands) = (Instant::now(), 0);
    drive(length, &mut |ops| {
        commands += hint::black_box(ops).len();
        if commands >= TOTAL {
            let nanos = start.elapsed().as_nanos() as f64 / commands as f64;
            let peak = peak_mib().map_or("-".to_owned(), |mib| mib.to_string());
            println!("{nanos:.0} | {peak}");
            process::exit(0);
        }
    });
}

/// Linux only.
fn peak_mib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM"))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1024)
}

/// Three rare commands, in order, corrupt the store. It shows only at the end
/// of the run, so the first failing sequence has its full length.
fn corrupts(ops: &[Op]) -> bool {
    let stage = ops.iter().fold(0, |stage, op| match (stage, op) {
        (0, Op::Put(7, 240..)) | (1, Op::Update(7, 240..)) | (2, Op::Remove(7)) => stage + 1,
        _ => stage,
    });
    stage == 3
}

fn shrink(drive: Driver, length: usize) {
    struct Progress {
        start: Instant,
        first: usize,
        shortest: usize,
        executions: usize,
        commands: usize,
    }
    let print = |p: &Progress, note: &str| {
        let Progress {
            first,
            shortest,
            executions,
            commands,
            ..
        } = p;
        let seconds = p.start.elapsed().as_secs_f64();
        println!("{first} | {shortest}{note} | {executions} | {commands} | {seconds:.1}");
    };

    panic::set_hook(Box::new(|_| {}));
    let mut progress: Option<Progress> = None;
    let mut test = |ops: &[Op]| {
        if let Some(p) = &mut progress {
            p.executions += 1;
            p.commands += ops.len();
            if p.start.elapsed() > SHRINK_TIME {
                print(p, " (stopped)");
                process::exit(0);
            }
        }
        if corrupts(ops) {
            let p = progress.get_or_insert_with(|| Progress {
                start: Instant::now(),
                first: ops.len(),
                shortest: ops.len(),
                executions: 0,
                commands: 0,
            });
            p.shortest = p.shortest.min(ops.len());
            panic!("corrupt");
        }
    };
    _ = panic::catch_unwind(panic::AssertUnwindSafe(|| drive(length, &mut test)));
    print(&progress.expect("a failure"), "");
}
