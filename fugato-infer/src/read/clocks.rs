//! Finds each event's process, puts traces in causal order, and checks them against the
//! channels.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::error::{Error, excerpt};
use crate::log::{Channel, Line, Log, MAX_TYPES, Owner, Topology, Trace, Transfer};

/// The most processes, and so the longest clock.
const MAX_PROCESSES: usize = 64;

/// The channels and processes that a reader has met. The clocks themselves go in the traces.
#[derive(Default)]
pub(super) struct ClockReader {
    pub channels: Vec<Channel>,
    names: IndexSet<String>,
    /// The process of each event that names one, by its line.
    processes: FxHashMap<Line, usize>,
}

impl ClockReader {
    /// Notes the clock and process of a trace's latest event.
    pub fn add(
        &mut self,
        trace: &mut Trace,
        clock: &str,
        process: Option<&str>,
    ) -> Result<(), String> {
        let known = trace.clocks.len();
        let numbers = clock.trim().trim_matches(['[', ']']).split(',');
        for number in numbers.take(MAX_PROCESSES + 1) {
            let wrong = |_| format!("the vector clock {} is not like 1,0,2", excerpt(clock));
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
            let process = self.process(process.trim());
            self.processes.insert(trace.events[earlier].line, process);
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

/// A line whose clock or message is wrong, and why.
type Inconsistency = (Line, String);

/// Makes a log with clocks a distributed one.
pub(super) fn resolve_clocks(mut log: Log, mut clocks: ClockReader) -> Result<Log, Error> {
    let (mut traces, mut owners) = (std::mem::take(&mut log.traces), Vec::new());
    for trace in &mut traces {
        let mut check = || {
            sort(trace, &log)?;
            let processes = processes(trace, &log, &mut clocks)?;
            check_processes(trace, &log, &processes, &clocks.names)?;
            check_channels(trace, &log, &mut clocks.channels).map(|()| processes)
        };
        let blame = |(line, cause)| Error::Log(format!("{}: {cause}", log.location(line)));
        owners.push(check().map_err(blame)?);
    }

    // An event type that several processes have becomes one type for each of them.
    let owners = owners.concat();
    let events = traces.iter().flat_map(|trace| &trace.events);
    let symbols = events.map(|it| it.symbol as usize);
    let pairs = BTreeSet::from_iter(symbols.zip(owners.iter().copied()));
    if pairs.len() > MAX_TYPES {
        return Err(log.error(format!("the processes have over {MAX_TYPES} event types")));
    }
    let mut processes = Vec::from_iter(pairs.iter().map(|&(_, it)| clocks.names[it].clone()));
    processes.sort_by_key(|name| (name.parse::<u64>().ok(), name.clone()));
    processes.dedup();
    let mut renamed = Vec::from_iter(pairs.iter().map(|&pair @ (symbol, process)| {
        let (name, owner) = (log.types[symbol].clone(), &clocks.names[process]);
        let title = match pairs.range((symbol, 0)..(symbol + 1, 0)).count() {
            1 => name.clone(),
            _ => format!("{name}@{owner}"),
        };
        let process = processes.iter().position(|it| it == owner).unwrap_or(0);
        ((title, Owner { process, name }), pair)
    }));
    renamed.sort();
    let (renamed, pairs): (Vec<_>, Vec<_>) = renamed.into_iter().unzip();
    let symbols = BTreeMap::from_iter(pairs.into_iter().zip(0..));
    let events = traces.iter_mut().flat_map(|trace| &mut trace.events);
    for (event, owner) in events.zip(owners) {
        event.symbol = symbols[&(event.symbol as usize, owner)];
    }
    let (types, owners) = renamed.into_iter().unzip();
    (log.types, log.traces) = (types, traces);
    log.topology = Some(Topology {
        processes,
        channels: clocks.channels,
        owners,
    });
    Ok(log)
}

/// Puts causes before their effects, since an effect's clock has a greater sum.
fn sort(trace: &mut Trace, log: &Log) -> Result<(), Inconsistency> {
    let sum = |clock: &[u64]| clock.iter().map(|&it| u128::from(it)).sum::<u128>();
    let mut order = Vec::from_iter(0..trace.events.len());
    order.sort_by_cached_key(|&event| (sum(trace.clock(event)), trace.clock(event)));
    for pair in order.windows(2) {
        if trace.clock(pair[0]) == trace.clock(pair[1]) {
            let other = log.location(trace.events[pair[0]].line);
            let cause = format!("the clock is the same as at {other}");
            return Err((trace.events[pair[1]].line, cause));
        }
    }
    let clocks = order.iter().flat_map(|&it| trace.clock(it));
    trace.clocks = clocks.copied().collect();
    trace.events = order.iter().map(|&it| trace.events[it]).collect();
    Ok(())
}

/// The process of each event: the one that it names, or the one whose count it raises.
fn processes(
    trace: &Trace,
    log: &Log,
    clocks: &mut ClockReader,
) -> Result<Vec<usize>, Inconsistency> {
    let (mut counts, mut processes) = (BTreeSet::new(), Vec::new());
    for (index, event) in trace.events.iter().enumerate() {
        let refuse = |cause| Err((event.line, cause));
        let named = clocks.processes.get(&event.line);
        let mut candidates = Vec::new();
        for (process, &count) in trace.clock(index).iter().enumerate() {
            let is_new = counts.insert((process, count));
            if is_new && count > 0 {
                candidates.push(process.to_string());
            }
        }
        if let Some(&named) = named {
            candidates = vec![clocks.names[named].clone()];
        }
        if let Some(transfer) = Transfer::of(&log.types[event.symbol as usize]) {
            let name = transfer.channel;
            let Some(channel) = clocks.channels.iter().find(|it| it.name == name) else {
                return refuse(format!(
                    "the channel {name} is not declared; add -q {name}:FROM->TO"
                ));
            };
            let end = channel.end(transfer);
            if let Some(other) = candidates.first()
                && !candidates.contains(end)
            {
                let Channel { from, to, .. } = channel;
                return refuse(format!(
                    "this is an event of process {other}, but {name} goes from {from} to {to}"
                ));
            }
            candidates.retain(|process| process == end);
        }
        match &candidates[..] {
            [only] => processes.push(clocks.process(only)),
            [] => {
                return refuse(
                    "the clock is inconsistent: it raises the count of no process".into(),
                );
            }
            _ => {
                return refuse(format!(
                    "the clock raises the counts of processes {}; name the event's own with PID",
                    candidates.join(" and ")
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
) -> Result<(), Inconsistency> {
    let mut latest = vec![None; names.len()];
    for (index, &process) in processes.iter().enumerate() {
        let previous = latest[process].replace(index);
        if let Some(previous) = previous.filter(|&it| !trace.precedes(it, index)) {
            let (other, name) = (log.location(trace.events[previous].line), &names[process]);
            let cause = format!(
                "the clock is inconsistent: it is concurrent with that at {other}, in the same process {name}"
            );
            return Err((trace.events[index].line, cause));
        }
    }
    Ok(())
}

fn check_channels(trace: &Trace, log: &Log, channels: &mut [Channel]) -> Result<(), Inconsistency> {
    let mut queues = BTreeMap::<_, VecDeque<_>>::new();
    for (index, event) in trace.events.iter().enumerate() {
        let name = &log.types[event.symbol as usize];
        let Some(transfer) = Transfer::of(name) else {
            continue;
        };
        let (channel, message) = (transfer.channel, transfer.message);
        let queue = queues.entry(channel).or_default();
        if transfer.is_send {
            queue.push_back((index, message));
            continue;
        }
        let oldest = queue.pop_front();
        let cause = match oldest.filter(|&(send, _)| trace.precedes(send, index)) {
            Some((_, sent)) if sent == message => continue,
            Some((send, sent)) => {
                let location = log.location(trace.events[send].line);
                format!(
                    "{name} has no send: the next message in {channel} is {sent}, from {location}"
                )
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
