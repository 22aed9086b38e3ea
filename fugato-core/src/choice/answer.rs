//! The answer to one draw, and its place in the order of simplicity.

use std::sync::Arc;

use super::arbitrary::ArbitraryValue;
use super::var::Var;
use crate::hash::chain;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    /// A word of the generator's tape, which only its own draw can interpret.
    Word(u64),
    Number(Number),
    Float(Float),
    Pick(Pick),
    Fresh(Var),
    Arbitrary(ArbitraryValue),
    /// Opens a list, and says how short and how long it may be.
    List(usize, usize),
    /// Starts each element of a list.
    Element,
    /// Closes a list.
    End,
}

impl Answer {
    /// The identity of the value, which equal values share across draws.
    pub fn id(&self) -> u64 {
        match self {
            Self::Word(word) => *word,
            Self::Number(number) => number.id(),
            Self::Float(float) => float.value.to_bits(),
            Self::Pick(pick) => pick.item.id,
            Self::Fresh(var) => var.id(),
            Self::Arbitrary(value) => value.id(),
            Self::List(..) => u64::from_be_bytes(*b"listopen"),
            Self::Element => u64::from_be_bytes(*b"listitem"),
            Self::End => u64::from_be_bytes(*b"listshut"),
        }
    }

    /// Whether this is a value that another command could also hold, as opposed
    /// to a decision about the shape of this one.
    pub fn is_value(&self) -> bool {
        match self {
            Self::Number(number) => number.role == Role::Value,
            Self::Pick(pick) => pick.role == Role::Value,
            Self::Float(_) | Self::Fresh(_) | Self::Arbitrary(_) => true,
            Self::Word(_) | Self::List(..) | Self::Element | Self::End => false,
        }
    }

    pub fn range(&self) -> Option<(i128, i128)> {
        match self {
            Self::Number(number) => Some((number.low, number.high)),
            _ => None,
        }
    }

    /// The place in the order of simplicity. Lower is simpler.
    pub fn rank(&self) -> u128 {
        match self {
            Self::Number(number) => number.rank(),
            Self::Float(float) => float.rank(),
            Self::Pick(pick) => u128::from(pick.item.complexity) << 64 | u128::from(pick.item.id),
            Self::Fresh(var) => var.0.into(),
            Self::Arbitrary(value) => value.rank(),
            Self::Word(_) | Self::List(..) | Self::Element | Self::End => 0,
        }
    }

    /// This draw, asked for the value of `other`. `None` if it cannot give it.
    pub fn like(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Number(own), Self::Number(other)) => Some(own.with(other.value)),
            (Self::Number(own), Self::Pick(pick)) => own.with_id(pick.item.id),
            (Self::Pick(own), _) => Some(own.with(Item::unranked(other.id()))),
            (Self::Float(_), Self::Float(_)) | (Self::Fresh(_), Self::Fresh(_)) => {
                Some(other.clone())
            }
            (Self::Arbitrary(own), Self::Arbitrary(value)) if own.has_type_of(value) => {
                Some(other.clone())
            }
            _ => None,
        }
    }
}

/// What a number or pick stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Value,
    /// A position in a slice.
    Index,
    /// A boolean or a weighted choice.
    Decision,
}

/// An integer, and the inclusive range that it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub value: i128,
    pub low: i128,
    pub high: i128,
    pub role: Role,
}

impl Number {
    pub fn id(&self) -> u64 {
        let narrow = i128::from(i64::MIN)..=i128::from(u64::MAX);
        if narrow.contains(&self.value) {
            self.value as u64
        } else {
            chain((self.value >> 64) as u64, self.value as u64)
        }
    }

    /// Zero, or the end of the range nearest it.
    pub fn origin(&self) -> i128 {
        0.clamp(self.low, self.high)
    }

    /// 0, 1, -1, 2, -2 and so on, whatever the range.
    fn rank(&self) -> u128 {
        self.value.unsigned_abs().saturating_mul(2) - u128::from(self.value > 0)
    }

    pub fn contains(&self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn with(&self, value: i128) -> Answer {
        Answer::Number(Self { value, ..*self })
    }

    /// The number in range that has this identity.
    pub fn value_of(&self, id: u64) -> Option<i128> {
        let readings = [i128::from(id), i128::from(id as i64)];
        readings.into_iter().find(|&value| self.contains(value))
    }

    pub fn with_id(&self, id: u64) -> Option<Answer> {
        self.value_of(id).map(|value| self.with(value))
    }
}

/// A finite float, and the inclusive range that it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Float {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Float {
    /// Past this, a whole number reads better with an exponent.
    pub const LARGEST_WHOLE: f64 = 1e15;

    pub fn is_whole(&self) -> bool {
        self.value.fract() == 0.0 && self.value.abs() <= Self::LARGEST_WHOLE
    }

    pub fn origin(&self) -> f64 {
        0f64.clamp(self.low, self.high)
    }

    /// The origin, whole numbers by size, then the rest by their digits.
    fn rank(&self) -> u128 {
        let (class, size) = if self.value == self.origin() {
            (0, 0)
        } else if self.is_whole() {
            (1, self.value.abs() as u64)
        } else {
            let Decimal { digits, exponent } = Decimal::of(self.value.abs());
            (
                (digits.ilog10() + 1) << 16 | exponent.unsigned_abs(),
                digits,
            )
        };
        u128::from(class) << 65 | u128::from(size) << 1 | u128::from(self.value.is_sign_negative())
    }

    pub fn with(&self, value: f64) -> Answer {
        Answer::Float(Self { value, ..*self })
    }
}

/// A positive float as it prints: its digits times a power of ten.
pub(crate) struct Decimal {
    pub digits: u64,
    pub exponent: i32,
}

impl Decimal {
    pub fn of(size: f64) -> Self {
        let text = format!("{size:e}").replace('.', "");
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        Self {
            digits: digits.parse().unwrap_or(1),
            exponent: exponent.parse().unwrap_or(0) + 1 - digits.len() as i32,
        }
    }

    pub fn value(&self) -> f64 {
        format!("{}e{}", self.digits, self.exponent)
            .parse()
            .unwrap_or(0.0)
    }
}

/// One of the things that a pick could take. Sorts simplest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item {
    pub complexity: u64,
    pub id: u64,
}

impl Item {
    /// An item to ask for. Replay fills in the complexity.
    pub fn unranked(id: u64) -> Self {
        Self { complexity: 0, id }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pick {
    pub item: Item,
    pub role: Role,
    /// Absent in long sequences, where it would cost more than it helps.
    pub menu: Option<Arc<Menu>>,
}

impl Pick {
    pub fn with(&self, item: Item) -> Answer {
        Answer::Pick(Self {
            item,
            ..self.clone()
        })
    }

    /// The items that were on offer, simplest first.
    pub fn options(&self) -> &[Item] {
        self.menu.as_ref().map_or(&[], |menu| &menu.items)
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Menu {
    /// The simplest [`Menu::LIMIT`] items, in order.
    pub items: Vec<Item>,
    /// A hash of all the items, to tell cheaply that nothing changed.
    pub digest: u64,
}

impl Menu {
    pub const LIMIT: usize = 1024;
}
