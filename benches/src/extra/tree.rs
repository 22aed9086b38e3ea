//! A tree whose range query misses the last key once a leaf of 64 has split.
//!
//! Minimum 66: 65 distinct keys, and a query.

use std::collections::BTreeSet;

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Tree(BTreeSet<i64>);

impl Case for Tree {
    type State = Self;

    const NAME: &str = "tree";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("insert", 2, always, &[Int(0, 255)]),
        Kind::new("remove", 1, always, &[Int(0, 255)]),
        Kind::new("count_from", 1, always, &[Int(0, 255)]),
    ];
    const WITNESS: &str = "";

    fn witness() -> Vec<Command> {
        let command = |name, key| Command {
            name,
            args: vec![key],
        };
        let inserts = (0..65).map(|key| command("insert", key));
        inserts.chain([command("count_from", 0)]).collect()
    }

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let key = command.args[0];
        match command.name {
            "insert" => Some(self.0.insert(key).into()),
            "remove" => Some(self.0.remove(&key).into()),
            _ => Some(
                self.0
                    .range(key..)
                    .skip((buggy && self.0.len() > 64).into())
                    .count() as i64,
            ),
        }
    }
}
