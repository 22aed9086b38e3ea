//! Runs `args` backwards: finds the draws that make a given command.
//!
//! It is a hill climb. One draw after another is varied, with the numbers and characters of
//! the command's `Debug` text as guesses, and the variation that reads most like it is kept.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::choice::{Answer, Choice, Item, Menu, Role, Site, Var, elements, past};
use crate::draw::{Draw, Repair, ReplaySource, Source, Supply, Weights, char_number};
use crate::model::Model;
use crate::text::text_hash;
use crate::unwind::guard;

/// The most calls of `args` in one search.
const MAX_TRIALS: usize = 512;
/// A range of up to this many values is tried whole.
const SMALL_RANGE: u128 = 128;
/// How many different numbers of the text serve as guesses.
const MAX_GUESSES: usize = 12;
/// How many changes of shape, one inside another, are followed up before they pay off.
const LOOKAHEAD: u32 = 2;

/// How like the wanted command another is. Earlier fields count more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    /// The number of tokens that both texts start with.
    prefix: usize,
    length_difference: Reverse<usize>,
    /// The number of tokens that are in the same place in both.
    in_place: usize,
    /// Whether no nested command was refused.
    is_accepted: bool,
}

/// One call of `args`.
pub(super) struct Trial {
    pub choices: Arc<[Choice]>,
    /// `None` if it made no command.
    pub score: Option<Score>,
    pub is_exact: bool,
    pub refusal: Option<String>,
    tokens: usize,
}

impl Trial {
    fn is_perfect(&self) -> bool {
        self.is_exact && self.refusal.is_none()
    }
}

pub(super) struct Inverse<'a, C: Model> {
    state: &'a C::State,
    kind: usize,
    tokens: Vec<String>,
    /// Unlike the tokens, it ignores the order of a set.
    text_hash: u64,
    draw: Draw,
    trials: usize,
    /// Whether a trial accepted a nested command, or had several and may have confused them.
    has_doubt: bool,
}

impl<'a, C: Model> Inverse<'a, C> {
    pub fn new(command: &C, state: &'a C::State, supply: Option<Supply>) -> Self {
        let mut source = ReplaySource::new(Repair::Nearest, true, 0);
        source.supply = supply;
        Self {
            state,
            kind: command.kind(),
            tokens: Vec::from_iter(tokens(&format!("{command:?}")).map(str::to_owned)),
            text_hash: text_hash(command),
            draw: Draw::new(Source::Replay(source), &Weights::default()),
            trials: 0,
            has_doubt: false,
        }
    }

    /// Whether every trial that came to a nested command was refused it.
    pub fn refused_always(&self) -> bool {
        !self.has_doubt
    }

    pub fn closest(&mut self, start: &Arc<[Choice]>) -> Trial {
        let first = self.trial(start);
        // A draw that comes early may show only once a later one is right.
        let once = self.climb(first, 0, LOOKAHEAD);
        self.climb(once, 0, LOOKAHEAD)
    }

    /// Whether some draw leaves no mark in the text, so that other commands read the same.
    pub fn hides_a_draw(&mut self, exact: &Trial) -> bool {
        (0..exact.choices.len().min(MAX_TRIALS)).any(|index| {
            let others = Vec::from_iter(self.variations(exact, index).into_iter().take(3));
            !others.is_empty() && others.iter().all(|other| self.trial(other).is_exact)
        })
    }

    /// For each choice, whether another answer reads less like the command.
    pub fn confirmed(&mut self, best: &Trial) -> Vec<bool> {
        let confirm = |index: usize| {
            let is_value = index < MAX_TRIALS && !changes_shape(&best.choices[index]);
            let other = is_value.then(|| self.variations(best, index).into_iter().next());
            other.flatten().is_some_and(|other| {
                let same_places = |trial: &Trial| trial.score.map(|score| score.in_place);
                let other = self.trial(&other);
                other.tokens == best.tokens && same_places(&other) < same_places(best)
            })
        };
        (0..best.choices.len()).map(confirm).collect()
    }

    pub fn trial(&mut self, choices: &Arc<[Choice]>) -> Trial {
        self.trials += 1;
        self.draw.replay_source().load(choices);
        let command = guard(|| C::args(self.state, self.kind, &mut self.draw)).ok();
        let source = self.draw.replay_source();
        let refusal = source.supply.as_mut().and_then(|supply| {
            self.has_doubt |= supply.taken() > usize::from(supply.refusal.is_some());
            supply.refusal.take()
        });
        let text = command.as_ref().map(|command| format!("{command:?}"));
        let made = Vec::from_iter(text.iter().flat_map(|text| tokens(text)));
        let alike = || made.iter().zip(&self.tokens).map(|(made, own)| made == own);
        Trial {
            choices: source.given.as_slice().into(),
            score: text.as_ref().map(|_| Score {
                prefix: alike().take_while(|&same| same).count(),
                length_difference: Reverse(made.len().abs_diff(self.tokens.len())),
                in_place: alike().filter(|&same| same).count(),
                is_accepted: refusal.is_none(),
            }),
            is_exact: command.is_some_and(|made| text_hash(&made) == self.text_hash),
            refusal,
            tokens: made.len(),
        }
    }

    /// Improves the choices from `index` on.
    fn climb(&mut self, mut best: Trial, mut index: usize, lookahead: u32) -> Trial {
        while index < best.choices.len() && !best.is_perfect() && self.trials < MAX_TRIALS {
            let (is_shape, before) = (changes_shape(&best.choices[index]), best.score);
            for choices in self.variations(&best, index) {
                let mut trial = self.trial(&choices);
                if is_shape && lookahead > 0 {
                    trial = self.climb(trial, index + 1, lookahead - 1);
                }
                if trial.is_perfect() || trial.score > best.score {
                    best = trial;
                }
                let matches = |score: Option<Score>| score.map_or(0, |score| score.prefix);
                let is_right =
                    !is_shape && before.is_some() && matches(best.score) > matches(before);
                if is_right || best.is_perfect() || self.trials >= MAX_TRIALS {
                    break;
                }
            }
            // A list that gained by a change of length may gain by another.
            index += usize::from(!is_shape || best.score == before);
        }
        best
    }

    /// The choices of a trial with another answer at `index`, the likeliest first.
    fn variations(&self, trial: &Trial, index: usize) -> Vec<Arc<[Choice]>> {
        let own = &trial.choices[index].answer;
        let guesses = self.guesses(trial);
        let integers = || guesses.iter().filter_map(|guess| integer(guess));
        let answers: Vec<Answer> = match own {
            Answer::Number(number) => {
                let is_small = number.high.abs_diff(number.low) < SMALL_RANGE;
                let count = if is_small || number.role != Role::Value {
                    MAX_TRIALS
                } else {
                    0
                };
                let values = integers().chain((number.low..=number.high).take(count));
                let values = values.filter(|&value| number.contains(value));
                values.map(|value| number.with(value)).collect()
            }
            Answer::Float(float) => {
                let values = guesses.iter().filter_map(|guess| guess.parse().ok());
                values.map(|value| float.with(value)).collect()
            }
            Answer::Pick(pick) => {
                let ids = integers().flat_map(|value| [value as u64, Var(value as u32).id()]);
                let is_complete = pick.options().len() < Menu::LIMIT;
                let is_offered = |id: &u64| pick.options().iter().any(|item| item.id == *id);
                let guessed = ids.filter(|id| !is_complete || is_offered(id));
                let items = (guessed.map(Item::unranked)).chain(pick.options().iter().copied());
                items.map(|item| pick.with(item)).collect()
            }
            Answer::Fresh(_) => Vec::from_iter(integers().map(|n| Answer::Fresh(Var(n as u32)))),
            Answer::List(..) => return self.other_lengths(trial, index),
            Answer::Word(_) | Answer::Arbitrary(_) | Answer::Element | Answer::End => Vec::new(),
        };
        let with = |answer| {
            let mut choices = trial.choices.to_vec();
            choices[index].answer = answer;
            choices.into()
        };
        let others = answers.into_iter().filter(|other| other.id() != own.id());
        others.take(MAX_TRIALS).map(with).collect()
    }

    /// The list at `index` with about as many more elements as tokens are missing, with one
    /// more, and with one less.
    fn other_lengths(&self, trial: &Trial, index: usize) -> Vec<Arc<[Choice]>> {
        let (choices, end) = (&trial.choices, past(&trial.choices, index) - 1);
        if choices[end].answer != Answer::End {
            return Vec::new();
        }
        let missing = self.tokens.len().saturating_sub(trial.tokens);
        // In a list, though not in a string, each element comes with a comma.
        let mut counts = vec![missing, missing.div_ceil(2), 1];
        counts.retain(|&count| count > 0);
        counts.dedup();
        let marker = Choice {
            site: Site::ANY,
            answer: Answer::Element,
        };
        let longer = counts.into_iter().map(|count| {
            let added = vec![marker.clone(); count];
            [&choices[..end], &added, &choices[end..]].concat().into()
        });
        let last = elements(choices, index).last();
        let shorter = last.map(|last| [&choices[..last], &choices[end..]].concat().into());
        longer.chain(shorter).collect()
    }

    /// The token at which the trial first goes wrong, and then some numbers of the text.
    fn guesses(&self, trial: &Trial) -> Vec<&str> {
        let wrong = self.tokens.get(trial.score.map_or(0, |score| score.prefix));
        let mut guesses = Vec::from_iter(wrong.map(String::as_str));
        for token in &self.tokens {
            if guesses.len() < MAX_GUESSES
                && token.parse::<f64>().is_ok()
                && !guesses.contains(&&**token)
            {
                guesses.push(token);
            }
        }
        guesses
    }
}

/// Whether another answer may change which draws follow.
fn changes_shape(choice: &Choice) -> bool {
    choice.is_decision() || matches!(choice.answer, Answer::List(..))
}

/// The number that a draw gives for a token: its value, or that of its one character.
fn integer(token: &str) -> Option<i128> {
    let character = || Some(char_number(token.parse().ok()?).into());
    token.parse().ok().or_else(character)
}

/// Words and numbers, and single marks. Between quotes, each character is a token.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut is_quoted, mut is_escaped) = (text, false, false);
    std::iter::from_fn(move || {
        if !is_quoted {
            rest = rest.trim_start();
        }
        let first = rest.chars().next()?;
        let in_word = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let length = match !is_quoted && in_word(first) {
            true => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            false => first.len_utf8(),
        };
        is_quoted ^= first == '"' && !is_escaped;
        is_escaped = first == '\\' && !is_escaped;
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}
