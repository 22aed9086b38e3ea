//! A first-in, first-out buffer pool. Finishing a background flush marks a page
//! clean even if it was written meanwhile. The model is a plain map.
//!
//! Minimum 20: write, start, write, finish, and a read of the page, and fifteen
//! other pages, each loaded after it by its own command, to evict it.

use std::collections::{BTreeMap, VecDeque};

use crate::Arg::Int;
use crate::{Case, Command, Kind, Reply, always};

const FRAMES: usize = 15;

#[derive(Clone, Debug)]
struct Frame {
    page: i64,
    value: i64,
    dirty: bool,
}

#[derive(Clone, Debug, Default)]
pub struct BufferPool {
    disk: BTreeMap<i64, i64>,
    frames: VecDeque<Frame>,
    /// The copies on their way to disk.
    flushing: BTreeMap<i64, i64>,
}

impl BufferPool {
    fn load(&mut self, page: i64) -> &mut Frame {
        if !self.frames.iter().any(|frame| frame.page == page) {
            if self.frames.len() == FRAMES {
                let victim = self.frames.pop_front().expect("a full pool");
                self.flushing.remove(&victim.page);
                if victim.dirty {
                    self.disk.insert(victim.page, victim.value);
                }
            }
            let value = self.disk.get(&page).copied().unwrap_or(0);
            self.frames.push_back(Frame {
                page,
                value,
                dirty: false,
            });
        }
        self.frames
            .iter_mut()
            .find(|frame| frame.page == page)
            .expect("a loaded page")
    }
}

impl Case for BufferPool {
    type State = BTreeMap<i64, i64>;

    const NAME: &str = "buffer-pool";
    const KINDS: &[Kind<Self::State>] = &[
        Kind::new("write", 4, always, &[Int(0, 31), Int(0, 255)]),
        Kind::new("read", 5, always, &[Int(0, 31)]),
        Kind::new("start_flush", 1, always, &[]),
        Kind::new("finish_flush", 1, always, &[]),
    ];
    const WITNESS: &str = "write(0,0) start_flush write(0,1) finish_flush read(1) read(2) \
                           read(3) read(4) read(5) read(6) read(7) read(8) read(9) read(10) \
                           read(11) read(12) read(13) read(14) read(15) read(0)";

    fn next_state(map: &mut Self::State, command: &Command) -> Reply {
        match command.parts() {
            ("write", &[page, value]) => _ = map.insert(page, value),
            ("read", &[page]) => return Some(map.get(&page).copied().unwrap_or(0)),
            _ => {}
        }
        None
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("write", &[page, value]) => {
                *self.load(page) = Frame {
                    page,
                    value,
                    dirty: true,
                }
            }
            ("read", &[page]) => return Some(self.load(page).value),
            ("start_flush", _) => {
                let dirty = self.frames.iter().filter(|frame| frame.dirty);
                self.flushing = dirty.map(|frame| (frame.page, frame.value)).collect();
            }
            _ => {
                for (page, value) in std::mem::take(&mut self.flushing) {
                    self.disk.insert(page, value);
                    let frame = self.load(page);
                    frame.dirty &= !buggy && frame.value != value;
                }
            }
        }
        None
    }
}
