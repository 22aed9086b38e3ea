//! The passes of the shrinker, in the order that they run.

use super::edit::Edit;
use super::explore::Explore;
use super::view::View;
use super::{delete, explore, lanes, lists, luck, rewrite, values, waypoints};

pub(super) const PASSES: &[Pass] = &[
    opening("run the branches in sequence", lanes::serialize_all),
    opening(
        "keep what shares a value with the last",
        delete::keep_related,
    ),
    opening("keep a suffix", delete::keep_suffix),
    opening("drop a kind", delete::drop_kind).resuming(Resume::SameEdit),
    opening("drop chunks", delete::drop_chunks).resuming(Resume::SameEdit),
    cheap("drop one", delete::drop_one),
    cheap("take a command out of its branch", lanes::serialize_one),
    cheap("race a command with itself", lanes::against_itself),
    cheap("simplest values", values::simplest),
    costly("shortcut", explore::shortcuts, 4),
    costly("merge amounts", rewrite::merge_amounts, 6),
    costly("lower the start and drop", rewrite::lower_start_and_drop, 8),
    costly("drop two", delete::drop_two, 10),
    costly("drop a span", delete::drop_span, 3),
    costly("equate and drop", rewrite::equate_and_drop, 8),
    costly("re-point and drop", rewrite::repoint_and_drop, 8),
    costly("mirror and drop", rewrite::mirror_and_drop, 6),
    costly("raise and drop", rewrite::raise_and_drop, 5),
    costly("replace two by one", explore::replace_two, 6),
    polish("merge lists", lists::merge),
    polish("shorten lists", lists::shorten).resuming(Resume::SameEdit),
    polish("clear chunks of numbers", values::clear_chunks).resuming(Resume::SameEdit),
    polish("sort neighbours", rewrite::sort_neighbours),
    polish("move an amount", values::move_amount),
    polish("lower values", values::lower),
    polish("lift a part", lists::lift),
    polish("close gaps", values::close_gaps),
    polish("renumber variables", values::renumber),
    polish("exchange values", values::exchange),
    // Only once no amount is larger than it need be.
    costly("shift and drop", rewrite::shift_and_drop, 6).in_tier(Tier::Polish),
    polish("drop the last", delete::drop_last),
    unranked("look sooner", explore::look_sooner).in_tier(Tier::Polish),
    unranked("random edits", luck::random_edits).in_tier(Tier::Polish),
];

/// For a walk of a `ROUTED` model, whose replay bridges what an edit leaves out.
pub(super) const ROUTED_PASSES: &[Pass] = &[
    cheap("go straight to the last", waypoints::only_last),
    cheap("bridge chunks", waypoints::chunks).resuming(Resume::SameEdit),
    cheap("bridge a detour", waypoints::detour),
    cheap("simplest values", values::simplest),
    unranked("another way to the same place", waypoints::same_place),
    unranked("keep one or two waypoints", waypoints::few),
    costly("merge amounts", rewrite::merge_amounts, 6),
    costly("lower the start and drop", rewrite::lower_start_and_drop, 8),
    costly("drop two", delete::drop_two, 3),
    costly("drop a span", delete::drop_span, 3),
    costly("equate and drop", rewrite::equate_and_drop, 8),
    costly("re-point and drop", rewrite::repoint_and_drop, 8),
    costly("raise and drop", rewrite::raise_and_drop, 5),
    unranked("every shorter walk", waypoints::every_shorter),
    polish("shorten lists", lists::shorten).resuming(Resume::SameEdit),
    polish("clear chunks of numbers", values::clear_chunks).resuming(Resume::SameEdit),
    polish("move an amount", values::move_amount),
    polish("lower values", values::lower),
    polish("lift a part", lists::lift),
    polish("close gaps", values::close_gaps),
    polish("renumber variables", values::renumber),
    polish("exchange values", values::exchange),
    polish("drop the last", delete::drop_last),
];

pub(super) struct Pass {
    pub name: &'static str,
    pub tier: Tier,
    pub resume: Resume,
    /// If set, the model ranks the edits and only this many are offered for
    /// every six commands.
    pub quota: Option<usize>,
    pub edits: Edits,
}

/// The edits to try at one spot, or `None` past the last spot.
type Edits = fn(&View, &dyn Explore, Spot) -> Option<Vec<Edit>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    /// Large cuts, made once.
    Opening,
    /// Repeated until none helps.
    Cheap,
    /// Ways out of a local minimum, tried once for each sequence of kinds.
    Costly,
    /// Simpler values and order. Any gain leads back to the cheap passes.
    Polish,
}

impl Tier {
    pub fn start(self, passes: &[Pass]) -> usize {
        let first = passes.iter().position(|pass| pass.tier == self);
        first.unwrap_or(passes.len())
    }
}

/// Where the search goes on after an edit of a pass has succeeded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resume {
    /// What came after the deleted commands has moved into their place.
    SameEdit,
    SameSpot,
    NextPass,
    CheapPasses,
}

/// A place in a pass, such as one command or one value.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub position: usize,
    pub depth: Depth,
}

/// How hard to look for a simpler value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// It was looked at before, and only other values have changed.
    Glance,
    Probe,
    /// An edit at this spot has just succeeded.
    Search,
}

impl Spot {
    /// For a pass over chunks: a power of two that halves from spot to spot.
    pub fn chunk_size(self) -> Option<usize> {
        (1usize << 30).checked_shr(self.position as u32)
    }

    /// For a pass with a single spot.
    pub fn only(self) -> Option<()> {
        (self.position == 0).then_some(())
    }
}

impl Pass {
    const fn new(name: &'static str, tier: Tier, resume: Resume, edits: Edits) -> Self {
        Self {
            name,
            tier,
            resume,
            quota: None,
            edits,
        }
    }

    const fn in_tier(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    const fn resuming(self, resume: Resume) -> Self {
        Self { resume, ..self }
    }
}

const fn opening(name: &'static str, edits: Edits) -> Pass {
    Pass::new(name, Tier::Opening, Resume::NextPass, edits)
}

const fn cheap(name: &'static str, edits: Edits) -> Pass {
    Pass::new(name, Tier::Cheap, Resume::SameSpot, edits)
}

const fn costly(name: &'static str, edits: Edits, quota: usize) -> Pass {
    Pass {
        quota: Some(quota),
        ..Pass::new(name, Tier::Costly, Resume::CheapPasses, edits)
    }
}

/// A costly pass that orders and limits its own edits.
const fn unranked(name: &'static str, edits: Edits) -> Pass {
    Pass::new(name, Tier::Costly, Resume::CheapPasses, edits)
}

const fn polish(name: &'static str, edits: Edits) -> Pass {
    Pass::new(name, Tier::Polish, Resume::SameSpot, edits)
}
