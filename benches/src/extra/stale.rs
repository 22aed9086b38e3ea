//! A store whose delete does not reach its cache, with no help in finding a key.
//!
//! Minimum 4: a put, a get that caches it, a delete, and a get.

use std::collections::BTreeMap;

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Stale {
    store: BTreeMap<i64, i64>,
    cache: BTreeMap<i64, i64>,
}

impl Case for Stale {
    type State = BTreeMap<i64, i64>;

    const NAME: &str = "stale";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("put", 1, always, &[Int(0, 255), Int(0, 255)]),
        Kind::new("get", 1, always, &[Int(0, 255)]),
        Kind::new("delete", 1, always, &[Int(0, 255)]),
    ];
    const WITNESS: &str = "put(0,0) get(0) delete(0) get(0)";

    fn next_state(map: &mut Self::State, command: &Command) -> Reply {
        match command.parts() {
            ("put", &[key, value]) => map.insert(key, value),
            ("delete", &[key]) => map.remove(&key),
            _ => map.get(&command.args[0]).copied(),
        }
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let key = command.args[0];
        if command.name == "get" {
            let value = *self.cache.get(&key).or(self.store.get(&key))?;
            self.cache.insert(key, value);
            return Some(value);
        }
        if command.name == "put" || !buggy {
            self.cache.remove(&key);
        }
        Self::next_state(&mut self.store, command)
    }
}
