//! JSON Lines, read by the paths of fields.

use std::borrow::Cow;

use serde_json::Value;

use super::Refusal::{self, Unmatched};
use super::date::DateFormat;
use super::format::Format;
use super::sink::Sink;
use super::time::{self, Time};
use crate::error::excerpt;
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
    dates: Option<DateFormat>,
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
        Ok(Self {
            event: event.into(),
            trace: format.trace_field.clone(),
            time: format.time_field.clone(),
            clock: format.clock_field.clone(),
            process: format.process_field.clone(),
            states: (format.state_fields.iter().map(|it| (it.clone(), false))).collect(),
            dates: format
                .date_format
                .as_ref()
                .map(DateFormat::new)
                .transpose()?,
        })
    }

    /// One that is probably misspelt.
    pub fn unseen_state_field(&self) -> Option<&str> {
        self.states.iter().find(|it| !it.1).map(|it| &*it.0)
    }

    pub fn line(&mut self, file: &str, line: &str, sink: &mut Sink) -> Result<(), Refusal> {
        let record = parse(line).map_err(Unmatched)?;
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
                Some(path) => Some(self.instant(time.ok_or_else(|| lacks(path))?)?),
                None => None,
            };
            sink.event(&name, &label(&self.event, event)?, time)?;
        }
        match self.state(&record, &[event, trace, time, clock, process], sink)? {
            Some(state) => sink.log.add_state(&name, state).map_err(|error| {
                // The cause may be a misspelt event field.
                let hint = format!("{error}, and this record has no `{}`", self.event);
                Refusal::Placed(crate::Error::Log(hint))
            }),
            None if event.is_some() => Ok(()),
            None => Err(lacks(&self.event)),
        }
    }

    fn instant(&self, value: &Value) -> Result<Time, Refusal> {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string().into(), Cow::from);
        let text = text.trim();
        let nanoseconds = match &self.dates {
            Some(dates) => Some(dates.nanoseconds(text).map_err(Unmatched)?),
            None => match time::decimal(text) {
                Some(time) => return Ok(time),
                None => text.parse().ok().map(jiff::Timestamp::as_nanosecond),
            },
        };
        nanoseconds
            .and_then(|it| time::scaled(it, -9))
            .ok_or_else(|| {
                let text = excerpt(text);
                Unmatched(format!(
                    "the time {text} is not a number or an RFC 3339 date; give a date format"
                ))
            })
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

fn is_state_line(text: &str) -> bool {
    text.contains('=') || text.starts_with('{')
}

fn parse(line: &str) -> Result<Value, String> {
    match fugato_graph::__read_json(line.as_bytes()) {
        Ok(record @ Value::Object(_)) => Ok(record),
        Ok(_) => Err(format!(
            "expected one JSON object to a line, not {}",
            excerpt(line)
        )),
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
            "`{path}` must be a string, number or boolean, not {}",
            excerpt(&value.to_string())
        ))),
        _ => Ok(value.to_string().into()),
    }
}
