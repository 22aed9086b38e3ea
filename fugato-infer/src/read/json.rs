//! JSON Lines, read by the paths of fields.

use std::borrow::Cow;

use serde_json::Value;

use super::Refusal::{self, Unmatched};
use super::clean::{clean, clean_name, composed};
use super::dates::Dates;
use super::format::Format;
use super::sink::Sink;
use super::time::{self, Time};
use crate::log::StateId;
use crate::state::convert::flatten;

pub(super) struct Json {
    event: String,
    trace: Option<String>,
    time: Option<String>,
    clock: Option<String>,
    process: Option<String>,
    /// Each path, and whether a record has had it.
    states: Vec<(String, bool)>,
    dates: Dates,
}

impl Json {
    pub fn new(format: &Format, event: &str) -> Result<Self, String> {
        if !format.patterns.is_empty() || format.separator.is_some() || format.trace_name.is_some()
        {
            return Err("JSON Lines take no pattern, separator or trace name".into());
        }
        match (
            &format.clock_field,
            &format.process_field,
            &format.time_field,
        ) {
            (None, Some(_), _) => return Err("a process field needs a clock field".into()),
            (Some(_), _, Some(_)) => {
                return Err("give a time field or a clock field, not both".into());
            }
            _ => {}
        }
        let path = |path: &str| composed(path).into_owned();
        Ok(Self {
            event: path(event),
            trace: format.trace_field.as_deref().map(path),
            time: format.time_field.as_deref().map(path),
            clock: format.clock_field.as_deref().map(path),
            process: format.process_field.as_deref().map(path),
            states: (format.state_fields.iter().map(|it| (path(it), false))).collect(),
            dates: Dates::new(format.date_format.as_ref())?,
        })
    }

    /// Starts the next file.
    pub fn open(&mut self) {
        self.dates.open();
    }

    /// One that is probably misspelt.
    pub fn unseen_state_field(&self) -> Option<&str> {
        self.states.iter().find(|it| !it.1).map(|it| &*it.0)
    }

    pub fn line(&mut self, file: &str, line: &str, sink: &mut Sink) -> Result<(), Refusal> {
        let record = parse(line).or_else(|cause| parse(&clean(line)).or(Err(cause)));
        let mut record = record.map_err(Unmatched)?;
        if let Some(Value::String(name)) = find(&record, &self.event)
            && clean_name(name) != **name
        {
            sink.spelled(name);
        }
        if !line.is_ascii() || line.contains(r"\u") {
            compose(&mut record);
        }
        let present = |path: &str| find(&record, path).filter(|value| !value.is_null());
        let lacks = |path: &str| Unmatched(format!("the record has no `{path}`"));
        let event = present(&self.event);
        let trace = self.trace.as_deref().and_then(present);
        let time = self.time.as_deref().and_then(present);
        let clock = self.clock.as_deref().and_then(present);
        let process = self.process.as_deref().and_then(present);

        let name = match &self.trace {
            Some(path) => label(path, trace.ok_or_else(|| lacks(path))?)?,
            None => file.into(),
        };
        if let Some((event, path)) = event.zip(self.clock.as_deref()) {
            let clock = clock.ok_or_else(|| lacks(path))?;
            let clock = clock
                .as_str()
                .map_or_else(|| clock.to_string(), str::to_owned);
            let named = |path| label(path, process.ok_or_else(|| lacks(path))?);
            let process = self.process.as_deref().map(named).transpose()?;
            sink.stamped_event(
                &name,
                &label(&self.event, event)?,
                &clock,
                process.as_deref(),
            )?;
        } else if let Some(event) = event {
            let time = match &self.time {
                Some(path) => {
                    let text = time_text(line, path, time.ok_or_else(|| lacks(path))?)?;
                    Some(instant(text.trim(), &mut self.dates)?)
                }
                None => None,
            };
            sink.event(&name, &label(&self.event, event)?, time)?;
        }
        match self.state(&record, &[event, trace, time, clock, process], sink)? {
            Some(state) => sink.state(&name, state).map_err(|error| {
                // The cause may be a misspelt event field.
                let hint = format!("{error}, and this record has no `{}`", self.event);
                Refusal::Placed(crate::Error::Log(hint))
            }),
            None if event.is_some() => Ok(()),
            None => Err(lacks(&self.event)),
        }
    }

    fn state(
        &mut self,
        record: &Value,
        left_out: &[Option<&Value>],
        sink: &mut Sink,
    ) -> Result<Option<StateId>, Refusal> {
        let (alone, mut found) = (self.states.len() == 1, Vec::new());
        for (path, seen) in &mut self.states {
            let value = (path == ".")
                .then_some(record)
                .or_else(|| find(record, path));
            if let Some(value) = value.filter(|value| !(alone && value.is_null())) {
                *seen = true;
                found.push((&**path, value));
            }
        }
        match found[..] {
            [] => return Ok(None),
            [(_, Value::String(line))] if alone && is_state_line(line) => {
                return sink.parse(line).map(Some);
            }
            _ => {}
        }
        let state = sink.gather(|state| {
            found.into_iter().try_for_each(|(path, value)| match value {
                Value::Object(fields) if alone || path == "." => (fields.iter())
                    .try_for_each(|(name, value)| flatten(name, value, left_out, state)),
                Value::Object(_) => flatten(path, value, left_out, state),
                _ => flatten(path, value, &[], state),
            })
        })?;
        Ok((!state.is_empty()).then(|| sink.log.intern(state)))
    }
}

/// The text of a time. A number with many digits is taken from the line, since the parser
/// rounds it to an `f64`.
fn time_text<'a>(line: &'a str, path: &str, value: &'a Value) -> Result<Cow<'a, str>, Refusal> {
    let written = value
        .as_f64()
        .filter(|_| value.is_f64())
        .and_then(|rounded| {
            let key = format!("{}\"", path.rsplit('.').next()?);
            let after_key = &line[line.find(&key).unwrap_or(0)..];
            let mut words = after_key.split([':', ',', '[', ']', '}']).map(str::trim);
            words.find(|word| word.parse() == Ok(rounded))
        });
    written.map_or_else(|| label(path, value), |text| Ok(text.into()))
}

fn instant(text: &str, dates: &mut Dates) -> Result<Time, Refusal> {
    if !dates.has_format()
        && let Some(time) = time::decimal(text)
    {
        return Ok(time);
    }
    let time = time::scaled(dates.nanoseconds(text)?, -9);
    time.ok_or_else(|| Unmatched("the time is out of range".into()))
}

/// Puts every key and string in Unicode's composed form.
fn compose(value: &mut Value) {
    match value {
        Value::String(text) => *text = composed(text).into_owned(),
        Value::Array(elements) => elements.iter_mut().for_each(compose),
        Value::Object(fields) => {
            for (key, mut value) in std::mem::take(fields) {
                compose(&mut value);
                fields.insert(composed(&key).into_owned(), value);
            }
        }
        _ => {}
    }
}

fn is_state_line(text: &str) -> bool {
    text.contains('=') || text.starts_with('{')
}

fn parse(line: &str) -> Result<Value, String> {
    match fugato_graph::document::parse_json(line) {
        Ok(record @ Value::Object(_)) => Ok(record),
        Ok(_) => Err("expected one JSON object to a line, not another value".into()),
        Err(error) => {
            // To the parser, every line is the first.
            let cause = error.to_string().replace(" line 1 ", " ");
            Err(format!("expected one JSON object to a line: {cause}"))
        }
    }
}

/// Any dot of the path may be part of a key. The whole path as one key comes first.
fn find<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let child = |key: &str| match value {
        Value::Array(elements) => elements.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    };
    child(path).or_else(|| {
        (path.match_indices('.')).find_map(|(at, _)| find(child(&path[..at])?, &path[at + 1..]))
    })
}

/// The name of an event type or a trace.
fn label<'a>(path: &str, value: &'a Value) -> Result<Cow<'a, str>, Refusal> {
    match value {
        Value::String(text) => Ok(text.into()),
        Value::Array(_) | Value::Object(_) => Err(Unmatched(format!(
            "`{path}` must be a string, number or boolean, not an array or object"
        ))),
        _ => Ok(value.to_string().into()),
    }
}
