//! What the watchdog is to print if a call hangs, or shrinking takes long.

use std::sync::Arc;

use super::Session;
use crate::Model;
use crate::check::case::{Case, CaseId, Source};
use crate::check::cases::reaches;
use crate::check::{Shard, environment};
use crate::panics::catch;
use crate::report::hang;
use crate::watchdog::{Describe, InHand};

impl<C: Model> Session<'_, C> {
    /// For a model that hangs before there is a case.
    pub(super) fn describe_start(&self) {
        let repeat = self.repeater(Some(Source::Generated(CaseId {
            seed: self.cases.start().seed,
            index: 0,
        })));
        let describe = move |position| hang::describe(&[], position, &repeat());
        self.pulse.status().describe = Some(Arc::new(describe));
    }

    /// Notes the case that is about to run.
    pub(super) fn describe(&self, case: &Case<C>) {
        let describe = self.describer(case);
        let mut status = self.pulse.status();
        status.runs += 1;
        status.cases = self.summary.cases();
        status.describe = Some(describe);
    }

    /// Notes the smallest failure so far, which is the case that has just run or the first.
    pub(super) fn describe_failure(&self) {
        let Some(finding) = self.search.as_ref().map(|search| search.finding()) else {
            return;
        };
        let first = finding
            .smallest
            .is_none()
            .then(|| self.describer(&finding.first.case));
        let seen = finding.smallest.as_ref().unwrap_or(&finding.first);
        let mut status = self.pulse.status();
        status.shrunk_to = Some(seen.case.commands.len());
        let describe = first.or(status.describe.clone());
        status.hold(InHand {
            position: seen.evidence.last_position(),
            message: seen.evidence.to_string(),
            describe,
        });
    }

    /// The generated case that a run must get as far as, to meet the case from `source`.
    pub(super) fn id_to_repeat(&self, source: Option<Source>) -> Option<CaseId> {
        match source {
            None | Some(Source::Reaching { .. }) => self.cases.latest_id(),
            Some(source) => source.id(),
        }
    }

    /// The command that runs this check again as far as a case, or with none, as far as it got.
    pub(super) fn repeater(
        &self,
        source: Option<Source>,
    ) -> impl Fn() -> String + Send + Sync + use<C> {
        let (invocation, id) = (self.invocation.clone(), self.id_to_repeat(source));
        let far = id.filter(|id| !reaches(&self.check.options, id.index));
        // A remembered case may be another shard's.
        let is_dealt = id.is_some() && !matches!(source, Some(Source::Remembered(_)));
        let shard = Some(self.cases.options.shard).filter(|it| is_dealt && *it != Shard::WHOLE);
        let forks = self.needs_fork && self.check.options.fork != Some(true);
        move || {
            let shard = shard.map(|shard| format!("FUGATO_SHARD={shard} "));
            let seed = id.map(|id| format!("FUGATO_SEED={:016x} ", id.seed));
            let cases = far.map(|id| format!("FUGATO_CASES={} ", id.index.saturating_add(1)));
            let fork = forks.then(|| "FUGATO_FORK=1 ".to_owned());
            [seed, shard, cases, fork, Some(invocation.command())]
                .into_iter()
                .flatten()
                .collect()
        }
    }

    /// How the watchdog would show a case. A sequence may not be `Send`, and
    /// formatting every case is too slow, so it is given the means to make a new
    /// case again.
    fn describer(&self, case: &Case<C>) -> Describe {
        let (commands, repeat) = (&case.commands, self.repeater(Some(case.source)));
        let new = case.source.id().filter(|_| !self.has_found());
        let portable = new.and_then(|id| Some((self.cases.series(id).portable()?, id)));
        if let Some((series, id)) = portable {
            return Arc::new(move |position| {
                let again = series().generate(id.sequence_seed());
                let lines = again
                    .map(|commands| hang::lines(&commands))
                    .unwrap_or_default();
                hang::describe(&lines, position, &repeat())
            });
        }
        let briefly = new.is_some() && !environment::repeats();
        if briefly && !C::NAMES.is_empty() {
            let kinds: Vec<_> = commands.as_slice().iter().map(Model::kind).collect();
            return Arc::new(move |position| {
                hang::describe(&hang::names(C::NAMES, &kinds), position, &repeat())
            });
        }
        let lines = if briefly {
            hang::names_in_state
        } else {
            hang::lines
        };
        let lines = catch(|| lines(commands)).unwrap_or_default();
        Arc::new(move |position| hang::describe(&lines, position, &repeat()))
    }
}
