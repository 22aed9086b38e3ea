//! A card ledger. A hold remembers only its latest partial capture, so closing
//! it gives back the money of the earlier ones.
//!
//! Minimum 6: deposit, hold, two captures, close, and a balance query.

use std::collections::BTreeMap;

use crate::Arg::{Dependent, Handle, Int, LastUse, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    available: [i64; 4],
    /// The account, amount and captured part of every hold ever placed.
    holds: Vec<(usize, i64, i64)>,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    available: [i64; 4],
    /// The account and the amount not yet captured.
    holds: BTreeMap<i64, (usize, i64)>,
    issued: i64,
}

fn live(model: &Model) -> Vec<i64> {
    model.holds.keys().copied().collect()
}

fn funded(model: &Model) -> Domain {
    Domain::one_of((0..4).filter(|&a| model.available[a as usize] > 0))
}

fn affordable(model: &Model, earlier: &[i64]) -> Domain {
    Domain::Range(1, model.available[earlier[0] as usize])
}

fn uncaptured(model: &Model, earlier: &[i64]) -> Domain {
    Domain::Range(0, model.holds[&earlier[0]].1)
}

impl Case for Ledger {
    type State = Model;

    const NAME: &str = "ledger";
    const KINDS: &[Kind<Model>] = &[
        Kind::new("deposit", 2, always, &[Int(0, 3), Int(1, 10_000)]),
        Kind::new(
            "hold",
            3,
            |m| m.available != [0; 4],
            &[State(funded), Dependent(affordable)],
        ),
        Kind::new(
            "capture",
            2,
            |m| !m.holds.is_empty(),
            &[Handle(live), Dependent(uncaptured)],
        ),
        Kind::new("close", 2, |m| !m.holds.is_empty(), &[LastUse(live)]),
        Kind::new("balance", 1, always, &[Int(0, 3)]),
    ];
    const WITNESS: &str = "deposit(0,1) hold(0,1) capture(0,1) capture(0,0) close(0) balance(0)";

    fn next_state(model: &mut Model, command: &Command) -> Reply {
        match command.parts() {
            ("deposit", &[account, amount]) => model.available[account as usize] += amount,
            ("hold", &[account, amount]) => {
                model.available[account as usize] -= amount;
                model.holds.insert(model.issued, (account as usize, amount));
                model.issued += 1;
            }
            ("capture", &[hold, amount]) => model.holds.get_mut(&hold)?.1 -= amount,
            ("close", &[hold]) => {
                let (account, left) = model.holds.remove(&hold)?;
                model.available[account] += left;
            }
            _ => return Some(model.available[command.args[0] as usize]),
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let at = command.args[0] as usize;
        match command.parts() {
            ("deposit", &[_, amount]) => self.available[at] += amount,
            ("hold", &[_, amount]) => {
                self.available[at] -= amount;
                self.holds.push((at, amount, 0));
            }
            ("capture", &[_, amount]) if buggy => self.holds[at].2 = amount,
            ("capture", &[_, amount]) => self.holds[at].2 += amount,
            ("close", _) => {
                let (account, amount, captured) = self.holds[at];
                self.available[account] += amount - captured;
            }
            _ => return Some(self.available[at]),
        }
        None
    }
}
