//! The passes of the shrinker, in the order that they run.

use super::pass::Edits::{self, Each, Once};
use super::pass::Resume::{self, SameEdit};
use super::pass::Serves::{self, All, Others, Walks};
use super::pass::{Pass, Tier};
use super::{branches, change, delete, lists, mutate, replace, values, waypoints};

#[rustfmt::skip]
pub(in crate::shrink) const PASSES: &[Pass] = &[
    opening(Others, "run the branches in sequence", Once(branches::serialize_all)),
    opening(Others, "keep what shares a value with the last", Once(delete::keep_related)),
    opening(Others, "keep a suffix", Once(delete::keep_suffix)),
    opening(Others, "drop a kind", Once(delete::drop_kind)).resuming(SameEdit),
    opening(Others, "drop chunks", Each(delete::drop_chunks)).resuming(SameEdit),

    cheap(Walks, "go straight to the last", Once(waypoints::only_last)),
    cheap(Walks, "bridge chunks", Each(waypoints::chunks)).resuming(SameEdit),
    cheap(Walks, "bridge a detour", Each(waypoints::detour)),
    cheap(Others, "drop one", Each(delete::drop_one)),
    cheap(Others, "take a command out of its branch", Each(branches::serialize_one)),
    cheap(Others, "race a command with itself", Each(branches::against_itself)),
    cheap(All, "simplest values", Each(values::simplest)),

    costly(Walks, "another way to the same place", Once(waypoints::same_place)),
    costly(Walks, "keep one or two waypoints", Once(waypoints::few)),
    costly(Others, "shortcut", Once(replace::shortcuts)).ranked(4),
    costly(Others, "drop two", Once(delete::drop_two)).ranked(10),
    costly(Walks, "drop two", Once(delete::drop_two)).ranked(3),
    costly(All, "drop a span", Once(delete::drop_span)).ranked(3),
    costly(All, "change and drop", Each(change::change_and_drop)).ranked(12),
    costly(Walks, "every shorter walk", Once(waypoints::every_shorter)),

    polish(Others, "merge lists", Each(lists::merge)),
    polish(All, "shorten lists", Each(lists::shorten)).resuming(SameEdit),
    polish(All, "clear chunks of numbers", Each(values::clear_chunks)).resuming(SameEdit),
    polish(Others, "sort neighbours", Each(replace::sort_neighbours)),
    polish(All, "move an amount", Each(values::move_amount)),
    polish(All, "lower values", Each(values::lower)),
    polish(All, "lift a part", Each(lists::lift)),
    polish(All, "close gaps", Each(values::close_gaps)),
    polish(All, "renumber variables", Once(values::renumber)),
    polish(All, "exchange values", Each(values::exchange)),
    polish(All, "drop the last", Once(delete::drop_last)),
    costly(Others, "look sooner", Once(replace::look_sooner)).late(),
    costly(Others, "random edits", Once(mutate::random_edits)).late(),
];

const fn opening(serves: Serves, name: &'static str, edits: Edits) -> Pass {
    Pass {
        name,
        tier: Tier::Opening,
        resume: Resume::NextPass,
        quota: None,
        serves,
        edits,
    }
}

const fn cheap(serves: Serves, name: &'static str, edits: Edits) -> Pass {
    opening(serves, name, edits)
        .in_tier(Tier::Cheap)
        .resuming(Resume::SamePosition)
}

const fn costly(serves: Serves, name: &'static str, edits: Edits) -> Pass {
    opening(serves, name, edits)
        .in_tier(Tier::Costly)
        .resuming(Resume::CheapPasses)
}

const fn polish(serves: Serves, name: &'static str, edits: Edits) -> Pass {
    cheap(serves, name, edits).in_tier(Tier::Polish)
}

impl Pass {
    const fn in_tier(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    /// For a costly pass that waits until the values are polished.
    const fn late(self) -> Self {
        self.in_tier(Tier::Polish)
    }

    const fn resuming(self, resume: Resume) -> Self {
        Self { resume, ..self }
    }

    const fn ranked(self, quota: usize) -> Self {
        Self {
            quota: Some(quota),
            ..self
        }
    }
}
