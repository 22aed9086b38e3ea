//! Opens guards one clause at a time.
//!
//! A guard that needs several distant flags has as many states as all of their models
//! multiplied. Setting one flag after another only adds them up. The route need not be the
//! shortest, and a failure proves nothing.

use super::router::Router;
use super::search::{Focus, Outcome, Query};
use crate::Error;
use crate::graph::{LinkId, Position};
use crate::script::ScriptId;

/// The most searches in one pursuit.
const SEARCHES: usize = 400;
/// The most guards that may wait for each other.
const DEPTH: usize = 40;

#[derive(Clone, Copy)]
enum Aim {
    Link(LinkId),
    Clause(ScriptId),
}

struct Pursuit<'a, 'g> {
    router: &'a mut Router<'g>,
    is_barred: &'a dyn Fn(LinkId) -> bool,
    position: Position,
    links: Vec<LinkId>,
    /// The links whose guards are being opened, the outermost first.
    pending: Vec<LinkId>,
    searches: usize,
    /// The router's effort at which to give up.
    deadline: usize,
    /// Likewise, its work by scripts.
    script_deadline: usize,
}

impl Router<'_> {
    /// A legal way to take one link, if its guards can be opened piecemeal.
    pub(super) fn pursue(
        &mut self,
        from: &Position,
        target: LinkId,
        is_barred: &dyn Fn(LinkId) -> bool,
    ) -> Result<Option<Vec<LinkId>>, Error> {
        let mut pursuit = Pursuit {
            deadline: self.effort + 8 * (self.layout.links.len() + self.patience) + 200_000,
            script_deadline: self.deadline(self.patience),
            router: self,
            is_barred,
            position: from.clone(),
            links: Vec::new(),
            pending: Vec::new(),
            searches: 0,
        };
        Ok(pursuit.attain(Aim::Link(target))?.then_some(pursuit.links))
    }
}

impl Pursuit<'_, '_> {
    /// Walks on until the aim is attained. After a failure the walk is to be taken back.
    fn attain(&mut self, aim: Aim) -> Result<bool, Error> {
        let layout = self.router.layout;
        let mut avoided = Vec::new();
        while let Some(hope) = self.hope(aim, &avoided)? {
            let before = (self.position.clone(), self.links.len());
            let Some(refused) = self.follow(&hope)? else {
                return Ok(true);
            };
            self.pending.push(refused);
            let is_open = self.pending.len() <= DEPTH && self.unlock(refused)?;
            self.pending.pop();
            if !is_open {
                self.position = before.0;
                self.links.truncate(before.1);
                avoided.push(refused);
            } else if match aim {
                Aim::Link(target) => target == refused,
                Aim::Clause(clause) => layout.scripts.allows(clause, &self.position.variables),
            } {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes a link's clauses true, comes back to it and takes it.
    fn unlock(&mut self, link: LinkId) -> Result<bool, Error> {
        let layout = self.router.layout;
        let (clauses, source) = (layout.clauses(link), layout.links[link].from);
        // The way to one clause may undo another, which then needs a second turn.
        for _ in 0..3 * clauses.len() + 2 {
            let is_false = |it: &&ScriptId| !layout.scripts.allows(**it, &self.position.variables);
            let aim = match clauses.iter().find(is_false) {
                Some(&clause) => Aim::Clause(clause),
                None if self.position.vertex == source => break,
                None => match self.hope(Aim::Link(link), &[])?.as_deref() {
                    Some([.., last, _]) => Aim::Link(*last),
                    _ => return Ok(false),
                },
            };
            if !self.attain(aim)? {
                return Ok(false);
            }
        }
        Ok(self.position.vertex == source && self.follow(&[link])?.is_none())
    }

    /// Takes links up to the first that refuses, and returns that.
    fn follow(&mut self, links: &[LinkId]) -> Result<Option<LinkId>, Error> {
        for &link in links {
            match self.router.attempt(link, &self.position)? {
                Some(next) => self.position = next,
                None => return Ok(Some(link)),
            }
            self.links.push(link);
        }
        Ok(None)
    }

    /// A way to the aim that takes other guards for true, and spares what has been gained.
    fn hope(&mut self, aim: Aim, avoided: &[LinkId]) -> Result<Option<Vec<LinkId>>, Error> {
        self.searches += 1;
        if self.searches > SEARCHES
            || self.router.effort > self.deadline
            || self.router.gauge.work() > self.script_deadline
        {
            return Ok(None);
        }
        let (layout, now) = (self.router.layout, &self.position.variables);
        let mut focus = Focus::default();
        let kept = self.pending.iter().flat_map(|&link| layout.clauses(link));
        focus.kept = Vec::from_iter(kept.copied().filter(|&it| layout.scripts.allows(it, now)));
        let target = match aim {
            Aim::Link(link) => Some(link),
            Aim::Clause(clause) => {
                focus.seek(&layout.scripts, clause, now);
                None
            }
        };
        let is_barred = |link| {
            (self.pending.contains(&link) && Some(link) != target)
                || avoided.contains(&link)
                || (self.is_barred)(link)
        };
        let query = Query {
            focus: &focus,
            hopeful: true,
            budget: 4 * layout.vertex_count + self.router.patience,
            deadline: self.script_deadline,
            is_barred: &is_barred,
        };
        let is_target = |link| target.is_some_and(|it| layout.are_alike(it, link));
        Ok(
            match self.router.search(&self.position, &query, &is_target)? {
                Outcome::Found(links) => Some(links),
                Outcome::Failed(_) => None,
            },
        )
    }
}
