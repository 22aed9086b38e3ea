//! Answers from a record, matched by value to what the model offers now.

use std::hash::Hash;
use std::sync::Arc;

use quickcheck::Arbitrary;

use super::supply::Supply;
use crate::choice::{
    Answer, ArbitraryValue, Choice, Float, Item, Kind, Menu, Number, Pick, Record, Role, Site, Var,
    elements, past, siblings,
};
use crate::hash::{StableSet, chain, complexity, identity};
use crate::unwind::impossible;

/// The most draws that a command may make beyond its record. They all get the simplest answer,
/// on which a loop that draws until it is satisfied, or a recursion, might never end.
const MAX_UNRECORDED: usize = 256;
/// The same for the simplest initial state, which has no record and may be large.
const MAX_INITIAL: usize = 1 << 22;

/// What to do with a recorded answer when its range or collection has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Repair {
    /// Keep it, or drop the command.
    #[default]
    Exact,
    /// Keep it, or take the closest that is left.
    Nearest,
    /// Keep its distance from the top, as positions and counters need when
    /// something before them goes.
    FromTop,
    /// Keep its distance from the nearer end, as offsets need when a text is cut.
    FromEnd,
}

impl Repair {
    fn follows_top(self, old: &Number) -> bool {
        let is_high = old.value.abs_diff(old.high) <= old.value.abs_diff(old.low);
        self == Self::FromTop || (self == Self::FromEnd && is_high)
    }
}

#[derive(Default)]
pub(crate) struct ReplaySource {
    pub repair: Repair,
    /// Whether picks note what else was on offer.
    pub has_menus: bool,
    /// Whether an exact answer was asked for and is gone. The draw still gives a
    /// legal one, since that is far cheaper than unwinding.
    pub is_broken: bool,
    /// The answers given so far for this record.
    pub given: Vec<Choice>,
    /// The kinds of the nested commands among them.
    pub nested: Vec<Kind>,
    /// Present while a written command is being checked.
    pub supply: Option<Supply>,
    record: Arc<[Choice]>,
    /// The index in the record of the next choice.
    next: usize,
    /// How many more draws may go beyond the record.
    spare: usize,
    /// For each open list, whether the record has it too.
    lists: Vec<bool>,
    vars: StableSet<Var>,
    /// The number of a `Var` that has no usable record.
    pub next_var: u32,
}

/// What the record says about a draw.
enum Recorded {
    /// The answer that this draw gave.
    Own(Answer),
    /// The draw is new. This value of another draw is the best guess.
    Hint(u64),
    Nothing,
}

impl ReplaySource {
    pub fn new(repair: Repair, has_menus: bool, next_var: u32) -> Self {
        Self {
            repair,
            has_menus,
            next_var,
            spare: MAX_UNRECORDED,
            ..Self::default()
        }
    }

    /// Gives `init` the simplest answers.
    pub fn simplest() -> Self {
        Self {
            spare: MAX_INITIAL,
            ..Self::default()
        }
    }

    /// Notes the `Var`s of a record that is not replayed, so that none is made again.
    pub fn reserve_vars(&mut self, record: &Record) {
        self.vars.extend(record.vars());
    }

    /// The number above those of all the `Var`s made.
    pub fn vars_end(&self) -> u32 {
        self.vars.iter().map(|var| var.0 + 1).max().unwrap_or(0)
    }

    pub fn load(&mut self, record: &Arc<[Choice]>) {
        self.record = Arc::clone(record);
        (self.next, self.spare) = (0, MAX_UNRECORDED);
        self.is_broken = false;
        self.lists.clear();
        self.nested.clear();
        if let Some(supply) = &mut self.supply {
            supply.reset();
        }
        for choice in self.given.drain(..) {
            if let Answer::Fresh(var) = choice.answer {
                self.vars.remove(&var);
            }
        }
    }

    /// Makes the given answers final, and returns them.
    pub fn commit(&mut self) -> Arc<[Choice]> {
        if self.given[..] == self.record[..] {
            self.given.clear();
            Arc::clone(&self.record)
        } else {
            self.given.drain(..).collect()
        }
    }

    /// The index of the next choice in this list element that meets `test`.
    fn find(&self, test: impl Fn(&Choice) -> bool) -> Option<usize> {
        siblings(&self.record, self.next)
            .take_while(|&index| self.record[index].answer != Answer::Element)
            .find(|&index| test(&self.record[index]))
    }

    fn take_recorded(&mut self, site: Site) -> Recorded {
        if let Some(index) = self.find(|choice| choice.site == site || choice.site == Site::ANY) {
            self.next = past(&self.record, index);
            return Recorded::Own(self.record[index].answer.clone());
        }
        self.count_unrecorded();
        match self.find(|choice| choice.answer.is_value()) {
            Some(index) => Recorded::Hint(self.record[index].answer.id()),
            None => Recorded::Nothing,
        }
    }

    fn count_unrecorded(&mut self) {
        self.spare = self.spare.checked_sub(1).unwrap_or_else(|| impossible());
    }

    fn give(&mut self, site: Site, answer: Answer) {
        self.given.push(Choice { site, answer });
    }

    /// Called when the recorded answer is no longer on offer.
    fn note_repair(&mut self) {
        self.is_broken |= self.repair == Repair::Exact;
    }

    pub fn integer(&mut self, site: Site, role: Role, low: i128, high: i128) -> i128 {
        let mut number = Number {
            value: 0,
            low,
            high,
            role,
        };
        let wanted = match self.take_recorded(site) {
            Recorded::Own(Answer::Word(word)) => {
                let mut offset = u128::from(word);
                if high.abs_diff(low) > u64::MAX.into()
                    && let Recorded::Own(upper) = self.take_recorded(site)
                {
                    offset |= u128::from(upper.id()) << 64;
                }
                Some(low.wrapping_add(offset as i128))
            }
            Recorded::Own(Answer::Number(old)) if self.repair.follows_top(&old) => {
                Some(old.value.saturating_add(high.saturating_sub(old.high)))
            }
            Recorded::Own(Answer::Number(old)) => Some(old.value),
            Recorded::Own(other) => number.value_of(other.id()),
            Recorded::Hint(id) if role == Role::Value => number.value_of(id),
            Recorded::Hint(_) | Recorded::Nothing => None,
        };
        number.value = wanted.unwrap_or(0).clamp(low, high);
        if wanted.is_some_and(|wanted| wanted != number.value) {
            self.note_repair();
        }
        self.give(site, Answer::Number(number));
        number.value
    }

    pub fn float(&mut self, site: Site, low: f64, high: f64) -> f64 {
        let wanted = match self.take_recorded(site) {
            Recorded::Own(Answer::Word(bits)) => Some(f64::from_bits(bits)),
            Recorded::Own(Answer::Float(old)) => Some(old.value),
            _ => None,
        };
        let wanted = wanted.filter(|wanted| !wanted.is_nan());
        let value = wanted.unwrap_or(0.0).clamp(low, high);
        if wanted.is_some_and(|wanted| wanted != value) {
            self.note_repair();
        }
        self.give(site, Answer::Float(Float { value, low, high }));
        value
    }

    /// It is not inlined, so that generation's own loop over the items is inlined.
    #[inline(never)]
    pub fn pick<T, I>(&mut self, site: Site, role: Role, items: I) -> T
    where
        T: Hash,
        I: Iterator<Item = T> + Clone,
    {
        let (wanted, old_menu, own) = match self.take_recorded(site) {
            Recorded::Own(Answer::Pick(old)) => (Some(old.item.id), old.menu, true),
            Recorded::Own(other) => (Some(other.id()), None, true),
            Recorded::Hint(id) => (Some(id).filter(|_| role == Role::Value), None, false),
            Recorded::Nothing => (None, None, false),
        };
        let (mut found, mut digest) = (None, 0u64);
        for item in items.clone() {
            let id = identity(&item);
            digest = digest.wrapping_add(chain(id, 0));
            if found.is_none() && wanted == Some(id) {
                found = Some(item);
            }
        }
        if found.is_none() && own && self.repair == Repair::Exact {
            self.is_broken = true;
            found = items.clone().next();
        }

        let rank = |item: &T| Item {
            complexity: complexity(item),
            id: identity(item),
        };
        let changed = old_menu.as_ref().is_none_or(|menu| menu.digest != digest);
        let follows_top = changed && self.repair == Repair::FromTop && role == Role::Value;
        let moves = found.is_none() || follows_top;
        let mut menu = old_menu.clone().filter(|_| !changed);
        if changed && (moves || self.has_menus) {
            menu = Some(make_menu(
                items.clone().map(|item| rank(&item)).collect(),
                digest,
            ));
        }
        if let Some(menu) = menu.as_ref().filter(|_| moves) {
            let old_items = old_menu.as_ref().map_or(&[][..], |menu| &menu.items);
            let successor = successor(wanted, old_items, &menu.items, self.repair);
            if let Some(successor) = successor.or(menu.items.first().filter(|_| found.is_none())) {
                found = items.clone().find(|item| identity(item) == successor.id);
            }
        }

        let found = found.unwrap_or_else(|| impossible());
        let item = rank(&found);
        self.give(site, Answer::Pick(Pick { item, role, menu }));
        found
    }

    pub fn weighted(&mut self, site: Site, weights: impl Iterator<Item = u32> + Clone) -> usize {
        let possible = weights.enumerate().filter(|&(_, weight)| weight > 0);
        self.pick(site, Role::Decision, possible.map(|(index, _)| index))
    }

    pub fn arbitrary<T: Arbitrary>(&mut self, site: Site) -> T {
        let recipe = match self.take_recorded(site) {
            Recorded::Own(Answer::Arbitrary(recipe)) if recipe.holds::<T>() => recipe,
            Recorded::Own(Answer::Word(seed)) => ArbitraryValue::new::<T>(seed),
            _ => ArbitraryValue::new::<T>(0),
        };
        let value = recipe.value();
        self.give(site, Answer::Arbitrary(recipe));
        value
    }

    pub fn fresh(&mut self, site: Site) -> Var {
        let mut var = match self.take_recorded(site) {
            Recorded::Own(Answer::Fresh(var)) => var,
            Recorded::Own(Answer::Word(word)) => Var(word as u32),
            _ => Var(self.next_var),
        };
        // An edit may have copied a record.
        let mut unused = self.next_var;
        while !self.vars.insert(var) {
            var = Var(unused);
            unused += 1;
        }
        self.give(site, Answer::Fresh(var));
        var
    }

    pub fn open_list(&mut self, site: Site, shortest: usize, longest: usize, _: bool) -> usize {
        let found = self.find(|choice| match choice.answer {
            Answer::List(..) => choice.site == site || choice.site == Site::ANY,
            Answer::Word(_) => true,
            _ => false,
        });
        let wanted = found.map(|index| match self.record[index].answer {
            Answer::Word(length) => length as usize,
            _ => elements(&self.record, index).count(),
        });
        let is_marked =
            found.is_some_and(|index| matches!(self.record[index].answer, Answer::List(..)));
        if found.is_none() {
            self.count_unrecorded();
        }
        self.lists.push(is_marked);
        self.next = found.map_or(self.next, |index| index + 1);

        let length = wanted.unwrap_or(0).clamp(shortest, longest);
        if wanted.is_some_and(|wanted| wanted != length) {
            self.note_repair();
        }
        self.give(site, Answer::List(shortest, longest));
        length
    }

    pub fn open_element(&mut self) {
        if self.lists.last() == Some(&true) {
            let marker = siblings(&self.record, self.next)
                .find(|&index| self.record[index].answer == Answer::Element);
            self.next = marker.map_or(self.next, |index| index + 1);
        }
        self.give(Site::ANY, Answer::Element);
    }

    pub fn close_list(&mut self) {
        if self.lists.pop() == Some(true) {
            let last = siblings(&self.record, self.next).last();
            self.next = 1 + last.map_or(self.next, |index| past(&self.record, index));
        }
        self.give(Site::ANY, Answer::End);
    }
}

fn make_menu(mut items: Vec<Item>, digest: u64) -> Arc<Menu> {
    if items.len() > Menu::LIMIT {
        items.select_nth_unstable(Menu::LIMIT);
        items.truncate(Menu::LIMIT);
        items.shrink_to_fit();
    }
    items.sort_unstable();
    items.dedup();
    Arc::new(Menu { items, digest })
}

/// The item that takes the place of `wanted`, now that `old` has become `new`.
fn successor<'a>(
    wanted: Option<u64>,
    old: &[Item],
    new: &'a [Item],
    repair: Repair,
) -> Option<&'a Item> {
    let place = old.iter().position(|item| Some(item.id) == wanted)?;
    let last = new.len().checked_sub(1)?;
    if repair == Repair::FromTop {
        return new.get(last.saturating_sub(old.len() - 1 - place));
    }
    // An item that went while another came was most likely renamed.
    let gone_before = old[..place]
        .iter()
        .filter(|item| new.binary_search(item).is_err());
    let arrivals = new.iter().filter(|item| old.binary_search(item).is_err());
    let renamed = arrivals.take(gone_before.count() + 1).last();
    renamed.or(new.get(place.min(last)))
}
