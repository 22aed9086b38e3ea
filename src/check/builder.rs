//! `Check` and its settings. The methods that run one are in `modes`.

use std::fmt::{self, Debug};
use std::sync::Arc;
use std::time::Duration;

use super::options::Options;
use super::store::Store;
use crate::{Commands, Generator, Model};

/// Runs generated sequences on a real system, and shrinks the first that fails.
///
/// `FUGATO_SEED`, `FUGATO_CASES`, `FUGATO_TIME`, `FUGATO_TRACE` and `FUGATO_FORK` override the
/// settings of the same names. `FUGATO_SHARD=2/8` runs the second of eight disjoint parts
/// of the generated cases.
#[derive(Clone)]
#[must_use = "a check does nothing until it is given a system or a property"]
pub struct Check<C: Model> {
    pub(super) generator: Generator<C>,
    pub(super) options: Options,
    pub(super) labels: Vec<Label<C>>,
    /// The commands, and the branch of each if they have any.
    pub(super) replay: Option<(Vec<C>, Vec<u8>)>,
    pub(super) given: Vec<Commands<C>>,
    pub(super) stores: Vec<Arc<dyn Store<C>>>,
}

#[derive(Clone)]
pub(super) struct Label<C: Model> {
    pub(super) name: String,
    pub(super) share: f64,
    pub(super) applies: Arc<Predicate<C>>,
}

type Predicate<C> = dyn Fn(&Commands<C>) -> bool + Send + Sync;

impl<C: Model> Check<C> {
    /// A check of 256 cases with swarm testing. Most have up to 100 commands, and
    /// one in 32 has up to 1,000.
    pub fn new() -> Self {
        Self::with(Generator::new())
    }

    /// A check whose cases come from `generator`. Where that leaves `length` or
    /// `swarm` unset, they are as for [`new`](Self::new).
    pub fn with(generator: Generator<C>) -> Self {
        Self {
            generator,
            options: Options::default(),
            labels: Vec::new(),
            replay: None,
            given: Vec::new(),
            stores: Vec::new(),
        }
    }

    /// Sets how many generated cases must pass. Default: 256, or no limit if a
    /// [`time`](Self::time) is set.
    pub fn cases(mut self, cases: u64) -> Self {
        self.options.cases = Some(cases);
        self
    }

    /// Starts no new case after this long. Default: no limit.
    pub fn time(mut self, budget: Duration) -> Self {
        self.options.time = Some(budget);
        self
    }

    /// Fixes the seed. Default: a new one for each run.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = Some(seed);
        self
    }

    /// Names the check in its report. Default: the name of the test.
    pub fn name(mut self, name: &str) -> Self {
        self.options.name = Some(name.to_owned());
        self
    }

    /// Fails a call of `apply`, `invariant`, `finish` or the property that takes
    /// longer than `limit`. Default: none.
    ///
    /// An async call is dropped at the deadline. A call that blocks cannot be
    /// stopped, and fails when it returns. If it has not returned 5 s past the
    /// limit its sequence is printed, and at [`hang_time`](Self::hang_time) past
    /// the limit **the process exits** with status 101. A [concurrent](Self::concurrent)
    /// check, or one that [forks](Self::fork), reports such a call as a failure instead.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.options.timeout = Some(limit);
        self
    }

    /// Sets how long a call may run before its sequence and seed are printed to
    /// stderr. Default: 60 s.
    pub fn hang_time(mut self, time: Duration) -> Self {
        self.options.hang_time = time;
        self
    }

    /// Runs the cases in a child process, so that an abort, a stack overflow or a call that
    /// never returns is an ordinary failure, and shrinks. A call gets the
    /// [`timeout`](Self::timeout), or else the [`hang_time`](Self::hang_time).
    ///
    /// The child runs the test again up to this check, so the test must be able to do that
    /// while the parent waits, and what its closures change, they change in the child.
    ///
    /// Default: only after a run of this check that never ended.
    pub fn fork(mut self, on: bool) -> Self {
        self.options.fork = Some(on);
        self
    }

    /// Lets a case pass in spite of a panic that the system catches itself, or that happens in
    /// one of its threads or tasks. Default: that is a failure.
    pub fn allow_panics(mut self) -> Self {
        self.options.allows_panics = true;
        self
    }

    /// Runs each replayed, given or stored case this many times, for a failure that shows in
    /// only some runs. Default: 1.
    pub fn repetitions(mut self, runs: u64) -> Self {
        self.options.repetitions = runs;
        self
    }

    /// Stops shrinking after this many runs of the system. Default: 20,000.
    pub fn shrink_runs(mut self, runs: u64) -> Self {
        self.options.shrink_runs = runs;
        self
    }

    /// Stops shrinking after this long. Default: 5 minutes.
    pub fn shrink_time(mut self, time: Duration) -> Self {
        self.options.shrink_time = time;
        self
    }

    /// Prints a line for each candidate that shrinking tries. Default: off.
    pub fn trace(mut self, on: bool) -> Self {
        self.options.trace = on;
        self
    }

    /// Fails the check if any [landmark](Model::landmarks) was missed, or for a model
    /// that has none, if any kind of command never ran, even one whose weight is 0. In a
    /// [concurrent](Self::concurrent) check, each kind must also have overlapped a command that
    /// changes the state.
    pub fn cover_all(mut self) -> Self {
        self.options.cover_all = true;
        self
    }

    /// Counts in the [`Summary`](crate::Summary) the cases for which `applies` is true.
    pub fn label(
        self,
        name: &str,
        applies: impl Fn(&Commands<C>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.cover(name, 0.0, applies)
    }

    /// Like [`label`](Self::label), and fails the check unless the label applies
    /// to at least `share` of the cases, from 0 to 1.
    pub fn cover(
        mut self,
        name: &str,
        share: f64,
        applies: impl Fn(&Commands<C>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.labels.push(Label {
            name: name.to_owned(),
            share,
            applies: Arc::new(applies),
        });
        self
    }

    /// Adds cases that run before any is generated, such as a
    /// [planned tour](Generator::following). They count in the [`Summary`](crate::Summary)
    /// but not toward [`cases`](Self::cases), so `.cases(0)` generates none.
    ///
    /// One that fails is shrunk, and one that is inconclusive fails the check. A
    /// [concurrent](Self::concurrent) check does not split them into branches: it runs
    /// them as they are.
    pub fn given(mut self, cases: impl IntoIterator<Item = Commands<C>>) -> Self {
        self.given.extend(cases);
        self
    }

    /// Runs just this [written](Generator::written) sequence, and does not shrink
    /// it. A report ends with such a call, to paste into a test.
    pub fn replay(mut self, commands: impl IntoIterator<Item = C>) -> Self {
        self.replay = Some((commands.into_iter().collect(), Vec::new()));
        self
    }
}

impl<C: Model> Default for Check<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Model> Debug for Check<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Check");
        (fields
            .field("generator", &self.generator)
            .field("options", &self.options))
        .finish_non_exhaustive()
    }
}
