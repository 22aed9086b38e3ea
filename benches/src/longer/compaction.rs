//! A size-tiered store that merges the first two runs of equal size even when
//! another run lies between them, which lifts old values above newer ones.
//!
//! Minimum 9: three flushes, compact and get, and four puts, because the middle
//! run must differ in size from the outer two.

use std::collections::BTreeMap;

use crate::Arg::Int;
use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Compaction {
    memory: BTreeMap<i64, i64>,
    /// Oldest first.
    runs: Vec<BTreeMap<i64, i64>>,
}

impl Case for Compaction {
    type State = BTreeMap<i64, i64>;

    const NAME: &str = "compaction";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("put", 5, always, &[Int(0, 31), Int(0, 255)]),
        Kind::new("get", 4, always, &[Int(0, 31)]),
        Kind::new("flush", 2, always, &[]),
        Kind::new("compact", 1, always, &[]),
    ];
    const WITNESS: &str = "put(0,0) flush put(0,1) put(1,0) flush put(1,0) flush compact get(0)";

    fn next_state(map: &mut Self::State, command: &Command) -> Reply {
        match command.parts() {
            ("put", &[key, value]) => _ = map.insert(key, value),
            ("get", &[key]) => return map.get(&key).copied(),
            _ => {}
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("put", &[key, value]) => _ = self.memory.insert(key, value),
            ("get", &[key]) => {
                let runs = self.runs.iter().chain([&self.memory]);
                return runs.rev().find_map(|run| run.get(&key)).copied();
            }
            ("flush", _) if !self.memory.is_empty() => {
                self.runs.push(std::mem::take(&mut self.memory));
            }
            ("compact", _) => {
                let count = self.runs.len();
                let mut pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
                let (old, new) = pairs.find(|&(a, b)| {
                    self.runs[a].len() == self.runs[b].len() && (buggy || b == a + 1)
                })?;
                for (key, value) in self.runs.remove(old) {
                    self.runs[new - 1].entry(key).or_insert(value);
                }
            }
            _ => {}
        }
        None
    }
}
