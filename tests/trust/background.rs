//! Panics that never reach the check.

use std::panic::catch_unwind;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use fugato::{AsyncSystem, Check, Failure, FailureKind, Generator, Verdict};

use crate::Tally;
use crate::support::counter::Calls;
use crate::support::{assert_contains, line};

fn check() -> Check<Tally> {
    Check::with(Generator::new().length(1..=8)).seed(1)
}

fn work(command: &Tally) {
    assert!(*command != Tally::Add(13), "unlucky");
}

#[track_caller]
fn assert_shrunk(failure: &Failure<Tally>) {
    assert_eq!(failure.kind(), FailureKind::Bug, "{failure}");
    assert_eq!(line(failure.commands().unwrap()), "Add(13)", "{failure}");
    assert_contains(&failure.to_string(), &["unlucky", "allow_panics"]);
}

fn in_joined_thread(command: &Tally) -> Verdict {
    let command = command.clone();
    _ = thread::spawn(move || work(&command)).join();
    Ok(())
}

#[test]
fn a_panic_in_a_thread_fails_and_shrinks() {
    assert_shrunk(
        &check()
            .try_sequential(|_| Calls(in_joined_thread))
            .unwrap_err(),
    );
    assert_shrunk(
        &check()
            .threads(3)
            .try_sequential(|_| Calls(in_joined_thread))
            .unwrap_err(),
    );
    assert_shrunk(
        &check()
            .fork(true)
            .try_sequential(|_| Calls(in_joined_thread))
            .unwrap_err(),
    );
    let summary = check()
        .allow_panics()
        .sequential(|_| Calls(in_joined_thread));
    assert_eq!(summary.cases(), 256);
}

#[test]
fn a_panic_that_comes_after_its_case_is_traced_to_it() {
    let detach = |command: &Tally| {
        let is_unlucky = *command == Tally::Add(13);
        let worker = thread::Builder::new().name("worker".to_owned());
        worker.spawn(move || {
            thread::sleep(Duration::from_millis(2));
            assert!(!is_unlucky, "unlucky");
        })?;
        Ok(())
    };
    assert_shrunk(&check().try_sequential(|_| Calls(detach)).unwrap_err());
}

#[test]
fn a_panic_that_the_system_catches_fails_unless_it_is_allowed() {
    let swallow = |command: &Tally| Ok(_ = catch_unwind(|| work(command)));
    assert_shrunk(&check().try_sequential(|_| Calls(swallow)).unwrap_err());
    assert_shrunk(
        &check()
            .try_property(|all| all.iter().try_for_each(swallow))
            .unwrap_err(),
    );
    check().allow_panics().sequential(|_| Calls(swallow));
}

/// Spawns a task for each command, and never waits.
struct Spawner;

impl AsyncSystem<Tally> for Spawner {
    type Output = ();

    async fn apply(&mut self, command: &Tally) -> Verdict {
        let is_unlucky = *command == Tally::Add(13);
        tokio::spawn(async move { assert!(!is_unlucky, "unlucky") });
        Ok(())
    }
}

#[tokio::test]
async fn a_panic_in_a_task_of_the_same_thread_fails() {
    assert_shrunk(
        &check()
            .try_sequential_async(async |_| Spawner)
            .await
            .unwrap_err(),
    );
    let kept = check().replay([Tally::Add(13)]);
    assert!(kept.try_sequential_async(async |_| Spawner).await.is_err());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_panic_in_a_task_of_another_thread_fails() {
    let check = check().cases(2000);
    assert_shrunk(
        &check
            .try_sequential_async(async |_| Spawner)
            .await
            .unwrap_err(),
    );
}

#[test]
fn the_panics_of_other_threads_fail_nothing() {
    let is_over = AtomicBool::new(false);
    let nap = |_: &Tally| {
        thread::sleep(Duration::from_micros(100));
        Ok(())
    };
    let result = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(SeqCst) {
                _ = catch_unwind(|| panic!("none of the system's business"));
                thread::sleep(Duration::from_millis(7));
            }
        });
        let result = check().try_sequential(|_| Calls(nap));
        is_over.store(true, SeqCst);
        result
    });
    assert_eq!(result.unwrap().cases(), 256);
}

#[test]
fn an_async_check_can_move_between_threads() {
    let check = check().allow_panics().cases(3);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let task = runtime.spawn(async move { check.sequential_async(async |_| Spawner).await });
    assert_eq!(runtime.block_on(task).unwrap().cases(), 3);
}
