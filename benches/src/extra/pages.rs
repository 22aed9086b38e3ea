//! A sorted list in pages of three, whose split misplaces a key that belongs in
//! the middle of the second page or a later one.
//!
//! Minimum 6: four keys to split once, one to fill the second page, and one more.

use std::collections::BTreeSet;

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Pages(Vec<Vec<i64>>);

impl Case for Pages {
    type State = BTreeSet<i64>;

    const NAME: &str = "pages";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("insert", 3, always, &[Int(0, 99)]),
        Kind::new("remove", 1, always, &[Int(0, 99)]),
    ];
    const WITNESS: &str = "insert(0) insert(1) insert(2) insert(3) insert(5) insert(4)";

    fn next_state(set: &mut Self::State, command: &Command) -> Reply {
        match command.name {
            "insert" => set.insert(command.args[0]),
            _ => set.remove(&command.args[0]),
        };
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let key = command.args[0];
        if self.0.is_empty() {
            self.0.push(Vec::new());
        }
        let index = self
            .0
            .partition_point(|page| page.first() <= Some(&key))
            .max(1)
            - 1;
        let page = &mut self.0[index];
        match (command.name, page.binary_search(&key)) {
            ("insert", Err(at)) => {
                page.insert(
                    at + usize::from(buggy && index > 0 && (at, page.len()) == (2, 3)),
                    key,
                );
                if page.len() > 3 {
                    let upper = page.split_off(2);
                    self.0.insert(index + 1, upper);
                }
            }
            ("remove", Ok(at)) => _ = page.remove(at),
            _ => {}
        }
        self.0.retain(|page| !page.is_empty());
        None
    }

    fn check(&self, set: &Self::State) -> bool {
        self.0.iter().flatten().eq(set)
    }
}
