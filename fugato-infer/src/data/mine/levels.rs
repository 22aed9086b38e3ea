//! Finds the data invariants of a log: of all its states, then of each event type, then of
//! each edge. Each group of steps inherits the invariants of the wider one, so that a rare
//! edge has some too.

use std::collections::BTreeMap;

use super::evidence::Level;
use super::group::Group;
use super::timeline::Timeline;
use super::upstream::Upstream;
use crate::data::constraint::Constraint;
use crate::data::gaps::Gaps;
use crate::data::model::DataModel;
use crate::log::Log;
use crate::machine::Machine;

/// `paths` gives, for each trace, the edge of each event.
pub(crate) fn infer_data(log: &Log, machine: &Machine, paths: &[Vec<u32>]) -> DataModel {
    let timeline = Timeline::new(log);
    let all = Vec::from_iter(timeline.moments_with_state());
    let everywhere = Group::mine(&timeline, Level::Log, &all, &[]);
    drop(all);
    let starts = Vec::from_iter(timeline.starts().filter(|&it| timeline.has_state(it)));
    let initial = Group::mine(&timeline, Level::Type, &starts, &[&everywhere]);

    let mut by_edge = vec![Vec::new(); machine.edges.len()];
    for (path, start) in paths.iter().zip(timeline.starts()) {
        for (&edge, moment) in path.iter().zip(start + 1..) {
            if timeline.has_state(moment) {
                by_edge[edge as usize].push(moment);
            }
        }
    }
    let upstream = Upstream::new(&timeline, machine, &by_edge, &starts);
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for edge in (0..by_edge.len()).filter(|&edge| !by_edge[edge].is_empty()) {
        let symbol = machine.edges[edge].symbol;
        by_type.entry(symbol).or_default().push(edge);
    }
    let mut edges = vec![Constraint::default(); by_edge.len()];
    for of_type in by_type.into_values() {
        let mut moments = Vec::from_iter(of_type.iter().flat_map(|&it| &by_edge[it]).copied());
        moments.sort();
        let shared = Group::mine(&timeline, Level::Type, &moments, &[&everywhere]);
        for &edge in &of_type {
            let level = Level::Edge(edge, &upstream);
            let mine = || Group::mine(&timeline, level, &by_edge[edge], &[&everywhere, &shared]);
            let own = (of_type.len() > 1).then(mine);
            edges[edge] = own.as_ref().unwrap_or(&shared).constraint(&timeline);
        }
    }
    let domains = timeline.domains();
    let invariants = everywhere.constraint(&timeline).invariants().to_vec();
    let mut data = DataModel {
        everywhere: Constraint::new(invariants, [""; 0]),
        initial: initial.constraint(&timeline),
        edges,
        gaps: Gaps::of(log, &domains),
        domains,
    };
    data.inherit(machine, false);
    data
}
