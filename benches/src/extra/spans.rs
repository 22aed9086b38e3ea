//! An allocator of spans that forgets to merge a freed span when it touches free
//! space on both sides. Needs three numbers to line up in a wide range.
//!
//! Minimum 3: two spans with a gap, and one that fills it exactly.

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

/// Starts and ends, which never overlap.
#[derive(Clone, Debug, Default)]
pub struct Spans(Vec<(i64, i64)>);

impl Case for Spans {
    type State = Self;

    const NAME: &str = "spans";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("free", 3, always, &[Int(0, 1_000_000), Int(1, 4096)]),
        Kind::new("take", 1, |s| !s.0.is_empty(), &[]),
    ];
    const WITNESS: &str = "free(0,1) free(2,1) free(1,1)";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let &[mut start, length] = &command.args[..] else {
            return self.0.pop().map(|span| span.0);
        };
        let mut end = start + length;
        if self.0.iter().any(|span| span.0 < end && start < span.1) {
            return None;
        }
        let below = self.0.iter().position(|span| span.1 == start);
        start = below.map_or(start, |at| self.0.remove(at).0);
        let above = self.0.iter().position(|span| span.0 == end);
        end = above
            .filter(|_| !buggy || below.is_none())
            .map_or(end, |at| self.0.remove(at).1);
        self.0.push((start, end));
        Some(end - start)
    }
}
