//! A state: some variables and their values.

use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::value::Value;

/// Distinct and sorted. The states of a log share a few of these.
pub(crate) type Names = Arc<[Arc<str>]>;

/// Some variables and their values. Cloning is cheap.
#[derive(Clone, Default)]
pub struct State {
    pub(crate) names: Names,
    /// One for each name.
    pub(crate) values: Arc<[Value]>,
}

impl State {
    /// The value of a variable.
    #[must_use]
    pub fn get(&self, name: &str) -> Option<&Value> {
        let found = self.names.binary_search_by(|own| (**own).cmp(name));
        found.ok().map(|index| &self.values[index])
    }

    /// The variables, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.names.iter().map(|name| &**name).zip(&*self.values)
    }

    /// Whether it has no variables.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}

/// Of two values with one name, the first is kept.
impl<N: Into<Arc<str>>> FromIterator<(N, Value)> for State {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter().map(|(name, value)| (name.into(), value));
        let mut pairs: Vec<(Arc<str>, _)> = pairs.collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        let (names, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let (names, values) = (names.into(), values.into());
        Self { names, values }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
            && (Arc::ptr_eq(&self.names, &other.names) || self.names == other.names)
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // All the names would double the work, and states seldom differ in them alone.
        (self.names.last(), &self.values).hash(hasher);
    }
}

impl Ord for State {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other.iter())
    }
}

impl PartialOrd for State {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for (name, value) in self.iter() {
            map.entry(&format_args!("{name}"), value);
        }
        map.finish()
    }
}
