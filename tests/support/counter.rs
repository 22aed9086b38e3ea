//! A counter with a choice of faults, for the tests of the runner.

use std::collections::HashMap;

use fugato::{Model, Step, System, Verdict, ensure_eq};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub by_key: HashMap<u8, u32>,
}

#[derive(Clone, Debug, PartialEq, Model, Serialize, Deserialize)]
#[model(state = Totals)]
pub enum Op {
    #[model(next_state = |totals, key, amount| *totals.by_key.entry(*key).or_default() += amount)]
    Add {
        #[model(args = 0..4)]
        key: u8,
        #[model(args = 1..=200)]
        amount: u32,
    },
    #[model(args = |totals, draw| *draw.pick(totals.by_key.keys()))]
    #[model(valid = |totals, key| totals.by_key.contains_key(key))]
    Read(u8),
}

/// Keeps each total modulo `wrap`.
pub struct Counter {
    totals: [u32; 4],
    wrap: u32,
}

impl Counter {
    pub fn sound(_: &Totals) -> Self {
        Self {
            totals: [0; 4],
            wrap: u32::MAX,
        }
    }

    pub fn wrapping(_: &Totals) -> Self {
        Self {
            totals: [0; 4],
            wrap: 256,
        }
    }
}

impl System<Op> for Counter {
    type Output = Option<u32>;

    fn apply(&mut self, op: &Op) -> Verdict<Option<u32>> {
        Ok(match *op {
            Op::Add { key, amount } => {
                self.totals[usize::from(key)] += amount;
                None
            }
            Op::Read(key) => Some(self.totals[usize::from(key)] % self.wrap),
        })
    }

    fn postcondition(step: &Step<Op>, output: &Option<u32>) -> Verdict {
        if let Op::Read(key) = step.command {
            ensure_eq!(*output, Some(step.before.by_key[key]));
        }
        Ok(())
    }
}

/// A system whose `apply` is a closure.
pub struct Calls<F>(pub F);

impl<C: Model, F: FnMut(&C) -> Verdict> System<C> for Calls<F> {
    type Output = ();

    fn apply(&mut self, command: &C) -> Verdict {
        self.0(command)
    }
}
