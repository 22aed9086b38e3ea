//! Keeping a thread on one core while it waits. Only Linux has the means.

pub(super) use system::Seat;

#[cfg(target_os = "linux")]
mod system {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// A core, and all those that the thread may use.
    #[derive(Clone, Copy)]
    pub struct Seat {
        own: CpuSet,
        all: CpuSet,
    }

    impl Seat {
        /// The core with this number among those of this thread, going round.
        pub fn new(number: usize) -> Option<Self> {
            let (all, mut own) = (sched_getaffinity(THIS_THREAD).ok()?, CpuSet::new());
            let cores = (0..CpuSet::count()).filter(|&core| all.is_set(core) == Ok(true));
            let place = number.checked_rem(cores.clone().count())?;
            own.set(cores.clone().nth(place)?).ok()?;
            Some(Self { own, all })
        }

        /// Moves this thread to the core, and keeps it there.
        pub fn take(self) {
            _ = sched_setaffinity(THIS_THREAD, &self.own);
        }

        /// Lets it move again, which a running thread has no reason to.
        pub fn leave(self) {
            _ = sched_setaffinity(THIS_THREAD, &self.all);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    #[derive(Clone, Copy)]
    pub enum Seat {}

    impl Seat {
        pub fn new(_: usize) -> Option<Self> {
            None
        }

        pub fn take(self) {}

        pub fn leave(self) {}
    }
}
