//! Writes the text of an invariant.

mod parse;

use std::fmt::{self, Display, Formatter};

use super::Invariant;
use super::form::{Form, Op, Side};
use super::number::Number;
use super::term::{Kind, Term, View};
use crate::Value;

const RESERVED: [&str; 4] = ["old", "true", "false", "null"];
const DIRECTIONS: [(Op, &str); 2] = [(Op::AtMost, "ascending"), (Op::AtLeast, "descending")];

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.')
}

/// Whether a name needs no backquotes.
fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(is_in_word)
        && !RESERVED.contains(&name)
}

fn spelling<T: PartialEq>(table: &[(T, &'static str)], item: T) -> &'static str {
    (table.iter().find(|it| it.0 == item)).map_or("", |it| it.1)
}

impl Display for Invariant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(&self.form, f)
    }
}

impl Invariant {
    fn write(&self, form: &Form, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(form.subject()))?;
        match form {
            Form::Compare(_, op, side) => {
                write!(f, " {} ", spelling(&Op::SIGNS, *op))?;
                match side {
                    Side::Value(value) => write!(f, "{value}"),
                    Side::Term(term) => f.write_str(&self.spell(*term)),
                    Side::Sum(addends, constant) => self.write_sum(addends, *constant, f),
                }
            }
            Form::OneOf(_, values) => {
                let values = Vec::from_iter(values.iter().map(Value::to_string));
                write!(f, " in {{{}}}", values.join(", "))
            }
            Form::Is(_, kind) => write!(f, " is {}", spelling(&Kind::NAMES, *kind)),
            Form::Member(_, array) => write!(f, " in {}", self.spell(*array)),
            Form::Sorted(_, op) => write!(f, " is {}", spelling(&DIRECTIONS, *op)),
            Form::Exactly(_, condition) => {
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
            f.write_str(&self.spell(term))?;
        }
        if constant != Number::ZERO {
            write!(f, "{}{}", sign(constant), constant.abs())?;
        }
        Ok(())
    }

    fn spell(&self, term: Term) -> String {
        let name = &self.names[term.variable];
        let name = match is_plain(name) {
            true => name.to_string(),
            false => format!("`{}`", name.replace('`', "``")),
        };
        let old = if term.old { "old " } else { "" };
        match term.view {
            View::Whole => format!("{old}{name}"),
            view => format!("{old}{}({name})", spelling(&View::OF_ARRAYS, view)),
        }
    }
}
