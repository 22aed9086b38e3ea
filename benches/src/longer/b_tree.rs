//! A B+ tree with three keys to a node. When an inner node splits and the new
//! separator is the one to promote, it promotes the next one.
//!
//! Minimum 11: an inner node splits at five leaves. Leaves split in halves and
//! never lose keys, so that takes ten inserts. Then a lookup.

use std::collections::BTreeSet;

use crate::Arg::Int;
use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct BTree {
    keys: Vec<i64>,
    children: Vec<BTree>,
}

impl BTree {
    /// Returns the separator and the new right sibling after a split.
    fn insert(&mut self, key: i64, buggy: bool) -> Option<(i64, Self)> {
        let at = self.keys.partition_point(|&k| k <= key);
        if self.children.is_empty() {
            if !self.keys.contains(&key) {
                self.keys.insert(at, key);
            }
            let keys = (self.keys.len() > 3).then(|| self.keys.split_off(2))?;
            return Some((
                keys[0],
                Self {
                    keys,
                    children: Vec::new(),
                },
            ));
        }
        let (separator, sibling) = self.children[at].insert(key, buggy)?;
        self.keys.insert(at, separator);
        self.children.insert(at + 1, sibling);
        let keys = (self.keys.len() > 3).then(|| self.keys.split_off(3))?;
        let middle = self.keys.pop()?;
        let promoted = if buggy && at == 2 { keys[0] } else { middle };
        Some((
            promoted,
            Self {
                keys,
                children: self.children.split_off(3),
            },
        ))
    }

    fn contains(&self, key: i64) -> bool {
        match self.children.get(self.keys.partition_point(|&k| k <= key)) {
            Some(child) => child.contains(key),
            None => self.keys.contains(&key),
        }
    }
}

impl Case for BTree {
    type State = BTreeSet<i64>;

    const NAME: &str = "b-tree";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("insert", 1, always, &[Int(0, 255)]),
        Kind::new("contains", 1, always, &[Int(0, 255)]),
    ];
    const WITNESS: &str = "insert(0) insert(1) insert(8) insert(9) insert(2) insert(3) \
                           insert(4) insert(5) insert(6) insert(7) contains(6)";

    fn next_state(set: &mut Self::State, command: &Command) -> Reply {
        if command.name == "contains" {
            return set.get(&command.args[0]).copied();
        }
        set.insert(command.args[0]);
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let key = command.args[0];
        if command.name == "contains" {
            return self.contains(key).then_some(key);
        }
        let (separator, right) = self.insert(key, buggy)?;
        let children = vec![std::mem::take(self), right];
        *self = Self {
            keys: vec![separator],
            children,
        };
        None
    }
}
