//! Sorts the hash maps and hash sets in `Debug` text, and leaves other orders alone.
//!
//! The text does not tell a `HashSet` from an `IndexSet`. The type does, where it is
//! known. Inside a user's struct it is not, so the value is made again: a container
//! that then prints in another order has no order of its own. Where a value cannot be
//! made again, a backtrace may show which type printed the container.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use fugato_core::runner::Declared;

use super::printers::all_hashed;
use super::tree::Node;
use super::types::{Type, Types};
use crate::panics::catch;
use crate::{Commands, Generator, Model};

/// How often a value is made again. Two entries swap places in half of the tries.
const TRIES: u64 = 24;
/// The most commands in a sequence that is generated as a sample.
const SAMPLE_LENGTH: usize = 30;

/// Calls `visit` on each map and set, inner ones first, with its type and its place.
/// A place names the fields that lead to it, and is the same for all items of a collection.
fn containers<'a>(
    node: &mut Node<'a>,
    ty: Option<Type>,
    place: &str,
    types: &Types,
    visit: &mut dyn FnMut(&mut Node<'a>, Option<Type>, &str),
) {
    let ty = ty.map(Type::printed);
    for index in 0..node.entries.len() {
        let entry = &node.entries[index];
        if entry.value.entries.is_empty() && entry.name().entries.is_empty() {
            continue;
        }
        let (key_type, value_type) = ty.map_or((None, None), |ty| types.entry(ty, node, index));
        let inner = match node.is_collection() {
            true => format!("{place}/*"),
            false => format!("{place}/{}.{index}", node.head),
        };
        let entry = &mut node.entries[index];
        if let Some(key) = &mut entry.key {
            containers(key, key_type, &format!("{inner}key"), types, visit);
        }
        containers(&mut entry.value, value_type, &inner, types, visit);
    }
    if node.is_keyed() {
        visit(node, ty, place);
    }
}

/// The text of a value that cannot be made again, with its hash containers sorted.
pub(crate) fn shown<T: Debug>(value: &T) -> String {
    let text = format!("{value:?}");
    let (node, doubts) = arranged(
        &text,
        Type(type_name::<T>()),
        &Types::default(),
        &BTreeSet::new(),
    );
    if !doubts.is_empty() && all_hashed(value) {
        return all_sorted(&text).to_string();
    }
    node.to_string()
}

/// Parses text, and sorts every map and set.
pub(super) fn all_sorted(text: &str) -> Node<'_> {
    let mut node = Node::parse(text);
    containers(&mut node, None, "", &Types::default(), &mut |node, _, _| {
        node.sort()
    });
    node
}

/// Also gives the places of the unsorted containers of which nothing is known.
pub(super) fn arranged<'a>(
    text: &'a str,
    ty: Type,
    types: &Types,
    hashed: &BTreeSet<String>,
) -> (Node<'a>, BTreeSet<String>) {
    let (mut node, mut doubts) = (Node::parse(text), BTreeSet::new());
    containers(&mut node, Some(ty), ty.0, types, &mut |node, ty, place| {
        if ty.is_some_and(Type::is_ordered) || node.is_sorted() {
            return;
        }
        if ty.is_some_and(Type::is_hashed) || hashed.contains(place) {
            node.sort();
        } else {
            doubts.insert(place.to_owned());
        }
    });
    (node, doubts)
}

/// Shows the commands and states of one sequence.
pub(super) struct Order<'a, C: Model> {
    commands: &'a Commands<C>,
    types: Types,
    /// The places where the order was seen to change.
    hashed: BTreeSet<String>,
    /// The places that have been looked into.
    examined: BTreeSet<String>,
    is_sampled: bool,
}

impl<'a, C: Model> Order<'a, C> {
    pub fn of(commands: &'a Commands<C>) -> Self {
        Self {
            commands,
            types: Types::of(&[Declared::model::<C>()]),
            hashed: BTreeSet::new(),
            examined: BTreeSet::new(),
            is_sampled: false,
        }
    }

    pub fn command_text(&mut self, command: &C) -> String {
        self.command(&format!("{command:?}")).to_string()
    }

    pub fn initial_text(&mut self) -> String {
        let text = format!("{:?}", self.commands.initial_state());
        self.state(&text, 0).to_string()
    }

    pub fn command<'t>(&mut self, text: &'t str) -> Node<'t> {
        let ty = Type(type_name::<C>());
        let (node, doubts) = arranged(text, ty, &self.types, &self.hashed);
        if doubts.is_empty() || self.is_sampled {
            return node;
        }
        self.sample();
        arranged(text, ty, &self.types, &self.hashed).0
    }

    /// `text` is that of the state after `steps` commands.
    pub fn state<'t>(&mut self, text: &'t str, steps: usize) -> Node<'t> {
        let ty = Type(type_name::<C::State>());
        let (node, doubts) = arranged(text, ty, &self.types, &self.hashed);
        if doubts.is_subset(&self.examined) {
            return node;
        }
        self.replay(steps, &doubts);
        if !doubts.is_subset(&self.hashed) && !self.is_sampled {
            self.sample();
        }
        let initial = self.commands.initial_state();
        if !doubts.is_subset(&self.hashed) && all_hashed(initial) {
            let text = format!("{initial:?}");
            self.hashed
                .extend(arranged(&text, ty, &self.types, &self.hashed).1);
        }
        self.examined.extend(doubts);
        arranged(text, ty, &self.types, &self.hashed).0
    }

    /// Makes the state after `steps` commands again, until the doubts are settled.
    fn replay(&mut self, steps: usize, doubts: &BTreeSet<String>) {
        let commands = self.commands;
        // A clone keeps the order of a hash map, so a new initial state is tried first.
        let new = || {
            Some(
                Generator::<C>::new()
                    .written([])
                    .ok()?
                    .initial_state()
                    .clone(),
            )
        };
        let cloned = || Some(commands.initial_state().clone());
        for start in [&new as &dyn Fn() -> Option<C::State>, &cloned] {
            let remake = || {
                let mut state = start()?;
                for command in &commands.as_slice()[..steps] {
                    if !command.valid(&state) {
                        break;
                    }
                    command.next_state(&mut state);
                }
                Some(format!("{state:?}"))
            };
            let mut texts = (0..=TRIES).map_while(|_| catch(remake).ok().flatten());
            let Some(first) = texts.next() else {
                continue;
            };
            for text in texts {
                self.compare(type_name::<C::State>(), &first, &text);
                if doubts.is_subset(&self.hashed) {
                    return;
                }
            }
        }
    }

    /// Generates sequences twice over, which makes commands and drawn states again.
    fn sample(&mut self) {
        self.is_sampled = true;
        let generator = Generator::<C>::new().length(0..=SAMPLE_LENGTH);
        let texts = |seed| {
            let sample = generator.try_generate(seed).ok()?;
            let state = type_name::<C::State>();
            let mut texts = vec![
                (state, format!("{:?}", sample.initial_state())),
                (state, format!("{:?}", sample.final_state())),
            ];
            let commands = sample.as_slice().iter();
            texts.extend(commands.map(|command| (type_name::<C>(), format!("{command:?}"))));
            Some(texts)
        };
        for seed in 0..2 * TRIES {
            if let Ok((Some(first), Some(second))) = catch(|| (texts(seed), texts(seed))) {
                for ((root, first), (_, second)) in first.iter().zip(&second) {
                    self.compare(root, first, second);
                }
            }
        }
    }

    /// Notes where two texts of one value have their entries in different orders.
    fn compare(&mut self, root: &str, first: &str, second: &str) {
        if first == second {
            return;
        }
        let [(first, first_orders), (second, second_orders)] = [first, second].map(|text| {
            let mut node = Node::parse(text);
            let mut orders = BTreeMap::<String, BTreeSet<Vec<String>>>::new();
            containers(&mut node, None, root, &self.types, &mut |node, _, place| {
                let names = node.entries.iter().map(|entry| entry.name().to_string());
                orders
                    .entry(place.to_owned())
                    .or_default()
                    .insert(names.collect());
                node.sort();
            });
            (node, orders)
        });
        if first == second {
            let changed = (first_orders.into_iter())
                .filter(|(place, orders)| second_orders.get(place) != Some(orders));
            self.hashed.extend(changed.map(|(place, _)| place));
        }
    }
}
