//! Reads the text of an invariant.

use std::str::FromStr;
use std::sync::Arc;

use super::{DIRECTIONS, is_in_word, is_plain};
use crate::data::form::{Form, Op, Side};
use crate::data::invariant::number_of;
use crate::data::number::Number;
use crate::data::term::{Kind, Term, View};
use crate::error::excerpt;
use crate::{Error, Invariant, Value};

impl FromStr for Invariant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser {
            rest: text,
            names: Vec::new(),
        };
        let form = parser.whole().map_err(|cause| {
            Error::Model(format!("{} is not an invariant: {cause}", excerpt(text)))
        })?;
        let names = parser.names;
        Ok(Self { form, names })
    }
}

struct Parser<'a> {
    rest: &'a str,
    names: Vec<Arc<str>>,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<Form, String> {
        let form = self.form()?;
        if !self.rest.trim().is_empty() {
            return Err(self.expected("the end"));
        }
        let first_is_free = matches!(form, Form::Compare(..) | Form::OneOf(..) | Form::Is(..));
        let mut others = form.terms().into_iter().skip(first_is_free.into());
        match others.any(|term| term.view == View::Each) {
            true => Err("`each` can only begin a comparison, a set or a type".into()),
            false => Ok(form),
        }
    }

    fn form(&mut self) -> Result<Form, String> {
        let subject = self.term()?;
        if self.take_word("in") {
            return match self.take("{") {
                true => Ok(Form::OneOf(subject, self.set()?)),
                false => Ok(Form::Member(subject, self.term()?)),
            };
        }
        if self.take_word("is") {
            if let Some((kind, _)) = Kind::NAMES.iter().find(|it| self.take_word(it.1)) {
                return Ok(Form::Is(subject, *kind));
            }
            let direction = DIRECTIONS.iter().find(|it| self.take_word(it.1));
            let form = direction.map(|it| Form::Sorted(subject, it.0));
            return form.ok_or_else(|| self.expected("a type, `ascending` or `descending`"));
        }
        let op = self.op()?;
        if op == Op::Equal && self.take("(") {
            let condition = Form::Compare(self.term()?, self.op()?, self.side()?);
            self.require(")")?;
            return Ok(Form::Exactly(subject, condition.into()));
        }
        Ok(Form::Compare(subject, op, self.side()?))
    }

    fn op(&mut self) -> Result<Op, String> {
        let found = Op::SIGNS.iter().find(|it| self.take(it.1));
        (found.map(|it| it.0)).ok_or_else(|| self.expected("a comparison"))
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
        let words = [Value::Bool(true), Value::Bool(false), Value::Null];
        if let Some(value) = words.into_iter().find(|it| self.take_word(&it.to_string())) {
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
        let view = View::OF_ARRAYS.iter().find(|(_, word)| {
            self.rest = start;
            self.take_word(word) && self.take("(")
        });
        if view.is_none() {
            self.rest = start;
        }
        let variable = number_of(&self.name()?, &mut self.names);
        if view.is_some() {
            self.require(")")?;
        }
        Ok(Term {
            old,
            variable,
            view: view.map_or(View::Whole, |it| it.0),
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

    fn take_word(&mut self, word: &str) -> bool {
        self.word() == word && self.take(word)
    }

    fn take(&mut self, text: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(text);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, text: &str) -> Result<(), String> {
        match self.take(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"))),
        }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at {}", excerpt(rest)),
        }
    }
}
