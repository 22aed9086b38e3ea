//! A first-fit allocator. A block freed between two holes joins only the left
//! one. The model knows the live blocks and nothing of the free list.
//!
//! Minimum 8: three blocks and a fourth that keeps them from the top of the
//! heap, three frees, and an allocation that needs the whole hole.

use std::collections::{BTreeMap, BTreeSet};

use crate::Arg::{Int, LastUse};
use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Allocator {
    /// The start and end of every block ever issued.
    blocks: Vec<(i64, i64)>,
    holes: BTreeMap<i64, i64>,
    top: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Start, end and handle.
    blocks: BTreeSet<(i64, i64, i64)>,
    issued: i64,
}

fn live(model: &Model) -> Vec<i64> {
    let mut handles: Vec<i64> = model.blocks.iter().map(|block| block.2).collect();
    handles.sort_unstable();
    handles
}

impl Case for Allocator {
    type State = Model;

    const NAME: &str = "allocator";
    const KINDS: &[Kind<Model>] = &[
        Kind::new("alloc", 1, always, &[Int(1, 256)]),
        Kind::new("free", 1, |m| !m.blocks.is_empty(), &[LastUse(live)]),
    ];
    const WITNESS: &str = "4*alloc(1) free(0) free(2) free(1) alloc(3)";

    fn next_state(model: &mut Model, command: &Command) -> Reply {
        let n = command.args[0];
        if command.name == "free" {
            model.blocks.retain(|block| block.2 != n);
            return None;
        }
        let mut at = 0;
        for &(start, end, _) in &model.blocks {
            if start - at >= n {
                break;
            }
            at = end;
        }
        model.blocks.insert((at, at + n, model.issued));
        model.issued += 1;
        Some(at)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let n = command.args[0];
        if command.name == "alloc" {
            let fit = self.holes.iter().find(|&(start, end)| end - start >= n);
            let at = fit.map_or(self.top, |(&start, _)| start);
            match self.holes.remove(&at) {
                Some(end) if at + n < end => _ = self.holes.insert(at + n, end),
                Some(_) => {}
                None => self.top += n,
            }
            self.blocks.push((at, at + n));
            return Some(at);
        }
        let (start, mut end) = self.blocks[n as usize];
        let left = self
            .holes
            .iter()
            .find(|hole| *hole.1 == start)
            .map(|hole| *hole.0);
        if !(buggy && left.is_some()) {
            end = self.holes.remove(&end).unwrap_or(end);
        }
        self.holes.insert(left.unwrap_or(start), end);
        while *self.holes.last_key_value()?.1 == self.top {
            self.top = self.holes.pop_last()?.0;
        }
        None
    }
}
