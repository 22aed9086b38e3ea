//! Finds each event's process, puts traces in causal order, and checks them against the
//! channels.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Channel, Topology, Transfer, is_before};
use crate::log::{Line, MAX_TYPES, Trace, TypeId};
use crate::{Error, Log};

/// The most processes, and so the longest clock.
const MAX_PROCESSES: usize = 64;

/// What a reader notes of events besides their types. The clocks go in the traces.
#[derive(Default)]
pub(crate) struct Stamps {
    pub channels: Vec<Channel>,
    names: IndexSet<String>,
    /// The process of each event that names one.
    processes: FxHashMap<(u32, u32), usize>,
}

impl Stamps {
    /// Notes the clock and process of a trace's latest event.
    pub fn add(
        &mut self,
        trace: &mut Trace,
        clock: &str,
        process: Option<&str>,
    ) -> Result<(), String> {
        let (known, numbers) = (
            trace.clocks.len(),
            clock.trim().trim_matches(['[', ']']).split(','),
        );
        for number in numbers.take(MAX_PROCESSES + 1) {
            let wrong = |_| {
                format!(
                    "the vector clock {} is not like 1,0,2",
                    crate::error::excerpt(clock)
                )
            };
            trace.clocks.push(number.trim().parse().map_err(wrong)?);
        }
        let (width, earlier) = (trace.clocks.len() - known, trace.events.len() - 1);
        if width * earlier != known {
            let (usual, first) = (known / earlier, trace.events[0].line.number);
            return Err(format!(
                "the clock has {width} numbers, and the one on line {first} has {usual}"
            ));
        }
        if let Some(process) = process {
            let Line { file, number } = trace.events[earlier].line;
            let process = self.process(process.trim());
            self.processes.insert((file, number), process);
        }
        match width.max(self.names.len()) > MAX_PROCESSES {
            true => Err(format!("there are over {MAX_PROCESSES} processes")),
            false => Ok(()),
        }
    }

    fn process(&mut self, name: &str) -> usize {
        let known = self.names.get_index_of(name);
        known.unwrap_or_else(|| self.names.insert_full(name.to_owned()).0)
    }
}

type Refusal = (Line, String);

/// Makes a log with clocks a distributed one.
pub(crate) fn resolve(mut log: Log, mut stamps: Stamps) -> Result<Log, Error> {
    let (mut traces, mut owners) = (std::mem::take(&mut log.traces), Vec::new());
    for trace in &mut traces {
        let mut resolve = || {
            sort(trace, &log)?;
            let processes = processes(trace, &log, &mut stamps)?;
            check_processes(trace, &log, &processes, &stamps.names)?;
            check_channels(trace, &log, &mut stamps.channels).map(|()| processes)
        };
        let blame = |(line, cause)| Error::Log(format!("{}: {cause}", log.place(line)));
        owners.push(resolve().map_err(blame)?);
    }

    let events = traces.iter().flat_map(|trace| &trace.events);
    let pairs = BTreeSet::from_iter(events.map(|it| it.kind as usize).zip(owners.concat()));
    if pairs.len() > MAX_TYPES {
        return Err(log.error(format!("the processes have over {MAX_TYPES} event types")));
    }
    let mut processes = Vec::from_iter(pairs.iter().map(|pair| stamps.names[pair.1].clone()));
    processes.sort_by_key(|name| (name.parse::<u64>().ok(), name.clone()));
    processes.dedup();
    let mut types = Vec::from_iter(pairs.iter().map(|&(kind, process)| {
        let (name, owner) = (&log.types[kind], &stamps.names[process]);
        let is_shared = pairs.range((kind, 0)..(kind + 1, 0)).nth(1).is_some();
        let title = if is_shared {
            format!("{name}@{owner}")
        } else {
            name.clone()
        };
        let owner = processes.iter().position(|it| it == owner).unwrap_or(0);
        (title, (owner, name.clone()), (kind, process))
    }));
    types.sort();
    let kinds = BTreeMap::from_iter(types.iter().map(|it| it.2).zip(0 as TypeId..));
    let events = traces.iter_mut().flat_map(|trace| &mut trace.events);
    (events.zip(owners.concat()))
        .for_each(|(it, owner)| it.kind = kinds[&(it.kind as usize, owner)]);
    let (types, owners) = types.into_iter().map(|it| (it.0, it.1)).unzip();
    let channels = stamps.channels;
    let topology = Some(Topology {
        processes,
        channels,
        owners,
    });
    Ok(Log {
        types,
        traces,
        topology,
        ..log
    })
}

/// Puts causes before their effects.
fn sort(trace: &mut Trace, log: &Log) -> Result<(), Refusal> {
    let sum = |event| {
        trace
            .clock(event)
            .iter()
            .map(|&it| u128::from(it))
            .sum::<u128>()
    };
    let mut order = Vec::from_iter(0..trace.events.len());
    order.sort_by_cached_key(|&event| (sum(event), trace.clock(event)));
    if let Some(pair) = order
        .windows(2)
        .find(|it| trace.clock(it[0]) == trace.clock(it[1]))
    {
        let other = log.place(trace.events[pair[0]].line);
        return Err((
            trace.events[pair[1]].line,
            format!("the clock is the same as at {other}"),
        ));
    }
    trace.clocks = order
        .iter()
        .flat_map(|&it| trace.clock(it))
        .copied()
        .collect();
    trace.events = order.iter().map(|&it| trace.events[it]).collect();
    Ok(())
}

/// The process of each event: the one that it names, or the one whose count it raises.
fn processes(trace: &Trace, log: &Log, stamps: &mut Stamps) -> Result<Vec<usize>, Refusal> {
    let (mut counts, mut processes) = (BTreeSet::new(), Vec::new());
    for (index, event) in trace.events.iter().enumerate() {
        let refuse = |cause| Err((event.line, cause));
        let named = stamps.processes.get(&(event.line.file, event.line.number));
        let entries = trace.clock(index).iter().copied().zip(0_usize..);
        let raised = entries.filter(|&entry| entry.0 > 0 && counts.insert(entry));
        let mut likely = Vec::from_iter(raised.map(|(_, process)| process.to_string()));
        if let Some(&named) = named {
            likely = vec![stamps.names[named].clone()];
        }
        if let Some(transfer) = Transfer::of(&log.types[event.kind as usize]) {
            let name = transfer.channel;
            let Some(channel) = stamps.channels.iter().find(|it| it.name == name) else {
                return refuse(format!(
                    "the channel {name} is not declared; add -q {name}:FROM->TO"
                ));
            };
            let end = if transfer.is_send {
                &channel.from
            } else {
                &channel.to
            };
            if let Some(other) = likely.first().filter(|_| !likely.contains(end)) {
                let Channel { from, to, .. } = channel;
                return refuse(format!(
                    "this is an event of process {other}, but {name} goes from {from} to {to}"
                ));
            }
            likely.retain(|process| process == end);
        }
        match &likely[..] {
            [only] => processes.push(stamps.process(only)),
            [] => {
                return refuse(
                    "the clock is inconsistent: it raises the count of no process".into(),
                );
            }
            _ => {
                return refuse(format!(
                    "the clock raises the counts of processes {}; name the event's own with PID",
                    likely.join(" and ")
                ));
            }
        }
    }
    Ok(processes)
}

fn check_processes(
    trace: &Trace,
    log: &Log,
    processes: &[usize],
    names: &IndexSet<String>,
) -> Result<(), Refusal> {
    let mut latest = vec![None; names.len()];
    for (index, &process) in processes.iter().enumerate() {
        let previous = latest[process].replace(index);
        if let Some(previous) =
            previous.filter(|&it| !is_before(trace.clock(it), trace.clock(index)))
        {
            let (other, name) = (log.place(trace.events[previous].line), &names[process]);
            let cause = format!(
                "the clock is inconsistent: it is concurrent with that at {other}, in the same process {name}"
            );
            return Err((trace.events[index].line, cause));
        }
    }
    Ok(())
}

fn check_channels(trace: &Trace, log: &Log, channels: &mut [Channel]) -> Result<(), Refusal> {
    let mut queues = BTreeMap::<_, VecDeque<_>>::new();
    for (index, event) in trace.events.iter().enumerate() {
        let name = &log.types[event.kind as usize];
        let Some(Transfer {
            is_send,
            channel,
            message,
        }) = Transfer::of(name)
        else {
            continue;
        };
        let queue = queues.entry(channel).or_default();
        if is_send {
            queue.push_back((index, message));
            continue;
        }
        let cause = match queue
            .pop_front()
            .filter(|it| is_before(trace.clock(it.0), trace.clock(index)))
        {
            Some((_, sent)) if sent == message => continue,
            Some((send, sent)) => {
                let place = log.place(trace.events[send].line);
                format!("{name} has no send: the next message in {channel} is {sent}, from {place}")
            }
            None => format!("{name} has no send that happens before it"),
        };
        return Err((event.line, cause));
    }
    for channel in channels {
        channel.drains &= queues.get(&*channel.name).is_none_or(VecDeque::is_empty);
    }
    Ok(())
}
