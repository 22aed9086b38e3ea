//! Concurrent cases whose `invariant` or `finish` spoils the system, or whose `Debug` lies.

use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use fugato::{
    Check, Concurrent, FailureKind, Model, System, Var, Vars, Verdict, ensure, ensure_eq,
};
use rand::RngExt;

use crate::support::{assert_contains, seeded};

/// No two entries are equal, so each order ends in a state of its own.
#[derive(Clone, Debug, Model)]
#[model(state = Vec<Var>)]
enum Log {
    #[model(next_state = |log, entry| log.push(*entry))]
    Append(Var),
}

#[derive(Clone, Copy, Debug)]
enum Judge {
    AssertsUnderTheLock,
    AssertsWithNoValues,
    Drains,
    DrainsWithNoValues,
    /// Its message differs from run to run.
    DrainsIntoAHashMap,
}

const JUDGES: [Judge; 5] = [
    Judge::AssertsUnderTheLock,
    Judge::AssertsWithNoValues,
    Judge::Drains,
    Judge::DrainsWithNoValues,
    Judge::DrainsIntoAHashMap,
];

#[derive(Clone)]
struct Entries {
    shared: Arc<Mutex<Vec<Var>>>,
    judge: Judge,
    is_racy: bool,
}

impl System<Log> for Entries {
    type Output = ();

    fn apply(&mut self, &Log::Append(entry): &Log) -> Verdict {
        let mut copy = self.shared.lock()?.clone();
        thread::sleep(Duration::from_micros(50));
        let mut shared = self.shared.lock()?;
        if self.is_racy {
            std::mem::swap(&mut *shared, &mut copy);
        }
        shared.push(entry);
        Ok(())
    }

    fn invariant(&self, log: &Vec<Var>) -> Verdict {
        match self.judge {
            Judge::AssertsUnderTheLock => assert_eq!(*self.shared.lock().unwrap(), *log),
            Judge::AssertsWithNoValues => {
                let entries = self.shared.lock().unwrap();
                assert!(*entries == *log);
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, log: &Vec<Var>) -> Verdict {
        let entries = std::mem::take(&mut *self.shared.lock()?);
        let by_place =
            |entries: &[Var]| HashMap::<_, _>::from_iter(entries.iter().copied().zip(0..));
        match self.judge {
            Judge::Drains => ensure_eq!(entries, *log),
            Judge::DrainsWithNoValues => ensure!(entries == *log),
            Judge::DrainsIntoAHashMap => assert_eq!(by_place(&entries), by_place(log)),
            _ => {}
        }
        Ok(())
    }

    fn tear_down(&mut self) -> Verdict {
        self.shared.lock()?.clear();
        Ok(())
    }
}

impl Concurrent<Log> for Entries {
    fn client(&self) -> Self {
        self.clone()
    }
}

fn entries(judge: Judge, is_racy: bool) -> impl Fn(&Vec<Var>) -> Entries {
    move |_| Entries {
        shared: Arc::default(),
        judge,
        is_racy,
    }
}

#[test]
fn a_race_is_a_bug_however_the_end_is_judged() {
    for judge in JUDGES {
        let failure = Check::new()
            .seed(1)
            .try_concurrent(entries(judge, true))
            .unwrap_err();
        assert_eq!(
            (failure.kind(), failure.len()),
            (FailureKind::Bug, 2),
            "{judge:?}: {failure}"
        );
    }
}

#[test]
fn a_sound_system_passes_however_the_end_is_judged() {
    for judge in JUDGES {
        let summary = Check::new()
            .seed(1)
            .cases(20)
            .concurrent(entries(judge, false));
        assert_eq!(summary.cases(), 20, "{judge:?}");
    }
}

#[derive(Clone)]
struct Hidden<T>(T);

impl<T> Debug for Hidden<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

#[test]
fn a_command_that_hides_what_it_read_from_the_state_invents_no_race() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum Lease {
        #[model(next_state = |epoch| *epoch += 1)]
        Renew,
        #[model(args = |epoch, draw| (Hidden(*epoch), draw.range(0..3)))]
        Write(Hidden<u32>, u8),
    }
    #[derive(Clone, Default)]
    struct Store(Arc<AtomicU32>);
    impl System<Lease> for Store {
        type Output = ();

        fn apply(&mut self, command: &Lease) -> Verdict {
            thread::sleep(Duration::from_micros(20));
            match command {
                Lease::Renew => _ = self.0.fetch_add(1, SeqCst),
                Lease::Write(epoch, _) => ensure_eq!(epoch.0, self.0.load(SeqCst)),
            }
            Ok(())
        }
    }
    impl Concurrent<Lease> for Store {
        fn client(&self) -> Self {
            self.clone()
        }
    }
    let summary = Check::new()
        .seed(1)
        .cases(20)
        .concurrent(|_| Store::default());
    assert!(summary.inconclusive() > 0);
}

#[test]
fn a_hidden_var_of_a_branch_is_not_held_against_the_system() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<Var>)]
    enum Files {
        #[model(next_state = |open, file| open.push(*file))]
        Open(Var),
        #[model(args = |open, draw| Hidden(*draw.pick(open)))]
        Picked(Hidden<Var>),
        #[model(args = |open, draw| Hidden(*draw.element(open)))]
        Indexed(Hidden<Var>),
    }
    #[derive(Clone, Default)]
    struct Handles(Vars<()>);
    impl System<Files> for Handles {
        type Output = ();

        fn apply(&mut self, command: &Files) -> Verdict {
            thread::sleep(Duration::from_micros(20));
            match command {
                Files::Open(file) => self.0.insert(file, ()),
                Files::Picked(file) | Files::Indexed(file) => self.0[file.0],
            }
            Ok(())
        }
    }
    impl Concurrent<Files> for Handles {
        fn client(&self) -> Self {
            self.clone()
        }
    }
    Check::new()
        .seed(1)
        .cases(60)
        .concurrent(|_| Handles::default());
}

#[derive(Clone)]
struct Napping;

impl<C: Model> System<C> for Napping {
    type Output = ();

    fn apply(&mut self, _: &C) -> Verdict {
        thread::sleep(Duration::from_micros(200));
        Ok(())
    }
}

impl<C: Model> Concurrent<C> for Napping {
    fn client(&self) -> Self {
        Self
    }
}

#[test]
fn cover_all_wants_each_kind_to_overlap_a_change() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum Clock {
        #[model(next_state = |now| *now += 1)]
        Tick,
        /// It names the present time, so it is never legal beside `Tick`.
        #[model(args = |now, _| *now)]
        At(u32),
    }
    let check = Check::<Clock>::new().seed(1).cases(10);
    check.concurrent(|_| Napping);
    let failure = check.cover_all().try_concurrent(|_| Napping).unwrap_err();
    assert_contains(&failure.to_string(), &["too little: At never overlapped"]);
    Check::<crate::Tally>::new()
        .seed(1)
        .cases(1)
        .cover_all()
        .concurrent(|_| Napping);
}

#[cfg(target_os = "linux")]
#[test]
fn calls_that_overlap_only_by_sleeping_on_one_core_do_not_pass() {
    use nix::sched::{CpuSet, sched_getcpu, sched_setaffinity};
    let mut one = CpuSet::new();
    one.set(sched_getcpu().unwrap()).unwrap();
    sched_setaffinity(nix::unistd::Pid::from_raw(0), &one).unwrap();
    let failure = Check::<Log>::new()
        .seed(1)
        .try_concurrent(|_| Napping)
        .unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Coverage);
    assert_contains(&failure.to_string(), &["two free cores"]);
}

#[test]
fn a_rare_race_is_not_hidden_by_a_spoiled_system() {
    for judge in JUDGES {
        let mut random = seeded(1);
        let set_up = |log: &_| entries(judge, random.random_ratio(1, 20))(log);
        let check = Check::new().seed(1).cases(2000).shrink_runs(0);
        let failure = check.try_concurrent(set_up).unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Bug, "{judge:?}: {failure}");
    }
}
