//! JSON Lines, read by the paths of fields.

use std::borrow::Cow;

use serde_json::Value;

use super::clean::{clean, clean_name, composed};
use super::dates::Dates;
use super::error::LineError;
use super::format::Format;
use super::sink::Sink;
use super::time;
use super::time::Time;
use crate::error::Error;
use crate::log::StateId;
use crate::state::flatten;

pub(super) struct JsonSyntax {
    event: String,
    trace: Option<String>,
    time: Option<String>,
    clock: Option<String>,
    process: Option<String>,
    /// Each path, and whether a record has had it.
    states: Vec<(String, bool)>,
    dates: Dates,
}

impl JsonSyntax {
    pub fn new(format: &Format, event: &str) -> Result<Self, String> {
        if !format.patterns.is_empty() || format.separator.is_some() || format.trace_name.is_some()
        {
            return Err("JSON Lines take no pattern, separator or trace name".into());
        }
        if format.process_field.is_some() && format.clock_field.is_none() {
            return Err("a process field needs a clock field".into());
        }
        if format.clock_field.is_some() && format.time_field.is_some() {
            return Err("give a time field or a clock field, not both".into());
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

    /// A state field that no record has had, and so is probably misspelt.
    pub fn unseen_state_field(&self) -> Option<&str> {
        let (path, _) = self.states.iter().find(|(_, is_seen)| !is_seen)?;
        Some(path)
    }

    pub fn line(&mut self, file: &str, line: &str, sink: &mut Sink) -> Result<(), LineError> {
        let record = parse(line).or_else(|cause| parse(&clean(line)).or(Err(cause)));
        let mut record = record.map_err(LineError::Unmatched)?;
        if let Some(Value::String(name)) = find(&record, &self.event)
            && clean_name(name) != **name
        {
            sink.note_spelling(name);
        }
        if !line.is_ascii() || line.contains(r"\u") {
            compose(&mut record);
        }
        let present = |path: &str| find(&record, path).filter(|value| !value.is_null());
        let lacks = |path: &str| LineError::Unmatched(format!("the record has no `{path}`"));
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
            let clock = (clock.as_str()).map_or_else(|| clock.to_string(), str::to_owned);
            let named = |path| label(path, process.ok_or_else(|| lacks(path))?);
            let process = self.process.as_deref().map(named).transpose()?;
            let event = label(&self.event, event)?;
            sink.clocked_event(&name, &event, &clock, process.as_deref())?;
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
                LineError::Located(Error::Log(hint))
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
    ) -> Result<Option<StateId>, LineError> {
        let (alone, mut found) = (self.states.len() == 1, Vec::new());
        for (path, seen) in &mut self.states {
            let value = match path.as_str() {
                "." => Some(record),
                _ => find(record, path),
            };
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
        let state = sink.build(|state| {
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
fn time_text<'a>(line: &'a str, path: &str, value: &'a Value) -> Result<Cow<'a, str>, LineError> {
    if value.is_f64() {
        let key = format!("{}\"", path.rsplit('.').next().unwrap_or(path));
        let after_key = &line[line.find(&key).unwrap_or(0)..];
        let mut words = after_key.split([':', ',', '[', ']', '}']).map(str::trim);
        if let Some(written) = words.find(|word| word.parse().ok() == value.as_f64()) {
            return Ok(written.into());
        }
    }
    label(path, value)
}

fn instant(text: &str, dates: &mut Dates) -> Result<Time, LineError> {
    if !dates.has_format()
        && let Some(time) = time::decimal(text)
    {
        return Ok(time);
    }
    let time = time::scaled(dates.nanoseconds(text)?, -9);
    time.ok_or_else(|| LineError::Unmatched("the time is out of range".into()))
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
fn label<'a>(path: &str, value: &'a Value) -> Result<Cow<'a, str>, LineError> {
    match value {
        Value::String(text) => Ok(text.into()),
        Value::Array(_) | Value::Object(_) => Err(LineError::Unmatched(format!(
            "`{path}` must be a string, number or boolean, not an array or object"
        ))),
        _ => Ok(value.to_string().into()),
    }
}
