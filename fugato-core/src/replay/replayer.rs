//! Turns records back into commands, by asking the model as generation does.

use std::borrow::Cow;
use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use super::edit::Edit;
use super::recording::Recording;
use super::rules::Rules;
use super::sequence::{Origin, Sequence, WrittenCommands};
use super::written::{Witness, own_refusal};
use crate::choice::{Answer, Choice, Record, Role};
use crate::draw::{Draw, Repair, ReplaySource, Source};
use crate::hash::StableSet;
use crate::model::Model;
use crate::text::text_hash;
use crate::unwind::{attempt, guard};

/// Sequences up to this long are replayed with menus, and are worth searching the model for.
pub(crate) const SHORT: usize = 256;
/// How far to look for an element that has moved in its slice.
const ELEMENT_REACH: i128 = 24;
/// How many of a command's indexes are also moved alone.
const MOVED_ALONE: usize = 4;

/// Replays edits of one sequence's recording.
pub(crate) struct Replayer<C: Model> {
    sequence: Arc<Sequence<C>>,
    pub recording: Arc<Recording>,
    written: WrittenCommands<C>,
}

/// What an edit gave.
pub(crate) struct Replay<C: Model> {
    pub recording: Recording,
    pub commands: Vec<C>,
    /// Whether the model refused a command whose choices the edit had changed.
    pub refused_edit: bool,
    pub initial: Arc<C::State>,
    pub last: C::State,
}

/// A replay in progress.
pub(crate) struct PartialReplay<C: Model> {
    pub draw: Draw,
    pub state: C::State,
    pub commands: Vec<C>,
    /// That of `init`, and then those of the commands.
    pub records: Vec<Record>,
    pub refused_edit: bool,
}

impl<C: Model> PartialReplay<C> {
    /// Adds the command that a planned record gave, or notes that it gave none.
    #[expect(
        clippy::ptr_arg,
        reason = "an owned record is one that the edit changed"
    )]
    pub fn push(&mut self, planned: &Cow<'_, Record>, made: Option<(C, Record)>) {
        let Some((command, record)) = made else {
            self.refused_edit |= matches!(planned, Cow::Owned(_));
            return;
        };
        command.next_state(&mut self.state);
        self.commands.push(command);
        self.records.push(record);
    }
}

impl<C: Model> Replayer<C> {
    /// `None` if the model panics.
    pub fn new(sequence: &Arc<Sequence<C>>) -> Option<Self> {
        let with = |recording, written| Self {
            sequence: Arc::clone(sequence),
            recording,
            written,
        };
        Some(match &sequence.origin {
            Origin::Replayed(recording, written) => {
                with(Arc::clone(recording), Arc::clone(written))
            }
            Origin::Written(branches) => {
                let recording = written_recording(&sequence.commands, branches);
                let commands = sequence.commands.iter().map(|it| (it.clone(), None));
                with(Arc::new(recording), commands.collect())
            }
            Origin::Generated(tape) => {
                let bare = with(Arc::new(tape.uninterpreted()), Arc::default());
                // Putting a record back is what makes `init` run again.
                let init = Edit::nearest().put(0, bare.recording.records[0].clone());
                let replay = bare.replay(&init)?;
                // Its own initial state is equal, and may share memory with the generator's.
                let initial = Arc::clone(&sequence.initial);
                return Self::new(&Arc::new(bare.sequence(Replay { initial, ..replay })));
            }
        })
    }

    /// Lets `args` have a say in which written commands stay, from now on.
    pub fn find_witnesses(&mut self) {
        if !matches!(self.written.first(), Some((_, None))) {
            return;
        }
        let mut state = self.state_after(0);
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

    pub fn rules(&self) -> &Rules {
        &self.sequence.rules
    }

    /// The commands of the recording.
    pub fn commands(&self) -> &[C] {
        &self.sequence.commands
    }

    pub fn initial(&self) -> &C::State {
        &self.sequence.initial
    }

    /// The state after the first `count` commands.
    pub fn state_after(&self, count: usize) -> C::State {
        let mut state = self.initial().clone();
        self.advance(&mut state, 1..count + 1);
        state
    }

    /// Applies the commands whose records have these indexes.
    pub fn advance(&self, state: &mut C::State, records: Range<usize>) {
        for command in &self.commands()[records.start - 1..records.end - 1] {
            command.next_state(state);
        }
    }

    /// Whether commands may be made up or moved, as opposed to only deleted.
    pub fn may_invent(&self) -> bool {
        self.written.is_empty()
    }

    /// A source of draws that answers from records, and makes no `Var` of `earlier` again.
    pub fn draw<'a>(
        &self,
        repair: Repair,
        has_menus: bool,
        earlier: impl IntoIterator<Item = &'a Record>,
    ) -> Draw {
        let mut source = ReplaySource::new(repair, has_menus, self.recording.vars.end);
        earlier.into_iter().for_each(|it| source.reserve_vars(it));
        Draw::new(Source::Replay(source), &self.rules().weights)
    }

    pub fn sequence(&self, replay: Replay<C>) -> Sequence<C> {
        Sequence {
            initial: replay.initial,
            commands: replay.commands,
            last: replay.last,
            rules: Arc::clone(&self.sequence.rules),
            origin: Origin::Replayed(Arc::new(replay.recording), Arc::clone(&self.written)),
        }
    }

    /// The sequence that an edit makes, less the commands that the model no longer allows.
    /// `None` if the model panics.
    pub fn replay(&self, edit: &Edit) -> Option<Replay<C>> {
        self.replay_with(edit, |partial, planned| {
            for record in planned {
                let made = self.command(&partial.state, record, &mut partial.draw);
                partial.push(record, made);
            }
            true
        })
    }

    /// Replays up to an edit's first change, and leaves the records from there on to `rest`,
    /// which says whether it succeeded.
    pub fn replay_with(
        &self,
        edit: &Edit,
        rest: impl FnOnce(&mut PartialReplay<C>, &[Cow<'_, Record>]) -> bool,
    ) -> Option<Replay<C>> {
        let planned = edit.apply(&self.recording);
        let (init, planned) = planned.split_first()?;
        let has_menus = planned.len() < SHORT;
        // The commands before the first change need no replay, unless they lack menus.
        let unchanged = match has_menus && !self.recording.has_menus {
            true => 0,
            false => (edit.first_change().saturating_sub(1)).min(self.recording.len()),
        };
        let (kept, changed) = planned.split_at(unchanged);
        let mut draw = self.draw(edit.repair, has_menus, kept.iter().map(|it| &**it));
        let replay = || {
            let (initial, init) = self.init(init, &mut draw)?;
            let mut partial = PartialReplay {
                draw,
                state: C::State::clone(&initial),
                commands: Vec::with_capacity(planned.len()),
                records: Vec::with_capacity(planned.len() + 1),
                refused_edit: false,
            };
            partial.records.push(init);
            for (command, record) in self.commands().iter().zip(kept) {
                partial.push(record, Some((command.clone(), Record::clone(record))));
            }
            rest(&mut partial, changed).then_some((initial, partial))
        };
        let (initial, mut partial) = guard(replay).ok()??;
        let vars = &self.recording.vars;
        Some(Replay {
            recording: Recording {
                records: partial.records,
                vars: vars.start..partial.draw.replay_source().vars_end().max(vars.end),
                has_menus,
            },
            commands: partial.commands,
            refused_edit: partial.refused_edit,
            initial,
            last: partial.state,
        })
    }

    #[expect(
        clippy::ptr_arg,
        reason = "an owned record is one that the edit changed"
    )]
    fn init(&self, record: &Cow<'_, Record>, draw: &mut Draw) -> Option<(Arc<C::State>, Record)> {
        if record.choices.is_empty() || matches!(record, Cow::Borrowed(_)) {
            draw.replay_source().reserve_vars(record);
            return Some((Arc::clone(&self.sequence.initial), Record::clone(record)));
        }
        draw.replay_source().load(&record.choices);
        let state = attempt(|| self.rules().init::<C>(draw))?;
        let record = commit(0, &state, draw);
        Some((Arc::new(state), record))
    }

    /// The command that a record makes in this state, and its new record.
    pub fn command(&self, state: &C::State, old: &Record, draw: &mut Draw) -> Option<(C, Record)> {
        let command = self.make(state, old, draw)?;
        let mut record = match old.written {
            Some(_) => old.clone(),
            None => commit(old.kind, &command, draw),
        };
        record.branch = old.branch;
        Some((command, record))
    }

    /// The command that a record makes in this state, if it is legal there.
    pub fn make(&self, state: &C::State, record: &Record, draw: &mut Draw) -> Option<C> {
        if let Some(index) = record.written {
            let (command, witness) = &self.written[index];
            let is_legal = own_refusal(command, state).is_none()
                && witness.as_ref().is_none_or(|it| it.allows(command, state));
            return is_legal.then(|| command.clone());
        }
        if !self.rules().allows::<C>(state, record.kind) {
            return None;
        }
        match record.text_hash {
            Some(hash) if record.choices.iter().any(is_index) => {
                with_same_elements(state, record, hash, draw)
            }
            _ => arguments::<C>(state, record, draw),
        }
    }
}

/// The record of the draws that have just made `value`.
fn commit(kind: usize, value: &dyn Debug, draw: &mut Draw) -> Record {
    let source = draw.replay_source();
    let mut record = Record::new(kind, source.commit());
    record.nested = (!source.nested.is_empty()).then(|| source.nested.as_slice().into());
    // These choices do not say which value they stand for.
    let is_opaque = |it: &Choice| is_index(it) || matches!(it.answer, Answer::Arbitrary(_));
    record.text_hash = record
        .choices
        .iter()
        .any(is_opaque)
        .then(|| text_hash(value));
    record
}

/// `args` answered from a record, then `valid`.
pub(crate) fn arguments<C: Model>(state: &C::State, record: &Record, draw: &mut Draw) -> Option<C> {
    draw.replay_source().load(&record.choices);
    let command = attempt(|| C::args(state, record.kind, draw))?;
    (!draw.replay_source().is_broken && command.valid(state)).then_some(command)
}

fn is_index(choice: &Choice) -> bool {
    matches!(choice.answer, Answer::Number(number) if number.role == Role::Index)
}

/// Replays `Draw::element` by value. Its elements cannot be compared, but the text of the
/// commands made from them can, so this tries nearby indexes for the same one.
fn with_same_elements<C: Model>(
    state: &C::State,
    old: &Record,
    hash: u64,
    draw: &mut Draw,
) -> Option<C> {
    let (repair, has_menus) = (draw.replay_source().repair, draw.replay_source().has_menus);
    let mut same = |record: &Record, repair| {
        draw.replay_source().repair = repair;
        arguments::<C>(state, record, draw).filter(|command| text_hash(command) == hash)
    };
    let indexes = || (0..old.choices.len()).filter(|&index| is_index(&old.choices[index]));
    // Moves all indexes, or only one.
    let shifted = |shift: i128, only: Option<usize>| {
        let mut record = old.clone();
        for index in indexes().filter(|&index| only.is_none_or(|only| only == index)) {
            if let Answer::Number(number) = old.choices[index].answer {
                record.set(index, number.with(number.value + shift));
            }
        }
        record
    };
    let reach = if has_menus { ELEMENT_REACH } else { 0 };
    let alone = if indexes().count() > 1 {
        MOVED_ALONE
    } else {
        0
    };
    let subsets = || [None].into_iter().chain(indexes().take(alone).map(Some));
    let shifts = (1..=reach).flat_map(|distance| [-distance, distance]);
    let mut moved = shifts.flat_map(|shift| subsets().map(move |only| shifted(shift, only)));

    let found = same(old, Repair::Nearest)
        .or_else(|| same(old, Repair::FromTop))
        .or_else(|| moved.find_map(|record| same(&record, Repair::Nearest)));
    draw.replay_source().repair = repair;
    // After a whole search the element is known to be gone.
    if found.is_some() || (has_menus && repair == Repair::Exact) {
        return found;
    }
    arguments(state, old, draw)
}

fn written_recording<C: Model>(commands: &[C], branches: &[u8]) -> Recording {
    let records = commands.iter().enumerate().map(|(index, command)| Record {
        kind: command.kind(),
        text_hash: Some(text_hash(command)),
        written: Some(index),
        branch: branches.get(index).copied().unwrap_or(0),
        ..Record::default()
    });
    Recording {
        records: [Record::default()].into_iter().chain(records).collect(),
        vars: 0..0,
        has_menus: true,
    }
}
