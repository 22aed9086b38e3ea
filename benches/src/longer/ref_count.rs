//! Copy-on-write buffers with a three-bit count that spills into a side table.
//! The test for a sole owner ignores the side table.
//!
//! Minimum 13: a buffer, seven clones to spill and leave four inline, three
//! drops or writes to bring that to one, a write in place, and a read.

use std::collections::BTreeMap;

use crate::Arg::{Handle, Int, LastUse};
use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug)]
struct Buffer {
    value: i64,
    inline: u8,
    spilled: u8,
}

#[derive(Clone, Debug, Default)]
pub struct RefCount {
    /// The buffer of every handle ever issued.
    buffer_of: Vec<usize>,
    buffers: Vec<Buffer>,
}

impl RefCount {
    fn allocate(&mut self, value: i64) -> usize {
        self.buffers.push(Buffer {
            value,
            inline: 1,
            spilled: 0,
        });
        self.buffers.len() - 1
    }
}

impl Buffer {
    fn release(&mut self) {
        self.inline -= 1;
        if self.inline == 0 && self.spilled > 0 {
            (self.inline, self.spilled) = (4, self.spilled - 4);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    values: BTreeMap<i64, i64>,
    issued: i64,
}

fn live(model: &Model) -> Vec<i64> {
    model.values.keys().copied().collect()
}

impl Case for RefCount {
    type State = Model;

    const NAME: &str = "ref-count";
    const KINDS: &[Kind<Model>] = &[
        Kind::new("new", 1, always, &[]),
        Kind::new("clone", 5, |m| !m.values.is_empty(), &[Handle(live)]),
        Kind::new("drop", 2, |m| !m.values.is_empty(), &[LastUse(live)]),
        Kind::new(
            "write",
            2,
            |m| !m.values.is_empty(),
            &[Handle(live), Int(0, 255)],
        ),
        Kind::new("read", 2, |m| !m.values.is_empty(), &[Handle(live)]),
    ];
    const WITNESS: &str = "new 7*clone(0) drop(7) drop(6) drop(5) write(0,1) read(1)";

    fn next_state(model: &mut Model, command: &Command) -> Reply {
        match command.parts() {
            ("drop", &[handle]) => _ = model.values.remove(&handle),
            ("write", &[handle, value]) => _ = model.values.insert(handle, value),
            ("read", &[handle]) => return Some(model.values[&handle]),
            (_, source) => {
                let value = source.first().map_or(0, |handle| model.values[handle]);
                model.values.insert(model.issued, value);
                model.issued += 1;
            }
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let Some(&handle) = command.args.first() else {
            let at = self.allocate(0);
            self.buffer_of.push(at);
            return None;
        };
        let at = self.buffer_of[handle as usize];
        let buffer = &mut self.buffers[at];
        match command.parts() {
            ("clone", _) => {
                buffer.inline += 1;
                if buffer.inline == 8 {
                    (buffer.inline, buffer.spilled) = (4, buffer.spilled + 4);
                }
                self.buffer_of.push(at);
            }
            ("drop", _) => buffer.release(),
            ("write", &[_, value]) if buffer.inline == 1 && (buggy || buffer.spilled == 0) => {
                buffer.value = value;
            }
            ("write", &[_, value]) => {
                buffer.release();
                self.buffer_of[handle as usize] = self.allocate(value);
            }
            _ => return Some(buffer.value),
        }
        None
    }
}
