//! Races under shuttle's scheduler, where every result follows from the seed.

#[path = "../support/races.rs"]
mod races;

use fugato::{Check, Concurrent, FailureKind, Model, System, Var, Vars, Verdict};
use races::{Accounts, CheckThenAct, Dispenser, Locking, Ticket};
use shuttle::sync;

use crate::support::{assert_contains, line};

/// Asserts the shrunk commands, in any order, for several seeds.
#[track_caller]
fn assert_race<C, S>(minimum: &[&str], set_up: fn(&C::State) -> S)
where
    C: Model<State: Send + Sync> + Send + Sync,
    S: Concurrent<C>,
{
    for seed in 0..4 {
        let failure = Check::new().seed(seed).try_shuttle(set_up).unwrap_err();
        let commands = line(failure.commands().unwrap());
        assert_eq!(failure.len(), minimum.len(), "{failure}");
        assert_contains(&commands, minimum);
    }
}

#[test]
fn races_shrink_to_two_calls() {
    assert_race(&["Take", "Take"], Dispenser::racy);
    assert_race(&["PutIfAbsent(0, 0)"; 2], |_| CheckThenAct::default());
    assert_race(&["amount: 1", "Total"], |_| {
        Accounts::new(Locking::TornRead)
    });
    assert_race(&["from: 1, amount: 1", "amount: 1"], |_| {
        Accounts::new(Locking::AnyOrder)
    });
}

#[test]
fn sound_systems_pass() {
    assert!(
        Check::new()
            .seed(1)
            .cases(50)
            .shuttle(Dispenser::atomic)
            .overlaps()
            >= 50
    );
    Check::new()
        .seed(1)
        .cases(50)
        .branches(3)
        .shuttle(|_| Accounts::new(Locking::Sound));
}

#[test]
fn a_seed_repeats_the_report() {
    let report = || {
        Check::new()
            .seed(3)
            .try_shuttle(Dispenser::racy)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(report(), report());
    let kept = "replay_concurrent(
             [],
             [vec![Ticket::Take], vec![Ticket::Take]],
             [],
         ).shuttle(set_up);";
    assert_contains(
        &report(),
        &["branch 1", "┌ 1  Take", "└ -> Some(0)  ✗", "0 != 1", kept],
    );
    let pasted = Check::new().replay_concurrent([], [vec![Ticket::Take], vec![Ticket::Take]], []);
    assert_eq!(
        pasted.try_shuttle(Dispenser::racy).unwrap_err().kind(),
        FailureKind::Bug
    );
}

/// Counts with a load and a store, and returns nothing that could give it away.
#[derive(Clone)]
struct Silent(Dispenser);

impl System<Ticket> for Silent {
    type Output = ();

    fn apply(&mut self, command: &Ticket) -> Verdict {
        self.0.apply(command).map(drop)
    }

    fn finish(&mut self, next: &u32) -> Verdict {
        fugato::ensure_eq!(self.0.apply(&Ticket::Take)?, Some(*next));
        Ok(())
    }
}

impl Concurrent<Ticket> for Silent {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[test]
fn finish_is_given_only_a_state_that_the_system_must_be_in() {
    assert_race(&["Take", "Take"], |next| Silent(Dispenser::racy(next)));
    Check::new()
        .seed(1)
        .cases(50)
        .shuttle(|next| Silent(Dispenser::atomic(next)));
}

#[test]
fn a_check_that_sees_no_overlap_does_not_pass() {
    let takes = fugato::Generator::new().weight("Reset", 0);
    // Shuttle cannot switch threads inside a call that uses none of its types.
    let failure = Check::with(takes)
        .seed(1)
        .try_shuttle(|_| Plain)
        .unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Coverage);
    assert_contains(&failure.to_string(), &["no two calls overlapped"]);
}

struct Plain;

impl System<Ticket> for Plain {
    type Output = ();

    fn apply(&mut self, _: &Ticket) -> Verdict {
        Ok(())
    }
}

impl Concurrent<Ticket> for Plain {
    fn client(&self) -> Self {
        Self
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_race_is_kept_with_its_branches() {
    let folder = tempfile::TempDir::new().unwrap();
    let check = Check::<Ticket>::new()
        .seed(1)
        .regressions(folder.path().join("tickets.json"));
    assert_contains(
        &check.try_shuttle(Dispenser::racy).unwrap_err().to_string(),
        &["is saved"],
    );
    assert_contains(
        &check.try_shuttle(Dispenser::racy).unwrap_err().to_string(),
        &["on sequence 1", "branch 2"],
    );
}

/// A log whose appends return nothing, so that their order is never known.
#[derive(Clone, Debug, Model)]
#[model(state = Vec<Var>)]
enum Log {
    #[model(next_state = |log, entry| log.push(*entry))]
    Append(Var),
}

#[derive(Clone, Default)]
struct Entries {
    shared: std::sync::Arc<sync::Mutex<Vec<Var>>>,
    known: Vars<()>,
    racy: bool,
    drains: bool,
    joins: bool,
}

impl System<Log> for Entries {
    type Output = ();

    fn apply(&mut self, &Log::Append(entry): &Log) -> Verdict {
        self.known.insert(entry, ());
        if self.racy {
            let longer = [&self.shared.lock()?[..], &[entry]].concat();
            *self.shared.lock()? = longer;
        } else {
            self.shared.lock()?.push(entry);
        }
        Ok(())
    }

    fn finish(&mut self, log: &Vec<Var>) -> Verdict {
        log.iter().for_each(|entry| self.known[entry]);
        let entries = self.shared.lock()?.clone();
        if self.drains {
            self.shared.lock()?.clear();
        }
        fugato::ensure!(entries == *log);
        Ok(())
    }
}

impl Concurrent<Log> for Entries {
    fn client(&self) -> Self {
        self.clone()
    }

    fn join(&mut self, client: &mut Self) {
        if self.joins {
            self.known.append(&mut client.known);
        }
    }
}

#[test]
fn finish_is_tried_on_every_possible_state_or_the_case_does_not_pass() {
    let check = |racy, drains, joins| {
        let entries = move |_: &Vec<Var>| Entries {
            racy,
            drains,
            joins,
            ..Entries::default()
        };
        Check::<Log>::new().seed(1).cases(40).try_shuttle(entries)
    };
    assert_eq!(check(true, false, true).unwrap_err().len(), 2);
    check(false, false, true).unwrap();
    let unjoined = check(false, false, false).unwrap_err();
    assert!(
        unjoined
            .to_string()
            .contains("implement `Concurrent::join`")
    );
    assert_eq!(check(false, true, true).unwrap().inconclusive(), 0);
    // No single run tells a lost entry from another order, but their number does.
    let lost = check(true, true, true).unwrap_err();
    assert_eq!((lost.kind(), lost.len()), (FailureKind::Bug, 2), "{lost}");
}

/// A sound dispenser, but for the `Take` with a given number, with a lock in its `Drop`.
#[derive(Clone)]
struct Busy {
    next: std::sync::Arc<sync::Mutex<u32>>,
    panics_at: u32,
}

impl Busy {
    fn new(panics_at: u32) -> Self {
        let next = std::sync::Arc::default();
        Self { next, panics_at }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        drop(self.next.lock());
    }
}

impl System<Ticket> for Busy {
    type Output = ();

    fn apply(&mut self, _: &Ticket) -> Verdict {
        *self.next.lock()? += 1;
        let taken = *self.next.lock()?;
        assert_ne!(taken, self.panics_at);
        // It needs a stack as large as that of a thread of `std`.
        std::hint::black_box(&[std::hint::black_box(0u8); 1_500_000]);
        Ok(())
    }
}

impl Concurrent<Ticket> for Busy {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[test]
fn a_panic_is_reported_though_clients_cannot_be_dropped_after_it() {
    let branches = [vec![Ticket::Take], vec![Ticket::Take]];
    let check = Check::new().replay_concurrent([], branches, [Ticket::Take]);
    let failure = check.try_shuttle(|_| Busy::new(3)).unwrap_err();
    assert_contains(&failure.to_string(), &["the command panicked"]);
}

#[test]
fn the_steps_of_set_up_do_not_count_toward_a_livelock() {
    let check = Check::new().replay([Ticket::Take]);
    let summary = check.shuttle(|_| {
        let system = Busy::new(0);
        // Shuttle's own limit would be reached in the call.
        (0..999_990).for_each(|_| shuttle::thread::sleep(std::time::Duration::ZERO));
        system
    });
    assert_eq!(summary.cases(), 1);
}

/// A state that is large as far as its `Debug` text says, and counts its live copies.
#[derive(Clone, Default)]
struct Heavy(std::sync::Arc<()>);

impl std::fmt::Debug for Heavy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&"x".repeat(300_000))
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = Heavy)]
enum Touch {
    Touch,
}

#[derive(Clone)]
struct Yielding;

impl System<Touch> for Yielding {
    type Output = ();

    fn apply(&mut self, _: &Touch) -> Verdict {
        shuttle::thread::yield_now();
        Ok(())
    }

    fn invariant(&self, state: &Heavy) -> Verdict {
        fugato::ensure!(std::sync::Arc::strong_count(&state.0) < 400);
        Ok(())
    }
}

impl Concurrent<Touch> for Yielding {
    fn client(&self) -> Self {
        Self
    }
}

#[test]
fn a_large_state_is_not_copied_for_thousands_of_interleavings() {
    let check = Check::new().seed(1).cases(5).branches(4);
    assert_eq!(check.shuttle(|_| Yielding).cases(), 5);
}
