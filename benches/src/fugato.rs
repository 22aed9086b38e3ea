//! fugato, through its derive, with no hints: one variant for each kind, a
//! range or a pick for each argument, and no `Var`, `valid` or `key`.

use std::cell::Cell;
use std::fmt::{self, Debug};
use std::marker::PhantomData;

use fugato::quickcheck::{Gen, QuickCheck};
use fugato::{Check, Commands, Draw, Fault, Generator, Model, System, Verdict};

use crate::report::{self, Entry};
use crate::{Case, Command, Counterexample, Domain, Harness, MAX_LENGTH, Suite, Sut, budget_spent};

/// Pairs every case of `S` with each of fugato's interfaces.
pub fn entries<S: Suite>() -> Vec<Entry> {
    let mut entries = report::entries::<S, ThroughQuickcheck>();
    entries.extend(report::entries::<S, ThroughCheck>());
    #[cfg(feature = "proptest")]
    entries.extend(report::entries::<S, ThroughProptest>());
    entries
}

macro_rules! model {
    ($($variant:ident $kind:literal)*) => {
        #[derive(Clone, Debug, Model)]
        #[model(state = C::State)]
        enum Op<C: Case> {$(
            #[model(run = |state| C::KINDS.get($kind).is_some_and(|kind| (kind.enabled)(state)))]
            #[model(freq = |_| C::KINDS[$kind].weight)]
            #[model(args = |state, draw| Call::draw($kind, state, draw))]
            #[model(next_state = |state, call| C::next_state(state, &call.0))]
            $variant(Call<C>),
        )*}

        impl<C: Case> Op<C> {
            fn command(&self) -> &Command {
                const { assert!(C::KINDS.len() <= [$($kind),*].len(), "add a variant") };
                match self {
                    $(Self::$variant(call))|* => &call.0,
                }
            }
        }
    };
}

model!(K0 0 K1 1 K2 2 K3 3 K4 4 K5 5 K6 6 K7 7);

#[derive(Clone)]
struct Call<C>(Command, PhantomData<fn() -> C>);

impl<C: Case> Call<C> {
    fn draw(kind: usize, state: &C::State, draw: &mut Draw) -> Self {
        let command = C::KINDS[kind].command(state, |_, domain| match domain {
            Domain::Range(low, high) => draw.range(low..=high),
            Domain::OneOf(values) => *draw.pick(&values),
        });
        Self(command, PhantomData)
    }
}

impl<C> Debug for Call<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn counterexample<C: Case>(commands: &Commands<Op<C>>) -> Counterexample {
    Counterexample {
        commands: commands
            .as_slice()
            .iter()
            .map(|op| op.command().clone())
            .collect(),
        skipped: 0,
    }
}

fn passes<C: Case>(commands: &Commands<Op<C>>) -> bool {
    let mut sut = Sut::<C>::start();
    (commands.iter()).all(|op| sut.apply(op.command()).and_then(|()| sut.check()).is_ok())
}

/// `Commands` as an argument of a plain quickcheck property.
pub struct ThroughQuickcheck;

thread_local! {
    /// The latest failing input, which is the one `quickcheck` prints.
    static LATEST: Cell<Option<Counterexample>> = const { Cell::new(None) };
}

impl Harness for ThroughQuickcheck {
    const NAME: &'static str = "fugato-quickcheck";

    fn run<C: Case>(seed: u64) -> Option<Counterexample> {
        let rng = Gen::from_size_and_seed(MAX_LENGTH, seed);
        let mut runner = QuickCheck::new().rng(rng).tests(100);
        while !budget_spent() {
            if runner.quicktest(property::<C> as fn(_) -> _).is_err() {
                return LATEST.take();
            }
        }
        None
    }
}

fn property<C: Case>(commands: Commands<Op<C>>) -> bool {
    let passed = passes(&commands);
    if !passed {
        LATEST.set(Some(counterexample(&commands)));
    }
    passed
}

/// `any::<Commands>()` under proptest's runner, with its default limit on shrinking.
#[cfg(feature = "proptest")]
pub struct ThroughProptest;

#[cfg(feature = "proptest")]
impl Harness for ThroughProptest {
    const NAME: &'static str = "fugato-proptest";

    fn run<C: Case>(seed: u64) -> Option<Counterexample> {
        use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

        let config = Config {
            failure_persistence: None,
            rng_seed: RngSeed::Fixed(seed),
            ..Config::default()
        };
        let strategy = proptest::arbitrary::any::<Commands<Op<C>>>();
        let mut source = TestRunner::new(config.clone());
        while !budget_spent() {
            let mut runner = TestRunner::new_with_rng(config.clone(), source.new_rng());
            let result = runner.run(&strategy, |commands| {
                proptest::prop_assert!(passes(&commands));
                Ok(())
            });
            match result {
                Ok(()) => {}
                Err(TestError::Fail(_, commands)) => return Some(counterexample(&commands)),
                Err(TestError::Abort(reason)) => panic!("aborted: {reason}"),
            }
        }
        None
    }
}

/// A `System` under `Check::sequential`.
pub struct ThroughCheck;

impl Harness for ThroughCheck {
    const NAME: &'static str = "fugato-check";

    fn run<C: Case>(seed: u64) -> Option<Counterexample> {
        let check = Check::with(Generator::new().length(1..=MAX_LENGTH));
        // A panic in set-up is the way to stop a check early.
        let failure = check.seed(seed).cases(u64::MAX).try_sequential(|_| {
            assert!(!budget_spent());
            Sut::<C>::start()
        });
        let failure = failure.err().filter(|_| !budget_spent())?;
        failure.commands().map(counterexample)
    }
}

impl<C: Case> System<Op<C>> for Sut<C> {
    type Output = ();

    fn apply(&mut self, op: &Op<C>) -> Verdict {
        Sut::apply(self, op.command()).map_err(|failure| Fault::new(format!("{failure:?}")))
    }

    fn invariant(&self, _: &C::State) -> Verdict {
        self.check()
            .map_err(|failure| Fault::new(format!("{failure:?}")))
    }
}
