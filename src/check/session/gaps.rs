//! What the cases that passed have left untested, and cases that make up for it.

use fugato_core::runner::{Kind, Obstacle, chain};

use super::Session;
use crate::Model;
use crate::check::case::Case;
use crate::report::count;
use crate::summary::percent;

/// The most searches for a kind that has not run. Their cases may all be inconclusive.
const SEARCHES: u64 = 8;
/// The most for a kind that has run, and has yet to overlap a change.
const OVERLAP_SEARCHES: u64 = 32;

/// Searching ends once this many kinds were not found. Each takes long, and the check has failed.
const MAX_UNREACHABLE: usize = 4;

/// The searches for kinds that the generated cases missed.
#[derive(Default)]
pub(super) struct Gaps {
    /// How many each kind has had.
    searches: Vec<(Kind, u64)>,
    /// The kinds whose weight is 0.
    switched_off: Vec<Kind>,
    /// The kinds that no search found.
    unreachable: Vec<(Kind, Obstacle)>,
    /// The kinds that have overlapped a command that changes the state.
    pub contended: Vec<Kind>,
}

impl<C: Model> Session<'_, C> {
    /// Whether each kind must run. A model with landmarks, or whose kinds are known only at run
    /// time, is a graph or the like, and its coverage is a figure that `cover_all` can require.
    fn needs_every_kind(&self) -> bool {
        !C::ROUTED
            && !self.summary.has_landmarks()
            && self.cases.has_passes()
            && self.summary.commands() > 0
            && !self.cases.gave_up()
            && self.cases.error.is_none()
    }

    fn needs_overlaps(&self) -> bool {
        self.method.is_concurrent && self.cases.options.cover_all && !self.summary.has_landmarks()
    }

    /// A case for a kind that has not run, or not overlapped, as it must.
    pub(super) fn case_for_gap(&mut self) -> Option<Case<C>> {
        if !self.needs_every_kind() {
            return None;
        }
        for (kind, runs) in self.summary.every_kind::<C>() {
            let lacks_overlap = self.needs_overlaps() && !self.gaps.contended.contains(&kind);
            let gaps = &mut self.gaps;
            let is_settled =
                gaps.unreachable.len() >= MAX_UNREACHABLE || gaps.switched_off.contains(&kind);
            let most = match runs {
                _ if is_settled => continue,
                0 => SEARCHES,
                _ if lacks_overlap => OVERLAP_SEARCHES,
                _ => continue,
            };
            let known = gaps.searches.iter().position(|(other, _)| *other == kind);
            let place = known.unwrap_or_else(|| {
                gaps.searches.push((kind, 0));
                gaps.searches.len() - 1
            });
            let searches = &mut gaps.searches[place].1;
            while *searches < most {
                *searches += 1;
                // On a busy machine calls may not overlap, and the kind should run all the same.
                let in_branches = self.method.is_concurrent && (runs > 0 || *searches <= most / 2);
                let seed = chain(chain(self.cases.start().seed, kind.index as u64), *searches);
                match self.cases.reaching(kind, seed, in_branches) {
                    Ok(case) => return Some(case),
                    Err(Obstacle::Freq) => gaps.switched_off.push(kind),
                    Err(obstacle) if runs == 0 => gaps.unreachable.push((kind, obstacle)),
                    Err(_) => {}
                }
                *searches = OVERLAP_SEARCHES;
            }
        }
        None
    }

    /// What was required of the cases that passed, and is missing.
    pub(super) fn gap(&self) -> Option<String> {
        let (summary, cases) = (&self.summary, self.summary.cases());
        // No other case can stand in for one that was asked for.
        if let Some((source, evidence)) = &self.unsettled {
            return Some(format!("{}, {evidence}", self.place_of(*source, "in")));
        }
        if let Some(last) = &self.last_inconclusive
            && (self.cases.gave_up() || cases == 0)
        {
            let inconclusive = count(summary.inconclusive(), "inconclusive case");
            return Some(format!(
                "it gave up after {inconclusive}. In the last, {last}"
            ));
        }
        if !self.cases.generates {
            return None;
        }
        if summary.commands() == 0 {
            return Some("no command ran".to_owned());
        }
        let uncovered = || summary.uncovered().filter(|_| self.cases.options.cover_all);
        let short_label = || {
            self.check.labels.iter().find_map(|label| {
                let (name, seen) = (&label.name, summary.labelled(&label.name));
                let (share, wanted) = (percent(seen, cases), 100.0 * label.share);
                let short = (seen as f64 / cases as f64) < label.share;
                short.then(|| format!("{share} of cases are {name:?}, and {wanted:.1}% must be"))
            })
        };
        (self.never_ran())
            .or_else(uncovered)
            .or_else(|| self.never_overlapped())
            .or_else(short_label)
    }

    fn never_ran(&self) -> Option<String> {
        let Some(&(first, _)) = self.gaps.unreachable.first() else {
            let is_idle = |kind, runs| runs == 0 && !self.gaps.switched_off.contains(&kind);
            let idle = self.names_of(is_idle).filter(|_| self.needs_every_kind())?;
            let last = self.last_inconclusive.as_ref()?;
            return Some(format!(
                "{idle} never ran in a case that passed. In the last, {last}"
            ));
        };
        let sentences = self.gaps.unreachable.iter().map(|(kind, obstacle)| {
            let why = match obstacle {
                Obstacle::Unasked | Obstacle::Freq => "no command drew from its model",
                Obstacle::Run => "its `run` was false in every state",
                Obstacle::Args => "its `args` always drew from an empty range or collection",
                Obstacle::Valid => "its `valid` was false for everything drawn",
                Obstacle::Outer => "the command around it was always refused",
            };
            format!(
                "{} never ran: in a search of the model, {why}.\n",
                kind.name_in::<C>()
            )
        });
        Some(format!(
            "{}Mend the model, or leave a command out with `freq = 0` or \
             `Generator::weight({:?}, 0)`.",
            String::from_iter(sentences),
            first.name_in::<C>()
        ))
    }

    fn never_overlapped(&self) -> Option<String> {
        let is_alone = |kind, _| self.needs_overlaps() && !self.gaps.contended.contains(&kind);
        let alone = self.names_of(is_alone)?;
        Some(format!(
            "{alone} never overlapped a command that changes the state"
        ))
    }

    /// The names of the kinds that meet `test`, given their runs, if any does.
    fn names_of(&self, test: impl Fn(Kind, u64) -> bool) -> Option<String> {
        let kinds = self.summary.every_kind::<C>().into_iter();
        let kinds = kinds.filter(|&(kind, runs)| test(kind, runs));
        let names = Vec::from_iter(kinds.map(|(kind, _)| kind.name_in::<C>()));
        (!names.is_empty()).then(|| names.join(", "))
    }
}
