//! A bounded channel, filled in batches. It refuses to send when full or receive when empty.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use rand::{Rng, RngExt};

use crate::Subject;

pub struct Channel {
    sender: SyncSender<()>,
    receiver: Receiver<()>,
    capacity: usize,
    queued: usize,
}

impl Subject for Channel {
    const NAME: &str = "channel";

    fn size(random: &mut impl Rng) -> usize {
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

    fn choose(&mut self, random: &mut impl Rng) -> (&'static str, usize) {
        let room = self.capacity - self.queued;
        match self.queued == 0 || (room > 0 && random.random()) {
            true => ("send", random.random_range(1..=room.min(3))),
            false => ("receive", 1),
        }
    }

    fn call(&mut self, name: &str, count: usize) -> bool {
        (0..count).all(|_| match name {
            "send" => self.sender.try_send(()).map(|()| self.queued += 1).is_ok(),
            _ => self.receiver.try_recv().map(|()| self.queued -= 1).is_ok(),
        })
    }

    fn observe(&mut self) -> Vec<(&'static str, usize)> {
        vec![("capacity", self.capacity), ("queued", self.queued)]
    }
}
