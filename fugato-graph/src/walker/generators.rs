//! What each generator does.

use std::collections::VecDeque;

use super::pilot::{Pilot, Situation};
use crate::Error;
use crate::graph::{LinkId, Position};
use crate::plan::{self, out_of_reach};
use crate::strategy::Method;

/// `quick_random` heads for one of this many nearest unvisited elements. Farther ones
/// would only make the walk longer, and each search dearer.
const NEAREST: usize = 16;

type Queue = VecDeque<LinkId>;

impl Pilot<'_> {
    /// `random` and `weighted_random`: one move.
    #[inline]
    pub fn wander(
        &mut self,
        weighted: bool,
        now: Situation<'_>,
        queue: &mut Queue,
    ) -> Result<(), Error> {
        let (layout, (edges, jumps)) = (self.layout, &mut self.options);
        edges.clear();
        jumps.clear();
        for link in layout.exits(now.state.vertex()) {
            if self.steering.as_ref().is_some_and(|it| it.is_trap(link)) {
                continue;
            }
            if layout.links[link].edge.is_none() {
                jumps.push(link);
            } else if now.state.is_open(link)? {
                edges.push(link);
            }
        }
        while !jumps.is_empty() && (edges.is_empty() || !now.has_jumped) {
            let choice = self
                .random
                .usize(..jumps.len() + usize::from(!edges.is_empty()));
            if choice == jumps.len() {
                break;
            }
            let jump = jumps.swap_remove(choice);
            if now.visits[layout.links[jump].to] == 0 || now.state.leads_on(jump)? {
                queue.push_back(jump);
                return Ok(());
            }
        }
        let Some(&last) = edges.last() else {
            return self.escape(&*now.state.position()?, queue);
        };
        queue.push_back(if weighted {
            let mut ticket = self.random.f64();
            let mut shares = edges.iter().zip(layout.shares(edges.iter().copied()));
            let drawn = shares.find(|(_, share)| (ticket -= share, ticket < 0.0).1);
            drawn.map_or(last, |(&link, _)| link)
        } else {
            edges[self.random.usize(..edges.len())]
        });
        Ok(())
    }

    /// Finds a way on from a vertex where chance has none.
    #[cold]
    fn escape(&mut self, from: &Position, queue: &mut Queue) -> Result<(), Error> {
        let layout = self.layout;
        let is_edge = |link: LinkId| layout.links[link].edge.is_some();
        let route = match self.way_to_progress(from)? {
            None => self.router.direct(from, &is_edge, &|_| false)?,
            route => route,
        };
        if let Some(route) = route {
            queue.extend(route);
            return Ok(());
        }
        let mut message = format!(
            "{}: the walk cannot go on",
            layout.element(from.vertex).place()
        );
        let partners = layout.exits(from.vertex).filter(|&link| !is_edge(link));
        let vertices = [from.vertex]
            .into_iter()
            .chain(partners.map(|it| layout.links[it].to));
        let mut exits = vertices
            .flat_map(|it| layout.exits(it))
            .filter(|&it| is_edge(it))
            .peekable();
        if exits.peek().is_none() {
            message += ": no edge leaves it";
        }
        for link in exits.take(20) {
            let edge = layout.element(layout.links[link].edge.unwrap_or_default());
            message += &format!(
                "\n  {edge}: {} is false",
                layout.show_guard(link, &from.variables)
            );
        }
        Err(Error::Stuck(message))
    }

    /// `quick_random`: a route to a random element, unvisited ones first.
    pub fn hurry(&mut self, now: Situation<'_>, queue: &mut Queue) -> Result<(), Error> {
        // A route needs a copy of the variables. Once they are large, only a goal or
        // something unvisited is worth that.
        if now.state.is_large() && self.steering.is_none() && !self.has_unvisited(now) {
            return self.wander(false, now, queue);
        }
        let (layout, from, steering) = (self.layout, &*now.state.position()?, &self.steering);
        let is_trap = |link| steering.as_ref().is_some_and(|it| it.is_trap(link));
        let is_new = |link: LinkId| layout.links[link].elements().any(|it| now.visits[it] == 0);
        let rank = self.random.usize(..NEAREST);
        let mut route = self.router.nearby(from, rank, is_new, is_trap)?;
        if route.is_none() {
            route = self.router.resume().route(from, &is_new, &is_trap)?;
        }
        if route.is_none() {
            route = self.way_to_progress(from)?;
        }
        if let Some(target) = self
            .random
            .choice(layout.inner_links())
            .filter(|_| route.is_none())
        {
            route = self.router.resume().route(
                from,
                &|link| layout.are_alike(link, target),
                &|_| false,
            )?;
        }
        match route {
            Some(route) => queue.extend(route),
            None => self.wander(false, now, queue)?,
        }
        Ok(())
    }

    /// Whether a link that the router has not given up on leads from a visited vertex to an
    /// unvisited element.
    fn has_unvisited(&self, now: Situation<'_>) -> bool {
        self.layout.inner_links().any(|id| {
            let link = &self.layout.links[id];
            now.visits[link.from] > 0
                && link.elements().any(|it| now.visits[it] == 0)
                && !self.router.closed.contains_key(&id)
        })
    }

    /// `postman` and its kin: one tour for all the models that use them. Returns false if
    /// they have nothing left to plan for.
    pub fn plan(&mut self, now: Situation<'_>, queue: &mut Queue) -> Result<bool, Error> {
        use Method::{AStar, Postman, ShortestAllPaths, StreetSweeper};
        let planned = || {
            let active = self.active();
            active.filter(|it| matches!(it.1.0, AStar | Postman | ShortestAllPaths | StreetSweeper))
        };
        let sweepers = planned()
            .filter(|it| it.1.0 == StreetSweeper)
            .map(|it| it.0);
        let sweepers = Vec::from_iter(sweepers);
        if self.has_planned {
            sweepers.iter().for_each(|&it| self.stages.come_home(it));
            return Ok(!sweepers.is_empty());
        }
        let from = &*now.state.position()?;
        let mut errand = self.stages.errand(planned().map(|it| &it.1.1));
        errand.end = (!sweepers.is_empty()).then_some(from.vertex);
        let (links, is_complete) = plan::tour(from, &errand)?;
        if !is_complete {
            let binding = planned()
                .map(|it| &it.1.1)
                .filter(|test| !test.is_bounded());
            let mut rest = self.stages.errand(binding);
            links.iter().for_each(|&link| rest.take(link));
            rest.end = errand.end;
            if !rest.is_covered() || rest.end.is_some() {
                return Err(out_of_reach(from, &rest));
            }
        }
        queue.extend(links);
        self.has_planned = true;
        Ok(true)
    }

    /// `predefined_path`: its next edge.
    pub fn follow_path(
        &mut self,
        model: usize,
        now: Situation<'_>,
        queue: &mut Queue,
    ) -> Result<(), Error> {
        let (layout, vertex) = (self.layout, now.state.vertex());
        let (path, done) = (
            &layout.models[model].predefined_path,
            self.stages.models[model].path,
        );
        let Some(&edge) = path.get(done) else {
            let place = layout.part(model).place();
            let message = format!("{place}: the predefined path ends before its condition holds");
            return Err(Error::Stuck(message));
        };
        let refuse = |cause: String| {
            let (place, number) = (layout.element(edge).place(), done + 1);
            Error::Stuck(format!(
                "{place}: it is number {number} of the predefined path, but {cause}"
            ))
        };
        let elsewhere = || refuse(format!("does not leave {}", layout.element(vertex)));
        let link = layout.elements[edge].link.ok_or_else(elsewhere)?;
        let source = layout.links[link].from;
        if source == vertex {
            if !now.state.is_open(link)? {
                let guard = layout.show_guard(link, &now.state.position()?.variables);
                return Err(refuse(format!("its {guard} is false")));
            }
            queue.push_back(link);
            return Ok(());
        }
        let from = &*now.state.position()?;
        // Only the edges of its own model are predefined.
        let is_own = |it: LinkId| {
            layout.links[it]
                .edge
                .is_some_and(|id| layout.elements[id].model == model)
        };
        let route =
            self.router
                .resume()
                .route(from, &|it| layout.links[it].to == source, &is_own)?;
        queue.extend(route.ok_or_else(elsewhere)?);
        Ok(())
    }
}
