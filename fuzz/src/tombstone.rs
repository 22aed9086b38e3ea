//! A store with a planted bug: it takes one particular 64-bit value for a deletion.
//!
//! A `Put` of that value is lost, but only when a flush merges it into a key that an
//! earlier flush wrote. The shortest failure is `Put`, `Flush`, `Put`, `Flush`, `Get`.

use std::collections::BTreeMap;

use fugato::{Draw, Model, Step, System, Verdict, ensure_eq};

/// The value that the store mistakes for a deletion.
pub const TOMBSTONE: u64 = 0x7c3a_91e5_d04b_62f8;

/// What the store should hold.
pub type Entries = BTreeMap<u8, u64>;

/// A call to the store.
#[derive(Clone, Debug, Model)]
#[model(state = Entries)]
pub enum Command {
    /// Sets a key.
    #[model(next_state = |entries, key, value| entries.insert(*key, *value))]
    Put(#[model(args = 0..4)] u8, u64),
    /// Removes a key that is set.
    #[model(run = |entries| !entries.is_empty())]
    #[model(args = present, next_state = |entries, key| entries.remove(key))]
    Delete(u8),
    /// Reads a key.
    Get(#[model(args = 0..4)] u8),
    /// Moves recent writes to the disk.
    Flush,
}

/// It rejects, to prove that this does not trip the fuzzer's panic hook.
fn present(entries: &Entries, draw: &mut Draw) -> u8 {
    let key = draw.range(0..4);
    if !entries.contains_key(&key) {
        draw.reject();
    }
    key
}

/// The faulty store.
#[derive(Default)]
pub struct Store {
    recent: Entries,
    disk: Entries,
}

impl Store {
    fn flush(&mut self) {
        for (key, value) in std::mem::take(&mut self.recent) {
            if self.disk.insert(key, value).is_some() && value == TOMBSTONE {
                self.disk.remove(&key);
            }
        }
    }
}

impl System<Command> for Store {
    type Output = Option<u64>;

    fn apply(&mut self, command: &Command) -> Verdict<Option<u64>> {
        match command {
            Command::Put(key, value) => _ = self.recent.insert(*key, *value),
            Command::Delete(key) => _ = (self.recent.remove(key), self.disk.remove(key)),
            Command::Get(key) => return Ok(self.recent.get(key).or(self.disk.get(key)).copied()),
            Command::Flush => self.flush(),
        }
        Ok(None)
    }

    fn postcondition(step: &Step<Command>, output: &Option<u64>) -> Verdict {
        if let Command::Get(key) = step.command {
            ensure_eq!(*output, step.before.get(key).copied());
        }
        Ok(())
    }
}
