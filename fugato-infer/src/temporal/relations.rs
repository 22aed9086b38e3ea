//! The ways in which two event types can be ordered.

use std::fmt::{self, Display};

/// How two event types are ordered in every trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Every event of the first type has a later one of the second.
    AlwaysFollowedBy,
    /// No event of the first type has a later one of the second.
    NeverFollowedBy,
    /// Every event of the second type has an earlier one of the first.
    AlwaysPrecedes,
    /// The types are of two processes and share a trace, and no two of their events are
    /// ever ordered.
    AlwaysConcurrent,
    /// The types are of two processes and share a trace, and all their events are ordered.
    NeverConcurrent,
}

impl Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AlwaysFollowedBy => "AFby",
            Self::NeverFollowedBy => "NFby",
            Self::AlwaysPrecedes => "AP",
            Self::AlwaysConcurrent => "ACwith",
            Self::NeverConcurrent => "NCwith",
        })
    }
}

/// An invariant about the order of events. It displays as Synoptic's three words, with
/// tabs between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporal<'a> {
    /// An event type, or `None` for the start of a trace.
    pub first: Option<&'a str>,
    /// How they are ordered.
    pub order: Order,
    /// An event type.
    pub second: &'a str,
}

impl Display for Temporal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.first.unwrap_or("INITIAL");
        write!(f, "{first}\t{}\t{}", self.order, self.second)
    }
}

/// An invariant as [`Temporal`] has it, with the types by their indices.
#[derive(Clone, Copy)]
pub(crate) struct Relation {
    pub first: Option<usize>,
    pub order: Order,
    pub second: usize,
}

impl Relation {
    pub fn named(self, types: &[String]) -> Temporal<'_> {
        Temporal {
            first: self.first.map(|it| types[it].as_str()),
            order: self.order,
            second: &types[self.second],
        }
    }
}
