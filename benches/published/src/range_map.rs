//! rangemap's `RangeMap`, against a map with an entry for each key.

use std::collections::BTreeMap;
use std::ops::Range;

use fugato::{Draw, Model, System, Verdict, ensure_eq};
use rangemap::RangeMap;

const KEYS: Range<u32> = 0..100;

type Points = BTreeMap<u32, u8>;

#[derive(Clone, Debug, Model)]
#[model(state = Points)]
pub enum Command {
    #[model(next_state = |points, keys, value| points.extend(keys.clone().map(|key| (key, *value))))]
    Insert(#[model(args = keys)] Range<u32>, #[model(args = 0..4)] u8),
    #[model(next_state = |points, keys| points.retain(|key, _| !keys.contains(key)))]
    Remove(#[model(args = keys)] Range<u32>),
}

/// The crate refuses empty ranges.
fn keys(_: &Points, draw: &mut Draw) -> Range<u32> {
    let start = draw.range(KEYS);
    start..draw.range(start + 1..=KEYS.end)
}

/// The longest ranges of keys with one value.
fn runs<T: PartialEq>(points: impl Iterator<Item = (u32, T)>) -> Vec<(Range<u32>, T)> {
    let mut runs: Vec<(Range<u32>, T)> = Vec::new();
    for (key, value) in points {
        match runs.last_mut() {
            Some((run, last)) if run.end == key && *last == value => run.end += 1,
            _ => runs.push((key..key + 1, value)),
        }
    }
    runs
}

#[derive(Default)]
pub struct Real(RangeMap<u32, u8>);

impl System<Command> for Real {
    type Output = ();

    fn apply(&mut self, command: &Command) -> Verdict {
        match command.clone() {
            Command::Insert(keys, value) => self.0.insert(keys, value),
            Command::Remove(keys) => self.0.remove(keys),
        }
        Ok(())
    }

    fn invariant(&self, points: &Points) -> Verdict {
        let ranges = Vec::from_iter(self.0.iter().map(|(keys, value)| (keys.clone(), value)));
        ensure_eq!(
            ranges,
            runs(points.iter().map(|(key, value)| (*key, value)))
        );
        Ok(())
    }

    fn finish(&mut self, points: &Points) -> Verdict {
        for key in KEYS {
            ensure_eq!(self.0.get(&key), points.get(&key), "key {key}");
        }
        Ok(())
    }
}
