//! Infers a machine for each process of a log with vector clocks.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::joint::{Wiring, check_depth};
use super::model::{Network, Parts, execution_digest};
use super::orders;
use super::refine::Refiner;
use super::verify::Claim;
use crate::digest::TraceDigests;
use crate::error::Error;
use crate::inferred::Inferred;
use crate::log::{Log, Owner, Symbol, Topology};
use crate::machine::{Decision, Learner, Lookback};
use crate::temporal::causal_relations;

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
        let topology = log.require_topology()?;
        if let Some(depth) = options.depth {
            check_depth(depth).map_err(Error::Format)?;
        }
        let logs =
            Vec::from_iter((0..topology.processes.len()).map(|it| log.projection(topology, it)));
        let learners = Vec::from_iter(logs.iter().map(Learner::of));
        let machine = |learner: &Learner| match options.history {
            Some(events) => learner.unfolded(Lookback { events, types: 0 }),
            None => learner.merged_while(Lookback::default(), &mut |_| Decision::Keep),
        };
        let machines = learners.iter().map(machine).collect::<Option<Vec<_>>>();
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
            None => wiring.choose_depth(&learners, &machines),
        }

        let (claims, texts) = claims(log, topology, &logs);
        let refiner = Refiner::new(&wiring, &learners);
        let (machines, broken) = refiner.refine(machines, &claims, options.history);
        let broken = BTreeSet::from_iter(broken);
        let unestablished = (claims.iter().zip(&texts)).filter(|(it, _)| broken.contains(it));
        let mut unestablished = Vec::from_iter(unestablished.map(|(_, text)| text.clone()));
        unestablished.sort();
        let digest = |trace: usize| {
            execution_digest(logs.iter().map(|log| {
                let events = log.traces[trace].events.iter();
                events.map(|it| &*log.types[it.symbol as usize])
            }))
        };
        Ok(Self(Arc::new(Parts {
            seen: (0..log.traces.len()).map(digest).collect(),
            names: topology.processes.clone(),
            processes: (logs.iter().zip(machines))
                .map(|(log, it)| Inferred::fitted(log, it, TraceDigests::default()))
                .collect(),
            wiring,
            unestablished,
            invariants: Some(texts),
            orders: orders::binding(claims),
            joint: OnceLock::new(),
        })))
    }
}

/// The invariants between processes, and their texts. The others hold by construction.
fn claims(log: &Log, topology: &Topology, logs: &[Log]) -> (Vec<Claim>, Vec<String>) {
    let local = |symbol: usize| {
        let Owner { process, name } = &topology.owners[symbol];
        let symbol = logs[*process].types.partition_point(|it| it < name);
        (*process, symbol as Symbol)
    };
    let mut claims = Vec::new();
    for relation in causal_relations(log, topology) {
        let process = |symbol: usize| topology.owners[symbol].process;
        if let Some(first) = relation.first
            && process(first) != process(relation.second)
        {
            let claim = (local(first), relation.order, local(relation.second));
            claims.push((claim, relation.named(&log.types).to_string()));
        }
    }
    claims.sort();
    claims.into_iter().unzip()
}
