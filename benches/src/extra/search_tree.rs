//! A search tree whose removal loses the right child of a successor that lies
//! two or more levels down.
//!
//! Minimum 6: a root with two children, the successor, its child, and a removal.

use std::collections::BTreeSet;

use crate::Arg::{Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

/// A key and its two subtrees.
#[derive(Clone, Debug, Default)]
pub struct SearchTree(Option<Box<(i64, [SearchTree; 2])>>);

impl SearchTree {
    fn find(&mut self, key: i64) -> &mut Self {
        match self
            .0
            .as_ref()
            .filter(|node| node.0 != key)
            .map(|node| key > node.0)
        {
            Some(right) => self.0.as_mut().expect("a node").1[usize::from(right)].find(key),
            None => self,
        }
    }

    fn keys(&self) -> Vec<i64> {
        let keys =
            |node: &(i64, [Self; 2])| [node.1[0].keys(), vec![node.0], node.1[1].keys()].concat();
        self.0.as_deref().map(keys).unwrap_or_default()
    }

    fn remove_root(&mut self, buggy: bool) -> Option<()> {
        let (key, [left, right]) = &mut **self.0.as_mut()?;
        if left.0.is_none() || right.0.is_none() {
            self.0 = left.0.take().or(right.0.take());
            return None;
        }
        *key = right.keys()[0];
        let deep = right.0.as_ref()?.0 != *key;
        let successor = right.find(*key);
        successor.0 = successor.0.take()?.1[1]
            .0
            .take()
            .filter(|_| !(buggy && deep));
        None
    }
}

impl Case for SearchTree {
    type State = BTreeSet<i64>;

    const NAME: &str = "search-tree";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("insert", 2, always, &[Int(0, 499)]),
        Kind::new(
            "remove",
            1,
            |s| !s.is_empty(),
            &[State(|s| Domain::one_of(s.iter().copied()))],
        ),
    ];
    const WITNESS: &str = "insert(1) insert(0) insert(4) insert(2) insert(3) remove(1)";

    fn next_state(set: &mut Self::State, command: &Command) -> Reply {
        match command.name {
            "insert" => set.insert(command.args[0]),
            _ => set.remove(&command.args[0]),
        };
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let key = command.args[0];
        let place = self.find(key);
        match command.name {
            "insert" => {
                _ = place
                    .0
                    .get_or_insert_with(|| Box::new((key, Default::default())))
            }
            _ => _ = place.remove_root(buggy),
        }
        None
    }

    fn check(&self, set: &Self::State) -> bool {
        self.keys().iter().eq(set)
    }
}
