//! Says what a walk cannot cover, and why.

use rustc_hash::FxHashMap;

use super::remaining::Remaining;
use super::route::{Obstacle, Router};
use crate::error::Error;

use crate::graph::{ElementId, LinkId, Position, Tables};

/// The most elements that a message lists.
const LISTED: usize = 20;

/// What walks from one position can visit.
pub(crate) struct Reach<'a> {
    tables: &'a Tables,
    from: &'a Position,
    closed: &'a FxHashMap<LinkId, Obstacle>,
    /// For each element, whether a path from the start visits it if guards are ignored.
    from_start: Vec<bool>,
    /// The same for paths from this position.
    from_here: Vec<bool>,
    /// The same for legal walks from this position.
    legally: Vec<bool>,
    /// For each element, a closed link that it is or lies behind.
    blockers: Vec<Option<LinkId>>,
}

impl<'a> Reach<'a> {
    pub fn new<'g: 'a>(router: &'a mut Router<'g>, from: &'a Position) -> Result<Self, Error> {
        let (tables, taken) = (router.searcher.tables, router.reachable_links(from)?);
        let mut legally = tables.visited_by((0..taken.len()).filter(|&link| taken[link]));
        let mut from_here = tables.visited_by(tables.downstream(from.vertex));
        if from.vertex != tables.root() {
            (legally[from.vertex], from_here[from.vertex]) = (true, true);
        }
        let closed = &router.searcher.closed;
        // Each link that is still to be followed, with the closed link that it lies behind.
        let mut stack = Vec::from_iter(closed.keys().map(|&link| (link, link)));
        stack.sort_unstable_by(|a, b| b.cmp(a));
        let mut blockers = vec![None; tables.elements.len()];
        while let Some((link, blocker)) = stack.pop() {
            for element in tables.links[link].elements() {
                if !legally[element] && blockers[element].is_none() {
                    blockers[element] = Some(blocker);
                    if element < tables.vertex_count {
                        stack.extend(tables.exits(element).map(|link| (link, blocker)));
                    }
                }
            }
        }
        Ok(Self {
            tables,
            from,
            from_start: tables.visited_by(tables.downstream(tables.root())),
            from_here,
            legally,
            blockers,
            closed,
        })
    }

    /// Whether a script error is what keeps walks from an element.
    pub fn is_behind_a_fault(&self, element: ElementId) -> bool {
        self.blockers[element].is_some_and(|link| self.closed[&link] == Obstacle::Script)
    }

    /// Whether a guard depends on shared variables, in a model that has to be entered anew.
    fn may_need_an_earlier_model(&self, link: LinkId) -> bool {
        let (tables, root) = (self.tables, self.tables.root());
        let is_shared = |guard| tables.scripts.depends_on_shared(guard);
        let first_start = tables.links[tables.first_entry()].to;
        self.from.vertex == root
            && tables.links[link].guard.is_some_and(is_shared)
            && !tables.downstream(first_start).contains(&link)
    }

    /// Why no walk visits an element, unless one does.
    pub fn obstacle(&self, element: ElementId) -> Option<String> {
        let tables = self.tables;
        if self.legally[element] {
            return None;
        }
        if !self.from_start[element] {
            let has_no_source =
                element >= tables.vertex_count && tables.elements[element].link.is_none();
            return Some(match has_no_source {
                true => "it is unreachable: it has no source, and is not the start".into(),
                false => "it is unreachable: no path leads to it from the start".into(),
            });
        }
        let (Some(link), true) = (self.blockers[element], self.from_here[element]) else {
            let here = tables.element(self.from.vertex);
            return Some(format!("there is no way back to it from {here}"));
        };
        let guard = tables.show_guard(link, &self.from.variables);
        let cause = match self.closed[&link] {
            Obstacle::TooManyStates => {
                format!("there are too many states to find a route that opens its {guard}")
            }
            Obstacle::Guard if self.may_need_an_earlier_model(link) => format!(
                "no route from its model's start opens its {guard}; no jump leads there, so a \
                 plan cannot use what other models set"
            ),
            Obstacle::Guard if !guard.is_empty() => format!("no route opens its {guard}"),
            Obstacle::Guard => "no route opens all the guards on the way to it".into(),
            Obstacle::Script => "a script fails there".into(),
        };
        let typo = (tables.links[link].guard).and_then(|it| tables.scripts.never_set(it));
        let cause = cause + &typo.map(|it| format!(": {it}")).unwrap_or_default();
        let behind = tables.links[link].edge.filter(|&edge| edge != element);
        Some(match behind {
            Some(edge) => format!("it lies behind {}, and {cause}", tables.element(edge)),
            None => cause,
        })
    }
}

/// The error for coverage that cannot be completed from `from`. A script that fails on
/// the way is the likelier mistake, so its error comes first.
pub(crate) fn out_of_reach(from: &Position, remaining: &Remaining<'_>) -> Error {
    let (tables, goal) = (remaining.tables, &remaining.goal);
    let mut router = Router::new(tables, 0);
    let reach = match Reach::new(&mut router, from) {
        Ok(reach) => reach,
        Err(error) => return error,
    };
    let items = || remaining.pending_items().map(|item| &goal.items[item]);
    // Each element that is needed, with the reason why a walk does not visit it.
    let (mut missed, mut first_quota) = (Vec::new(), None);
    for item in items() {
        let miss = |&element: &ElementId| Some((element, reach.obstacle(element)?));
        // An item is out of reach only if all of its elements are.
        if let Some(all) = item.elements.iter().map(miss).collect::<Option<Vec<_>>>() {
            missed.extend(all);
            first_quota.get_or_insert(item.quota);
        }
    }
    if missed.is_empty() {
        let reason = "no single walk was found that covers it along with the rest";
        missed.extend(items().map(|item| (item.elements[0], reason.into())));
        first_quota = items().next().map(|item| item.quota);
    }
    let Some(quota) = first_quota.map(|quota| &goal.quotas[quota]) else {
        let location = tables.location(remaining.end.unwrap_or(from.vertex));
        return Error::OutOfReach(format!("{location}: no covering walk comes back here"));
    };
    let location = tables.model_location(quota.model);
    let mut message = format!("{location}: {} cannot be met", quota.text);
    missed.sort();
    missed.dedup();
    // Causes come before their effects.
    missed.sort_by_key(|(_, reason)| reason.starts_with("it lies behind"));
    for (element, reason) in missed.iter().take(LISTED) {
        let element = tables.element(*element);
        message += &match element.model().index() == quota.model {
            true => format!("\n  {element}: {reason}"),
            false => format!("\n  {element} of {}: {reason}", element.model()),
        };
    }
    if missed.len() > LISTED {
        message += &format!("\n  and {} more", missed.len() - LISTED);
    }
    Error::OutOfReach(message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;

    #[test]
    fn giving_up_on_one_guard_is_no_proof_about_another() -> Result<(), Error> {
        let graph = Graph::from_json(
            r#"{"actions": ["n = 0; open = false"], "vertices": [{"id": "a"}], "edges": [
            {"sourceVertexId": "a", "targetVertexId": "a", "guard": "open"},
            {"sourceVertexId": "a", "targetVertexId": "a", "actions": ["n++"]},
            {"sourceVertexId": "a", "targetVertexId": "a", "guard": "n > 1000000",
             "actions": ["open = true"]}]}"#,
        )?;
        let mut router = Router::quick(&graph.0);
        let reach = Reach::new(&mut router, &graph.0.start)?;
        let reason = reach.obstacle(1).unwrap_or_default();
        assert!(reason.contains("too many states"), "{reason}");
        Ok(())
    }
}
