//! Checks a log with vector clocks against communicating machines.

use std::collections::{BTreeMap, VecDeque};

use super::model::Network;
use super::orders::Checker;
use crate::error::Error;
use crate::inferred::{StateCheck, first_departure, require_variables};
use crate::log::{Line, Log, Topology, Trace, Transfer};

impl Network {
    /// Checks that each process's machine allows its part of every trace of a log, with
    /// its states, that the processes keep the orders between them that the first logs kept, and
    /// that no message is left in a channel that the first logs always emptied.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the machines, or if they have variables and the
    /// log shows none of them.
    pub fn check(&self, log: &Log) -> Result<(), Error> {
        self.conform(log, true)?;
        require_variables(log, &self.0.processes)
    }

    /// Like [`check`](Self::check), for the order of events alone.
    ///
    /// # Errors
    ///
    /// With the first line that departs from the machines.
    pub fn check_order(&self, log: &Log) -> Result<(), Error> {
        self.conform(log, false)
    }

    fn conform(&self, log: &Log, with_data: bool) -> Result<(), Error> {
        let topology = log.require_topology()?;
        let with_data = with_data && require_variables(log, &self.0.processes).is_ok();
        let unknown_process = |trace: &Trace| {
            let process = |symbol| &topology.processes[topology.owners[symbol as usize].process];
            let owners = trace.events.iter().map(|it| (it.line, process(it.symbol)));
            let (line, name) = owners.filter(|(_, it)| !self.0.names.contains(it)).min()?;
            Some((line, format!("the model has no process {name}")))
        };
        let mut departures = Vec::from_iter(log.traces.iter().map(unknown_process));
        for (name, machine) in self.processes() {
            let process = topology.processes.iter().position(|it| it == name);
            let own = log.projection(topology, process.unwrap_or(usize::MAX));
            let machine = machine.masked()?;
            let states = with_data.then(|| StateCheck::new(&machine, &own));
            for ((whole, part), first) in log.traces.iter().zip(&own.traces).zip(&mut departures) {
                let last = (whole.events.iter().map(|it| it.line).max()).unwrap_or_default();
                let found = machine.check_trace(&own, part, states.as_ref(), last).err();
                // Whose the initial state is depends on the order of the lines, so any will do.
                let found = found.or_else(|| states.as_ref()?.missing_start(whole));
                let found =
                    found.map(|(line, cause)| (line, format!("in process {name}, {cause}")));
                *first = first.take().into_iter().chain(found).min();
            }
        }
        let departures = departures.into_iter().zip(&log.traces);
        let orders = Checker::new(self, log, topology);
        let departures = departures.filter_map(|(first, trace)| {
            (first.or_else(|| self.leftover(topology, trace))).or_else(|| orders.departure(trace))
        });
        first_departure(log, departures.collect())
    }

    /// The first message that a trace should have received by its end, and did not.
    fn leftover(&self, topology: &Topology, trace: &Trace) -> Option<(Line, String)> {
        let draining = self.0.wiring.channels.iter().filter(|it| it.drains);
        let mut queues = BTreeMap::from_iter(draining.map(|it| (&*it.name, VecDeque::new())));
        for event in &trace.events {
            let name = &topology.owners[event.symbol as usize].name;
            if let Some(transfer) = Transfer::of(name)
                && let Some(queue) = queues.get_mut(transfer.channel)
            {
                transfer.apply(queue, (event.line, name));
            }
        }
        let (line, name) = queues.into_values().flatten().min()?;
        Some((line, format!("{name} is never received")))
    }
}
