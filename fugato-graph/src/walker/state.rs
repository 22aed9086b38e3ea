//! Where a walk really is, as against the positions that planning tries.

use std::borrow::Cow;

use crate::error::{Error, clip};
use crate::graph::{ElementId, LinkId, Position, Tables, VertexId};
use crate::script::{Resident, ScriptId, Scripts, Variables};

/// Once strings and objects have grown by this many bytes, they move into an engine.
const GROWTH: usize = 2 << 10;
/// Their size is measured once in this many actions.
const MEASURE_EVERY: usize = 32;

pub(super) struct State<'g> {
    tables: &'g Tables,
    /// Its vertex is the latest one visited. While there is a `resident`, its variables
    /// are out of date, except for the seed of `Math.random`.
    position: Position,
    resident: Option<Resident<'g>>,
    /// The bytes in strings and objects before the first step.
    first_size: usize,
    /// The number of steps that have run actions.
    actions: usize,
    /// What scripts printed in the latest change.
    pub printed: String,
    /// Whether any script has shown that it may print. Other walks skip that work.
    pub may_print: bool,
}

impl<'g> State<'g> {
    /// The state at the root, once every model's actions have run.
    pub fn new(tables: &'g Tables, seed: u64) -> Result<Self, Error> {
        let (mut printed, may_print) = (String::new(), tables.scripts.may_print);
        let position = tables.set_up_printing(seed, may_print.then_some(&mut printed))?;
        Ok(Self {
            tables,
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
        let model = self.tables.model_at(self.vertex());
        Error::Script(format!("{}: {cause}", self.tables.model_location(model)))
    }

    /// The error of a script that ran on the resident variables.
    fn fault(&self, element: ElementId, script: ScriptId, cause: &str) -> Error {
        let variables = self.position().map(|it| it.variables.clone());
        let location = self.tables.location(element);
        (self.tables).fault(location, script, &variables.unwrap_or_default(), cause)
    }

    #[inline]
    pub fn is_open(&self, link: LinkId) -> Result<bool, Error> {
        self.is_open_with(link, &self.position.variables)
    }

    #[inline]
    fn is_open_with(&self, link: LinkId, variables: &Variables) -> Result<bool, Error> {
        let Some(resident) = &self.resident else {
            return self.tables.is_open(link, variables);
        };
        let link = &self.tables.links[link];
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
        let (tables, target) = (self.tables, self.tables.links[jump].to);
        let edges = || (tables.exits(target)).filter(|&it| tables.links[it].edge.is_some());
        if self.is_large() && edges().any(|link| tables.links[link].guard.is_none()) {
            return Ok(true);
        }
        // A jump that runs no action moves only the seed on, and so needs no copy.
        let in_place = tables.elements[target].actions.is_empty();
        let there = match in_place {
            true => tables.after(&self.position, &[jump])?,
            false => tables.after(&*self.position()?, &[jump])?,
        };
        for link in edges() {
            let is_open = match in_place {
                true => self.is_open_with(link, &there.variables)?,
                false => tables.is_open(link, &there.variables)?,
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
            (Some(guard), None) => self.tables.scripts.printed(guard, variables),
            (Some(guard), Some(resident)) => resident.test(guard, variables).unwrap_or_default().1,
        };
    }

    /// Runs the actions of an element. If one fails, the variables stay as they were.
    #[inline]
    pub fn visit(&mut self, element: ElementId) -> Result<(), Error> {
        let (tables, scripts) = (self.tables, &self.tables.scripts);
        let actions = &tables.elements[element].actions;
        if actions.is_empty() {
            scripts.advance_random(&mut self.position.variables, element as u64);
            return Ok(());
        }
        self.actions += 1;
        if self.actions.is_multiple_of(MEASURE_EVERY) {
            self.measure()?;
        }
        let can_fail_halfway = actions.len() > 1 || scripts.is_random;
        let before = can_fail_halfway.then(|| self.position.variables.clone());
        scripts.advance_random(&mut self.position.variables, element as u64);
        let result = if self.is_large() {
            self.act_in_place(element)
        } else {
            let variables = &mut self.position.variables;
            let printed = self.may_print.then_some(&mut self.printed);
            tables.run(actions, variables, printed, || tables.location(element))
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
        let (tables, random) = (self.tables, &mut self.position.variables);
        let Some(resident) = &mut self.resident else {
            return Ok(());
        };
        for (done, &action) in tables.elements[element].actions.iter().enumerate() {
            match resident.act(action, random) {
                Ok(printed) => self.printed += &printed,
                Err(cause) => {
                    resident.undo(done);
                    return Err(self.fault(element, action, &cause));
                }
            }
            tables.scripts.advance_random(random, 0);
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
            self.resident = Some(Resident::new(&self.tables.scripts, variables.clone()));
        }
        Ok(())
    }

    /// Runs a script from outside as an action of a model. Returns whether it changed anything.
    pub fn run(&mut self, model: usize, script: &str) -> Result<bool, Error> {
        self.printed.clear();
        let before = self.position()?.variables.clone();
        let mut after = before.clone();
        let result = self.tables.scripts.act_once(model, script, &mut after);
        self.printed = result.map_err(|cause| {
            let (location, script) = (self.tables.model_location(model), clip(script));
            Error::Script(format!("{location}: action `{script}`: {cause}"))
        })?;
        self.may_print |= Scripts::mentions_printing(script);
        let has_changed = before != after;
        self.position.variables = after;
        self.resident = None;
        Ok(has_changed)
    }
}
