//! Checks that the single-key calls of `DashMap` are atomic. They are.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashmap::DashMap;
use fugato::{Check, Concurrent, Model, Step, System, Verdict, ensure_eq};

type Map = BTreeMap<u8, u32>;

#[derive(Clone, Debug, Model)]
#[model(state = Map)]
enum Command {
    #[model(next_state = |map, key, value| map.insert(*key, *value))]
    Insert(#[model(args = 0..3)] u8, #[model(args = 0..100)] u32),
    #[model(next_state = |map, key| *map.entry(*key).or_default() += 1)]
    Increment(#[model(args = 0..3)] u8),
    #[model(next_state = |map, key| map.remove(key))]
    Remove(#[model(args = 0..3)] u8),
    Get(#[model(args = 0..3)] u8),
}

#[derive(Clone, Default)]
struct Shared(Arc<DashMap<u8, u32>>);

impl System<Command> for Shared {
    /// The key's value before the call.
    type Output = Option<u32>;

    fn apply(&mut self, command: &Command) -> Verdict<Option<u32>> {
        Ok(match *command {
            Command::Insert(key, value) => self.0.insert(key, value),
            Command::Increment(key) => {
                let mut old = None;
                let add = |value: &mut u32| old = Some(std::mem::replace(value, *value + 1));
                self.0.entry(key).and_modify(add).or_insert(1);
                old
            }
            Command::Remove(key) => self.0.remove(&key).map(|(_, value)| value),
            Command::Get(key) => self.0.get(&key).map(|value| *value),
        })
    }

    fn postcondition(step: &Step<Command>, old: &Option<u32>) -> Verdict {
        use Command::{Get, Increment, Insert, Remove};
        let (Insert(key, _) | Increment(key) | Remove(key) | Get(key)) = step.command;
        ensure_eq!(old.as_ref(), step.before.get(key));
        Ok(())
    }

    fn invariant(&self, map: &Map) -> Verdict {
        ensure_eq!(Map::from_iter(DashMap::clone(&self.0)), *map);
        Ok(())
    }
}

impl Concurrent<Command> for Shared {
    fn client(&self) -> Self {
        self.clone()
    }
}

fn main() {
    println!(
        "{}",
        Check::new().cover_all().concurrent(|_| Shared::default())
    );
}
