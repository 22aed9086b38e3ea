//! Writes the text of an invariant.

use std::fmt::{self, Debug, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::data::formula::{Formula, Op, Side};
use crate::data::invariant::Invariant;
use crate::data::number::Number;
use crate::data::term::{Term, View};
use crate::state::{Type, Value};

const RESERVED: [&str; 4] = ["old", "true", "false", "null"];
pub(super) const DIRECTIONS: [(Op, &str); 2] =
    [(Op::AtMost, "ascending"), (Op::AtLeast, "descending")];

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.')
}

/// Whether a name needs no backquotes.
pub(super) fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(is_in_word)
        && !RESERVED.contains(&name)
}

fn keyword<T: PartialEq>(table: &[(T, &'static str)], item: T) -> &'static str {
    (table.iter().find(|(own, _)| *own == item)).map_or("", |(_, word)| word)
}

impl Display for Invariant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(&self.formula, f)
    }
}

impl Invariant {
    fn write(&self, formula: &Formula, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.term_text(formula.subject()))?;
        match formula {
            Formula::Compare(_, op, side) => {
                write!(f, " {} ", keyword(&Op::SIGNS, *op))?;
                match side {
                    Side::Value(value) => write!(f, "{value}"),
                    Side::Term(term) => f.write_str(&self.term_text(*term)),
                    Side::Sum(addends, constant) => self.write_sum(addends, *constant, f),
                }
            }
            Formula::OneOf(_, values) => {
                let values = Vec::from_iter(values.iter().map(Value::to_string));
                write!(f, " in {{{}}}", values.join(", "))
            }
            Formula::Is(_, ty) => write!(f, " is {}", keyword(&Type::NAMES, *ty)),
            Formula::Member(_, array) => write!(f, " in {}", self.term_text(*array)),
            Formula::Sorted(_, op) => write!(f, " is {}", keyword(&DIRECTIONS, *op)),
            Formula::Exactly(_, condition) => {
                f.write_str(" == (")?;
                self.write(condition, f)?;
                f.write_str(")")
            }
        }
    }

    fn write_sum(
        &self,
        addends: &[(Number, Term)],
        constant: Number,
        f: &mut Formatter<'_>,
    ) -> fmt::Result {
        let sign = |number: Number| if number < Number::ZERO { " - " } else { " + " };
        for (index, &(factor, term)) in addends.iter().enumerate() {
            if index > 0 {
                f.write_str(sign(factor))?;
            } else if factor < Number::ZERO {
                f.write_str("-")?;
            }
            if factor.abs() != Number::ONE {
                write!(f, "{} * ", factor.abs())?;
            }
            f.write_str(&self.term_text(term))?;
        }
        if constant != Number::ZERO {
            write!(f, "{}{}", sign(constant), constant.abs())?;
        }
        Ok(())
    }

    fn term_text(&self, term: Term) -> String {
        let name = &self.names[term.variable];
        let name = match is_plain(name) {
            true => name.to_string(),
            false => format!("`{}`", name.replace('`', "``")),
        };
        let old = if term.old { "old " } else { "" };
        match term.view {
            View::Whole => format!("{old}{name}"),
            view => format!("{old}{}({name})", keyword(&View::OF_ARRAYS, view)),
        }
    }
}

/// The same text as `Display`.
impl Debug for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Serialize for Invariant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
