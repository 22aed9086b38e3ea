//! A binary heap whose removal from the middle sifts down but never up.
//!
//! Minimum 7: the last item must land under a parent that is not its ancestor,
//! which takes six pushes, and then one removal.

use crate::Arg::{Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Heap(Vec<i64>);

impl Heap {
    fn sift_up(&mut self, mut at: usize) {
        while at > 0 && at < self.0.len() && self.0[at] < self.0[(at - 1) / 2] {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    fn sift_down(&mut self, at: usize) {
        let children = (2 * at + 1..self.0.len()).take(2);
        if let Some(child) = children.min_by_key(|&child| self.0[child])
            && self.0[child] < self.0[at]
        {
            self.0.swap(at, child);
            self.sift_down(child);
        }
    }
}

impl Case for Heap {
    /// The items, in order.
    type State = Vec<i64>;

    const NAME: &str = "heap";
    const KINDS: &[Kind<Vec<i64>>] = &[
        Kind::new("push", 2, always, &[Int(0, 999)]),
        Kind::new("pop", 1, |s| !s.is_empty(), &[]),
        Kind::new(
            "remove",
            1,
            |s| !s.is_empty(),
            &[State(|s| Domain::OneOf(s.clone()))],
        ),
    ];
    const WITNESS: &str = "push(0) push(1) push(0) push(2) push(1) push(0) remove(2)";

    fn next_state(items: &mut Vec<i64>, command: &Command) -> Reply {
        let place = |value| items.partition_point(|&item| item < value);
        match command.parts() {
            ("push", &[value]) => items.insert(place(value), value),
            ("remove", &[value]) => return Some(items.remove(place(value))),
            _ => return Some(items.remove(0)),
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let at = match command.parts() {
            ("push", &[value]) => {
                self.0.push(value);
                self.sift_up(self.0.len() - 1);
                return None;
            }
            ("remove", &[value]) => self.0.iter().position(|&item| item == value)?,
            _ => 0,
        };
        let removed = self.0.swap_remove(at);
        self.sift_down(at);
        if !buggy {
            self.sift_up(at);
        }
        Some(removed)
    }

    fn check(&self, _: &Vec<i64>) -> bool {
        (1..self.0.len()).all(|at| self.0[(at - 1) / 2] <= self.0[at])
    }
}
