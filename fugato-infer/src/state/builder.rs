//! Makes states from variables in any order. Those with the same names share them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::variables::{Names, State};
use crate::error::excerpt;

/// About how many bytes go to remembering lists of names.
const CACHE_BYTES: usize = 8 << 20;
/// No UTF-8 has this byte.
const END_OF_NAME: u8 = 0xff;

#[derive(Default)]
pub(crate) struct StateBuilder {
    /// The names added so far, in order, each followed by `END_OF_NAME`.
    key: Vec<u8>,
    values: Vec<Value>,
    /// For each key seen, the sorted names and the index of each one's value.
    layouts: FxHashMap<Box<[u8]>, (Names, Vec<usize>)>,
    bytes: usize,
    names: FxHashSet<Arc<str>>,
}

impl StateBuilder {
    /// The state of the variables that `fill` adds. A repeated name is an error.
    pub fn build(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<State, String> {
        self.key.clear();
        self.values.clear();
        fill(self)?;
        if !self.layouts.contains_key(&*self.key) {
            self.lay_out()?;
        }
        let (names, order) = &self.layouts[&*self.key];
        let take = |&index: &usize| std::mem::replace(&mut self.values[index], Value::Null);
        Ok(State {
            names: Arc::clone(names),
            values: order.iter().map(take).collect(),
        })
    }

    pub fn add(&mut self, name: &str, value: Value) {
        self.key.extend_from_slice(name.as_bytes());
        self.key.push(END_OF_NAME);
        self.values.push(value);
    }

    /// Sorts the names that were added, and remembers their order for later states.
    fn lay_out(&mut self) -> Result<(), String> {
        let names = self.key.split(|&byte| byte == END_OF_NAME);
        let names = names.map(String::from_utf8_lossy);
        let mut names = Vec::from_iter(names.zip(0..self.values.len()));
        names.sort_unstable();
        if let Some(two) = names.windows(2).find(|two| two[0].0 == two[1].0) {
            return Err(format!("the state has {} twice", excerpt(&two[0].0)));
        }
        let mut share = |name: &str| {
            if !self.names.contains(name) {
                self.names.insert(name.into());
            }
            self.names.get(name).cloned()
        };
        let shared = names.iter().filter_map(|(it, _)| share(it)).collect();
        let order = Vec::from_iter(names.iter().map(|&(_, index)| index));
        if self.bytes > CACHE_BYTES {
            self.layouts.clear();
            self.bytes = 0;
        }
        self.bytes += self.key.len() + size_of_val(&*order) + 96;
        (self.layouts).insert(self.key[..].into(), (shared, order));
        Ok(())
    }
}
