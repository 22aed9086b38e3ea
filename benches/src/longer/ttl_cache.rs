//! A cache whose timers name an entry by key and version. Versions restart when
//! a key is deleted, so an old timer can remove a new entry.
//!
//! Minimum 5: put, delete, put, a wait that fires the old timer, and a get.

use std::collections::{BTreeMap, BTreeSet};

use crate::Arg::Int;
use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct TtlCache {
    now: i64,
    versions: BTreeMap<i64, i64>,
    /// Deadline, key and version.
    timers: BTreeSet<(i64, i64, i64)>,
}

impl Case for TtlCache {
    /// The time left for each key.
    type State = BTreeMap<i64, i64>;

    const NAME: &str = "ttl-cache";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("put", 4, always, &[Int(0, 15), Int(1, 120)]),
        Kind::new("get", 4, always, &[Int(0, 15)]),
        Kind::new("delete", 1, always, &[Int(0, 15)]),
        Kind::new("wait", 2, always, &[Int(1, 60)]),
    ];
    const WITNESS: &str = "put(0,1) delete(0) put(0,2) wait(1) get(0)";

    fn next_state(left: &mut Self::State, command: &Command) -> Reply {
        match command.parts() {
            ("put", &[key, life]) => _ = left.insert(key, life),
            ("get", &[key]) => return left.get(&key).map(|_| key),
            ("delete", &[key]) => _ = left.remove(&key),
            _ => left.retain(|_, life| {
                *life -= command.args[0];
                *life > 0
            }),
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("put", &[key, life]) => {
                let pending = self.timers.iter().filter(|timer| timer.1 == key);
                let last = match self.versions.get(&key) {
                    None if buggy && pending.clone().any(|timer| timer.2 == 1) => 0,
                    _ => pending.map(|timer| timer.2).max().unwrap_or(0),
                };
                self.versions.insert(key, last + 1);
                self.timers.insert((self.now + life, key, last + 1));
            }
            ("get", &[key]) => return self.versions.get(&key).map(|_| key),
            ("delete", &[key]) => _ = self.versions.remove(&key),
            _ => {
                self.now += command.args[0];
                while self.timers.first()?.0 <= self.now {
                    let (_, key, version) = self.timers.pop_first()?;
                    if self.versions.get(&key) == Some(&version) {
                        self.versions.remove(&key);
                    }
                }
            }
        }
        None
    }
}
