//! The indexes that passes read a recording by.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::recording::{Recording, Slot};
use crate::choice::{Answer, Choice, Number, Record, Role, Site, elements};
use crate::hash::{StableMap, StableSet, chain};

/// A failing recording, as the passes see it.
pub(crate) struct View {
    pub recording: Arc<Recording>,
    /// Whether the test stopped at a command, as opposed to reading them all.
    pub stopped_at_last: bool,
    /// A hash of the kinds, in any order.
    pub shape: u64,
    slots: OnceCell<Vec<Slot>>,
    groups: OnceCell<Vec<Vec<Slot>>>,
    domains: OnceCell<Vec<Vec<Slot>>>,
    lists: OnceCell<Vec<(Slot, usize)>>,
}

impl View {
    pub fn new(recording: Arc<Recording>, stopped_at_last: bool) -> Self {
        let kinds = recording.kinds().map(|kind| chain(kind as u64, 0));
        Self {
            shape: kinds.fold(0, u64::wrapping_add),
            recording,
            stopped_at_last,
            slots: OnceCell::new(),
            groups: OnceCell::new(),
            domains: OnceCell::new(),
            lists: OnceCell::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.recording.len()
    }

    /// The commands worth deleting: all but the one where the test stopped.
    pub fn body(&self) -> Range<usize> {
        1..self.len() + usize::from(!self.stopped_at_last)
    }

    pub fn record(&self, index: usize) -> &Record {
        &self.recording.records[index]
    }

    pub fn choice(&self, slot: Slot) -> &Choice {
        self.recording.choice(slot)
    }

    pub fn answer(&self, slot: Slot) -> &Answer {
        &self.choice(slot).answer
    }

    /// Equal for slots that hold the same argument of the same kind of command.
    /// The site alone would not do: one helper may draw them all.
    pub fn argument(&self, slot: Slot) -> (Site, usize, usize) {
        let record = self.record(slot.record);
        // In a list, the place counts from the start of the element.
        let mut before = record.choices[..slot.choice].iter().rev().take(16);
        let place =
            before.position(|choice| matches!(choice.answer, Answer::Element | Answer::End));
        (
            self.choice(slot).site,
            record.kind,
            place.map_or(slot.choice, |place| !place),
        )
    }

    /// The number in a slot, if it is an amount or key.
    pub fn number(&self, slot: Slot) -> Option<Number> {
        match *self.answer(slot) {
            Answer::Number(number) if number.role == Role::Value => Some(number),
            _ => None,
        }
    }

    /// The number in a slot, unless it looks like a name: one of a few from zero.
    pub fn amount(&self, slot: Slot) -> Option<Number> {
        self.number(slot)
            .filter(|number| number.low != 0 || number.high >= 16)
    }

    pub fn slots_of(&self, record: usize) -> impl Iterator<Item = Slot> + use<> {
        (0..self.record(record).choices.len()).map(move |choice| Slot { record, choice })
    }

    pub fn slots(&self) -> &[Slot] {
        let all = || (0..=self.len()).flat_map(|record| self.slots_of(record));
        self.slots.get_or_init(|| all().collect())
    }

    /// The slot of each list, and how many elements it can lose.
    pub fn lists(&self) -> &[(Slot, usize)] {
        let list = |&slot: &Slot| {
            let &Answer::List(shortest, _) = self.answer(slot) else {
                return None;
            };
            let length = elements(&self.record(slot.record).choices, slot.choice).count();
            Some((slot, length.saturating_sub(shortest)))
        };
        self.lists
            .get_or_init(|| self.slots().iter().filter_map(list).collect())
    }

    /// Sets of slots to change as one: equal values of one domain, equal values
    /// of any, then each slot alone.
    pub fn groups(&self) -> &[Vec<Slot>] {
        self.groups.get_or_init(|| {
            let id = |slot: Slot| self.answer(slot).id();
            let in_domains = (self.domains().iter()).flat_map(|domain| self.values_in(domain));
            let values = self
                .slots()
                .iter()
                .filter(|&&slot| self.answer(slot).is_value());
            let anywhere = group_by(values.copied(), id);
            let alone = self.slots().iter().map(|&slot| vec![slot]);
            let mut seen = StableSet::default();
            let all = in_domains.chain(anywhere).chain(alone);
            all.filter(|group| seen.insert(group.clone())).collect()
        })
    }

    /// The value slots, split by what they seem to range over. Numbers drawn by
    /// one call, or from equal ranges, belong together; a pick goes with the
    /// latest earlier slot that holds its value.
    pub fn domains(&self) -> &[Vec<Slot>] {
        self.domains.get_or_init(|| {
            let mut domains: Vec<Vec<Slot>> = Vec::new();
            let (mut by_argument, mut by_range) = (StableMap::default(), StableMap::default());
            let mut by_value = StableMap::default();
            for &slot in self.slots() {
                let (argument, answer) = (self.argument(slot), self.answer(slot));
                if !answer.is_value() {
                    continue;
                }
                let range = answer.range();
                let source = by_value.get(&answer.id()).filter(|_| range.is_none());
                let known = by_argument
                    .get(&argument)
                    .or(source)
                    .or(range.and_then(|r| by_range.get(&r)));
                let domain = known.copied().unwrap_or_else(|| {
                    domains.push(Vec::new());
                    domains.len() - 1
                });
                domains[domain].push(slot);
                by_argument.insert(argument, domain);
                by_value.entry(answer.id()).or_insert(domain);
                by_range.extend(range.map(|range| (range, domain)));
            }
            domains
        })
    }

    /// The other answers worth trying for a draw: its few options, or else the
    /// values of its domain.
    pub fn alternatives(&self, choice: &Choice) -> Vec<Answer> {
        let own = &choice.answer;
        let mut answers: Vec<Answer> = match own {
            Answer::Pick(pick) => pick
                .options()
                .iter()
                .take(32)
                .map(|&item| pick.with(item))
                .collect(),
            Answer::Number(number) if number.high.abs_diff(number.low) < 4 => (number.low
                ..=number.high)
                .map(|value| number.with(value))
                .collect(),
            Answer::Number(_) | Answer::Float(_) | Answer::Arbitrary(_) => {
                let holding = |test: &dyn Fn(&Choice) -> bool| {
                    let mut domains = self.domains().iter();
                    domains.find(|domain| domain.iter().any(|&slot| test(self.choice(slot))))
                };
                let domain =
                    holding(&|other| other.answer.range().is_some_and(|r| Some(r) == own.range()))
                        .or_else(|| holding(&|other| other.site == choice.site));
                let values = domain
                    .map(|domain| self.values_in(domain))
                    .unwrap_or_default();
                values
                    .iter()
                    .filter_map(|value| own.like(self.answer(value[0])))
                    .collect()
            }
            _ => Vec::new(),
        };
        if let Answer::Number(number) = own {
            let extremes = [
                number.origin().saturating_add(1).min(number.high),
                number.high,
            ];
            let new = |value: &i128| !answers.contains(&number.with(*value));
            let extremes: Vec<_> = extremes
                .into_iter()
                .filter(new)
                .map(|value| number.with(value))
                .collect();
            answers.extend(extremes);
        }
        answers.retain(|answer| answer.id() != own.id());
        answers
    }

    /// The slots of a domain, split by value, in order of first use.
    pub fn values_in(&self, domain: &[Slot]) -> Vec<Vec<Slot>> {
        group_by(domain.iter().copied(), |slot| self.answer(slot).id())
    }

    /// The different numbers of a domain, each with its slots, from the lowest.
    pub fn ascending_numbers(&self, domain: &[Slot]) -> Vec<(Number, Vec<Slot>)> {
        let values = self.values_in(domain).into_iter();
        let mut numbers = Vec::from_iter(values.filter_map(|it| Some((self.number(it[0])?, it))));
        sort_by_number(&mut numbers, |(number, _)| number.value);
        numbers
    }
}

/// Splits items by a key, keeping the order of first appearance.
pub(crate) fn group_by<T: Copy>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> u64,
) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), StableMap::default());
    for item in items {
        let place = *places.entry(key(item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

/// A stable sort. All callers share one type of key, so it is compiled only once.
pub(crate) fn sort_by_number<T>(items: &mut [T], number: impl FnMut(&T) -> i128) {
    items.sort_by_cached_key(number);
}
