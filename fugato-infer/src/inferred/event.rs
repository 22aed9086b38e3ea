//! An inferred model as a model of fugato. Each edge is a kind of command.

use std::fmt::{self, Debug};
use std::ops::Range;
use std::sync::Arc;

use fugato_core::runner::WriteCommand;
use fugato_core::{Commands, Draw, Generator, Key, Landmark, Model, fail};

use super::model::Inferred;
use crate::data::{Constraint, Invariant};
use crate::error::Error;
use crate::machine::Machine;
use crate::state::{State, Value};
use crate::suite::{ListedEvent, MachineCommand};

/// A command of an [`Inferred`] model: an event, with the state to have after it.
#[derive(Clone)]
pub struct Event {
    model: Inferred,
    edge: usize,
    values: State,
    /// The values that these were drawn to follow, so that they need no check there.
    drawn_after: Option<Arc<[Value]>>,
}

/// Where a test of an [`Inferred`] model stands: the state of [`Event`].
#[derive(Clone)]
pub struct Stage {
    model: Inferred,
    vertex: usize,
    values: State,
    is_constrained: bool,
}

impl Event {
    /// The event type, as the log has it.
    #[must_use]
    pub fn name(&self) -> &str {
        self.model.edge(self.edge).event()
    }

    /// Values for the variables that the log shows after this event, such as its
    /// arguments. There are none if it shows no state.
    #[must_use]
    pub fn values(&self) -> &State {
        &self.values
    }

    /// The data invariants that the values meet.
    #[must_use]
    pub fn constraints(&self) -> &[Invariant] {
        self.model.edge(self.edge).constraints()
    }

    /// Checks the states of a real system around this event.
    ///
    /// # Errors
    ///
    /// With the first of the constraints that they break, or if `after` has variables and
    /// the model knows none of them.
    pub fn check(&self, before: Option<&State>, after: &State) -> Result<(), Error> {
        let domains = &self.model.0.data.domains;
        if !after.is_empty() && !domains.overlap(after) {
            let secrets = domains.secrets_around(before, after);
            let names = Vec::from_iter(after.iter().map(|(name, _)| secrets.display_name(name)));
            return Err(Error::Departure(format!(
                "the model has none of the variables {names:?}"
            )));
        }
        self.require_constraints(before, after)
    }

    pub(crate) fn listed(&self, process: Option<&str>) -> ListedEvent {
        ListedEvent {
            values: Some(self.values.clone()),
            ..ListedEvent::new(process, self.name(), self.constraints())
        }
    }

    /// Checks its own values.
    pub(crate) fn fits(&self, before: &State) -> Result<(), Error> {
        self.require_constraints(Some(before), &self.values)
    }

    fn require_constraints(&self, before: Option<&State>, after: &State) -> Result<(), Error> {
        let Some(broken) = self.broken(before, after) else {
            return Ok(());
        };
        let secrets = self.model.0.data.domains.secrets_around(before, after);
        Err(Error::Departure(broken.violation(before, after, &secrets)))
    }

    fn broken(&self, before: Option<&State>, after: &State) -> Option<&Invariant> {
        let constraint = self.model.edge(self.edge).constraint();
        constraint.broken(before, after)
    }
}

impl Stage {
    /// The values of the latest event, or at the start, those to begin with.
    #[must_use]
    pub fn values(&self) -> &State {
        &self.values
    }

    /// Whether a trace may end here.
    #[must_use]
    pub fn is_final(&self) -> bool {
        self.model.0.machine.is_final(self.vertex)
    }

    fn draw(&self, constraint: &Constraint, draw: &mut Draw) -> State {
        let domains = &self.model.0.data.domains;
        match self.is_constrained {
            true => constraint.draw(domains, Some(&self.values), draw),
            false => constraint.unconstrained().draw(domains, None, draw),
        }
    }
}

impl Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.name())?;
        match self.values.is_empty() {
            true => Ok(()),
            false => write!(f, " {:?}", self.values),
        }
    }
}

impl Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Stage");
        fields.field("at", &format_args!("n{}", self.vertex));
        for (name, value) in self.values.iter() {
            fields.field(name, value);
        }
        fields.finish()
    }
}

impl Inferred {
    pub(crate) fn start(&self, values: State, is_constrained: bool) -> Stage {
        let model = self.clone();
        Stage {
            model,
            vertex: 0,
            values,
            is_constrained,
        }
    }

    /// A generator of walks from the start, by the observed probabilities, with values
    /// that meet the constraints. A walk may stop before a trace would end.
    #[must_use]
    pub fn generator(&self) -> Generator<Event> {
        self.generator_with(true)
    }

    pub(super) fn generator_with(&self, is_constrained: bool) -> Generator<Event> {
        let model = self.clone();
        Generator::new().init(move |draw| model.drawn_start(is_constrained, draw))
    }

    pub(crate) fn drawn_start(&self, is_constrained: bool, draw: &mut Draw) -> Stage {
        let blank = self.start(State::default(), is_constrained);
        self.start(blank.draw(&self.0.data.initial, draw), is_constrained)
    }

    pub(crate) fn event(&self, edge: usize, values: State) -> Event {
        let model = self.clone();
        Event {
            model,
            edge,
            values,
            drawn_after: None,
        }
    }

    /// A case written by hand or pasted from a report: the initial values, and each event
    /// with its values, all as state lines.
    ///
    /// # Errors
    ///
    /// If a line cannot be read, or the model does not allow an event or its values.
    pub fn written<'a>(
        &self,
        initial: &str,
        events: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Commands<Event>, Error> {
        let mut states = vec![initial.parse::<State>()?];
        let (names, values): (Vec<_>, Vec<_>) = events.into_iter().unzip();
        for values in values {
            states.push(values.parse()?);
        }
        let event = |index: usize, edge| self.event(edge, states[index + 1].clone());
        let check = |index: usize, edge| event(index, edge).fits(&states[index]);
        let (machine, symbols) = (&self.0.machine, names.iter().map(|name| self.symbol(name)));
        let run = machine.follow(symbols, |index, edge| check(index, edge).is_ok());
        if let Some(name) = names.get(run.length) {
            let symbol = self.symbol(name);
            let mut edges = run.ends.iter().flat_map(|&it| machine.steps(it, symbol));
            let cause = match edges.find_map(|edge| check(run.length, edge).err()) {
                Some(broken) => broken.to_string(),
                None => format!("expected {}", self.expected(&run.ends)),
            };
            let number = run.length + 1;
            return Err(Error::Departure(format!(
                "event {number}, {name:?}: {cause}"
            )));
        }
        let commands = (run.path().into_iter().enumerate()).map(|(at, edge)| event(at, edge));
        let commands = Commands::new(self.start(states[0].clone(), true), commands);
        commands.map_err(|error| Error::Departure(error.to_string()))
    }
}

impl MachineCommand for Event {
    fn kind_of(_: &Machine, edge: usize) -> usize {
        edge
    }

    fn shortfall(stage: &Stage, kind: usize) -> f64 {
        stage.model.edge(kind).constraint().shortfall(&stage.values)
    }
}

impl Model for Event {
    type State = Stage;
    const NAMES: &[&str] = &[];
    const ROUTED: bool = true;
    const STARTS_OUTSIDE: bool = true;

    fn init(_: &mut Draw) -> Stage {
        fail("an `Event` needs a model: use `Inferred::generator`")
    }

    fn kinds(stage: &Stage) -> usize {
        stage.model.edge_count()
    }

    fn offered(stage: &Stage) -> Range<usize> {
        stage.model.0.machine.exits(stage.vertex)
    }

    fn name(stage: &Stage, kind: usize) -> &str {
        stage.model.edge(kind).event()
    }

    fn kind(&self) -> usize {
        self.edge
    }

    fn run(stage: &Stage, kind: usize) -> bool {
        stage.model.edge(kind).source() == stage.vertex
    }

    fn freq(stage: &Stage, kind: usize) -> u32 {
        ((stage.model.edge(kind).probability() * 65536.0) as u32).max(1)
    }

    fn args(stage: &Stage, kind: usize, draw: &mut Draw) -> Self {
        let values = stage.draw(stage.model.edge(kind).constraint(), draw);
        Self {
            drawn_after: (stage.is_constrained).then(|| Arc::clone(&stage.values.values)),
            ..stage.model.event(kind, values)
        }
    }

    fn valid(&self, stage: &Stage) -> bool {
        let is_in_place =
            (self.drawn_after.as_ref()).is_some_and(|it| Arc::ptr_eq(it, &stage.values.values));
        // A written case shrinks by deletion, which leaves later values as they were.
        Arc::ptr_eq(&self.model.0, &stage.model.0)
            && (is_in_place
                || !stage.is_constrained
                || self.broken(Some(&stage.values), &self.values).is_none())
    }

    fn next_state(&self, stage: &mut Stage) {
        stage.vertex = self.model.edge(self.edge).target();
        stage.values = self.values.clone();
    }

    fn key(stage: &Stage) -> Option<Key> {
        Some(Key::new((stage.vertex, stage.values.clone())))
    }

    fn route(stage: &Stage, kind: usize) -> Option<Vec<usize>> {
        let source = stage.model.edge(kind).source();
        let machine = &stage.model.0.machine;
        machine.route(stage.vertex, |vertex| vertex == source)
    }

    fn landmarks(stage: &Stage) -> Vec<Landmark> {
        let landmarks = stage.model.edges().map(|edge| Landmark {
            group: "edges",
            name: format!("{edge:?}"),
            kinds: vec![edge.index()],
        });
        landmarks.collect()
    }

    fn rust_source(events: &[Self], initial: &Stage, _: WriteCommand<'_>) -> Option<String> {
        let line = |it: &Self| format!("\n    {:?},", (it.name(), it.values.to_string()));
        let (initial, lines) = (
            initial.values.to_string(),
            String::from_iter(events.iter().map(line)),
        );
        let case = format!("model.written({initial:?}, [{lines}\n])?");
        Some(format!(
            "Check::with(model.generator()).given([{case}]).cases(0)"
        ))
    }
}
