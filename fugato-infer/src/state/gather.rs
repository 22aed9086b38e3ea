//! Makes states from variables in any order. Those with the same names share them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Names, State, Value};
use crate::error::excerpt;

/// About how many bytes go to remembering lists of names.
const CACHE_BYTES: usize = 8 << 20;
/// No UTF-8 has this byte.
const END_OF_NAME: u8 = 0xff;

#[derive(Default)]
pub(crate) struct Gatherer {
    /// The names of the state in the making, in the order that they came.
    spelling: Vec<u8>,
    values: Vec<Value>,
    /// For a spelling, its names and the index of each one's value.
    layouts: FxHashMap<Box<[u8]>, (Names, Vec<usize>)>,
    bytes: usize,
    names: FxHashSet<Arc<str>>,
}

impl Gatherer {
    /// The state of the variables that `fill` adds. A repeated name is an error.
    pub fn gather(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<State, String> {
        self.spelling.clear();
        self.values.clear();
        fill(self)?;
        if !self.layouts.contains_key(&*self.spelling) {
            self.lay_out()?;
        }
        let (names, order) = &self.layouts[&*self.spelling];
        let take = |&index: &usize| std::mem::replace(&mut self.values[index], Value::Null);
        Ok(State {
            names: Arc::clone(names),
            values: order.iter().map(take).collect(),
        })
    }

    pub fn add(&mut self, name: &str, value: Value) {
        self.spelling.extend_from_slice(name.as_bytes());
        self.spelling.push(END_OF_NAME);
        self.values.push(value);
    }

    fn lay_out(&mut self) -> Result<(), String> {
        let names = self.spelling.split(|&byte| byte == END_OF_NAME);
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
        let shared = names.iter().filter_map(|it| share(&it.0)).collect();
        let order = Vec::from_iter(names.iter().map(|it| it.1));
        if self.bytes > CACHE_BYTES {
            self.layouts.clear();
            self.bytes = 0;
        }
        self.bytes += self.spelling.len() + size_of_val(&*order) + 96;
        (self.layouts).insert(self.spelling[..].into(), (shared, order));
        Ok(())
    }
}
