//! Keeping a thread on one core while it waits. Only Linux has the means.

pub(super) use platform::CpuAffinity;

fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(target_os = "linux")]
mod platform {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// The core to pin a thread to, and all that it may use. `None` if those are not known.
    #[derive(Clone, Copy)]
    pub struct CpuAffinity(Option<(CpuSet, CpuSet)>);

    impl CpuAffinity {
        /// The core with this number among those of this thread, wrapping around.
        pub fn new(number: usize) -> Self {
            Self(sched_getaffinity(THIS_THREAD).ok().and_then(|all| {
                let mut cores = (0..CpuSet::count()).filter(|&core| all.is_set(core) == Ok(true));
                let (index, mut own) = (number.checked_rem(cores.clone().count())?, CpuSet::new());
                own.set(cores.nth(index)?).ok()?;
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
        pub fn pin(&self) {
            if let Some((own, _)) = &self.0 {
                _ = sched_setaffinity(THIS_THREAD, own);
            }
        }

        /// Lets this thread use all its cores again. While it runs, it is likely to stay where it
        /// is.
        pub fn unpin(&self) {
            if let Some((_, all)) = &self.0 {
                _ = sched_setaffinity(THIS_THREAD, all);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    #[derive(Clone, Copy)]
    pub struct CpuAffinity;

    impl CpuAffinity {
        pub fn new(_: usize) -> Self {
            Self
        }

        pub fn cores(&self) -> usize {
            super::parallelism()
        }

        pub fn pin(&self) {}

        pub fn unpin(&self) {}
    }
}
