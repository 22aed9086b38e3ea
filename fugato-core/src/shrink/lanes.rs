//! Passes that make a sequence less parallel.

use super::edit::Edit;
use super::explore::Explore;
use super::passes::Spot;
use super::view::View;

/// Runs everything in sequence: the bug may not be a race at all.
pub(super) fn serialize_all(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let part = view.trace.parallel();
    spot.only().filter(|()| !part.is_empty())?;
    Some(vec![
        part.fold(Edit::exact(), |edit, index| edit.in_lane(index, 0)),
    ])
}

/// Moves a branch's first command to the prefix or its last to the suffix, or
/// joins it to an earlier branch.
pub(super) fn serialize_one(view: &View, _: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let part = view.trace.parallel();
    let lane = u8::try_from(spot.position + 1).ok()?;
    part.clone()
        .find(|&index| view.record(index).lane >= lane)?;
    let own = Vec::from_iter(
        part.clone()
            .filter(|&index| view.record(index).lane == lane),
    );
    let moves = [(own.first(), part.start), (own.last(), part.end - 1)];
    let moved = moves
        .into_iter()
        .filter_map(|(from, to)| Some(Edit::exact().in_lane(*from?, 0).moving(*from?, to)));
    let join = |earlier| {
        own.iter()
            .fold(Edit::exact(), |edit, &index| edit.in_lane(index, earlier))
    };
    Some(moved.chain((1..lane).map(join)).collect())
}

/// Keeps one command of the branches, in two of them: alone, and after the prefix. A command
/// that is not atomic often shows that against itself, with less to set up.
pub(super) fn against_itself(view: &View, model: &dyn Explore, spot: Spot) -> Option<Vec<Edit>> {
    let part = view.trace.parallel();
    let index = part.clone().nth(spot.position)?;
    if !model.invents() || part.len() < 2 || view.len() == 2 {
        return None;
    }
    let (first, record) = (part.start, view.record(index));
    let pair = Edit::nearest()
        .put(first, record.clone())
        .put(first + 1, record.clone())
        .in_lane(first, 1)
        .in_lane(first + 1, 2)
        .without_all(first + 2..view.len() + 1);
    Some(vec![pair.clone().without_all(1..first), pair])
}
