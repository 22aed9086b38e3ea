//! Arithmetic that is exact on integers and never overflows.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::ops::{Add, Mul, Neg, Sub};

use crate::state::Value;

/// The error that floating-point sums may have, as a share of their operands.
pub(super) const ROUNDING: f64 = 1e-13;

/// An integer while it can be one, and otherwise a float.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub const ZERO: Self = Self::Int(0);
    pub const ONE: Self = Self::Int(1);

    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        match *value {
            Value::Int(int) => Some(Self::Int(int.into())),
            Value::Float(float) if float.is_finite() => Some(Self::Float(float)),
            _ => None,
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Int(int) => int.try_into().map_or(Value::Float(int as f64), Value::Int),
            Self::Float(float) => Value::Float(float),
        }
    }

    #[inline]
    pub fn float(self) -> f64 {
        match self {
            // The narrower conversion is one instruction.
            Self::Int(int) if int as i64 as i128 == int => int as i64 as f64,
            Self::Int(int) => wide_float(int),
            Self::Float(float) => float,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn abs(self) -> Self {
        if self < Self::ZERO { -self } else { self }
    }

    pub fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The quotient, which is an integer if it is exact.
    pub fn over(self, divisor: Self) -> Self {
        match (self, divisor) {
            (Self::Int(a), Self::Int(b)) if a.checked_rem(b) == Some(0) => Self::Int(a / b),
            _ => Self::Float(self.float() / divisor.float()),
        }
    }

    /// The greatest integer that is no greater, allowing for rounding.
    pub fn floor(self) -> Self {
        match self {
            Self::Int(_) => self,
            Self::Float(float) => Self::Int((float + 1e-9).floor() as i128),
        }
    }

    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// The nearest number of so many significant digits, as an integer if it is whole.
    pub fn rounded(self, digits: usize) -> Self {
        let Self::Float(float) = self else {
            return self;
        };
        let float = format!("{float:.*e}", digits - 1).parse().unwrap_or(float);
        let whole = Value::Float(float).as_int();
        whole.map_or(Self::Float(float), |int| Self::Int(int.into()))
    }

    #[inline]
    fn combine(
        self,
        other: Self,
        exact: impl Fn(i128, i128) -> Option<i128>,
        rough: impl Fn(f64, f64) -> f64,
    ) -> Self {
        if let (Self::Int(a), Self::Int(b)) = (self, other)
            && let Some(int) = exact(a, b)
        {
            return Self::Int(int);
        }
        Self::Float(rough(self.float(), other.float()))
    }
}

impl Add for Number {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.combine(other, i128::checked_add, f64::add)
    }
}

impl Sub for Number {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.combine(other, i128::checked_sub, f64::sub)
    }
}

impl Mul for Number {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        self.combine(other, i128::checked_mul, f64::mul)
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl PartialOrd for Number {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (*self, *other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Int(a), Self::Float(b)) => compare_mixed(a, b),
            (Self::Float(a), Self::Int(b)) => compare_mixed(b, a).map(Ordering::reverse),
        }
    }
}

/// The conversion is slow. If it were inlined, the compiler would do it before checking
/// whether the fast one is enough.
#[inline(never)]
fn wide_float(int: i128) -> f64 {
    int as f64
}

fn compare_mixed(int: i128, float: f64) -> Option<Ordering> {
    let roughly = Number::Int(int).float().partial_cmp(&float)?;
    // A large integer rounds to a float that it does not equal.
    Some(roughly.then_with(|| int.cmp(&(float as i128))))
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => write!(f, "{int}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
