//! A bounded channel, filled in batches. It refuses to send when full or receive when empty.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use rand::RngExt;

use crate::RandomSource;
use crate::Subject;

pub struct Channel {
    sender: SyncSender<()>,
    receiver: Receiver<()>,
    capacity: usize,
    queued: usize,
}

impl Subject for Channel {
    const NAME: &str = "channel";

    fn size(random: &mut RandomSource) -> usize {
        random.random_range(1..=8)
    }

    fn open(capacity: usize) -> Option<Self> {
        let (sender, receiver) = sync_channel(capacity);
        Some(Self {
            sender,
            receiver,
            capacity,
            queued: 0,
        })
    }

    fn choose(&mut self, random: &mut RandomSource) -> (&'static str, usize) {
        let room = self.capacity - self.queued;
        match self.queued == 0 || (room > 0 && random.random::<bool>()) {
            true => ("send", random.random_range(1..=room.min(3))),
            false => ("receive", 1),
        }
    }

    fn call(&mut self, name: &str, count: usize) -> bool {
        let before = self.queued;
        if name == "send" {
            self.queued += (0..count)
                .take_while(|_| self.sender.try_send(()).is_ok())
                .count();
        } else {
            self.queued -= self.receiver.try_iter().take(count).count();
        }
        self.queued.abs_diff(before) == count
    }

    fn observe(&mut self) -> Vec<(&'static str, usize)> {
        vec![("capacity", self.capacity), ("queued", self.queued)]
    }
}
