//! The values of script variables, held outside the engine so that they can be copied.

use std::fmt::{self, Display};
use std::sync::Arc;

use xxhash_rust::xxh64::xxh64;

/// The index of a variable.
pub(crate) type Slot = usize;

/// The slot for all arrays, objects and functions, as one text that keeps their aliasing.
pub(super) const HEAP: Slot = 0;
/// The slot for the state of `Math.random`. It changes with every step.
pub(crate) const RANDOM: Slot = 1;
/// The first slot of a variable that has a name.
pub(super) const FIRST_NAMED: Slot = 2;

/// The value of a script variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Variable {
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
    /// Anything else, as JavaScript would show it.
    Other(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    #[default]
    Unset,
    Undefined,
    Null,
    Bool(bool),
    /// The bits of an `f64`.
    Number(u64),
    Text(Arc<String>),
    /// How an object looks. The object itself is in the slot [`HEAP`].
    Object(Arc<String>),
}

impl Value {
    /// The value of the slot [`HEAP`], for the engine's text of all objects.
    pub fn heap(text: String) -> Self {
        match text.is_empty() {
            true => Self::Unset,
            false => Self::Text(Arc::new(text)),
        }
    }

    /// The engine's text of all objects, if this is the value of the slot [`HEAP`].
    pub fn heap_text(&self) -> Arc<String> {
        match self {
            Self::Text(text) => Arc::clone(text),
            _ => Arc::default(),
        }
    }

    /// This as the value of a guard.
    #[inline]
    pub fn truth(&self) -> Result<bool, String> {
        match self {
            Self::Bool(truth) => Ok(*truth),
            other => Err(format!("it gave {other:#}, and must give true or false")),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        }
    }

    /// Adds this value to a running hash.
    #[inline]
    pub fn digest(&self, hash: u64) -> u64 {
        let word = match self {
            Self::Unset => 1,
            Self::Undefined => 2,
            Self::Null => 3,
            Self::Bool(truth) => 4 + u64::from(*truth),
            Self::Number(bits) => *bits,
            Self::Text(text) | Self::Object(text) => return xxh64(text.as_bytes(), hash),
        };
        xxh64(&word.to_le_bytes(), hash)
    }

    pub fn public(&self) -> Option<Variable> {
        Some(match self {
            Self::Unset => return None,
            Self::Bool(truth) => Variable::Bool(*truth),
            Self::Number(bits) => Variable::Number(f64::from_bits(*bits)),
            Self::Text(text) => Variable::Text(text.to_string()),
            _ => Variable::Other(self.to_string()),
        })
    }
}

/// As JavaScript's `String` would. The alternate form quotes strings.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset | Self::Undefined => f.write_str("undefined"),
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Number(bits) => match f64::from_bits(*bits) {
                f64::INFINITY => f.write_str("Infinity"),
                f64::NEG_INFINITY => f.write_str("-Infinity"),
                // Adding zero takes the sign off a negative zero.
                number => write!(f, "{}", number + 0.0),
            },
            Self::Text(text) if f.alternate() => write!(f, "{text:?}"),
            Self::Text(text) | Self::Object(text) => f.write_str(text),
        }
    }
}

/// The number of slots that are copied together.
const PAGE: usize = 16;

/// The value of every variable of every model. A search makes a copy for each action that
/// it tries, so copies share their pages, and a write copies only the page that it changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variables(Arc<[Arc<Page>]>);

type Page = [Value; PAGE];

impl Variables {
    #[inline]
    pub fn get(&self, slot: Slot) -> &Value {
        let pages = &*self.0;
        match slot / PAGE < pages.len() {
            true => &pages[slot / PAGE][slot % PAGE],
            false => &Value::Unset,
        }
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        if self.0.len() <= slot / PAGE {
            self.resize(slot / PAGE + 1);
        }
        let is_unset = |value: &Value| matches!(value, Value::Unset);
        let unsets = is_unset(&value);
        Arc::make_mut(&mut Arc::make_mut(&mut self.0)[slot / PAGE])[slot % PAGE] = value;
        if unsets {
            // Equal states must have equally many pages.
            let last = self.0.iter().rposition(|page| !page.iter().all(is_unset));
            self.resize(last.map_or(0, |last| last + 1));
        }
    }

    fn resize(&mut self, pages: usize) {
        let page = |index| self.0.get(index).cloned().unwrap_or_default();
        self.0 = (0..pages).map(page).collect();
    }

    /// The seed of `Math.random` for the script with this number, on these variables.
    pub fn seed(&self, script: usize) -> u32 {
        self.get(RANDOM).digest(script as u64) as u32
    }

    /// The bytes in all strings and objects.
    pub fn text_size(&self) -> usize {
        let mut size = 0;
        for page in &*self.0 {
            for value in &**page {
                if let Value::Text(text) = value {
                    size += text.len();
                }
            }
        }
        size
    }

    /// Whether `other` is a copy that has not been written to.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_its_own_and_equal_again_once_undone() {
        let mut original = Variables::default();
        original.set(3, Value::Null);
        let mut copy = original.clone();
        for slot in [4, 5 * PAGE] {
            copy.set(slot, Value::Bool(true));
            assert_eq!(original.get(slot), &Value::Unset);
            assert_eq!(copy.get(slot), &Value::Bool(true));
            copy.set(slot, Value::Unset);
            assert_eq!(copy, original);
        }
    }
}
