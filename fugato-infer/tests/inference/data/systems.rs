//! Made-up systems whose true invariants are known, and logs of them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use fugato_infer::{Inferred, Log, LogBuilder};
use rand::{RngExt, SeedableRng};

use crate::support::RandomSource;

/// Events with the state line after each. An empty event stands for the start.
pub type Trace = Vec<(&'static str, String)>;
pub type System = fn(&mut RandomSource) -> Trace;

pub const ALL: [(&str, System); 3] = [("bank", bank), ("queue", queue), ("sensor", sensor)];

pub fn log_of(traces: impl IntoIterator<Item = Trace>) -> Log {
    let mut log = LogBuilder::new();
    for (name, trace) in traces.into_iter().enumerate() {
        let name = name.to_string();
        for (event, state) in trace {
            if !event.is_empty() {
                log.event(&name, event).unwrap();
            }
            if !state.is_empty() {
                log.state(&name, state.parse().unwrap()).unwrap();
            }
        }
    }
    log.finish().unwrap()
}

/// Whole traces, until there are so many events.
pub fn log(system: impl Fn(&mut RandomSource) -> Trace, events: usize, seed: u64) -> Log {
    let (mut random, mut count) = (RandomSource::seed_from_u64(seed), 0);
    log_of(std::iter::from_fn(|| {
        let trace = (count < events).then(|| system(&mut random))?;
        count += trace.iter().filter(|it| !it.0.is_empty()).count();
        Some(trace)
    }))
}

/// The log of seed 1 of a system in [`ALL`], and its model. Each is made once for all tests.
pub fn inferred(name: &'static str, events: usize) -> (Log, Inferred) {
    type Made = BTreeMap<(&'static str, usize), (Log, Inferred)>;
    static MADE: Mutex<Made> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().unwrap();
    let entry = made.entry((name, events)).or_insert_with(|| {
        let log = log(BTreeMap::from(ALL)[name], events, 1);
        let model = Inferred::new(&log).unwrap();
        (log, model)
    });
    entry.clone()
}

/// An account. Only the events that move money have an `amount`.
pub fn bank(random: &mut RandomSource) -> Trace {
    let owner = format!("secret-{:08x}", random.random::<u32>());
    let (mut balance, mut moves, mut trace) = (0, 0, Trace::new());
    let mut event = ("open", None);
    loop {
        let amount = event.1.map_or(String::new(), |it| format!(", amount={it}"));
        let state = format!(
            "owner={owner}, balance={balance}, moves={moves}, empty={}",
            balance == 0
        );
        trace.push((event.0, state + &amount));
        event = match random.random_range(0..20) {
            _ if event.0 == "close" => return trace,
            0 => ("close", None),
            1..=3 => ("audit", None),
            4..=5 => ("decline", Some(balance + random.random_range(1..=100))),
            6..=11 if balance > 0 => ("withdraw", Some(random.random_range(1..=balance))),
            _ => ("deposit", Some(random.random_range(1..=500))),
        };
        match event {
            ("deposit", Some(amount)) => (balance, moves) = (balance + amount, moves + 1),
            ("withdraw", Some(amount)) => (balance, moves) = (balance - amount, moves + 1),
            _ => {}
        }
    }
}

/// A bounded queue of rising job numbers, whose capacity differs from trace to trace.
pub fn queue(random: &mut RandomSource) -> Trace {
    let (capacity, mut jobs, mut newest) = (random.random_range(2..=6), Vec::new(), 0);
    let mut trace = Trace::new();
    let (mut event, mut job) = ("", None);
    for _ in 0..random.random_range(10..50) {
        let (full, shown) = (
            jobs.len() == capacity,
            job.map_or(String::new(), |it| format!(", job={it}")),
        );
        trace.push((
            event,
            format!("jobs={jobs:?}, capacity={capacity}, full={full}{shown}"),
        ));
        (event, job) = match random.random_range(0..10) {
            0..=1 if !jobs.is_empty() => ("find", Some(jobs[random.random_range(..jobs.len())])),
            2..=4 if !jobs.is_empty() => ("pop", Some(jobs.remove(0))),
            _ if full => ("refuse", None),
            _ => {
                newest += random.random_range(1..=9);
                jobs.push(newest);
                ("push", Some(newest))
            }
        };
    }
    trace
}

/// A thermometer, with floats and a clock in nanoseconds that no float holds exactly.
pub fn sensor(random: &mut RandomSource) -> Trace {
    let mut time = 1_700_000_000_000_000_000 + random.random_range(0..1_i64 << 50);
    let (mut celsius, mut energy, mut mode) = (20.0, 0.0, "idle");
    let events = (0..random.random_range(5..60)).map(|step| {
        let (wait, mut used) = (random.random_range(1_000..5_000_000), String::new());
        time += wait;
        let event = match random.random_range(0..10) {
            _ if step == 0 => "boot",
            0 => {
                mode = ["idle", "eco", "boost"][random.random_range(0..3)];
                "switch"
            }
            1..=3 if mode != "idle" => {
                let joules = random.random::<f64>() * 10.0;
                (energy, used) = (energy + joules, format!(", joules={joules:?}"));
                "heat"
            }
            _ => {
                celsius = 5.0 + (0..6).map(|_| random.random::<f64>() * 5.0).sum::<f64>();
                "read"
            }
        };
        let fahrenheit = celsius * 9.0 / 5.0 + 32.0;
        let heat = format!("celsius={celsius:?}, fahrenheit={fahrenheit:?}, energy={energy:?}");
        (
            event,
            format!("time={time}, wait={wait}, mode={mode}, {heat}{used}"),
        )
    });
    events.collect()
}

/// Counters and flags, each of which one event changes.
pub fn wide<const VARIABLES: usize>(random: &mut RandomSource) -> Trace {
    let mut counters = [0; VARIABLES];
    let step = |_| {
        let event = random.random_range(0..5);
        for counter in counters.iter_mut().skip(event).step_by(5) {
            *counter += random.random_range(0..3);
        }
        let show = |(index, count): (usize, &u32)| match index % 4 {
            0 => format!("v{index}={}", count % 2 == 0),
            _ => format!("v{index}={count}"),
        };
        let state = Vec::from_iter(counters.iter().enumerate().map(show));
        (["a", "b", "c", "d", "e"][event], state.join(", "))
    };
    (0..50).map(step).collect()
}
