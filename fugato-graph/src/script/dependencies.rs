//! Which variables can affect each other, as far as the scripts' text shows.

use petgraph::unionfind::UnionFind;

use super::outline::Outline;
use super::source::{Script, slots_in};
use super::symbols::Symbols;
use super::value::{FIRST_NAMED, Slot};

/// Variables that appear in one statement of an action are in one class.
#[derive(Default)]
pub(crate) struct Dependencies {
    /// For each slot, the slot that stands for its class.
    classes: Vec<Slot>,
    /// For each class, the largest number that its scripts seem to care about.
    largest_constants: Vec<f64>,
}

impl Dependencies {
    pub fn new(scripts: &[Script], symbols: &Symbols) -> Self {
        // Each has the slots that it names, and its largest number.
        let (mut statements, mut guards) = (Vec::new(), Vec::new());
        for script in scripts {
            let outline = Outline::new(&script.source);
            if script.is_guard {
                // `n > 10 * 10` cares about more than 10.
                let has_arithmetic = script.text.contains(['*', '/', '+', '-']);
                let join = |a: f64, b: f64| match has_arithmetic {
                    true => a * (b + 1.0),
                    false => a.max(b),
                };
                guards.push((script.slots.clone(), outline.numbers().fold(1.0, join)));
                continue;
            }
            for text in outline.statements() {
                let statement = Outline::new(text);
                if !statement.only_prints() {
                    let largest = statement.numbers().fold(0.0, f64::max);
                    statements.push((slots_in(symbols, script.scope, text), largest));
                }
            }
        }
        let count = symbols.slot_count();
        let mut classes = UnionFind::new(count);
        for pair in statements.iter().flat_map(|(slots, _)| slots.windows(2)) {
            classes.union(pair[0], pair[1]);
        }
        if scripts.iter().any(|script| script.is_reflective) {
            for slot in FIRST_NAMED..count {
                classes.union(FIRST_NAMED, slot);
            }
        }
        let classes = classes.into_labeling();
        let mut largest_constants = vec![0.0; count];
        for (slots, largest) in statements.iter().chain(&guards) {
            for &slot in slots {
                largest_constants[classes[slot]] = largest.max(largest_constants[classes[slot]]);
            }
        }
        Self {
            classes,
            largest_constants,
        }
    }

    pub fn influences(&self, script: &Script) -> impl Iterator<Item = Slot> {
        let is_related = move |&slot: &Slot| {
            let class = self.classes[slot];
            script.is_reflective || script.slots.iter().any(|&own| self.classes[own] == class)
        };
        (0..self.classes.len()).filter(is_related)
    }

    /// The largest number that the scripts seem to compare a variable with.
    pub fn largest_constant(&self, slot: Slot) -> f64 {
        self.largest_constants[self.classes[slot]]
    }
}
