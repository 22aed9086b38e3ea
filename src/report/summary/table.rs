//! The text of a summary.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use super::counts::{MAX_NAMES, Row, list_names};
use crate::Summary;
use crate::text::numbers::{count, percent};

/// With more than `MAX_NAMES`, a table keeps this many that ran most, and this many that ran least.
const TOP_ROWS: usize = 20;
const BOTTOM_ROWS: usize = 10;
/// The most landmarks that a group's row names.
const MAX_MISSED: usize = 5;

impl Summary {
    /// The rows above the gap in the table, those in it, and those below it.
    fn rows(&self) -> (Vec<&Row>, Vec<&Row>, Vec<&Row>) {
        let (mut top, unnamed): (Vec<_>, Vec<_>) =
            self.kinds.iter().partition(|kind| !kind.name.is_empty());
        if top.len() <= MAX_NAMES || self.rows_by_kind.is_empty() {
            return (top, Vec::new(), unnamed);
        }
        top.sort_by_key(|kind| Reverse(kind.runs));
        let mut bottom = top.split_off(top.len() - BOTTOM_ROWS);
        bottom.extend(unnamed);
        let hidden = top.split_off(TOP_ROWS);
        (top, hidden, bottom)
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.commands();
        write!(
            f,
            "{} passed, with {}",
            count(self.cases(), "case"),
            count(total, "command")
        )?;
        if self.overlaps() > 0 {
            write!(f, "; calls overlapped in {}", count(self.overlaps(), "run"))?;
        }
        if self.inconclusive() > 0 {
            write!(f, "; {} inconclusive", self.inconclusive())?;
        }
        let (top, hidden, bottom) = self.rows();
        let names = (top.iter().chain(&bottom).map(|kind| kind.title()))
            .chain(self.labels.iter().map(|(name, _)| name.as_str()))
            .chain(self.coverage.groups());
        let width = names.map(|name| name.chars().count()).fold(7, usize::max);

        write!(
            f,
            "\n\n{:width$} {:>10} {:>7} {:>10}",
            "command", "runs", "share", "rejected"
        )?;
        let row = |f: &mut fmt::Formatter<'_>, kind: &Row| {
            let (name, share) = (kind.title(), percent(kind.runs, total));
            write!(
                f,
                "\n{name:width$} {:10} {share:>7} {:10}",
                kind.runs, kind.rejections
            )
        };
        top.iter().try_for_each(|kind| row(f, kind))?;
        if !hidden.is_empty() {
            let idle = hidden.iter().filter(|kind| kind.runs == 0).count();
            write!(f, "\n… {} more, of which {idle} never ran …", hidden.len())?;
        }
        bottom.iter().try_for_each(|kind| row(f, kind))?;

        if !self.coverage.is_empty() {
            write!(
                f,
                "\n\n{:width$} {:>10} {:>7} {:>10}  missed",
                "group", "covered", "total", "share"
            )?;
        }
        for group in self.coverage.groups() {
            let (covered, all) = self.coverage(group);
            let share = percent(covered as u64, all as u64);
            write!(f, "\n{group:width$} {covered:10} {all:7} {share:>10}")?;
            if covered < all {
                write!(f, "  {}", list_names(self.missed(group), MAX_MISSED))?;
            }
        }
        if !self.labels.is_empty() {
            write!(f, "\n\n{:width$} {:>10} {:>7}", "label", "cases", "share")?;
        }
        self.labels.iter().try_for_each(|(name, cases)| {
            write!(
                f,
                "\n{name:width$} {cases:10} {:>7}",
                percent(*cases, self.cases())
            )
        })
    }
}
