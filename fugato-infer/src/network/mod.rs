//! Communicating machines: one for each process, joined by channels.

mod action;
mod conform;
mod interleaving;
mod joint;
mod orders;
mod pace;
mod refine;
mod store;
mod verify;

use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

pub use action::{Action, Scene};
pub use interleaving::Interleaving;
use joint::{Joint, MAX_DEPTH, Move, Obstacle, Wiring};
use refine::Refiner;
use verify::Claim;

use crate::clocks::{self, Topology};
use crate::machine::{Memory, Sample};
use crate::seen::Seen;
use crate::{Error, Inferred, Log};

/// A machine for each process of a distributed system, inferred from a log with vector
/// clocks. Together they accept every trace. Cloning is cheap.
#[derive(Clone)]
pub struct Network(Arc<Parts>);

struct Parts {
    names: Vec<String>,
    processes: Vec<Inferred>,
    wiring: Wiring,
    unestablished: Vec<String>,
    /// The mined invariants between processes. A file of version 1 or 2 does not have them all.
    invariants: Option<Vec<String>>,
    /// Those of them that a new log must keep.
    orders: Vec<Claim>,
    seen: Seen,
    joint: OnceLock<Result<Joint, Obstacle>>,
}

/// How to infer a [`Network`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// The most messages in a channel, for checking and for tests, up to 16. By default it
    /// is what the traces need, from 2 to 4; more if some edge needs it; or 1 if there are
    /// too many states.
    pub depth: Option<usize>,
    /// Keeps apart the vertices that differ in this many events before their own. It makes
    /// larger machines that allow less. By default they are as small as the invariants let.
    pub history: Option<usize>,
}

impl Network {
    /// Infers the machines, with default options.
    ///
    /// # Errors
    ///
    /// As for [`with`](Self::with).
    pub fn new(log: &Log) -> Result<Self, Error> {
        Self::with(log, NetworkOptions::default())
    }

    /// Infers the machines, and refines them until their joint behaviour keeps the log's
    /// invariants. See [`unestablished`](Self::unestablished) for any that it does not.
    ///
    /// # Errors
    ///
    /// If the log has no vector clocks, the depth is out of range, or a process is past
    /// the limits of [`Inferred::new`].
    pub fn with(log: &Log, options: NetworkOptions) -> Result<Self, Error> {
        let topology = topology(log)?;
        if options
            .depth
            .is_some_and(|it| !(1..=MAX_DEPTH).contains(&it))
        {
            return Err(Error::Format(format!(
                "the depth of channels must be from 1 to {MAX_DEPTH}"
            )));
        }
        let logs =
            Vec::from_iter((0..topology.processes.len()).map(|it| log.projection(topology, it)));
        let samples = Vec::from_iter(logs.iter().map(Sample::of));
        let machine = |sample: &Sample| match options.history {
            Some(events) => sample.unfolded(Memory { events, types: 0 }),
            None => sample.merged_while(Memory::default(), &mut |_| Some(true)),
        };
        let machines = samples.iter().map(machine).collect::<Option<Vec<_>>>();
        let machines = machines.ok_or_else(|| match options.history {
            Some(events) => log.error(format!(
                "a history of {events} events would need over 1 GiB"
            )),
            None => log.too_varied(),
        })?;
        let types = logs.iter().map(|log| log.types.as_slice());
        let mut wiring = Wiring::new(&topology.channels, types, 2).map_err(Error::Log)?;
        match options.depth {
            Some(depth) => wiring.depth = depth,
            None => wiring.choose_depth(&samples, &machines),
        }

        let (claims, texts) = claims(log, topology, &logs);
        let (machines, broken) = {
            let refiner = Refiner {
                wiring: &wiring,
                samples: &samples,
                effort: 0.into(),
            };
            match refiner.broken(&machines, &claims, false) {
                Ok(broken) => refiner.refine(machines, broken, &claims, options.history),
                Err(_) => (machines, claims.clone()),
            }
        };
        let broken = std::collections::BTreeSet::from_iter(broken);
        let unestablished = claims.iter().zip(&texts).filter(|it| broken.contains(it.0));
        let mut unestablished = Vec::from_iter(unestablished.map(|it| it.1.clone()));
        unestablished.sort();
        let digest = |index: usize| {
            let lines = logs.iter().map(|log| {
                log.traces[index]
                    .events
                    .iter()
                    .map(|it| &*log.types[it.kind as usize])
            });
            digest(lines)
        };
        Ok(Self(Arc::new(Parts {
            seen: (0..log.traces.len()).map(digest).collect(),
            names: topology.processes.clone(),
            processes: (logs.iter().zip(machines))
                .map(|(log, it)| Inferred::weighed(log, it, Seen::default()))
                .collect(),
            wiring,
            unestablished,
            invariants: Some(texts),
            orders: orders::binding(claims),
            joint: OnceLock::new(),
        })))
    }

    /// Each process's name and machine.
    pub fn processes(&self) -> impl ExactSizeIterator<Item = (&str, &Inferred)> {
        self.0
            .names
            .iter()
            .map(String::as_str)
            .zip(&self.0.processes)
    }

    /// The most messages that a channel holds, in the check of the invariants and in tests.
    #[must_use]
    pub fn depth(&self) -> usize {
        self.0.wiring.depth
    }

    /// The mined invariants that some joint execution breaks, or that could not be checked.
    /// All others hold on every execution within the [`depth`](Self::depth).
    #[must_use]
    pub fn unestablished(&self) -> &[String] {
        &self.0.unestablished
    }

    /// Such as `"ack" (e3) of 1`.
    fn title(&self, Move { process, edge, .. }: Move) -> String {
        format!(
            "{:?} of {}",
            self.0.processes[process].edge(edge),
            self.0.names[process]
        )
    }

    fn joint(&self) -> Result<&Joint, Error> {
        let joint = self.0.joint.get_or_init(|| {
            let machines = Vec::from_iter(self.0.processes.iter().map(|it| &it.0.machine));
            let mut joint = self.0.wiring.join(&machines, &mut 0)?;
            for edge in &mut joint.machine.edges {
                let step = joint.moves[edge.kind as usize];
                edge.chance = machines[step.process].edges[step.edge].chance;
            }
            let endings = machines
                .iter()
                .flat_map(|it| &it.endings)
                .filter(|&&it| it > 0.0);
            let ending = endings.copied().fold(1.0, f64::min).max(0.05);
            joint
                .machine
                .endings
                .iter_mut()
                .for_each(|it| *it *= ending);
            Ok(joint)
        });
        joint.as_ref().map_err(|cause| {
            Error::Model(format!(
                "the machines give no tests: {}",
                cause.describe(self.depth())
            ))
        })
    }
}

fn topology(log: &Log) -> Result<&Topology, Error> {
    (log.topology.as_ref()).ok_or_else(|| log.error("the events have no vector clocks"))
}

/// A digest of each process's events, which is the same for all their interleavings.
fn digest<'a>(lines: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> u32 {
    Seen::digest(lines.flat_map(|line| line.chain(["\n"])))
}

/// The invariants between processes, and their texts. The others hold by construction.
fn claims(log: &Log, topology: &Topology, logs: &[Log]) -> (Vec<Claim>, Vec<String>) {
    let local = |kind: usize| {
        let (process, name) = &topology.owners[kind];
        (
            *process,
            logs[*process].types.partition_point(|it| it < name) as u32,
        )
    };
    let claims = clocks::mine(log, topology)
        .into_iter()
        .filter_map(|(a, order, b)| {
            let claim = Some((local(a?), order, local(b))).filter(|it| it.0.0 != it.2.0)?;
            Some((claim, log.temporal((a, order, b)).to_string()))
        });
    let mut claims = Vec::from_iter(claims);
    claims.sort();
    claims.into_iter().unzip()
}

impl Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Network ")?;
        f.debug_map().entries(self.processes()).finish()
    }
}
