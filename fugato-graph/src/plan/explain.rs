//! Says what a walk cannot cover, and why.

use super::errand::Errand;
use super::router::{Obstacle, Router};
use crate::Error;
use crate::graph::{ElementId, Layout, LinkId, Position};

/// The most elements that a message lists.
const LISTED: usize = 20;

/// What walks from one position can visit.
pub(crate) struct Reach<'a> {
    layout: &'a Layout,
    from: &'a Position,
    router: &'a Router<'a>,
    from_start: Vec<bool>,
    from_here: Vec<bool>,
    legally: Vec<bool>,
    /// For each element, a closed link that it is or lies behind.
    blockers: Vec<Option<LinkId>>,
}

impl<'a> Reach<'a> {
    pub fn new<'g: 'a>(router: &'a mut Router<'g>, from: &'a Position) -> Result<Self, Error> {
        let (layout, taken) = (router.layout, router.survey(from)?);
        let mut legally = layout.visited_by((0..taken.len()).filter(|&link| taken[link]));
        let mut from_here = layout.visited_by(layout.downstream(from.vertex));
        if from.vertex != layout.origin() {
            (legally[from.vertex], from_here[from.vertex]) = (true, true);
        }
        let mut closed = Vec::from_iter(router.closed.keys().map(|&link| (link, link)));
        closed.sort_unstable_by(|a, b| b.cmp(a));
        let mut blockers = vec![None; layout.elements.len()];
        while let Some((link, blocker)) = closed.pop() {
            for element in layout.links[link].elements() {
                if !legally[element] && blockers[element].is_none() {
                    blockers[element] = Some(blocker);
                    let onward = (element < layout.vertex_count).then(|| layout.exits(element));
                    closed.extend(onward.into_iter().flatten().map(|link| (link, blocker)));
                }
            }
        }
        Ok(Self {
            layout,
            from,
            from_start: layout.visited_by(layout.downstream(layout.origin())),
            from_here,
            legally,
            blockers,
            router,
        })
    }

    /// Whether a script error is what keeps walks from an element.
    pub fn is_behind_a_fault(&self, element: ElementId) -> bool {
        self.blockers[element].is_some_and(|link| self.router.closed[&link] == Obstacle::Script)
    }

    /// Whether a guard depends on shared variables, in a model that has to be entered anew.
    fn may_need_an_earlier_model(&self, link: LinkId) -> bool {
        let (layout, origin) = (self.layout, self.layout.origin());
        let is_shared = |guard| layout.scripts.depends_on_shared(guard);
        self.from.vertex == origin
            && layout.links[link].guard.is_some_and(is_shared)
            && !(layout.downstream(layout.links[layout.exits(origin).start].to)).contains(&link)
    }

    /// Why no walk visits an element, unless one does.
    pub fn obstacle(&self, element: ElementId) -> Option<String> {
        let layout = self.layout;
        if self.legally[element] {
            return None;
        }
        if !self.from_start[element] {
            let is_loose =
                element >= layout.vertex_count && layout.elements[element].link.is_none();
            return Some(match is_loose {
                true => "it is unreachable: it has no source, and is not the start".into(),
                false => "it is unreachable: no path leads to it from the start".into(),
            });
        }
        let Some(link) = self.blockers[element].filter(|_| self.from_here[element]) else {
            let here = layout.element(self.from.vertex);
            return Some(format!("there is no way back to it from {here}"));
        };
        let guard = layout.show_guard(link, &self.from.variables);
        let cause = match self.router.closed[&link] {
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
        let typo = (layout.links[link].guard).and_then(|it| layout.scripts.never_set(it));
        let cause = cause + &typo.map(|it| format!(": {it}")).unwrap_or_default();
        Some(
            match layout.links[link].edge.filter(|&edge| edge != element) {
                Some(edge) => format!("it lies behind {}, and {cause}", layout.element(edge)),
                None => cause,
            },
        )
    }
}

/// The error for an errand that cannot be finished from `from`. A script that fails on
/// the way is the likelier mistake, so its error comes first.
pub(crate) fn out_of_reach(from: &Position, errand: &Errand<'_>) -> Error {
    let (layout, goal) = (errand.layout, &errand.goal);
    let mut router = Router::new(layout, 0);
    let reach = match Reach::new(&mut router, from) {
        Ok(reach) => reach,
        Err(error) => return error,
    };
    let mut missed = Vec::new();
    for want in errand.open_wants().map(|want| &goal.wants[want]) {
        let obstacles = want
            .elements
            .iter()
            .map(|&it| Some((it, reach.obstacle(it)?)));
        let obstacles: Option<Vec<_>> = obstacles.collect();
        missed.extend(obstacles.into_iter().flatten().map(|it| (want.quota, it)));
    }
    if missed.is_empty() {
        let reason = "no single walk was found that covers it along with the rest";
        let wants = errand.open_wants().map(|want| &goal.wants[want]);
        missed.extend(wants.map(|want| (want.quota, (want.elements[0], reason.to_owned()))));
    }
    let Some(quota) = missed.first().map(|(quota, _)| &goal.quotas[*quota]) else {
        let place = layout.element(errand.end.unwrap_or(from.vertex)).place();
        return Error::OutOfReach(format!("{place}: no covering walk comes back here"));
    };
    let mut message = format!(
        "{}: {} cannot be met",
        layout.part(quota.model).place(),
        quota.text
    );
    missed.sort_by_key(|(_, (element, _))| *element);
    missed.dedup_by_key(|(_, (element, _))| *element);
    // Causes before their effects.
    missed.sort_by_key(|(_, (_, reason))| reason.starts_with("it lies behind"));
    for (_, (element, reason)) in missed.iter().take(LISTED) {
        let element = layout.element(*element);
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
    use crate::Graph;

    #[test]
    fn giving_up_on_one_guard_is_no_proof_about_another() -> Result<(), Error> {
        let graph = Graph::from_json(
            r#"{"actions": ["n = 0; open = false"], "vertices": [{"id": "a"}], "edges": [
            {"sourceVertexId": "a", "targetVertexId": "a", "guard": "open"},
            {"sourceVertexId": "a", "targetVertexId": "a", "actions": ["n++"]},
            {"sourceVertexId": "a", "targetVertexId": "a", "guard": "n > 1000000",
             "actions": ["open = true"]}]}"#,
        )?;
        let mut router = Router::new(&graph.0, 0).hasty();
        let reach = Reach::new(&mut router, &graph.0.start)?;
        let reason = reach.obstacle(1).unwrap_or_default();
        assert!(reason.contains("too many states"), "{reason}");
        Ok(())
    }
}
