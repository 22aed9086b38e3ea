//! What a pass is, and what it is given.

use std::cell::Cell;
use std::ops::Range;

use crate::explore::Explore;
use crate::replay::{Edit, View};

/// The most edits that a pass over pairs of commands proposes.
pub(super) const MAX_EDITS: usize = 600;

#[derive(Clone, Copy)]
pub(in crate::shrink) struct Pass {
    pub name: &'static str,
    pub tier: Tier,
    pub resume: Resume,
    /// If set, the model ranks the edits, and only this many are offered for
    /// every six commands.
    pub quota: Option<usize>,
    pub serves: Serves,
    pub edits: Edits,
}

/// How a pass proposes edits.
#[derive(Clone, Copy)]
pub(in crate::shrink) enum Edits {
    /// All at once.
    Once(fn(&Context<'_>) -> Vec<Edit>),
    /// For one position after another, such as a command or a value. `None` is past the last.
    Each(fn(&Context<'_>, usize) -> Option<Vec<Edit>>),
}

/// Which sequences a pass is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::shrink) enum Serves {
    All,
    /// The walks of a `ROUTED` model, whose replay bridges what an edit leaves out.
    Walks,
    Others,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::shrink) enum Tier {
    /// Large cuts, made once.
    Opening,
    /// Repeated until none helps.
    Cheap,
    /// Ways out of a local minimum, tried once for each sequence of kinds.
    Costly,
    /// Simpler values and order. Any gain leads back to the cheap passes.
    Polish,
}

/// Where the search goes on after an edit of a pass has succeeded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::shrink) enum Resume {
    /// What came after the deleted commands has moved into their place.
    SameEdit,
    SamePosition,
    NextPass,
    CheapPasses,
}

/// How hard to look for a simpler value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::shrink) enum Depth {
    /// It was looked at before, and only other values have changed.
    Glance,
    Probe,
    /// An edit at this position has just succeeded.
    Search,
}

pub(in crate::shrink) struct Context<'a> {
    /// The failing sequence.
    pub view: &'a View,
    pub model: &'a dyn Explore,
    pub depth: Depth,
    /// The first and last of the starts that the latest search for a detour covered.
    pub searched: &'a Cell<(usize, usize)>,
}

impl Pass {
    /// The edits at a position, or `None` past the last.
    pub fn edits_at(&self, context: &Context<'_>, position: usize) -> Option<Vec<Edit>> {
        match self.edits {
            Edits::Once(edits) => (position == 0).then(|| edits(context)),
            Edits::Each(edits) => edits(context, position),
        }
    }

    pub fn applies(&self, is_walk: bool) -> bool {
        self.serves == Serves::All || (self.serves == Serves::Walks) == is_walk
    }
}

/// For a pass over chunks: a power of two that halves from position to position.
pub(super) fn chunk_size(position: usize) -> Option<usize> {
    (1usize << 30).checked_shr(position as u32)
}

/// Pairs of commands to work on, closest first.
pub(super) fn pairs(commands: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let Range { start, end } = commands;
    let at_gap = move |gap| {
        (start..end - gap)
            .rev()
            .map(move |first| (first, first + gap))
    };
    (1..commands.len()).flat_map(at_gap)
}
