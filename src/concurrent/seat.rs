//! Keeping a thread on one core while it waits. Only Linux has the means.

pub(super) use system::Seat;

fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(target_os = "linux")]
mod system {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// A core, and all those that the thread may use, unless the system will not say.
    #[derive(Clone, Copy)]
    pub struct Seat(Option<(CpuSet, CpuSet)>);

    impl Seat {
        /// The core with this number among those of this thread, going round.
        pub fn new(number: usize) -> Self {
            Self(sched_getaffinity(THIS_THREAD).ok().and_then(|all| {
                let mut cores = (0..CpuSet::count()).filter(|&core| all.is_set(core) == Ok(true));
                let (place, mut own) = (number.checked_rem(cores.clone().count())?, CpuSet::new());
                own.set(cores.nth(place)?).ok()?;
                Some((own, all))
            }))
        }

        /// How many cores the thread may use.
        pub fn cores(&self) -> usize {
            let count = |all: CpuSet| {
                (0..CpuSet::count())
                    .filter(|&it| all.is_set(it) == Ok(true))
                    .count()
            };
            self.0
                .map_or_else(super::parallelism, |(_, all)| count(all))
        }

        /// Moves this thread to the core, and keeps it there.
        pub fn take(&self) {
            if let Some((own, _)) = &self.0 {
                _ = sched_setaffinity(THIS_THREAD, own);
            }
        }

        /// Lets it move again, which a running thread has no reason to.
        pub fn leave(&self) {
            if let Some((_, all)) = &self.0 {
                _ = sched_setaffinity(THIS_THREAD, all);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    #[derive(Clone, Copy)]
    pub struct Seat;

    impl Seat {
        pub fn new(_: usize) -> Self {
            Self
        }

        pub fn cores(&self) -> usize {
            super::parallelism()
        }

        pub fn take(&self) {}

        pub fn leave(&self) {}
    }
}
