//! What the cases that passed have left untested, and cases that make up for it.

use fugato_core::runner::{Kind, Obstacle, chain};

use super::builder::Label;
use super::case::{Case, Target};
use super::cases::Cases;
use super::options::Options;
use crate::execute::Evidence;
use crate::text::numbers::{count, percent};
use crate::{Commands, Model, Summary};

/// The most searches for a kind that has not run. Their cases may all be inconclusive.
const SEARCHES: u64 = 8;
/// The most for a kind that has run, and has yet to overlap a change.
const OVERLAP_SEARCHES: u64 = 32;

/// Searching ends once this many kinds were not found. Each takes long, and the check has failed.
const MAX_UNREACHABLE: usize = 4;

/// Which kinds have not run, or not overlapped, as they must.
#[derive(Default)]
pub(super) struct Gaps {
    is_concurrent: bool,
    /// How many searches each kind has had.
    searches: Vec<(Kind, u64)>,
    /// The kinds whose weight is 0.
    switched_off: Vec<Kind>,
    /// The kinds that no search found.
    unreachable: Vec<(Kind, Obstacle)>,
    /// The kinds that have overlapped a command that changes the state.
    contended: Vec<Kind>,
    pub last_inconclusive: Option<Evidence>,
}

/// Whether each kind must run. A model with landmarks, or whose kinds are known only at run
/// time, is a graph or the like, and its coverage is a figure that `cover_all` can require.
fn needs_every_kind<C: Model>(cases: &Cases<C>, summary: &Summary) -> bool {
    !C::ROUTED
        && !summary.has_landmarks()
        && cases.has_passes()
        && summary.commands() > 0
        && !cases.gave_up()
        && cases.error.is_none()
}

impl Gaps {
    pub fn new(is_concurrent: bool) -> Self {
        Self {
            is_concurrent,
            ..Self::default()
        }
    }

    /// Notes that the commands at `indexes` overlapped one that changes the state.
    pub fn note_contended<C: Model>(&mut self, commands: &Commands<C>, indexes: &[usize]) {
        if indexes.is_empty() {
            return;
        }
        for (index, kind) in commands.kinds() {
            if indexes.contains(&index) && !self.contended.contains(&kind) {
                self.contended.push(kind);
            }
        }
    }

    fn lacks_overlap(&self, kind: Kind, options: &Options, summary: &Summary) -> bool {
        let needs_overlaps = self.is_concurrent && options.cover_all && !summary.has_landmarks();
        needs_overlaps && !self.contended.contains(&kind)
    }

    /// A case for a kind that has not run, or not overlapped, as it must.
    pub fn next_case<C: Model>(
        &mut self,
        cases: &mut Cases<C>,
        summary: &Summary,
    ) -> Option<Case<C>> {
        if !needs_every_kind(cases, summary) {
            return None;
        }
        let mut kinds = summary.every_kind::<C>().into_iter();
        kinds.find_map(|(kind, runs)| {
            let is_settled =
                self.unreachable.len() >= MAX_UNREACHABLE || self.switched_off.contains(&kind);
            let is_wanted = runs == 0 || self.lacks_overlap(kind, &cases.options, summary);
            if is_settled || !is_wanted {
                return None;
            }
            self.search(kind, runs > 0, cases)
        })
    }

    /// Searches the model for a case that holds `kind`, unless it has had all its searches.
    fn search<C: Model>(
        &mut self,
        kind: Kind,
        has_run: bool,
        cases: &mut Cases<C>,
    ) -> Option<Case<C>> {
        let known = self.searches.iter().position(|(other, _)| *other == kind);
        let index = known.unwrap_or_else(|| {
            self.searches.push((kind, 0));
            self.searches.len() - 1
        });
        let (_, searches) = &mut self.searches[index];
        let most = if has_run { OVERLAP_SEARCHES } else { SEARCHES };
        if *searches >= most {
            return None;
        }
        *searches += 1;
        // On a busy machine calls may not overlap, and the kind should run all the same.
        let in_branches = self.is_concurrent && (has_run || *searches <= most / 2);
        let seed = chain(chain(cases.start.seed, kind.index as u64), *searches);
        match cases.reaching(Target {
            kind,
            seed,
            in_branches,
        }) {
            Ok(case) => return Some(case),
            Err(Obstacle::Freq) => self.switched_off.push(kind),
            Err(obstacle) if !has_run => self.unreachable.push((kind, obstacle)),
            Err(_) => {}
        }
        // After a search that finds nothing, there is no other.
        *searches = OVERLAP_SEARCHES;
        None
    }

    /// What was required of the cases that passed, and is missing.
    pub fn describe<C: Model>(
        &self,
        cases: &Cases<C>,
        summary: &Summary,
        labels: &[Label<C>],
    ) -> Option<String> {
        let passed = summary.cases();
        if let Some(last) = &self.last_inconclusive
            && (cases.gave_up() || passed == 0)
        {
            let inconclusive = count(summary.inconclusive(), "inconclusive case");
            return Some(format!(
                "it gave up after {inconclusive}. In the last, {last}"
            ));
        }
        if !cases.generates {
            return None;
        }
        if summary.commands() == 0 {
            return Some("no command ran".to_owned());
        }
        let uncovered = || summary.uncovered().filter(|_| cases.options.cover_all);
        let short_label = || {
            labels.iter().find_map(|label| {
                let (name, seen) = (&label.name, summary.labelled(&label.name));
                let (share, wanted) = (percent(seen, passed), 100.0 * label.share);
                let short = (seen as f64 / passed as f64) < label.share;
                short.then(|| format!("{share} of cases are {name:?}, and {wanted:.1}% must be"))
            })
        };
        let never_overlapped = || {
            let is_alone = |kind, _| self.lacks_overlap(kind, &cases.options, summary);
            let alone = names_of::<C>(summary, is_alone)?;
            Some(format!(
                "{alone} never overlapped a command that changes the state"
            ))
        };
        (self.never_ran(cases, summary))
            .or_else(uncovered)
            .or_else(never_overlapped)
            .or_else(short_label)
    }

    fn never_ran<C: Model>(&self, cases: &Cases<C>, summary: &Summary) -> Option<String> {
        let Some(&(first, _)) = self.unreachable.first() else {
            let is_idle = |kind, runs| runs == 0 && !self.switched_off.contains(&kind);
            let idle =
                names_of::<C>(summary, is_idle).filter(|_| needs_every_kind(cases, summary))?;
            let last = self.last_inconclusive.as_ref()?;
            return Some(format!(
                "{idle} never ran in a case that passed. In the last, {last}"
            ));
        };
        let sentences = self.unreachable.iter().map(|(kind, obstacle)| {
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
}

/// The names of the kinds that meet `test`, given their runs, if any does.
fn names_of<C: Model>(summary: &Summary, test: impl Fn(Kind, u64) -> bool) -> Option<String> {
    let kinds = summary.every_kind::<C>().into_iter();
    let kinds = kinds.filter(|&(kind, runs)| test(kind, runs));
    let names = Vec::from_iter(kinds.map(|(kind, _)| kind.name_in::<C>()));
    (!names.is_empty()).then(|| names.join(", "))
}
