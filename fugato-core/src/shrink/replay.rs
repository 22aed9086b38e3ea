//! Turns records back into commands, by asking the model as the generator does.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt::Debug;
use std::sync::Arc;

use super::Cursor;
use super::bridge::Router;
use super::edit::Edit;
use super::trace::Trace;
use crate::commands::{Origin, Sequence, Tape, WrittenCommands};
use crate::draw::{Fit, Script, Source};
use crate::fingerprint::Fingerprint;
use crate::generator::Settings;
use crate::hash::{StableSet, chain};
use crate::record::{Answer, Choice, Record, Role, Site};
use crate::unwind::{attempt, guard};
use crate::written::{Witness, own_refusal};
use crate::{Commands, Draw, Model};

/// Sequences up to this long get the careful, slower kind of replay.
pub(super) const SHORT: usize = 256;
/// The longest `Debug` text of a state that is worth comparing.
const STATE_TEXT: usize = 4096;
/// How far to look for an element that has moved in its slice.
const ELEMENT_REACH: i128 = 24;

pub(super) struct Replayer<C: Model> {
    pub initial: Arc<C::State>,
    settings: Arc<Settings>,
    written: WrittenCommands<C>,
    known: Known<C>,
    prints: OnceCell<Vec<Fingerprint>>,
    /// Present if the gaps that an edit leaves are to be bridged.
    pub router: Option<Router>,
}

/// Where the commands of the failing trace are.
enum Known<C: Model> {
    Failed(Commands<C>),
    Transcribed(Vec<C>),
}

pub(super) struct Replay<C: Model> {
    pub trace: Trace,
    pub commands: Vec<C>,
    /// Whether the model refused a command whose choices the edit had changed.
    pub refused_edit: bool,
    pub initial: Arc<C::State>,
    last: C::State,
}

impl<C: Model> Replay<C> {
    pub fn id(&self) -> u64 {
        let ids = self
            .trace
            .records
            .iter()
            .map(|record| record.id() ^ u64::from(record.lane));
        ids.fold(0, chain)
    }
}

impl<C: Model> Replayer<C> {
    /// A replayer for a sequence, and the sequence's records.
    pub fn new(failed: &Commands<C>) -> Option<(Self, Arc<Trace>)> {
        let sequence = failed.sequence();
        let mut replayer = Self {
            initial: Arc::clone(&sequence.initial),
            settings: Arc::clone(&sequence.settings),
            written: Arc::default(),
            known: Known::Failed(failed.clone()),
            prints: OnceCell::new(),
            router: None,
        };
        let trace = match &sequence.origin {
            Origin::Shrunk(trace, written) => {
                replayer.written = Arc::clone(written);
                Arc::clone(trace)
            }
            Origin::Written(lanes) => {
                let bare = sequence.commands.iter().map(|it| (it.clone(), None));
                replayer.written = bare.collect();
                Arc::new(written_trace(&sequence.commands, lanes))
            }
            Origin::Generated(tape) => {
                let bare = bare_trace(tape);
                // Putting a record back is what makes `init` run again.
                let init = Edit::nearest().put(0, bare.records[0].clone());
                let replay = replayer.replay(&bare, &init)?;
                replayer.known = Known::Transcribed(replay.commands);
                Arc::new(replay.trace)
            }
        };
        Some((replayer, trace))
    }

    /// Lets `args` have a say in which written commands stay, from now on.
    pub fn find_witnesses(&mut self) {
        if !matches!(self.written.first(), Some((_, None))) {
            return;
        }
        let mut state = C::State::clone(&self.initial);
        let witnessed = |(command, _): &(C, _)| {
            let witness = Witness::find(command, &state);
            command.next_state(&mut state);
            (command.clone(), witness)
        };
        let Ok(written) = guard(|| Vec::from_iter(self.written.iter().map(witnessed))) else {
            return;
        };
        // Where a draw had only one answer, it takes another command to show that it is hidden.
        let hidden = written.iter().filter(|(_, witness)| witness.is_hidden);
        let hidden = StableSet::from_iter(hidden.map(|(command, _)| command.kind()));
        let mark = |(command, mut witness): (C, Witness)| {
            witness.is_hidden = hidden.contains(&command.kind());
            (command, Some(witness))
        };
        self.written = written.into_iter().map(mark).collect();
    }

    /// A source of draws that answers from the records of `trace`.
    pub fn scripted(&self, trace: &Trace, fit: Fit, careful: bool) -> Draw {
        let script = Script::new(fit, careful, trace.vars.end);
        Draw::new(Source::Script(script), &self.settings.weights)
    }

    pub fn floor(&self) -> usize {
        self.settings.floor
    }

    /// Whether commands may be made up, as opposed to only deleted.
    pub fn invents(&self) -> bool {
        self.written.is_empty()
    }

    pub fn offer(&self, replay: Replay<C>, cursor: Cursor) -> Commands<C> {
        Commands::with_cursor(Arc::new(self.sequence(replay)), Some(cursor))
    }

    pub fn sequence(&self, replay: Replay<C>) -> Sequence<C> {
        Sequence {
            initial: replay.initial,
            commands: replay.commands,
            last: replay.last,
            settings: Arc::clone(&self.settings),
            origin: Origin::Shrunk(Arc::new(replay.trace), Arc::clone(&self.written)),
        }
    }

    /// The sequence that an edited trace makes, less the commands that the model
    /// no longer allows, unless a router finds a way to them. `None` if the model
    /// panics.
    pub fn replay(&self, trace: &Trace, edit: &Edit) -> Option<Replay<C>> {
        let mut plan = edit.apply(trace);
        plan.retain(Option::is_some);
        let careful = plan.len() <= SHORT;
        // The commands before the first change need no replay, unless their
        // records were made without the care that this sequence gets.
        let unchanged = if careful && !trace.careful {
            0
        } else {
            edit.first_change().saturating_sub(1)
        };
        let mut draw = self.scripted(trace, edit.fit, careful);
        let mut records = Vec::with_capacity(plan.len());
        let mut commands = Vec::with_capacity(plan.len());
        let mut plan = plan.into_iter().flatten();
        let mut refused_edit = false;
        let mut replay = || {
            let (initial, init) = self.init(plan.next()?, &mut draw)?;
            records.push(init);
            let mut state = C::State::clone(&initial);
            for (command, record) in self.commands().iter().take(unchanged).zip(&mut plan) {
                draw.script().reserve_vars(&record);
                command.next_state(&mut state);
                commands.push(command.clone());
                records.push(record.into_owned());
            }
            if C::ROUTED && self.router.is_some() {
                let rest = plan.by_ref().collect();
                let room = trace.len() - commands.len();
                let (steps, refused) =
                    self.bridged(trace, edit, rest, room, &mut state, &mut draw)?;
                refused_edit = refused;
                for (command, record) in steps {
                    commands.push(command);
                    records.push(record);
                }
            }
            for record in &mut plan {
                if let Some((command, record)) = self.command(&state, &record, &mut draw) {
                    command.next_state(&mut state);
                    commands.push(command);
                    records.push(record);
                } else {
                    refused_edit |= matches!(record, Cow::Owned(_));
                }
            }
            Some((initial, state))
        };
        let (initial, last) = guard(&mut replay).ok()??;
        let vars = trace.vars.start..draw.script().vars_end().max(trace.vars.end);
        Some(Replay {
            trace: Trace {
                records,
                vars,
                careful,
            },
            commands,
            refused_edit,
            initial,
            last,
        })
    }

    fn init(&self, record: Cow<'_, Record>, draw: &mut Draw) -> Option<(Arc<C::State>, Record)> {
        if record.choices.is_empty() || matches!(record, Cow::Borrowed(_)) {
            draw.script().reserve_vars(&record);
            return Some((Arc::clone(&self.initial), record.into_owned()));
        }
        draw.script().load(&record.choices);
        let state = attempt(|| self.settings.init::<C>(draw))?;
        let record = commit(0, &state, draw);
        Some((Arc::new(state), record))
    }

    /// The command that a record makes in this state, and its new record.
    pub fn command(&self, state: &C::State, old: &Record, draw: &mut Draw) -> Option<(C, Record)> {
        let command = self.make(state, old, draw)?;
        let record = match old.written {
            Some(_) => old.clone(),
            None => commit(old.kind, &command, draw),
        };
        Some((
            command,
            Record {
                lane: old.lane,
                ..record
            },
        ))
    }

    pub fn make(&self, state: &C::State, record: &Record, draw: &mut Draw) -> Option<C> {
        if let Some(index) = record.written {
            let (command, witness) = &self.written[index];
            let is_legal = own_refusal(command, state).is_none()
                && witness.as_ref().is_none_or(|it| it.allows(command, state));
            return is_legal.then(|| command.clone());
        }
        if !self.allows(state, record.kind) {
            return None;
        }
        match record
            .made
            .filter(|_| record.choices.iter().any(is_element))
        {
            Some(made) => same_elements(state, record, made, draw),
            None => arguments::<C>(state, record, draw),
        }
    }

    pub fn allows(&self, state: &C::State, kind: usize) -> bool {
        C::offered(state).contains(&kind)
            && C::run(state, kind)
            && self.settings.permits::<C>(state, kind)
    }

    /// The commands of the failing trace.
    pub fn commands(&self) -> &[C] {
        match &self.known {
            Known::Failed(commands) => commands.as_slice(),
            Known::Transcribed(commands) => commands,
        }
    }

    /// The fingerprint of the initial state and of the state after each command.
    /// Empty if the trace is long or a state is large.
    pub fn prints(&self, trace: &Trace) -> &[Fingerprint] {
        let prints = || {
            let mut state = C::State::clone(&self.initial);
            let mut prints = vec![print_state::<C>(&state)?];
            for command in self.commands() {
                command.next_state(&mut state);
                prints.push(print_state::<C>(&state)?);
            }
            (prints.len() == trace.records.len()).then_some(prints)
        };
        let affordable = || (trace.len() <= SHORT).then(|| guard(prints).ok()?)?;
        self.prints.get_or_init(|| affordable().unwrap_or_default())
    }

    /// How unlike the end of the failing trace the end of a candidate is.
    pub fn distance(&self, trace: &Trace, replay: &Replay<C>) -> u32 {
        let ends = self
            .prints(trace)
            .last()
            .zip(print_state::<C>(&replay.last));
        let last = |trace: &Trace| trace.records.last().map(|record| record.kind);
        let other_kind = u32::from(last(trace) != last(&replay.trace));
        100 * other_kind + ends.map_or(0, |(ours, theirs)| ours.distance(&theirs))
    }
}

pub(super) fn print_state<C: Model>(state: &C::State) -> Option<Fingerprint> {
    guard(|| Fingerprint::of_state::<C>(state, STATE_TEXT)).ok()?
}

/// The record of the draws that have just made `value`.
fn commit(kind: usize, value: &dyn Debug, draw: &mut Draw) -> Record {
    let mut record = Record::new(kind, draw.script().commit());
    let nested = draw.script().nested.as_slice();
    record.nested = (!nested.is_empty()).then(|| nested.into());
    // These choices do not say which value they stand for.
    let opaque = |choice: &Choice| is_element(choice) || matches!(choice.answer, Answer::Kept(_));
    record.made = record.choices.iter().any(opaque).then(|| print(value));
    record
}

pub(super) fn print(value: &dyn Debug) -> u64 {
    Fingerprint::of(value, usize::MAX).map_or(0, |print| print.hash)
}

/// `args` answered from a record, then `valid`.
pub(super) fn arguments<C: Model>(state: &C::State, record: &Record, draw: &mut Draw) -> Option<C> {
    draw.script().load(&record.choices);
    let command = attempt(|| C::args(state, record.kind, draw))?;
    (!draw.script().broken && command.valid(state)).then_some(command)
}

fn is_element(choice: &Choice) -> bool {
    matches!(choice.answer, Answer::Number(number) if number.role == Role::Index)
}

/// Replays `Draw::element` by value. Its elements cannot be compared, but the
/// commands made from them can, so this tries nearby indexes for the same one.
fn same_elements<C: Model>(
    state: &C::State,
    old: &Record,
    made: u64,
    draw: &mut Draw,
) -> Option<C> {
    let (fit, careful) = (draw.script().fit, draw.script().careful);
    let mut same = |record: &Record, fit| {
        draw.script().fit = fit;
        arguments::<C>(state, record, draw).filter(|command| print(command) == made)
    };
    let indexes = || (0..old.choices.len()).filter(|&index| is_element(&old.choices[index]));
    let shifted = |(shift, only): (i128, Option<usize>)| {
        let mut record = old.clone();
        for index in indexes().filter(|&index| only.is_none_or(|only| only == index)) {
            if let Answer::Number(number) = old.choices[index].answer {
                record.set(index, number.with(number.value + shift));
            }
        }
        record
    };
    let reach = if careful { ELEMENT_REACH } else { 0 };
    let several = if indexes().count() > 1 { 4 } else { 0 };
    let subsets = || [None].into_iter().chain(indexes().take(several).map(Some));
    let shifts = (1..=reach).flat_map(|distance| [-distance, distance]);
    let mut moved = shifts.flat_map(|shift| subsets().map(move |only| (shift, only)));

    let found = same(old, Fit::Nearest)
        .or_else(|| same(old, Fit::FromTop))
        .or_else(|| moved.find_map(|shift| same(&shifted(shift), Fit::Nearest)));
    draw.script().fit = fit;
    let gone = careful && fit == Fit::Exact;
    found.or_else(|| (!gone).then(|| arguments(state, old, draw))?)
}

/// A tape's words as records, which one replay turns into real ones.
fn bare_trace(tape: &Tape) -> Trace {
    let mut words = tape.words.iter().map(|&word| Choice {
        site: Site::ANY,
        answer: Answer::Word(word),
    });
    let record = |&(kind, count): &(u32, u32)| {
        Record::new(kind as usize, words.by_ref().take(count as usize).collect())
    };
    Trace {
        records: tape.heads.iter().map(record).collect(),
        vars: tape.first_var..tape.first_var,
        careful: false,
    }
}

fn written_trace<C: Model>(commands: &[C], lanes: &[u8]) -> Trace {
    let records = commands.iter().enumerate().map(|(index, command)| Record {
        kind: command.kind(),
        made: Some(print(command)),
        written: Some(index),
        lane: lanes.get(index).copied().unwrap_or(0),
        ..Record::default()
    });
    Trace {
        records: [Record::default()].into_iter().chain(records).collect(),
        vars: 0..0,
        careful: true,
    }
}
