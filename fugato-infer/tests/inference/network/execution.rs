//! Executions with their clocks, and the invariants by their definitions.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Write;

use rand::prelude::*;

use crate::support::RandomSource;

/// Each channel is named for its ends.
pub const CHANNELS: &str = "c01:0->1;c10:1->0;c12:1->2;c21:2->1;c02:0->2;c20:2->0";

#[derive(Clone, Default)]
pub struct Execution {
    /// Each event's process, name and clock.
    pub events: Vec<(usize, String, [u32; 3])>,
    pub queues: BTreeMap<String, VecDeque<(String, [u32; 3])>>,
    clocks: [[u32; 3]; 3],
}

impl Execution {
    /// Adds an event, if the channels allow it.
    pub fn push(&mut self, process: usize, event: &str, depth: usize) -> bool {
        let mut clock = self.clocks[process];
        clock[process] += 1;
        if let Some((channel, message)) = event.split_once('!') {
            let queue = self.queues.entry(channel.into()).or_default();
            if queue.len() >= depth {
                return false;
            }
            queue.push_back((message.into(), clock));
        } else if let Some((channel, message)) = event.split_once('?') {
            let queue = self.queues.entry(channel.into()).or_default();
            let Some((_, sent)) = queue.front().filter(|it| it.0 == message) else {
                return false;
            };
            clock = [0, 1, 2].map(|at| clock[at].max(sent[at]));
            queue.pop_front();
        }
        self.clocks[process] = clock;
        self.events.push((process, event.into(), clock));
        true
    }

    pub fn is_drained(&self) -> bool {
        self.queues.values().all(VecDeque::is_empty)
    }

    /// Each process's events, which is all that tells two executions apart.
    pub fn lines(&self) -> [String; 3] {
        let line = |process| self.events.iter().filter(move |it| it.0 == process);
        [0, 1, 2].map(|process| line(process).map(|it| format!("{} ", it.1)).collect())
    }

    /// Whether an invariant holds, given as its three words.
    pub fn keeps(&self, a: &str, order: &str, b: &str) -> bool {
        let of = |name: &str| {
            Vec::from_iter(self.events.iter().filter(|it| it.1 == name).map(|it| it.2))
        };
        let before = |x: &[u32; 3], y: &[u32; 3]| x != y && (0..3).all(|at| x[at] <= y[at]);
        let (xs, ys) = (of(a), of(b));
        let every = |test: &dyn Fn(&[u32; 3], &[u32; 3]) -> bool| {
            xs.iter().all(|x| ys.iter().all(|y| test(x, y)))
        };
        match order {
            "AFby" if a == "INITIAL" => !ys.is_empty(),
            "AFby" => xs.iter().all(|x| ys.iter().any(|y| before(x, y))),
            "AP" => ys.iter().all(|y| xs.iter().any(|x| before(x, y))),
            "NFby" => every(&|x, y| !before(x, y)),
            "ACwith" => every(&|x, y| !before(x, y) && !before(y, x)),
            _ => every(&|x, y| before(x, y) || before(y, x)),
        }
    }
}

/// The lines of each process stand together, so their order says nothing of the others'.
pub fn text(executions: &[Execution]) -> String {
    let mut text = String::new();
    for execution in executions {
        let mut events = execution.events.clone();
        events.sort_by_key(|it| std::cmp::Reverse(it.0));
        for (_, name, [a, b, c]) in events {
            writeln!(text, "{a},{b},{c} {name}").unwrap();
        }
        text += "--\n";
    }
    text
}

pub fn invariants(executions: &[Execution]) -> Vec<String> {
    let events = executions.iter().flat_map(|it| &it.events);
    let types = BTreeSet::from_iter(events.map(|it| (it.0, it.1.as_str())));
    let mut found = Vec::new();
    for &(q, b) in &types {
        let mut add = |a: &str, order| {
            let holds = executions.iter().all(|it| it.keeps(a, order, b));
            found.extend(holds.then(|| format!("{a}\t{order}\t{b}")));
        };
        add("INITIAL", "AFby");
        for &(p, a) in &types {
            let has = |it: &Execution, name| it.events.iter().any(|event| event.1 == name);
            let meet = p < q && executions.iter().any(|it| has(it, a) && has(it, b));
            ["AFby", "NFby", "AP", "ACwith", "NCwith"][..if meet { 5 } else { 3 }]
                .iter()
                .for_each(|it| add(a, it));
        }
    }
    found.sort();
    found
}

/// Executions of a random protocol, in which each message makes its receiver act.
pub fn random(seed: u64) -> Vec<Execution> {
    let mut random = RandomSource::seed_from_u64(seed);
    let count = random.random_range(2..4);
    let reaction = |random: &mut RandomSource, process: usize| {
        let (to, word) = (
            (process + random.random_range(1..count)) % count,
            random.random_range('x'..='y'),
        );
        match random.random_range(0..3) {
            0 => format!("p{process}{word}"),
            _ => format!("c{process}{to}!{word}"),
        }
    };
    let reactions =
        Vec::from_iter((0..count).map(|it| [(); 3].map(|()| reaction(&mut random, it))));
    let mut run = || {
        let mut execution = Execution::default();
        let (mut process, mut budget) = (0, random.random_range(1..5));
        loop {
            if budget > 0 {
                budget -= 1;
                execution.push(process, &reactions[process][random.random_range(0..3)], 2);
            }
            let waiting = execution
                .queues
                .iter()
                .filter_map(|it| Some((it.0, it.1.front()?)));
            let waiting =
                Vec::from_iter(waiting.map(|(channel, it)| format!("{channel}?{}", it.0)));
            match waiting.choose(&mut random) {
                Some(event) if budget == 0 || random.random::<bool>() => {
                    process = usize::from(event.as_bytes()[2] - b'0');
                    execution.push(process, event, 2);
                }
                None if budget == 0 => return execution,
                _ => {}
            }
        }
    };
    (0..1 + seed % 6).map(|_| run()).collect()
}
