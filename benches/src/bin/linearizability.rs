//! Times `fugato::history` beside porcupine-rs on a folder of `.jsonl` histories.
//!
//! Both get the same parsed calls and the same `step`, and must agree. A time is
//! the best of several runs, taken in turns, since the machine may be busy.

#[path = "../../../examples/check_history/parse.rs"]
mod parse;
#[path = "../../../examples/check_history/specifications.rs"]
mod specifications;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use fugato::history::{Call, Checker, Linearizability, Specification};
use porcupine_rs::{Model, Operation, check_operations};

use parse::History;
use specifications::{Register, RegisterOp, Store, StoreOp};

/// Runs go on until there are this many, and they have taken this long.
const MIN_RUNS: usize = 3;
const MIN_TIME: Duration = Duration::from_millis(100);

/// What porcupine-rs needs besides a specification.
trait Keyed: Specification + Clone + Default + Send + Sync {
    fn key(operation: &Self::Operation) -> Option<&str>;
}

impl Keyed for Register {
    fn key(_: &RegisterOp) -> Option<&str> {
        None
    }
}

impl Keyed for Store {
    fn key(operation: &StoreOp) -> Option<&str> {
        Some(&operation.key)
    }
}

#[derive(Clone)]
struct Peer<S>(PhantomData<S>);

impl<S: Keyed> Model for Peer<S>
where
    S::State: Send + Sync + Debug + Default,
    S::Operation: Send + Sync + Debug + Clone,
{
    type State = S::State;
    type Op = S::Operation;
    type Metadata = ();

    fn partition_operations(history: &[Operation<Self>]) -> Vec<Vec<Operation<Self>>> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for call in history {
            let part = parts.entry(S::key(&call.op)).or_default();
            part.push(call.clone());
        }
        parts.into_values().collect()
    }

    fn init() -> S::State {
        S::default().init()
    }

    fn step(state: &S::State, operation: &S::Operation) -> (bool, S::State) {
        let after = S::default().step(state, operation);
        (after.is_some(), after.unwrap_or_default())
    }
}

fn for_peer<M: Model<Metadata = ()>>(calls: &[Call<M::Op>]) -> Vec<Operation<M>> {
    let convert = |call: &Call<M::Op>| Operation {
        client_id: None,
        call_time: call.start as i64,
        return_time: call.end.map_or(i64::MAX, |end| end as i64),
        op: call.operation.clone(),
        metadata: None,
    };
    calls.iter().map(convert).collect()
}

/// A specification without its hints, which porcupine-rs has no way to take.
struct Plain<S>(S);

impl<S: Specification> Specification for Plain<S> {
    type State = S::State;
    type Operation = S::Operation;

    fn init(&self) -> S::State {
        self.0.init()
    }

    fn step(&self, state: &S::State, operation: &S::Operation) -> Option<S::State> {
        self.0.step(state, operation)
    }
}

fn decided(verdict: Linearizability) -> Option<bool> {
    match verdict {
        Linearizability::Yes { .. } => Some(true),
        Linearizability::No { .. } => Some(false),
        Linearizability::Unknown => None,
    }
}

/// Seconds for porcupine-rs, fugato, and fugato with no hints.
type Times = [f64; 3];

fn race(checks: [&dyn Fn() -> Option<bool>; 3]) -> Result<Times, String> {
    let mut best = [f64::INFINITY; 3];
    let began = Instant::now();
    let mut runs = 0;
    while runs < MIN_RUNS || began.elapsed() < MIN_TIME {
        let verdicts: [_; 3] = std::array::from_fn(|at| {
            let start = Instant::now();
            let verdict = checks[at]();
            best[at] = best[at].min(start.elapsed().as_secs_f64());
            verdict
        });
        if verdicts != [verdicts[0]; 3] {
            return Err(format!("the verdicts differ: {verdicts:?}"));
        }
        runs += 1;
    }
    Ok(best)
}

fn race_register(calls: &[Call<RegisterOp>]) -> Result<Times, String> {
    let peer = for_peer::<Peer<Register>>(calls);
    race([
        &|| Some(check_operations(&peer)),
        &|| decided(Checker::new(Register).check(calls)),
        &|| decided(Checker::new(Plain(Register)).check(calls)),
    ])
}

fn race_store(calls: &[Call<StoreOp>]) -> Result<Times, String> {
    let peer = for_peer::<Peer<Store>>(calls);
    race([
        &|| Some(check_operations(&peer)),
        &|| decided(Checker::new(Store).check_by_key(calls, |op| &op.key)),
        &|| decided(Checker::new(Plain(Store)).check_by_key(calls, |op| &op.key)),
    ])
}

fn row(name: &str, times: Times) {
    let [peer, hinted, plain] = times.map(|seconds| seconds * 1e6);
    let (gain, plain_gain) = (peer / hinted, peer / plain);
    println!("| {name} | {peer:.1} | {hinted:.1} | {gain:.1}x | {plain:.1} | {plain_gain:.1}x |");
}

fn summarize(name: &str, files: &[Times]) {
    if files.is_empty() {
        return;
    }
    let sorted: [Vec<f64>; 3] = std::array::from_fn(|column| {
        let mut times: Vec<f64> = files.iter().map(|times| times[column]).collect();
        times.sort_by(f64::total_cmp);
        times
    });
    let sums = sorted.each_ref().map(|times| times.iter().sum());
    let medians = sorted.map(|times| times[(files.len() - 1) / 2].midpoint(times[files.len() / 2]));
    row(&format!("{name}, sum of {}", files.len()), sums);
    row(&format!("{name}, median"), medians);
}

fn run() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1);
    let folder = folder.ok_or("usage: linearizability FOLDER")?;
    let mut files = Vec::new();
    for entry in std::fs::read_dir(&folder).map_err(|e| format!("{}: {e}", folder.display()))? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
    files.sort();
    if files.is_empty() {
        return Err(format!("{}: no .jsonl files", folder.display()).into());
    }

    println!("| history | porcupine-rs, µs | fugato, µs | speed-up | no hints, µs | speed-up |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let (mut registers, mut stores) = (Vec::new(), Vec::new());
    for file in files {
        let (times, group) = match parse::read(&file)? {
            History::Register(calls) => (race_register(&calls), &mut registers),
            History::Store(calls) => (race_store(&calls), &mut stores),
        };
        let times = times.map_err(|error| format!("{}: {error}", file.display()))?;
        let name = file.file_stem().unwrap_or_default();
        row(&name.to_string_lossy(), times);
        group.push(times);
    }
    summarize("register", &registers);
    summarize("key-value", &stores);
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
