//! Replay, on recordings written out by hand.

use std::sync::Arc;

use super::{Edit, Origin, Replay, Replayer, Rules, Sequence, Slot, Tape};
use crate::choice::{Answer, Var};
use crate::draw::{Draw, Repair, Weights};
use crate::hash::identity;
use crate::model::Model;
use Command::{Cut, Get, Make, Put};

#[derive(Clone, Debug, PartialEq)]
enum Command {
    Put(u8),
    /// Picks a value that is there.
    Get(u8),
    /// Removes the value at an index.
    Cut(usize),
    Make(Var),
}

impl Model for Command {
    type State = Vec<u8>;
    const NAMES: &[&str] = &["Put", "Get", "Cut", "Make"];

    fn init(_: &mut Draw) -> Vec<u8> {
        Vec::new()
    }

    fn kind(&self) -> usize {
        match self {
            Put(_) => 0,
            Get(_) => 1,
            Cut(_) => 2,
            Make(_) => 3,
        }
    }

    fn args(values: &Vec<u8>, kind: usize, draw: &mut Draw) -> Self {
        match kind {
            0 => Put(draw.range(0..100)),
            1 => Get(*draw.pick(values)),
            2 => Cut(draw.range(0..values.len())),
            _ => Make(draw.fresh()),
        }
    }

    fn valid(&self, _: &Vec<u8>) -> bool {
        *self != Put(13)
    }

    fn next_state(&self, values: &mut Vec<u8>) {
        match *self {
            Put(99) => crate::unwind::fail("99 is too much"),
            Put(value) => values.push(value),
            Cut(index) => _ = values.remove(index),
            Get(_) | Make(_) => {}
        }
    }
}

fn written(commands: &[Command]) -> Sequence<Command> {
    Sequence::written(Vec::new(), commands.to_vec()).unwrap()
}

/// A replayer of these commands, with the tape that generation would have written.
fn generated(commands: &[Command]) -> Replayer<Command> {
    let word = |command: &Command| match *command {
        Put(value) => value.into(),
        Get(value) => identity(&value),
        Cut(index) => index as u64,
        Make(var) => var.0.into(),
    };
    let heads = commands.iter().map(|command| (command.kind() as u32, 1));
    let origin = Origin::Generated(Tape {
        words: commands.iter().map(word).collect(),
        heads: [(0, 0)].into_iter().chain(heads).collect(),
        first_var: 0,
        nested: Vec::new(),
        rejections: Vec::new(),
    });
    Replayer::new(&Arc::new(Sequence {
        origin,
        ..written(commands)
    }))
    .unwrap()
}

fn replayed(replayer: &Replayer<Command>, edit: Edit) -> Vec<Command> {
    replayer.replay(&edit).unwrap().commands
}

/// Asks for another number in the first draw of a record.
fn with_number(
    replayer: &Replayer<Command>,
    record: usize,
    value: i128,
) -> Option<Replay<Command>> {
    let slot = Slot { record, choice: 0 };
    let Answer::Number(number) = replayer.recording.choice(slot).answer else {
        panic!("record {record} does not start with a number");
    };
    replayer.replay(&Edit::nearest().set(slot, number.with(value)))
}

#[test]
fn a_tape_replays_to_the_commands_that_wrote_it() {
    let commands = [Put(7), Put(3), Get(7), Make(Var(0)), Cut(1)];
    let replayer = generated(&commands);
    let replay = replayer.replay(&Edit::exact()).unwrap();
    assert_eq!(replay.commands, commands);
    assert_eq!(replay.last, [7]);
    assert_eq!(replay.recording.id(), replayer.recording.id());
    assert!(!replay.recording.is_smaller_than(&replayer.recording));
}

#[test]
fn a_pick_keeps_its_item_when_others_go() {
    let replayer = generated(&[Put(1), Put(2), Put(3), Get(3)]);
    let edit = Edit::exact().without_all(1..3);
    assert_eq!(replayed(&replayer, edit), [Put(3), Get(3)]);
}

#[test]
fn a_pick_whose_item_is_gone_is_dropped_or_repaired() {
    let replayer = generated(&[Put(1), Put(2), Get(2)]);
    assert_eq!(replayed(&replayer, Edit::exact().without(2)), [Put(1)]);
    assert_eq!(
        replayed(&replayer, Edit::nearest().without(2)),
        [Put(1), Get(1)]
    );
    assert_eq!(replayed(&replayer, Edit::nearest().without_all(1..3)), []);
}

#[test]
fn a_pick_follows_an_item_that_changes() {
    let replayer = generated(&[Put(5), Put(9), Get(9)]);
    let replay = with_number(&replayer, 2, 0).unwrap();
    assert_eq!(replay.commands, [Put(5), Put(0), Get(0)]);
    assert!(replay.recording.is_smaller_than(&replayer.recording));
}

#[test]
fn each_repair_moves_an_index_in_its_own_way() {
    let last = |index, repair| {
        let replayer = generated(&[Put(1), Put(2), Put(3), Put(4), Put(5), Put(6), Cut(index)]);
        replayed(&replayer, Edit::new(repair).without(1))
            .pop()
            .unwrap()
    };
    assert_eq!(last(5, Repair::Exact), Put(6));
    assert_eq!(last(5, Repair::Nearest), Cut(4));
    assert_eq!(last(4, Repair::Nearest), Cut(4));
    assert_eq!(last(4, Repair::FromTop), Cut(3));
    assert_eq!(last(1, Repair::FromTop), Cut(0));
    assert_eq!(last(4, Repair::FromEnd), Cut(3));
    assert_eq!(last(1, Repair::FromEnd), Cut(1));
}

#[test]
fn an_edit_that_valid_refuses_loses_its_command_and_says_so() {
    let replayer = generated(&[Put(20), Put(30)]);
    let replay = with_number(&replayer, 1, 13).unwrap();
    assert_eq!(replay.commands, [Put(30)]);
    assert!(replay.refused_edit);
    assert!(!with_number(&replayer, 1, 12).unwrap().refused_edit);
}

#[test]
fn a_model_that_panics_gives_no_replay() {
    assert!(with_number(&generated(&[Put(20)]), 1, 99).is_none());
}

#[test]
fn a_copied_record_makes_a_new_var() {
    let replayer = generated(&[Make(Var(0)), Put(1), Make(Var(1))]);
    let edit = Edit::exact().put(2, replayer.recording.records[1].clone());
    assert_eq!(
        replayed(&replayer, edit),
        [Make(Var(0)), Make(Var(2)), Make(Var(1))]
    );
}

#[test]
fn the_indexes_of_an_edit_are_those_before_it() {
    let replayer = generated(&[Put(1), Put(2), Put(3), Put(4)]);
    let edit = Edit::exact().without(1).without(3).moving(4, 1);
    assert_eq!(edit.first_change(), 1);
    assert_eq!(replayed(&replayer, edit), [Put(4), Put(2)]);
}

#[test]
fn a_kind_with_no_weight_is_not_allowed() {
    let mut weights = Weights::default();
    weights.add("Get", 0);
    let mut rules = Rules::with_weights(weights);
    assert!(rules.allows::<Command>(&vec![1], 0));
    assert!(!rules.allows::<Command>(&vec![1], 1));
    rules.followed = Some([1].into_iter().collect());
    assert!(rules.allows::<Command>(&vec![1], 1));
}

#[test]
fn a_written_command_stays_only_where_args_could_make_it() {
    let mut replayer = Replayer::new(&Arc::new(written(&[Put(1), Put(2), Get(2)]))).unwrap();
    replayer.find_witnesses();
    assert!(!replayer.may_invent());
    assert_eq!(
        replayed(&replayer, Edit::nearest().without(1)),
        [Put(2), Get(2)]
    );
    assert_eq!(replayed(&replayer, Edit::nearest().without(2)), [Put(1)]);
}
