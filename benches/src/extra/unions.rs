//! Disjoint sets whose `find` climbs at most three parents.
//!
//! Minimum 5: four unions to make a chain, and a query.

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Unions([Option<usize>; 12]);

impl Case for Unions {
    type State = Self;

    const NAME: &str = "unions";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("union", 1, always, &[Int(0, 11), Int(0, 11)]),
        Kind::new("same", 1, always, &[Int(0, 11), Int(0, 11)]),
    ];
    const WITNESS: &str = "union(0,1) union(0,2) union(0,3) union(0,4) same(0,1)";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let [a, b] = [0, 1].map(|index| {
            let path = std::iter::successors(Some(command.args[index] as usize), |&at| self.0[at]);
            path.take(if buggy { 4 } else { usize::MAX }).last()
        });
        if command.name == "union" && a != b {
            self.0[a?] = b;
        }
        Some((a == b).into())
    }
}
