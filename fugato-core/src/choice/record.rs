//! The draws of one command, in the form that the shrinker edits.

use std::panic::Location;
use std::sync::Arc;

use super::answer::{Answer, Role};
use super::kind::Kind;
use super::var::Var;
use crate::hash::chain;

/// The recipe for one command, or for the initial state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub kind: usize,
    pub choices: Arc<[Choice]>,
    /// A hash of the text of the command that these choices made, where replay
    /// needs it. Editing a choice clears it.
    pub text_hash: Option<u64>,
    /// For a command written by hand, its index in the written sequence.
    pub written: Option<usize>,
    /// 0, or the branch that the command runs in.
    pub branch: u8,
    /// The kinds of the commands drawn inside this one, if there are any.
    pub nested: Option<Arc<[Kind]>>,
}

impl Record {
    pub fn new(kind: usize, choices: Arc<[Choice]>) -> Self {
        Self {
            kind,
            choices,
            ..Self::default()
        }
    }

    /// A record that gives every draw its simplest answer.
    pub fn empty(kind: usize) -> Self {
        Self::new(kind, Arc::default())
    }

    /// Equal for records that make the same command in the same state.
    pub fn id(&self) -> u64 {
        let ids = self.choices.iter().map(|choice| choice.answer.id());
        chain(
            self.kind as u64,
            self.text_hash.unwrap_or_else(|| ids.fold(0, chain)),
        )
    }

    /// The `Var`s that it makes.
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.choices
            .iter()
            .filter_map(|choice| match choice.answer {
                Answer::Fresh(var) => Some(var),
                _ => None,
            })
    }

    pub fn set(&mut self, index: usize, answer: Answer) {
        Arc::make_mut(&mut self.choices)[index].answer = answer;
        self.text_hash = None;
    }
}

/// The call that drew a choice. It keeps later choices with their own calls
/// when an edit sends `args` down another path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site(u32);

impl Site {
    /// Answers whichever call comes next.
    pub const ANY: Self = Self(0);

    #[inline(always)]
    #[track_caller]
    pub fn caller() -> Self {
        let location = Location::caller();
        Self(location.line() << 10 ^ location.column())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choice {
    pub site: Site,
    pub answer: Answer,
}

impl Choice {
    /// A word of the tape, for whichever draw comes next.
    pub fn word(word: u64) -> Self {
        Self {
            site: Site::ANY,
            answer: Answer::Word(word),
        }
    }

    /// Whether this is a boolean or a weighted choice, which may change the draws that follow.
    pub fn is_decision(&self) -> bool {
        match &self.answer {
            Answer::Number(number) => number.role == Role::Decision,
            Answer::Pick(pick) => pick.role == Role::Decision,
            _ => false,
        }
    }
}

/// The index just past the choice at `start`, or past its whole list.
pub(crate) fn past(choices: &[Choice], start: usize) -> usize {
    let mut depth = 0usize;
    for (index, choice) in choices.iter().enumerate().skip(start) {
        match choice.answer {
            Answer::List(..) => depth += 1,
            Answer::End => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            return index + 1;
        }
    }
    choices.len()
}

/// The index of each choice from `start` to the end of the enclosing list, if
/// any. A nested list counts once.
pub(crate) fn siblings(choices: &[Choice], start: usize) -> impl Iterator<Item = usize> + Clone {
    let inside = |index: usize| (choices.get(index)?.answer != Answer::End).then_some(index);
    std::iter::successors(inside(start), move |&index| inside(past(choices, index)))
}

/// The index of each `Element` marker of the list opened at `list`.
pub(crate) fn elements(choices: &[Choice], list: usize) -> impl Iterator<Item = usize> {
    siblings(choices, list + 1).filter(|&index| choices[index].answer == Answer::Element)
}
