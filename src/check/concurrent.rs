//! The concurrent ways of running a check.

use std::any::type_name;
use std::path::Path;
use std::sync::Arc;

use super::session::Session;
use super::{Check, passed};
use crate::concurrent::threads::Threads;
use crate::concurrent::{Finishes, Plan, Repeated, Zeal};
use crate::evidence::{Evidence, Stage};
use crate::panics::catch;
use crate::search::Outcome;
use crate::verdict::Cause;
use crate::{Commands, Concurrent, Failure, Fault, Model, Summary};

const NO_OVERLAP: &str = "no two calls overlapped. That takes two free cores, or under shuttle, \
                          a system that uses shuttle's locks and atomics";
const NO_BRANCHES: &str = "the model allowed no two commands in either order";
const ILLEGAL: &str = "a command is not legal in every interleaving, or there are too many";

impl<C: Model<State: Send + Sync> + Send + Sync> Check<C> {
    /// Sets how many branches a concurrent case has, from 2 to 8. Default: 2.
    pub fn branches(mut self, branches: usize) -> Self {
        self.options.branches = branches;
        self
    }

    /// Sets the most commands in one branch, from 1 to 16. Default: 3.
    pub fn branch_length(mut self, commands: usize) -> Self {
        self.options.branch_length = commands;
        self
    }

    /// Saves a failure's [timeline](Failure::timeline_html), if it has one, to the HTML
    /// file at `path`, and says so in the report. Default: none is saved.
    pub fn timeline(mut self, path: impl AsRef<Path>) -> Self {
        self.options.timeline = Some(path.as_ref().to_owned());
        self
    }

    /// [`replay`](Self::replay) for a concurrent case.
    pub fn replay_concurrent(
        mut self,
        prefix: impl IntoIterator<Item = C>,
        branches: impl IntoIterator<Item = Vec<C>>,
        suffix: impl IntoIterator<Item = C>,
    ) -> Self {
        let mut steps = Vec::from_iter(prefix.into_iter().map(|command| (command, 0)));
        for (index, branch) in branches.into_iter().enumerate() {
            let lane = u8::try_from(index + 1).unwrap_or(u8::MAX);
            steps.extend(branch.into_iter().map(|command| (command, lane)));
        }
        steps.extend(suffix.into_iter().map(|command| (command, 0)));
        self.replay = Some(steps.into_iter().unzip());
        self
    }

    /// Checks that the system's calls are atomic. Each case is a prefix, branches
    /// that run in parallel and a suffix, repeated on new systems from `set_up`.
    ///
    /// A case counts only if calls really overlapped. A call that outlasts the
    /// [`timeout`](Self::timeout), 10 s by default, is a failure;
    /// its threads are left behind.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[track_caller]
    pub fn concurrent<S: Concurrent<C>>(&self, set_up: impl FnMut(&C::State) -> S) -> Summary {
        passed(self.try_concurrent(set_up))
    }

    /// [`concurrent`](Self::concurrent), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    pub fn try_concurrent<S: Concurrent<C>>(
        &self,
        mut set_up: impl FnMut(&C::State) -> S,
    ) -> Result<Summary, Failure<C>> {
        let mut threads = Threads::new(self.options.timeout);
        let mut session = Session::start(self, "concurrent(set_up)", type_name::<S>(), true)?;
        race(&mut session, |plan, zeal, session| {
            threads.repeat(plan, zeal, session.pulse(), &mut set_up)
        });
        if threads.was_hasty() {
            session.forget_shrinking();
        }
        session.finish()
    }

    /// [`concurrent`](Self::concurrent) under shuttle's scheduler, where a seed
    /// repeats a race exactly. Needs the feature `shuttle`, and a system built on
    /// `shuttle::sync`.
    ///
    /// # Panics
    ///
    /// With the report, if the check fails.
    #[cfg(feature = "shuttle")]
    #[track_caller]
    pub fn shuttle<S: Concurrent<C>>(
        &self,
        set_up: impl Fn(&C::State) -> S + Send + Sync + 'static,
    ) -> Summary {
        passed(self.try_shuttle(set_up))
    }

    /// [`shuttle`](Self::shuttle), returning the failure.
    ///
    /// # Errors
    ///
    /// If the check fails.
    #[cfg(feature = "shuttle")]
    pub fn try_shuttle<S: Concurrent<C>>(
        &self,
        set_up: impl Fn(&C::State) -> S + Send + Sync + 'static,
    ) -> Result<Summary, Failure<C>> {
        let set_up = Arc::new(set_up);
        let mut session = Session::start(self, "shuttle(set_up)", type_name::<S>(), true)?;
        race(&mut session, |plan, zeal, session| {
            crate::concurrent::shuttle::repeat(plan, zeal, session.case_seed(), &set_up)
        });
        session.finish()
    }
}

/// Runs a session's cases.
fn race<C: Model>(
    session: &mut Session<'_, C>,
    mut repeat: impl FnMut(&Arc<Plan<C>>, Zeal, &Session<'_, C>) -> Repeated,
) {
    let aside = |why: &str| {
        Evidence::unrun(
            Stage::Idle,
            Fault::at(Cause::Inconclusive, why.to_owned(), None),
        )
    };
    let finishes = Arc::<Finishes>::default();
    let mut run = |session: &mut Session<'_, C>, commands: &Commands<C>| {
        let Ok(Some(plan)) = catch(|| Plan::new(commands, &finishes).map(Arc::new)) else {
            return Outcome::Inconclusive(aside(ILLEGAL));
        };
        let zeal = session.zeal();
        let Repeated { outcome, overlaps } = repeat(&plan, zeal, session);
        session.count_overlaps(overlaps);
        match outcome {
            Outcome::Passed if plan.branches.len() > 1 && overlaps == 0 => {
                Outcome::Inconclusive(aside(NO_OVERLAP))
            }
            Outcome::Passed if overlaps == 0 && zeal == Zeal::Search => {
                Outcome::Inconclusive(aside(NO_BRANCHES))
            }
            outcome => outcome,
        }
    };
    while let Some(commands) = session.next() {
        let outcome = run(session, &commands);
        session.record(commands, outcome);
    }

    let Some(failed) = session.failed_case() else {
        return;
    };
    let in_sequence = Commands::new(failed.initial_state().clone(), failed.as_slice().to_vec());
    let fails_too = failed.__lanes().iter().all(|&lane| lane == 0)
        || in_sequence.is_ok_and(|commands| matches!(run(session, &commands), Outcome::Failed(_)));
    session.note(match fails_too {
        true => "These commands fail one after another too, so this may not be a race.",
        false => "These commands pass when they run one after another.",
    });
}
