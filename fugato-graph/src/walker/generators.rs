//! What each generator does.

use std::collections::VecDeque;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::state::State;
use crate::error::Error;
use crate::graph::{LinkId, Position, Tables};
use crate::plan::{Nearby, Remaining, RouteResult, Router, out_of_reach, phase_budget, rollout};

/// `quick_random` heads for one of this many nearest unvisited elements. Farther ones
/// would only make the walk longer, and each search slower.
const NEAREST: usize = 16;

/// The links that a walk is about to take.
pub(super) type Queue = VecDeque<LinkId>;

/// What a generator sees of its walk.
#[derive(Clone, Copy)]
pub(super) struct WalkView<'a> {
    pub state: &'a State<'a>,
    pub visits: &'a [u64],
    pub has_jumped: bool,
}

/// The generators that choose one move or one route at a time.
pub(super) struct Generators<'g> {
    tables: &'g Tables,
    random: Xoshiro256PlusPlus,
    pub router: Router<'g>,
    nearby: Nearby,
    /// What the walk must cover, leaving out conditions that time or length will meet.
    pub remaining: Option<Remaining<'g>>,
    /// The moves made since the last progress because there was no route to any.
    pub moves_without_route: usize,
    /// Scratch space for the links that a random move chooses among.
    edges: Vec<LinkId>,
    jumps: Vec<LinkId>,
}

impl<'g> Generators<'g> {
    pub fn new(tables: &'g Tables, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            tables,
            router: Router::new(tables, random.random::<u64>()),
            random,
            nearby: Nearby::default(),
            remaining: None,
            moves_without_route: 0,
            edges: Vec::new(),
            jumps: Vec::new(),
        }
    }

    /// `random` and `weighted_random`: one move.
    #[inline]
    pub fn random_move(
        &mut self,
        is_weighted: bool,
        now: WalkView<'_>,
        queue: &mut Queue,
    ) -> Result<(), Error> {
        let (tables, edges, jumps) = (self.tables, &mut self.edges, &mut self.jumps);
        edges.clear();
        jumps.clear();
        for link in tables.exits(now.state.vertex()) {
            if self.remaining.as_ref().is_some_and(|it| it.is_trap(link)) {
                continue;
            }
            if tables.links[link].edge.is_none() {
                jumps.push(link);
            } else if now.state.is_open(link)? {
                edges.push(link);
            }
        }
        // Taking an edge is as likely as each jump, but one jump follows another only if it must.
        while !jumps.is_empty() && (edges.is_empty() || !now.has_jumped) {
            let choices = jumps.len() + usize::from(!edges.is_empty());
            let choice = self.random.random_range(0..choices);
            if choice == jumps.len() {
                break;
            }
            let jump = jumps.swap_remove(choice);
            if now.visits[tables.links[jump].to] == 0 || now.state.leads_on(jump)? {
                queue.push_back(jump);
                return Ok(());
            }
        }
        if edges.is_empty() {
            return self.escape(&*now.state.position()?, queue);
        }
        queue.push_back(match is_weighted {
            true => self.weighted_edge(),
            false => edges[self.random.random_range(0..edges.len())],
        });
        Ok(())
    }

    fn weighted_edge(&mut self) -> LinkId {
        let mut rest = self.random.random::<f64>();
        let shares = self.tables.shares(self.edges.iter().copied());
        for (&link, share) in self.edges.iter().zip(shares) {
            rest -= share;
            if rest < 0.0 {
                return link;
            }
        }
        // Rounding has left the sum of the shares below 1.
        self.edges[self.edges.len() - 1]
    }

    /// Finds a route from a vertex that has no move for a random walk.
    #[cold]
    fn escape(&mut self, from: &Position, queue: &mut Queue) -> Result<(), Error> {
        let tables = self.tables;
        let is_edge = |link: LinkId| tables.links[link].edge.is_some();
        let route = match self.route_to_progress(from)? {
            None => self.router.direct(from, &is_edge, &|_| false)?,
            route => route,
        };
        if let Some(route) = route {
            queue.extend(route);
            return Ok(());
        }
        let mut message = format!("{}: the walk cannot go on", tables.location(from.vertex));
        let partners = tables.exits(from.vertex).filter(|&link| !is_edge(link));
        let beyond = partners.flat_map(|jump| tables.exits(tables.links[jump].to));
        let exits = tables.exits(from.vertex).chain(beyond);
        let edges = exits.filter_map(|link| Some((link, tables.element(tables.links[link].edge?))));
        let edges = Vec::from_iter(edges.take(20));
        if edges.is_empty() {
            message += ": no edge leaves it";
        }
        for (link, edge) in edges {
            let guard = tables.show_guard(link, &from.variables);
            message += &format!("\n  {edge}: {guard} is false");
        }
        Err(Error::Stuck(message))
    }

    /// `quick_random`: a route to a random element, unvisited ones first.
    pub fn quick_random(&mut self, now: WalkView<'_>, queue: &mut Queue) -> Result<(), Error> {
        // A route needs a copy of the variables. Once they are large, only a goal or
        // something unvisited is worth that.
        if now.state.is_large() && self.remaining.is_none() && !self.has_unvisited(now) {
            return self.random_move(false, now, queue);
        }
        let (tables, from, remaining) = (self.tables, &*now.state.position()?, &self.remaining);
        let is_trap = |link| remaining.as_ref().is_some_and(|it| it.is_trap(link));
        let is_new = |link: LinkId| tables.links[link].elements().any(|it| now.visits[it] == 0);
        let rank = self.random.random_range(0..NEAREST);
        let searcher = &mut self.router.searcher;
        let mut route = self.nearby.route(searcher, from, rank, is_new, is_trap)?;
        if route.is_none() {
            route = self.router.renew_budget().route(from, &is_new, &is_trap)?;
        }
        if route.is_none() {
            route = self.route_to_progress(from)?;
        }
        if route.is_none() && !tables.inner_links().is_empty() {
            let target = self.random.random_range(tables.inner_links());
            let is_target = |link| tables.are_alike(link, target);
            let router = self.router.renew_budget();
            route = router.route(from, &is_target, &|_| false)?;
        }
        match route {
            Some(route) => queue.extend(route),
            None => self.random_move(false, now, queue)?,
        }
        Ok(())
    }

    /// Whether a link that the router has not given up on leads from a visited vertex to an
    /// unvisited element.
    fn has_unvisited(&self, now: WalkView<'_>) -> bool {
        self.tables.inner_links().any(|id| {
            let link = &self.tables.links[id];
            now.visits[link.from] > 0
                && link.elements().any(|it| now.visits[it] == 0)
                && !self.router.searcher.closed.contains_key(&id)
        })
    }

    /// A route to something that a coverage goal needs, if there is such a goal.
    pub fn route_to_progress(&mut self, from: &Position) -> RouteResult {
        let Some(remaining) = self.remaining.as_ref().filter(|it| !it.is_covered()) else {
            return Ok(None);
        };
        let (is_needed, is_trap) = (|it| remaining.needs(it), |it| remaining.is_trap(it));
        // What was too hard to find from elsewhere may be easy from here. A walk that awaits
        // data asks again and again, and tries that hard only the first time.
        let (router, is_first) = (self.router.renew_budget(), self.moves_without_route == 0);
        if is_first {
            router.reconsider();
        }
        let mut route = router.route(from, &is_needed, &is_trap)?;
        if route.is_none() && is_first && router.was_inconclusive {
            let work = 2 * phase_budget(self.tables);
            route = rollout(&mut router.searcher, from, &is_needed, &is_trap, work)?;
        }
        route.map(Some).ok_or_else(|| out_of_reach(from, remaining))
    }

    /// Fails if the walk is sure to make no more progress. Gives a route if it is hard to
    /// find, and random numbers may carry the variables further away.
    #[cold]
    pub fn look_ahead(&mut self, from: &Position) -> RouteResult {
        let Some(remaining) = self.remaining.as_ref().filter(|it| !it.is_covered()) else {
            return Ok(None);
        };
        let router = self.router.renew_budget();
        match router.route(from, &|it| remaining.needs(it), &|it| remaining.is_trap(it))? {
            None if !router.was_inconclusive => Err(out_of_reach(from, remaining)),
            Some(route) if router.was_hard && self.tables.scripts.is_random => Ok(Some(route)),
            _ => Ok(None),
        }
    }

    /// `predefined_path`: the edge after the first `done` of a model's path.
    pub fn follow_path(
        &mut self,
        model: usize,
        done: usize,
        now: WalkView<'_>,
        queue: &mut Queue,
    ) -> Result<(), Error> {
        let (tables, vertex) = (self.tables, now.state.vertex());
        let path = &tables.models[model].predefined_path;
        let Some(&edge) = path.get(done) else {
            let location = tables.model_location(model);
            let message =
                format!("{location}: the predefined path ends before its condition holds");
            return Err(Error::Stuck(message));
        };
        let refuse = |cause: String| {
            let (location, number) = (tables.location(edge), done + 1);
            Error::Stuck(format!(
                "{location}: it is number {number} of the predefined path, but {cause}"
            ))
        };
        let elsewhere = || refuse(format!("does not leave {}", tables.element(vertex)));
        let link = tables.elements[edge].link.ok_or_else(elsewhere)?;
        let source = tables.links[link].from;
        if source == vertex {
            if !now.state.is_open(link)? {
                let guard = tables.show_guard(link, &now.state.position()?.variables);
                return Err(refuse(format!("its {guard} is false")));
            }
            queue.push_back(link);
            return Ok(());
        }
        let from = &*now.state.position()?;
        // Only the edges of its own model are predefined.
        let own = &tables.models[model].edges;
        let is_own = |it: LinkId| tables.links[it].edge.is_some_and(|id| own.contains(&id));
        let router = self.router.renew_budget();
        let route = router.route(from, &|it| tables.links[it].to == source, &is_own)?;
        queue.extend(route.ok_or_else(elsewhere)?);
        Ok(())
    }
}
