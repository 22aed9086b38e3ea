//! The types and the range of values that were seen for each variable.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::number::Number;
use crate::secrets::MAX_CHOICES;
use crate::state::{State, Type, Value};

/// The domain of each variable, by name.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Domains(pub(super) BTreeMap<String, Domain>);

/// For a variable that the log does not have.
static UNKNOWN: LazyLock<Domain> = LazyLock::new(Domain::default);

impl Domains {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a state has any of the variables. If not, every invariant is true of it.
    pub fn overlap(&self, state: &State) -> bool {
        state.iter().any(|(name, _)| self.has(name))
    }

    /// The variables that had a value. A process also lists those of the others.
    pub fn seen(&self) -> impl Iterator<Item = &str> {
        let seen = self.0.iter().filter(|(_, it)| !it.types.is_empty());
        seen.map(|(name, _)| name.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn of(&self, name: &str) -> &Domain {
        self.0.get(name).unwrap_or(&UNKNOWN)
    }
}

/// Where the values of a variable are drawn from when no invariant says otherwise.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Domain {
    pub types: Vec<Type>,
    /// The least and greatest number. They are floats if any number was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[Value; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<String>,
    /// The lengths of the shortest and longest text, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lengths: Option<[usize; 2]>,
    /// The sizes of the smallest and largest array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sizes: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<Box<Domain>>,
    /// Whether the user named the variable, so that its values are not hidden.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub kept: bool,
    #[serde(skip)]
    has_many_texts: bool,
}

impl Domain {
    /// The domain of its elements.
    pub fn inner(&self) -> &Self {
        self.elements.as_deref().unwrap_or(&UNKNOWN)
    }

    pub fn numbers(&self) -> Option<(Number, Number)> {
        let [low, high] = self.range.as_ref()?;
        Number::of(low).zip(Number::of(high))
    }

    /// Whether none of its numbers is a float.
    pub fn is_whole(&self) -> bool {
        (self.numbers()).is_none_or(|(low, high)| low.is_int() && high.is_int())
    }

    pub fn add(&mut self, value: &Value) {
        let ty = Type::of(value);
        if let Err(index) = self.types.binary_search(&ty) {
            self.types.insert(index, ty);
        }
        match value {
            Value::Text(text) => self.add_text(text),
            Value::Array(elements) => {
                widen(&mut self.sizes, elements.len());
                for element in &**elements {
                    self.elements.get_or_insert_default().add(element);
                }
            }
            _ => (Number::of(value).into_iter()).for_each(|it| self.add_number(it)),
        }
    }

    fn add_number(&mut self, number: Number) {
        let (low, high) = self.numbers().unwrap_or((number, number));
        let ends = [low.min(number), high.max(number)];
        self.range = Some(match number.is_int() && low.is_int() {
            true => ends.map(Number::value),
            false => ends.map(|end| Value::Float(end.float())),
        });
    }

    fn add_text(&mut self, text: &str) {
        widen(&mut self.lengths, text.len());
        if !self.has_many_texts && !self.texts.iter().any(|known| known == text) {
            self.texts.push(text.into());
            self.has_many_texts = self.texts.len() > MAX_CHOICES;
        }
    }

    /// Forgets the texts unless they are few.
    pub fn finish(&mut self) {
        if self.has_many_texts {
            self.texts.clear();
        }
        self.texts.sort_unstable();
        self.elements.iter_mut().for_each(|it| it.finish());
    }
}

fn widen(ends: &mut Option<[usize; 2]>, seen: usize) {
    let [low, high] = ends.unwrap_or([seen, seen]);
    *ends = Some([low.min(seen), high.max(seen)]);
}
