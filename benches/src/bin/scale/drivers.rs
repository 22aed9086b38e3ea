//! One function for each interface. Each runs a model until it passes or is shrunk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

use fugato::quickcheck::{Gen, QuickCheck};
use fugato::{AsyncSystem, Check, Commands, Concurrent, Failure, Generator, Summary, System};
use fugato::{Verdict, ensure};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::models::Subject;

/// Takes whether the bug is planted, and gives the length of the counterexample.
pub type Driver = fn(bool) -> Option<usize>;

pub fn all<C: Subject>() -> [(&'static str, Driver); 6] {
    [
        ("quickcheck", quickcheck::<C>),
        ("proptest", proptest::<C>),
        ("sync", |bug| {
            length(check::<C>(bug).try_sequential(|_| Real::new(bug)))
        }),
        ("async", asynchronous::<C>),
        ("threaded", |bug| {
            length((check::<C>(bug).threads(2)).try_sequential(|_| Real::new(bug)))
        }),
        ("concurrent", |bug| {
            // Each case is run many times.
            let check = check::<C>(bug).cases((cases(bug) / 10).into());
            length(check.try_concurrent(|_| Real::new(bug)))
        }),
    ]
}

fn cases(bug: bool) -> u32 {
    if bug { 100_000 } else { 100 }
}

/// The system: a subject's memory.
#[derive(Clone)]
struct Real {
    bug: bool,
    memory: Arc<AtomicU64>,
}

impl Real {
    fn new(bug: bool) -> Self {
        let memory = Arc::default();
        Self { bug, memory }
    }

    fn passes<C: Subject>(mut self, commands: &Commands<C>) -> bool {
        (commands.iter()).all(|command| System::apply(&mut self, command).is_ok())
    }
}

impl<C: Subject> System<C> for Real {
    type Output = ();

    fn apply(&mut self, command: &C) -> Verdict {
        let mut trips = false;
        _ = self.memory.fetch_update(Relaxed, Relaxed, |mut memory| {
            trips = command.trips(&mut memory);
            Some(memory)
        });
        ensure!(!(self.bug && trips));
        Ok(())
    }
}

impl<C: Subject> AsyncSystem<C> for Real {
    type Output = ();

    async fn apply(&mut self, command: &C) -> Verdict {
        System::apply(self, command)
    }
}

impl<C: Subject> Concurrent<C> for Real {
    fn client(&self) -> Self {
        self.clone()
    }
}

fn generator<C: Subject>() -> Generator<C> {
    match C::LENGTH {
        Some(length) => Generator::new().length(1..=length),
        None => Generator::new(),
    }
}

fn check<C: Subject>(bug: bool) -> Check<C> {
    Check::with(generator()).seed(1).cases(cases(bug).into())
}

/// The report is part of the cost.
pub fn length<C: fugato::Model>(result: Result<Summary, Failure<C>>) -> Option<usize> {
    let failure = result.err()?;
    std::hint::black_box(failure.to_string());
    Some(failure.commands()?.len())
}

fn asynchronous<C: Subject>(bug: bool) -> Option<usize> {
    let check = check::<C>(bug);
    let future = std::pin::pin!(check.try_sequential_async(async |_| Real::new(bug)));
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => length(result),
        Poll::Pending => unreachable!("the system never waits"),
    }
}

fn quickcheck<C: Subject>(bug: bool) -> Option<usize> {
    // quickcheck's result holds the counterexample only as text.
    static LATEST: AtomicUsize = AtomicUsize::new(0);
    fn property<C: Subject, const BUG: bool>(commands: Commands<C>) -> bool {
        let passes = Real::new(BUG).passes(&commands);
        if !passes {
            LATEST.store(commands.len(), Relaxed);
        }
        passes
    }
    let property: fn(Commands<C>) -> bool = match bug {
        true => property::<C, true>,
        false => property::<C, false>,
    };
    let source = Gen::from_size_and_seed(C::LENGTH.unwrap_or(100), 1);
    let runner = QuickCheck::new().rng(source).max_tests(u64::MAX);
    let result = runner.tests(cases(bug).into()).quicktest(property);
    result.is_err().then(|| LATEST.load(Relaxed))
}

fn proptest<C: Subject>(bug: bool) -> Option<usize> {
    let mut runner = TestRunner::new(Config {
        cases: cases(bug),
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    });
    let result = runner.run(&generator::<C>(), |commands| {
        proptest::prop_assert!(Real::new(bug).passes(&commands));
        Ok(())
    });
    match result.err()? {
        TestError::Fail(_, commands) => Some(commands.len()),
        TestError::Abort(reason) => panic!("aborted: {reason}"),
    }
}
