//! Tokio's semaphore. It refuses to give more permits than it has, or to take back more
//! than are held.

use std::sync::Arc;

use rand::RngExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::RandomSource;
use crate::Subject;

pub struct Permits {
    semaphore: Arc<Semaphore>,
    held: OwnedSemaphorePermit,
}

impl Subject for Permits {
    const NAME: &str = "semaphore";

    fn size(random: &mut RandomSource) -> usize {
        random.random_range(4..=32)
    }

    fn open(size: usize) -> Option<Self> {
        let semaphore = Arc::new(Semaphore::new(size));
        let held = semaphore.clone().try_acquire_many_owned(0).ok()?;
        Some(Self { semaphore, held })
    }

    fn choose(&mut self, random: &mut RandomSource) -> (&'static str, usize) {
        let (free, held) = (self.semaphore.available_permits(), self.held.num_permits());
        match held == 0 || (free > 0 && random.random::<bool>()) {
            true => ("acquire", random.random_range(1..=free)),
            false => ("release", random.random_range(1..=held)),
        }
    }

    fn call(&mut self, name: &str, count: usize) -> bool {
        if name == "release" {
            return self.held.split(count).is_some();
        }
        let acquire = |count| self.semaphore.clone().try_acquire_many_owned(count).ok();
        let Some(permits) = count.try_into().ok().and_then(acquire) else {
            return false;
        };
        self.held.merge(permits);
        true
    }

    fn observe(&mut self) -> Vec<(&'static str, usize)> {
        vec![
            ("free", self.semaphore.available_permits()),
            ("held", self.held.num_permits()),
        ]
    }
}
