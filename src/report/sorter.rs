//! Finds the hash maps and hash sets inside a sequence's commands and states, to show them sorted.
//!
//! Where the type of a container is not known, the value is made again: one that then prints in
//! another order is hashed.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};

use fugato_core::runner::Declared;

use crate::execute::catch;
use crate::text::printers::all_hashed;
use crate::text::sort::{arranged, for_each_container};
use crate::text::tree::Node;
use crate::text::types::{Type, Types};
use crate::{Commands, Generator, Model};

/// How often a value is made again. Two entries swap paths in half of the tries.
const TRIES: u64 = 24;
/// The most commands in a sequence that is generated as a sample.
const SAMPLE_LENGTH: usize = 30;

/// Shows the commands and states of one sequence.
pub(super) struct Sorter<'a, C: Model> {
    commands: &'a Commands<C>,
    types: Types,
    /// The paths where the order was seen to change.
    hashed: BTreeSet<String>,
    /// The paths that have been examined.
    examined: BTreeSet<String>,
    is_sampled: bool,
}

impl<'a, C: Model> Sorter<'a, C> {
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
        let (node, uncertain) = arranged(text, ty, &self.types, &self.hashed);
        if uncertain.is_empty() || self.is_sampled {
            return node;
        }
        self.sample();
        arranged(text, ty, &self.types, &self.hashed).0
    }

    /// `text` is that of the state after `steps` commands.
    pub fn state<'t>(&mut self, text: &'t str, steps: usize) -> Node<'t> {
        let ty = Type(type_name::<C::State>());
        let (node, uncertain) = arranged(text, ty, &self.types, &self.hashed);
        if uncertain.is_subset(&self.examined) {
            return node;
        }
        self.replay(steps, &uncertain);
        if !uncertain.is_subset(&self.hashed) && !self.is_sampled {
            self.sample();
        }
        let initial = self.commands.initial_state();
        if !uncertain.is_subset(&self.hashed) && all_hashed(initial) {
            let text = format!("{initial:?}");
            self.hashed
                .extend(arranged(&text, ty, &self.types, &self.hashed).1);
        }
        self.examined.extend(uncertain);
        arranged(text, ty, &self.types, &self.hashed).0
    }

    /// Makes the state after `steps` commands again, until all of `uncertain` are seen to be
    /// hashed.
    fn replay(&mut self, steps: usize, uncertain: &BTreeSet<String>) {
        let commands = self.commands;
        // A clone keeps the order of a hash map, so a new initial state is tried first.
        let new = default_initial_state::<C>;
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
                compare(
                    &self.types,
                    &mut self.hashed,
                    type_name::<C::State>(),
                    &first,
                    &text,
                );
                if uncertain.is_subset(&self.hashed) {
                    return;
                }
            }
        }
    }

    /// Generates each of some sequences twice, and compares their commands and states.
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
                    compare(&self.types, &mut self.hashed, root, first, second);
                }
            }
        }
    }
}

/// Notes in `hashed` where two texts of one value have their entries in different orders.
fn compare(types: &Types, hashed: &mut BTreeSet<String>, root: &str, first: &str, second: &str) {
    if first == second {
        return;
    }
    let [(first, first_orders), (second, second_orders)] = [first, second].map(|text| {
        let mut node = Node::parse(text);
        let mut orders = BTreeMap::<String, BTreeSet<Vec<String>>>::new();
        for_each_container(&mut node, None, root, types, &mut |node, _, path| {
            let names = node.entries.iter().map(|entry| entry.name().to_string());
            orders
                .entry(path.to_owned())
                .or_default()
                .insert(names.collect());
            node.sort();
        });
        (node, orders)
    });
    if first == second {
        let changed = (first_orders.into_iter())
            .filter(|(path, orders)| second_orders.get(path) != Some(orders));
        hashed.extend(changed.map(|(path, _)| path));
    }
}

/// The state that a sequence written without one starts from, if the model has one.
pub(super) fn default_initial_state<C: Model>() -> Option<C::State> {
    let empty = Generator::<C>::new().written([]).ok()?;
    Some(empty.initial_state().clone())
}
