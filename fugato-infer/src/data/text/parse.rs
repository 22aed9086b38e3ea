//! Reads the text of an invariant.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};

use super::write::{DIRECTIONS, is_in_word, is_plain};
use crate::data::formula::{Formula, Op, Side};
use crate::data::invariant::{Invariant, number_of};
use crate::data::number::Number;
use crate::data::term::{Term, View};
use crate::error::{Error, excerpt, expected};
use crate::state::{Type, Value};

impl FromStr for Invariant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser {
            rest: text,
            names: Vec::new(),
        };
        let formula = parser.whole().map_err(|cause| {
            Error::Model(format!("{} is not an invariant: {cause}", excerpt(text)))
        })?;
        let names = parser.names;
        Ok(Self { formula, names })
    }
}

struct Parser<'a> {
    rest: &'a str,
    names: Vec<Arc<str>>,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<Formula, String> {
        let formula = self.formula()?;
        if !self.rest.trim().is_empty() {
            return Err(self.expected("the end"));
        }
        let allows_each = matches!(
            formula,
            Formula::Compare(..) | Formula::OneOf(..) | Formula::Is(..)
        );
        let mut others = formula.terms().into_iter().skip(allows_each.into());
        match others.any(|term| term.view == View::Each) {
            true => Err("`each` can only begin a comparison, a set or a type".into()),
            false => Ok(formula),
        }
    }

    fn formula(&mut self) -> Result<Formula, String> {
        let subject = self.term()?;
        if self.take_word("in") {
            return match self.take("{") {
                true => Ok(Formula::OneOf(subject, self.set()?)),
                false => Ok(Formula::Member(subject, self.term()?)),
            };
        }
        if self.take_word("is") {
            if let Some(ty) = self.take_listed(&Type::NAMES, Self::take_word) {
                return Ok(Formula::Is(subject, ty));
            }
            let direction = self.take_listed(&DIRECTIONS, Self::take_word);
            let formula = direction.map(|op| Formula::Sorted(subject, op));
            return formula.ok_or_else(|| self.expected("a type, `ascending` or `descending`"));
        }
        let op = self.op()?;
        if op == Op::Equal && self.take("(") {
            let condition = Formula::Compare(self.term()?, self.op()?, self.side()?);
            self.require(")")?;
            return Ok(Formula::Exactly(subject, condition.into()));
        }
        Ok(Formula::Compare(subject, op, self.side()?))
    }

    fn op(&mut self) -> Result<Op, String> {
        let op = self.take_listed(&Op::SIGNS, Self::take);
        op.ok_or_else(|| self.expected("a comparison"))
    }

    fn set(&mut self) -> Result<Vec<Value>, String> {
        let mut values = Vec::new();
        loop {
            let value = self.literal()?;
            values.push(value.ok_or_else(|| self.expected("a value"))?);
            if !self.take(",") {
                return self.require("}").map(|()| values);
            }
        }
    }

    fn side(&mut self) -> Result<Side, String> {
        let start = self.rest;
        if let Some(value) = self.literal()?
            && !self.take("*")
        {
            return Ok(Side::Value(value));
        }
        self.rest = start;
        let (mut addends, mut negative) = (Vec::new(), self.take("-"));
        loop {
            let number = self.magnitude();
            let factor = number.unwrap_or(Number::ONE);
            let factor = if negative { -factor } else { factor };
            if number.is_some() && !self.take("*") {
                return match addends.is_empty() {
                    true => Ok(Side::Value(factor.value())),
                    false => Ok(Side::sum(addends, factor)),
                };
            }
            addends.push((factor, self.term()?));
            negative = self.take("-");
            if !negative && !self.take("+") {
                return Ok(Side::sum(addends, Number::ZERO));
            }
        }
    }

    fn literal(&mut self) -> Result<Option<Value>, String> {
        self.rest = self.rest.trim_start();
        if self.rest.starts_with(['"', '\'', '[']) {
            let value;
            (value, self.rest) = Value::parse_prefix(self.rest)?;
            return Ok(Some(value));
        }
        let words = [
            (true.into(), "true"),
            (false.into(), "false"),
            (Value::Null, "null"),
        ];
        if let Some(value) = self.take_listed(&words, Self::take_word) {
            return Ok(Some(value));
        }
        let (start, negative) = (self.rest, self.take("-"));
        let value = self.magnitude().map(|number| match number {
            Number::Float(float) if negative => Value::Float(-float),
            _ if negative => (-number).value(),
            _ => number.value(),
        });
        if value.is_none() {
            self.rest = start;
        }
        Ok(value)
    }

    /// A number with no sign.
    fn magnitude(&mut self) -> Option<Number> {
        let text = self.rest.trim_start();
        let mut previous = ' ';
        let end = text.find(|c: char| {
            let belongs = c.is_ascii_digit()
                || matches!((previous, c), ('0'..='9', '.' | 'e') | ('e', '-' | '+'));
            previous = c;
            !belongs
        });
        let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
        let float = || digits.parse().ok().filter(|it: &f64| it.is_finite());
        let int = digits.parse().ok().map(Number::Int);
        let number = int.or_else(|| float().map(Number::Float))?;
        self.rest = rest;
        Some(number)
    }

    fn term(&mut self) -> Result<Term, String> {
        let old = self.take_word("old");
        let start = self.rest;
        let mut view = self.take_listed(&View::OF_ARRAYS, Self::take_word);
        // Without a bracket, a word such as `size` is the name of a variable.
        if view.is_some() && !self.take("(") {
            (view, self.rest) = (None, start);
        }
        let variable = number_of(&self.name()?, &mut self.names);
        if view.is_some() {
            self.require(")")?;
        }
        Ok(Term {
            old,
            variable,
            view: view.unwrap_or(View::Whole),
        })
    }

    fn name(&mut self) -> Result<String, String> {
        if !self.take("`") {
            let word = self.word();
            return match is_plain(word) && self.take(word) {
                true => Ok(word.into()),
                false => Err(self.expected("a variable")),
            };
        }
        let mut name = String::new();
        loop {
            let (part, rest) = (self.rest.split_once('`')).ok_or("a backquote is not closed")?;
            name.push_str(part);
            self.rest = rest.strip_prefix('`').unwrap_or(rest);
            if !rest.starts_with('`') {
                return Ok(name);
            }
            name.push('`');
        }
    }

    /// The next word, which is left in place.
    fn word(&self) -> &'a str {
        let mut words = self.rest.trim_start().split(|c| !is_in_word(c));
        words.next().unwrap_or("")
    }

    /// The first item of a table whose text `take` finds next.
    fn take_listed<T: Clone>(
        &mut self,
        table: &[(T, &str)],
        take: fn(&mut Self, &str) -> bool,
    ) -> Option<T> {
        let (item, _) = table.iter().find(|(_, text)| take(self, text))?;
        Some(item.clone())
    }

    fn take_word(&mut self, word: &str) -> bool {
        self.word() == word && self.take(word)
    }

    fn take(&mut self, text: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn require(&mut self, text: &str) -> Result<(), String> {
        match self.take(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"))),
        }
    }

    fn expected(&self, what: &str) -> String {
        expected(what, self.rest)
    }
}

impl<'de> Deserialize<'de> for Invariant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        (String::deserialize(deserializer)?.parse()).map_err(de::Error::custom)
    }
}
