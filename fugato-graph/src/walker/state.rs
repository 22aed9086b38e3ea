//! Where a walk really is, as against the positions that planning tries.

use std::borrow::Cow;

use crate::Error;
use crate::graph::{ElementId, Layout, LinkId, Position, VertexId};
use crate::script::{Resident, ScriptId, Scripts, Variables};

/// Once strings and objects have grown by this many bytes, they move into an engine.
const GROWTH: usize = 2 << 10;
/// Their size is measured once in this many actions.
const MEASURE_EVERY: usize = 32;

pub(super) struct State<'g> {
    layout: &'g Layout,
    /// Its vertex is the latest one visited. While there is a `resident`, its variables
    /// are out of date, except for the seed of `Math.random`.
    position: Position,
    resident: Option<Resident<'g>>,
    first_size: usize,
    actions: usize,
    /// What scripts printed in the latest change.
    pub printed: String,
    /// Whether any script has shown that it may print. Other walks skip that work.
    pub may_print: bool,
}

impl<'g> State<'g> {
    /// The state at the origin, once every model's actions have run.
    pub fn new(layout: &'g Layout, seed: u64) -> Result<Self, Error> {
        let (mut printed, may_print) = (String::new(), layout.scripts.may_print());
        let position = layout.set_up_printing(seed, may_print.then_some(&mut printed))?;
        Ok(Self {
            layout,
            first_size: position.variables.text_size(),
            position,
            resident: None,
            actions: 0,
            printed,
            may_print,
        })
    }

    #[inline]
    pub fn vertex(&self) -> VertexId {
        self.position.vertex
    }

    #[inline]
    pub fn arrive(&mut self, vertex: VertexId) {
        self.position.vertex = vertex;
    }

    /// Whether [`position`](Self::position) takes time in proportion to grown data.
    pub fn is_large(&self) -> bool {
        self.resident.is_some()
    }

    /// The position, for a search to start from.
    pub fn position(&self) -> Result<Cow<'_, Position>, Error> {
        let Some(resident) = &self.resident else {
            return Ok(Cow::Borrowed(&self.position));
        };
        let variables = resident.copy(&self.position.variables);
        Ok(Cow::Owned(Position {
            vertex: self.vertex(),
            variables: variables.map_err(|cause| self.cannot_copy(&cause))?,
        }))
    }

    fn cannot_copy(&self, cause: &str) -> Error {
        let model = self.layout.part(self.layout.model_at(self.vertex()));
        Error::Script(format!("{}: {cause}", model.place()))
    }

    /// The error of a script that ran on the resident variables.
    fn fault(&self, element: ElementId, script: ScriptId, cause: &str) -> Error {
        let variables = self.position().map(|it| it.variables.clone());
        let place = self.layout.element(element).place();
        (self.layout).fault(place, script, &variables.unwrap_or_default(), cause)
    }

    #[inline]
    pub fn is_open(&self, link: LinkId) -> Result<bool, Error> {
        match self.resident {
            None => self.layout.is_open(link, &self.position.variables),
            Some(_) => self.is_open_with(link, &self.position.variables),
        }
    }

    fn is_open_with(&self, link: LinkId, variables: &Variables) -> Result<bool, Error> {
        let Some(resident) = &self.resident else {
            return self.layout.is_open(link, variables);
        };
        let link = &self.layout.links[link];
        let (Some(guard), Some(edge)) = (link.guard, link.edge) else {
            return Ok(true);
        };
        match resident.test(guard, variables) {
            Ok((is_open, _)) => Ok(is_open),
            Err(cause) => Err(self.fault(edge, guard, &cause)),
        }
    }

    /// Whether some edge can be taken after a jump.
    pub fn leads_on(&self, jump: LinkId) -> Result<bool, Error> {
        let (layout, target) = (self.layout, self.layout.links[jump].to);
        let edges = || (layout.exits(target)).filter(|&it| layout.links[it].edge.is_some());
        if self.is_large() && edges().any(|link| layout.links[link].guard.is_none()) {
            return Ok(true);
        }
        // A jump that runs no action moves only the seed on, and so needs no copy.
        let in_place = layout.elements[target].actions.is_empty();
        let there = match in_place {
            true => layout.after(&self.position, &[jump])?,
            false => layout.after(&*self.position()?, &[jump])?,
        };
        for link in edges() {
            let is_open = match in_place {
                true => self.is_open_with(link, &there.variables)?,
                false => layout.is_open(link, &there.variables)?,
            };
            if is_open {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Begins the output of a step with that of the guard that has allowed it.
    pub fn begin_output(&mut self, guard: Option<ScriptId>) {
        let variables = &self.position.variables;
        self.printed = match (guard, &self.resident) {
            (None, _) => String::new(),
            (Some(guard), None) => self.layout.scripts.printed(guard, variables),
            (Some(guard), Some(resident)) => resident.test(guard, variables).unwrap_or_default().1,
        };
    }

    /// Runs the actions of an element. If one fails, the variables stay as they were.
    #[inline]
    pub fn visit(&mut self, element: ElementId) -> Result<(), Error> {
        let (layout, scripts) = (self.layout, &self.layout.scripts);
        let actions = &layout.elements[element].actions;
        if actions.is_empty() {
            scripts.stir(&mut self.position.variables, element as u64);
            return Ok(());
        }
        self.actions += 1;
        if self.actions.is_multiple_of(MEASURE_EVERY) {
            self.measure()?;
        }
        let can_fail_halfway = actions.len() > 1 || scripts.is_random();
        let before = can_fail_halfway.then(|| self.position.variables.clone());
        scripts.stir(&mut self.position.variables, element as u64);
        let result = if self.is_large() {
            self.act_in_place(element)
        } else {
            let variables = &mut self.position.variables;
            let printed = self.may_print.then_some(&mut self.printed);
            layout.run(actions, variables, printed, || {
                layout.element(element).place()
            })
        };
        if result.is_err() {
            self.printed.clear();
            if let Some(before) = before {
                self.position.variables = before;
            }
        }
        result
    }

    fn act_in_place(&mut self, element: ElementId) -> Result<(), Error> {
        let (layout, luck) = (self.layout, &mut self.position.variables);
        let Some(resident) = &mut self.resident else {
            return Ok(());
        };
        for (done, &action) in layout.elements[element].actions.iter().enumerate() {
            match resident.act(action, luck) {
                Ok(printed) => self.printed += &printed,
                Err(cause) => {
                    resident.undo(done);
                    return Err(self.fault(element, action, &cause));
                }
            }
            layout.scripts.stir(luck, 0);
        }
        Ok(())
    }

    /// Moves variables that have grown into an engine, or checks those that are there.
    #[cold]
    fn measure(&mut self) -> Result<(), Error> {
        let variables = &self.position.variables;
        if let Some(resident) = &mut self.resident {
            return resident.check().map_err(|cause| self.cannot_copy(&cause));
        }
        if variables.text_size() > self.first_size + GROWTH {
            self.resident = Some(Resident::new(&self.layout.scripts, variables.clone()));
        }
        Ok(())
    }

    /// Runs a script from outside as an action of a model. Returns whether it changed anything.
    pub fn run(&mut self, model: usize, script: &str) -> Result<bool, Error> {
        self.printed.clear();
        let before = self.position()?.variables.clone();
        let mut after = before.clone();
        let result = self.layout.scripts.act_once(model, script, &mut after);
        self.printed = result.map_err(|cause| {
            let (place, script) = (self.layout.part(model).place(), crate::error::clip(script));
            Error::Script(format!("{place}: action `{script}`: {cause}"))
        })?;
        self.may_print |= Scripts::mentions_printing(script);
        let has_changed = before != after;
        (self.position.variables, self.resident) = (after, None);
        Ok(has_changed)
    }
}
