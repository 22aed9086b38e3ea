use std::fmt::{self, Display};

use crate::report::count;
use crate::{Commands, Model};

/// What a check ran. It displays as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    cases: u64,
    inconclusive: u64,
    overlaps: u64,
    kinds: Vec<Kind>,
    labels: Vec<(String, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Kind {
    name: String,
    runs: u64,
    rejections: u64,
}

impl Kind {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            runs: 0,
            rejections: 0,
        }
    }
}

impl Summary {
    pub(crate) fn new<'a, C: Model>(labels: impl Iterator<Item = &'a str>) -> Self {
        Self {
            kinds: C::NAMES.iter().copied().map(Kind::new).collect(),
            labels: labels.map(|label| (label.to_owned(), 0)).collect(),
            ..Self::default()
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
        if C::NAMES.is_empty() {
            return self.add_by_name(commands);
        }
        for command in commands.as_slice() {
            self.kinds[command.kind()].runs += 1;
        }
        for &(kind, rejections) in commands.__rejected() {
            self.kinds[kind].rejections += rejections;
        }
    }

    /// For a model whose kinds depend on the state. Those on offer along the way
    /// are listed too, so that one that never ran shows.
    fn add_by_name<C: Model>(&mut self, commands: &Commands<C>) {
        let mut state = commands.initial_state().clone();
        for command in commands.as_slice() {
            for kind in C::offered(&state) {
                let name = C::name(&state, kind);
                let found = self
                    .kinds
                    .binary_search_by(|known| known.name.as_str().cmp(name));
                let index = found.unwrap_or_else(|index| {
                    self.kinds.insert(index, Kind::new(name));
                    index
                });
                self.kinds[index].runs += u64::from(kind == command.kind());
            }
            command.next_state(&mut state);
        }
    }

    pub(crate) fn add_inconclusive(&mut self) {
        self.inconclusive += 1;
    }

    pub(crate) fn add_overlaps(&mut self, runs: u64) {
        self.overlaps += runs;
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

    /// The name of each kind of command.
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

    fn kind(&self, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }
}

pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.commands();
        write!(
            f,
            "{} passed, with {}",
            count(self.cases, "case"),
            count(total, "command")
        )?;
        if self.overlaps > 0 {
            write!(f, "; calls overlapped in {}", count(self.overlaps, "run"))?;
        }
        if self.inconclusive > 0 {
            write!(f, "; {} inconclusive", self.inconclusive)?;
        }
        let names = self
            .kinds()
            .chain(self.labels.iter().map(|(name, _)| name.as_str()));
        let width = names.map(|name| name.chars().count()).fold(7, usize::max);

        write!(
            f,
            "\n\n{:width$} {:>10} {:>7} {:>10}",
            "command", "runs", "share", "rejected"
        )?;
        for Kind {
            name,
            runs,
            rejections,
        } in &self.kinds
        {
            write!(
                f,
                "\n{name:width$} {runs:10} {:>7} {rejections:10}",
                percent(*runs, total)
            )?;
        }
        if !self.labels.is_empty() {
            write!(f, "\n\n{:width$} {:>10} {:>7}", "label", "cases", "share")?;
        }
        self.labels.iter().try_for_each(|(name, cases)| {
            write!(
                f,
                "\n{name:width$} {cases:10} {:>7}",
                percent(*cases, self.cases)
            )
        })
    }
}
