//! Are concrete tests more often valid when the model has data invariants?
//!
//! Logs three real systems, infers a model of each, and gives the same sequences of events
//! values with and without the invariants. A test is valid if the system accepts every call.
//!
//! `cargo run --features infer --example experiment [SEED]`

mod channel;
mod file;
mod semaphore;

use std::error::Error;

use fugato::Commands;
use fugato::infer::{self, Event, Inferred, Log, LogBuilder, State};
use rand::rngs::Xoshiro256PlusPlus as RandomSource;
use rand::{RngExt, SeedableRng};

const TRACES: usize = 100;
const MOST_CALLS: usize = 20;
const PAIRS: usize = 200;

/// A real system, whose calls each take one number.
trait Subject: Sized {
    const NAME: &str;

    /// A size to open it with.
    fn size(random: &mut RandomSource) -> usize;

    fn open(size: usize) -> Option<Self>;

    /// A call that is legal now, and its argument.
    fn choose(&mut self, random: &mut RandomSource) -> (&'static str, usize);

    /// Makes a call, and tells whether the system accepted it.
    fn call(&mut self, name: &str, argument: usize) -> bool;

    fn observe(&mut self) -> Vec<(&'static str, usize)>;
}

fn record<S: Subject>(random: &mut RandomSource) -> Result<Log, Box<dyn Error>> {
    let mut log = LogBuilder::new();
    for trace in (0..TRACES).map(|trace| trace.to_string()) {
        let mut write = |name, argument: usize, system: &mut S| {
            let variables = system.observe().into_iter().chain([("n", argument)]);
            log.event(&trace, name)?;
            let state = variables.map(|(name, value)| (name, value.into()));
            log.state(&trace, State::from_iter(state))
        };
        let size = S::size(random);
        let mut system = S::open(size).ok_or("the system did not open")?;
        write("open", size, &mut system)?;
        for _ in 0..random.random_range(1..=MOST_CALLS) {
            let (name, argument) = system.choose(random);
            assert!(system.call(name, argument), "the driver's calls are legal");
            write(name, argument, &mut system)?;
        }
    }
    Ok(log.finish()?)
}

/// Only the arguments reach the system. The rest of a test's values are its predictions.
fn is_valid<S: Subject>(test: &Commands<Event>) -> bool {
    let argument = |event: &Event| usize::try_from(event.values().get("n")?.as_int()?).ok();
    let mut events = test.iter();
    let Some(mut system) = events.next().and_then(argument).and_then(S::open) else {
        return false;
    };
    events.all(|event| argument(event).is_some_and(|it| system.call(event.name(), it)))
}

fn run<S: Subject>(seed: u64) -> Result<(), Box<dyn Error>> {
    let mut random = RandomSource::seed_from_u64(seed);
    let model = Inferred::new(&record::<S>(&mut random)?)?;
    let (mut with, mut without, mut no_values) = (0, 0, 0);
    let (mut only_with, mut only_without) = (0, 0);
    for test in model.random(random.random()).take(PAIRS) {
        let seed = random.random();
        let constrained = match test.concrete(seed) {
            Ok(test) => is_valid::<S>(&test),
            // A test that could not be made counts against the invariants.
            Err(infer::Error::Unsatisfiable(_)) => {
                no_values += 1;
                false
            }
            Err(error) => return Err(error.into()),
        };
        let unconstrained = is_valid::<S>(&test.unconstrained(seed)?);
        with += usize::from(constrained);
        without += usize::from(unconstrained);
        only_with += usize::from(constrained && !unconstrained);
        only_without += usize::from(unconstrained && !constrained);
    }
    let (name, refused) = (S::NAME, PAIRS - with - no_values);
    println!(
        "{name:10}{PAIRS:6}{without:9}{with:6}{refused:9}{no_values:11}{only_with:11}{only_without:14}"
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(1), |it| it.parse())?;
    println!("Valid tests without and with data invariants, and the rest of those with them:\n");
    println!("system     pairs  without  with  refused  no values  only with  only without");
    run::<semaphore::Permits>(seed)?;
    run::<channel::Channel>(seed)?;
    run::<file::Scratch>(seed)
}
