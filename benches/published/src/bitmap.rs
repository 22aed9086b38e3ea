//! roaring's `RoaringBitmap`, against a sorted list of ranges.

use std::ops::Range;

use fugato::{Draw, Model, System, Verdict, ensure, ensure_eq};
use roaring::RoaringBitmap;

/// A bitmap keeps each 65,536 values in one container. This spans a few.
const VALUES: Range<u32> = 0..200_000;

/// Ranges that are in order, do not overlap and are not empty.
#[derive(Clone, Debug, Default)]
pub struct Set(Vec<Range<u32>>);

#[derive(Clone, Debug, Model)]
#[model(state = Set)]
pub enum Command {
    #[model(next_state = |set, &value| set.insert(&(value..value + 1)))]
    Insert(#[model(args = VALUES)] u32),
    #[model(next_state = |set, &value| set.remove(&(value..value + 1)))]
    Remove(#[model(args = VALUES)] u32),
    #[model(next_state = Set::insert)]
    InsertRange(#[model(args = values)] Range<u32>),
    #[model(next_state = Set::remove)]
    RemoveRange(#[model(args = values)] Range<u32>),
    #[model(next_state = |set, &count| set.keep(count..set.len()))]
    RemoveSmallest(#[model(args = count)] u32),
    #[model(next_state = |set, &count| set.keep(0..set.len() - count))]
    RemoveBiggest(#[model(args = count)] u32),
    Optimize,
    RemoveRunCompression,
    #[model(next_state = |set| set.0.clear())]
    Clear,
}

fn values(_: &Set, draw: &mut Draw) -> Range<u32> {
    let start = draw.range(VALUES);
    start..draw.range(start..=VALUES.end)
}

fn count(set: &Set, draw: &mut Draw) -> u32 {
    draw.range(0..=set.len())
}

impl Set {
    fn len(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    fn iter(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.0.iter().cloned().flatten()
    }

    fn insert(&mut self, values: &Range<u32>) {
        if !values.is_empty() {
            self.remove(values);
            self.0.push(values.clone());
            self.0.sort_by_key(|range| range.start);
        }
    }

    fn remove(&mut self, values: &Range<u32>) {
        let parts = self.0.iter().flat_map(|range| {
            let below = range.start..range.end.min(values.start);
            [below, range.start.max(values.end)..range.end]
        });
        self.0 = parts.filter(|part| !part.is_empty()).collect();
    }

    /// Keeps the values at these positions.
    fn keep(&mut self, positions: Range<u32>) {
        let value = |position| self.iter().nth(position as usize).unwrap_or(VALUES.end);
        let (start, end) = (value(positions.start), value(positions.end));
        self.remove(&(0..start));
        self.remove(&(end..VALUES.end));
    }
}

#[derive(Default)]
pub struct Real(RoaringBitmap);

impl System<Command> for Real {
    type Output = ();

    fn apply(&mut self, command: &Command) -> Verdict {
        match command.clone() {
            Command::Insert(value) => _ = self.0.insert(value),
            Command::Remove(value) => _ = self.0.remove(value),
            Command::InsertRange(values) => _ = self.0.insert_range(values),
            Command::RemoveRange(values) => _ = self.0.remove_range(values),
            Command::RemoveSmallest(count) => self.0.remove_smallest(count.into()),
            Command::RemoveBiggest(count) => self.0.remove_biggest(count.into()),
            Command::Optimize => _ = self.0.optimize(),
            Command::RemoveRunCompression => _ = self.0.remove_run_compression(),
            Command::Clear => self.0.clear(),
        }
        Ok(())
    }

    fn invariant(&self, set: &Set) -> Verdict {
        ensure_eq!(self.0.len(), u64::from(set.len()));
        ensure_eq!(self.0.min(), set.iter().next());
        ensure_eq!(self.0.max(), set.iter().next_back());
        Ok(())
    }

    fn finish(&mut self, set: &Set) -> Verdict {
        ensure!(self.0.iter().eq(set.iter()));
        Ok(())
    }
}
