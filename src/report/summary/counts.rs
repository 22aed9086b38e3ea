//! The counts of what a check ran.

use std::mem::{replace, take};

use fugato_core::runner::Kind;

use super::coverage::Coverage;
use crate::{Commands, Model};

/// The most names that are all shown.
pub(super) const MAX_NAMES: usize = 40;

/// What a check ran. It displays as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    cases: u64,
    pub(crate) inconclusive: u64,
    pub(crate) overlaps: u64,
    pub(super) kinds: Vec<Row>,
    /// For a `ROUTED` model, the index in `kinds` of each kind's name.
    pub(super) rows_by_kind: Vec<usize>,
    /// Every kind of each nested model that has been met, with its runs.
    nested: Vec<(Kind, u64)>,
    pub(super) labels: Vec<(String, u64)>,
    pub(super) coverage: Coverage,
}

/// The counts of the kinds that have one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub name: String,
    pub runs: u64,
    pub rejections: u64,
}

impl Row {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            runs: 0,
            rejections: 0,
        }
    }

    pub fn title(&self) -> &str {
        if self.name.is_empty() {
            "(unnamed)"
        } else {
            &self.name
        }
    }
}

impl Summary {
    pub(crate) fn new<'a, C: Model>(labels: impl Iterator<Item = &'a str>) -> Self {
        Self {
            kinds: C::NAMES.iter().copied().map(Row::new).collect(),
            labels: labels.map(|label| (label.to_owned(), 0)).collect(),
            ..Self::default()
        }
    }

    /// Asks the model what there is to run and to cover, before the first case.
    pub(crate) fn begin<C: Model>(&mut self, initial: &C::State) {
        self.coverage = Coverage::new(C::landmarks(initial));
        if C::ROUTED {
            let each = || (0..C::kinds(initial)).map(|kind| C::name(initial, kind));
            let mut names = Vec::from_iter(each());
            names.sort_unstable();
            names.dedup();
            self.rows_by_kind = each()
                .map(|name| names.partition_point(|other| *other < name))
                .collect();
            self.kinds = names.into_iter().map(Row::new).collect();
        }
    }

    /// Counts a case that passed, and for each label whether it applies.
    pub(crate) fn add<C: Model>(
        &mut self,
        commands: &Commands<C>,
        labels: impl Iterator<Item = bool>,
    ) {
        self.cases += 1;
        for ((_, count), applies) in self.labels.iter_mut().zip(labels) {
            *count += u64::from(applies);
        }
        self.coverage
            .add(commands.as_slice().iter().map(Model::kind));
        for (_, kind) in commands.nested_kinds() {
            self.add_nested(kind, 1);
        }
        if C::NAMES.is_empty() && !C::ROUTED {
            return self.add_by_name(commands);
        }
        let row = |kind: usize| match C::ROUTED {
            true => self.rows_by_kind[kind],
            false => kind,
        };
        for command in commands.as_slice() {
            self.kinds[row(command.kind())].runs += 1;
        }
        for &(kind, rejections) in commands.rejections() {
            self.kinds[row(kind)].rejections += rejections;
        }
    }

    fn add_nested(&mut self, kind: Kind, runs: u64) {
        match self.nested.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, total)) => *total += runs,
            None => {
                let runs_of = |sibling| if sibling == kind { runs } else { 0 };
                self.nested
                    .extend(kind.siblings().map(|it| (it, runs_of(it))));
            }
        }
    }

    /// Each of the model's `NAMES`, and then each nested model's, with its runs.
    pub(crate) fn every_kind<C: Model>(&self) -> Vec<(Kind, u64)> {
        let own = Kind::of::<C>(0).siblings();
        let mut kinds = Vec::from_iter(own.map(|kind| (kind, self.runs(C::NAMES[kind.index]))));
        for &(kind, runs) in &self.nested {
            // A model may nest itself.
            match kind.is_of::<C>() {
                true => kinds[kind.index].1 += runs,
                false => kinds.push((kind, runs)),
            }
        }
        kinds
    }

    pub(crate) fn has_landmarks(&self) -> bool {
        !self.coverage.is_empty()
    }

    /// For a model whose kinds depend on the state. Those on offer along the way
    /// are listed too, so that one that never ran shows.
    fn add_by_name<C: Model>(&mut self, commands: &Commands<C>) {
        let mut state = commands.initial_state().clone();
        for command in commands.as_slice() {
            for kind in C::offered(&state) {
                self.row_mut(C::name(&state, kind)).runs += u64::from(kind == command.kind());
            }
            command.next_state(&mut state);
        }
    }

    /// Moves the counts of the cases that passed into a summary of their own.
    pub(crate) fn take(&mut self) -> Self {
        let is_needed =
            |kind: &&mut Row| self.rows_by_kind.is_empty() || kind.runs + kind.rejections > 0;
        let kinds = self.kinds.iter_mut().filter(is_needed);
        Self {
            cases: take(&mut self.cases),
            kinds: kinds
                .map(|kind| replace(kind, Row::new(&kind.name)))
                .collect(),
            labels: (self.labels.iter_mut())
                .map(|(_, count)| (String::new(), take(count)))
                .collect(),
            nested: take(&mut self.nested),
            coverage: self.coverage.take(),
            ..Self::default()
        }
    }

    /// Adds the counts that [`take`](Self::take) gave on another thread.
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.cases += other.cases;
        (self.labels.iter_mut().zip(&other.labels))
            .for_each(|((_, own), (_, other))| *own += other);
        self.coverage.absorb(&other.coverage);
        for &(kind, runs) in &other.nested {
            self.add_nested(kind, runs);
        }
        for kind in &other.kinds {
            let row = self.row_mut(&kind.name);
            row.runs += kind.runs;
            row.rejections += kind.rejections;
        }
    }

    /// What `cover_all` finds missing.
    pub(crate) fn uncovered(&self) -> Option<String> {
        if self.coverage.is_empty() {
            let own = self.kinds.iter().filter(|kind| kind.runs == 0);
            let nested = self.nested.iter().filter(|(_, runs)| *runs == 0);
            let nested = Vec::from_iter(nested.map(|(kind, _)| kind.to_string()));
            let idle = list_names(
                own.map(Row::title).chain(nested.iter().map(String::as_str)),
                MAX_NAMES,
            );
            return (!idle.is_empty()).then(|| format!("{idle} never ran"));
        }
        let gaps = Vec::from_iter(self.coverage.groups().filter_map(|group| {
            let (covered, total) = self.coverage(group);
            let names = list_names(self.missed(group), MAX_NAMES);
            (covered < total).then(|| format!("{} of {total} {group} ({names})", total - covered))
        }));
        (!gaps.is_empty()).then(|| format!("it missed {}", gaps.join(", ")))
    }

    /// In a concurrent check, the runs in which calls really overlapped.
    #[must_use]
    pub fn overlaps(&self) -> u64 {
        self.overlaps
    }

    /// The number of cases that passed.
    #[must_use]
    pub fn cases(&self) -> u64 {
        self.cases
    }

    /// The number of cases that were [set aside](crate::Fault::inconclusive).
    #[must_use]
    pub fn inconclusive(&self) -> u64 {
        self.inconclusive
    }

    /// The number of commands in the cases that passed.
    #[must_use]
    pub fn commands(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.runs).sum()
    }

    /// The name of each kind of command. Kinds of one name count as one, and so do
    /// those whose name is empty.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter().map(|kind| kind.name.as_str())
    }

    /// How many commands of this kind ran; 0 for an unknown name.
    #[must_use]
    pub fn runs(&self, kind: &str) -> u64 {
        self.kind(kind).map_or(0, |kind| kind.runs)
    }

    /// How many draws of this kind were impossible or not `valid`. They are not
    /// counted for a model whose kinds depend on the state.
    #[must_use]
    pub fn rejections(&self, kind: &str) -> u64 {
        self.kind(kind).map_or(0, |kind| kind.rejections)
    }

    /// How many cases had this [label](crate::Check::label).
    #[must_use]
    pub fn labelled(&self, label: &str) -> u64 {
        let found = self.labels.iter().find(|(name, _)| name == label);
        found.map_or(0, |(_, count)| *count)
    }

    /// How many [landmarks](Model::landmarks) of this group were covered, and how
    /// many there are; `(0, 0)` for an unknown group.
    #[must_use]
    pub fn coverage(&self, group: &str) -> (usize, usize) {
        let total = self.coverage.of(group).count();
        (total - self.missed(group).count(), total)
    }

    /// The names of this group's [landmarks](Model::landmarks) that were not covered.
    pub fn missed<'a>(&'a self, group: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        (self.coverage.of(group)).filter_map(|(name, covered)| (!covered).then_some(name))
    }

    fn kind(&self, name: &str) -> Option<&Row> {
        self.row(name).ok().map(|index| &self.kinds[index])
    }

    /// The row of a name, which is added if it is new.
    fn row_mut(&mut self, name: &str) -> &mut Row {
        let index = self.row(name).unwrap_or_else(|index| {
            self.kinds.insert(index, Row::new(name));
            index
        });
        &mut self.kinds[index]
    }

    /// The index of a name, or where it would go. Names are sorted where there can be many.
    fn row(&self, name: &str) -> Result<usize, usize> {
        let kinds = &self.kinds;
        let found = kinds.binary_search_by(|kind| kind.name.as_str().cmp(name));
        found.or_else(|index| kinds.iter().position(|kind| kind.name == name).ok_or(index))
    }
}

/// The first `most` names, and the number of the others.
pub(super) fn list_names<'a>(mut names: impl Iterator<Item = &'a str>, most: usize) -> String {
    let shown = Vec::from_iter(names.by_ref().take(most)).join(", ");
    match names.count() {
        0 => shown,
        others => format!("{shown} and {others} more"),
    }
}
