//! Beginning a session: its settings are checked, and its written cases loaded.

use std::any::type_name;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use super::{Session, hangs};
use crate::check::builder::Label;
use crate::check::case::{Case, CaseId, CaseSource, with_branches};
use crate::check::cases::Cases;
use crate::check::environment;
use crate::check::gaps::Gaps;
use crate::check::invocation::{Invocation, program};
use crate::check::last_failure::{LastFailure, path_for};
use crate::check::method::Method;
use crate::check::options::Options;
use crate::execute::{Heartbeat, catch, lock};
use crate::report::Report;
use crate::{Check, Failure, FailureKind, Model, Summary};

impl<'a, C: Model> Session<'a, C> {
    pub fn start(check: &'a Check<C>, method: Method) -> Result<Self, Failure<C>> {
        let invocation = Invocation::current();
        let name = check.options.name.as_deref().unwrap_or(invocation.name());
        let name = name.to_owned();
        let unusable =
            |why: String| Failure::new(FailureKind::Unusable, Report::cannot_run(&name, &why));

        let options = environment::apply(check.options.clone()).map_err(unusable)?;
        validate(&options, &check.labels).map_err(unusable)?;
        let check_hash = hash((
            program(),
            invocation.name(),
            &name,
            type_name::<C>(),
            method,
        ));
        // A seed in the code repeats its failure without help.
        let remembers = check.options.seed.is_none() && check.replay.is_none();
        let last_failure = path_for(&name, check_hash).filter(|_| remembers);
        let last_failure = last_failure.map(LastFailure);
        let mut heartbeat = Heartbeat::watched(
            &name,
            options.timeout,
            options.hang_time,
            options.shows_progress,
        )
        .map_err(|error| unusable(format!("no thread for the watchdog: {error}")))?;
        heartbeat.forbids_panics = !options.allows_panics;

        let mut cases = Cases::new(&check.generator, options, method.is_concurrent);
        cases.generates = check.replay.is_none();
        let written = catch(|| written_cases(check)).map_err(|fault| fault.to_string());
        cases.written = written.flatten().map_err(unusable)?;
        if cases.options.seed.is_none() {
            cases.start.remembered = last_failure.as_ref().and_then(LastFailure::load);
        }
        let session = Self {
            check,
            method,
            summary: Summary::new::<C>(check.labels.iter().map(|label| label.name.as_str())),
            name,
            check_hash,
            invocation,
            last_failure,
            in_flight: None,
            gaps: Gaps::new(method.is_concurrent),
            cases,
            search: None,
            shrinking_since: None,
            reports_first_failure: false,
            needs_fork: false,
            kept_repetitions: 1,
            begun: false,

            inconclusive_written: None,
            heartbeat,
        };
        // The model may hang before there is a case.
        let first = CaseSource::Generated(CaseId {
            seed: session.cases.start.seed,
            index: 0,
        });
        let describe = hangs::from_lines(Vec::new, session.repeat_command(Some(first)));
        session.heartbeat.status().describe = Some(describe);
        Ok(session)
    }

    /// A number for this run of the check that is the same in every run of the program, even if
    /// a test makes the same check many times.
    pub fn new_id(&self) -> u64 {
        static RUNS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
        let mut runs = lock(&RUNS);
        let runs = runs.entry(self.check_hash).or_default();
        *runs += 1;
        hash((self.check_hash, *runs))
    }
}

fn validate<C: Model>(options: &Options, labels: &[Label<C>]) -> Result<(), String> {
    for Label { name, share, .. } in labels {
        if !(0.0..=1.0).contains(share) {
            return Err(format!(
                "the share of {name:?} is {share}, but must be from 0 to 1"
            ));
        }
    }
    if !(2..=8).contains(&options.branches) || !(1..=16).contains(&options.branch_length) {
        return Err("`branches` must be from 2 to 8, and `branch_length` from 1 to 16".to_owned());
    }
    Ok(())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The cases that run before any is generated.
fn written_cases<C: Model>(check: &Check<C>) -> Result<Vec<Case<C>>, String> {
    if let Some((commands, branches)) = &check.replay {
        let commands = check.generator.written(commands.iter().cloned());
        let commands = with_branches(commands.map_err(|error| error.to_string())?, branches)?;
        return Ok(vec![Case::new(CaseSource::Replay, commands)]);
    }
    let mut cases = Vec::new();
    for (index, store) in check.stores.iter().enumerate() {
        let sources = (1..).map(|number| CaseSource::Regression(index, number));
        cases.extend(sources.zip(store.load(&check.generator)?));
    }
    cases.extend((1..).map(CaseSource::Given).zip(check.given.clone()));
    let case = |(source, commands)| Case::new(source, commands);
    Ok(cases.into_iter().map(case).collect())
}
