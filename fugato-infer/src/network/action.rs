//! Communicating machines as a model of fugato. Each edge of each process is a kind.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::{self, Debug};

use fugato_core::runner::WriteCommand;
use fugato_core::{Commands, Draw, Generator, Key, Landmark, Model, fail};

use super::joint::Joint;
use super::model::Network;
use crate::error::Error;
use crate::inferred::{Event, Inferred, Stage};
use crate::log::{Symbol, Transfer};
use crate::machine::Machine;
use crate::suite::MachineCommand;

/// A command of a [`Network`]: an event of one process.
#[derive(Clone)]
pub struct Action {
    network: Network,
    kind: usize,
    process: usize,
    event: Event,
}

/// Where every process stands, and what is in the channels: the state of [`Action`].
#[derive(Clone)]
pub struct Scene {
    network: Network,
    vertex: usize,
    stages: Vec<Stage>,
    queues: BTreeMap<String, VecDeque<String>>,
}

impl Action {
    /// The name of its process: the log's `PID`, or its place in the clocks from 0.
    #[must_use]
    pub fn process(&self) -> &str {
        &self.network.0.names[self.process]
    }

    /// The event, with its values.
    #[must_use]
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// The event type, as the log has it.
    #[must_use]
    pub fn name(&self) -> &str {
        self.event.name()
    }

    /// What it sends or receives, unless it is local.
    #[must_use]
    pub fn transfer(&self) -> Option<Transfer<'_>> {
        Transfer::of(self.name())
    }
}

impl Scene {
    /// Where a process stands.
    #[must_use]
    pub fn stage(&self, process: &str) -> Option<&Stage> {
        let mut stages = self.network.0.names.iter().zip(&self.stages);
        stages.find_map(|(name, stage)| (name == process).then_some(stage))
    }

    /// The messages in a channel, oldest first.
    pub fn queue(&self, channel: &str) -> impl Iterator<Item = &str> {
        let messages = self.queues.get(channel).into_iter().flatten();
        messages.map(String::as_str)
    }

    fn joint(&self) -> &Joint {
        self.network.joint().unwrap_or_else(|error| fail(error))
    }

    fn target(&self, kind: usize) -> Option<usize> {
        let machine = &self.joint().machine;
        let edge = machine.steps(self.vertex, kind as Symbol).next()?;
        Some(machine.edges[edge].to)
    }

    /// The process and edge of a kind.
    fn edge(&self, kind: usize) -> (&Stage, usize) {
        let step = self.joint().moves[kind];
        (&self.stages[step.process], step.edge)
    }

    fn action(&self, kind: usize, event: Event) -> Action {
        let (network, process) = (self.network.clone(), self.joint().moves[kind].process);
        Action {
            network,
            kind,
            process,
            event,
        }
    }
}

impl Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} does {:?}", self.process().escape_debug(), self.event)
    }
}

/// The channels, and the values of the processes that have any.
impl Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Scene");
        for (name, queue) in &self.queues {
            fields.field(name, queue);
        }
        for (name, stage) in self.network.0.names.iter().zip(&self.stages) {
            if !stage.values().is_empty() {
                fields.field(name, stage.values());
            }
        }
        fields.finish()
    }
}

impl Network {
    /// A generator of interleavings that respect the channels. Each can be carried on to
    /// where every process may end, but may stop sooner.
    ///
    /// # Errors
    ///
    /// If within the depth there are too many joint states, or no execution ends.
    pub fn generator(&self) -> Result<Generator<Action>, Error> {
        self.joint()?;
        let network = self.clone();
        let start = move |draw: &mut Draw| network.start(|process| process.drawn_start(true, draw));
        Ok(Generator::new().init(start))
    }

    fn start(&self, stage: impl FnMut(&Inferred) -> Stage) -> Scene {
        let channels = self.0.wiring.channels.iter();
        Scene {
            network: self.clone(),
            vertex: 0,
            stages: self.0.processes.iter().map(stage).collect(),
            queues: BTreeMap::from_iter(channels.map(|it| (it.name.clone(), VecDeque::new()))),
        }
    }

    /// A case written by hand or pasted from a report: the initial values of the processes
    /// in order, and each step's process, event and values. Values are state lines.
    ///
    /// # Errors
    ///
    /// If a line cannot be read, or the machines or channels do not allow a step.
    pub fn written<'a>(
        &self,
        initial: &[&str],
        steps: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>,
    ) -> Result<Commands<Action>, Error> {
        let moves = &self.joint()?.moves;
        let initial: Result<Vec<_>, _> = initial.iter().map(|it| it.parse()).collect();
        let mut initial = initial?.into_iter();
        let start = self.start(|process| process.start(initial.next().unwrap_or_default(), true));
        let (mut scene, mut actions) = (start.clone(), Vec::new());
        for (number, (process, name, values)) in (1..).zip(steps) {
            let refuse =
                |cause| Error::Departure(format!("step {number}, {name:?} of {process}: {cause}"));
            let possible = (0..moves.len()).filter(|&kind| Action::run(&scene, kind));
            let title = |kind: usize| {
                let process = &*self.0.names[moves[kind].process];
                (process, <Action as Model>::name(&scene, kind))
            };
            let Some(kind) = possible.clone().find(|&it| title(it) == (process, name)) else {
                let expected = Vec::from_iter(possible.map(title));
                return Err(refuse(format!("expected one of {expected:?}")));
            };
            let (stage, edge) = scene.edge(kind);
            let event = self.0.processes[moves[kind].process].event(edge, values.parse()?);
            (event.fits(stage.values())).map_err(|it| refuse(it.to_string()))?;
            let action = scene.action(kind, event);
            action.next_state(&mut scene);
            actions.push(action);
        }
        Commands::new(start, actions).map_err(|error| Error::Departure(error.to_string()))
    }
}

impl MachineCommand for Action {
    fn kind_of(machine: &Machine, edge: usize) -> usize {
        machine.edges[edge].symbol as usize
    }

    fn shortfall(scene: &Scene, kind: usize) -> f64 {
        let (stage, edge) = scene.edge(kind);
        Event::shortfall(stage, edge)
    }
}

impl Model for Action {
    type State = Scene;
    const NAMES: &[&str] = &[];
    const ROUTED: bool = true;

    fn init(_: &mut Draw) -> Scene {
        fail("an `Action` needs machines: use `Network::generator`")
    }

    fn kinds(scene: &Scene) -> usize {
        scene.joint().moves.len()
    }

    fn offered(scene: &Scene) -> std::ops::Range<usize> {
        let machine = &scene.joint().machine;
        let exits = &machine.edges[machine.exits(scene.vertex)];
        let ends = exits.first().zip(exits.last());
        ends.map_or(0..0, |(first, last)| {
            first.symbol as usize..last.symbol as usize + 1
        })
    }

    fn name(scene: &Scene, kind: usize) -> &str {
        let (stage, edge) = scene.edge(kind);
        <Event as Model>::name(stage, edge)
    }

    fn kind(&self) -> usize {
        self.kind
    }

    fn run(scene: &Scene, kind: usize) -> bool {
        scene.target(kind).is_some()
    }

    fn freq(scene: &Scene, kind: usize) -> u32 {
        let (stage, edge) = scene.edge(kind);
        Event::freq(stage, edge)
    }

    fn args(scene: &Scene, kind: usize, draw: &mut Draw) -> Self {
        let (stage, edge) = scene.edge(kind);
        scene.action(kind, Event::args(stage, edge, draw))
    }

    fn valid(&self, scene: &Scene) -> bool {
        (scene.stages.get(self.process)).is_some_and(|it| self.event.valid(it))
    }

    fn next_state(&self, scene: &mut Scene) {
        scene.vertex =
            (scene.target(self.kind)).unwrap_or_else(|| fail("the step is not possible"));
        self.event.next_state(&mut scene.stages[self.process]);
        if let Some(transfer) = self.transfer()
            && let Some(queue) = scene.queues.get_mut(transfer.channel)
        {
            transfer.apply(queue, transfer.message.to_owned());
        }
    }

    fn key(scene: &Scene) -> Option<Key> {
        let values = scene.stages.iter().map(|stage| stage.values().clone());
        Some(Key::new((scene.vertex, Vec::from_iter(values))))
    }

    fn route(scene: &Scene, kind: usize) -> Option<Vec<usize>> {
        let machine = &scene.joint().machine;
        let route = machine.route(scene.vertex, |it| {
            machine.steps(it, kind as Symbol).next().is_some()
        })?;
        Some(route.iter().map(|&it| Self::kind_of(machine, it)).collect())
    }

    fn landmarks(scene: &Scene) -> Vec<Landmark> {
        let landmark = |(kind, &step)| Landmark {
            group: "edges",
            name: scene.network.edge_name(step),
            kinds: vec![kind],
        };
        (0..).zip(&scene.joint().moves).map(landmark).collect()
    }

    fn rust_source(actions: &[Self], initial: &Scene, _: WriteCommand<'_>) -> Option<String> {
        let line = |it: &Self| {
            format!(
                "\n    {:?},",
                (it.process(), it.name(), it.event.values().to_string())
            )
        };
        let initial = Vec::from_iter(initial.stages.iter().map(|it| it.values().to_string()));
        let lines = String::from_iter(actions.iter().map(line));
        let case = format!("network.written(&{initial:?}, [{lines}\n])?");
        Some(format!(
            "Check::with(network.generator()?).given([{case}]).cases(0)"
        ))
    }
}
