//! Feeds the lines of each source to the reader of their syntax.

use std::fmt::{self, Debug};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::clean::clean;
use super::error::LineError;
use super::format::Format;
use super::json::JsonSyntax;
use super::lines::Lines;
use super::sink::Sink;
use super::text::TextSyntax;
use crate::error::Error;
use crate::log::{Channel, Log};

impl Format {
    /// Reads these files as one log.
    ///
    /// # Errors
    ///
    /// If the format is wrong, a file cannot be read or does not fit it, or there are no events.
    pub fn read(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Log, Error> {
        let mut reader = self.reader()?;
        for path in paths {
            let name = path.as_ref().display().to_string();
            let file = File::open(path).map_err(|cause| Error::Log(format!("{name}: {cause}")))?;
            reader = reader.read(&name, file)?;
        }
        reader.finish()
    }

    /// Reads text as a file named `log`.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn read_str(&self, text: &str) -> Result<Log, Error> {
        self.reader()?.read("log", text.as_bytes())?.finish()
    }

    /// Starts a log whose sources need not be files.
    ///
    /// # Errors
    ///
    /// If the format is wrong.
    pub fn reader(&self) -> Result<LogReader, Error> {
        let syntax = match &self.event_field {
            Some(event) => JsonSyntax::new(self, event).map(|json| Syntax::Json(json.into())),
            None => TextSyntax::new(self).map(|text| Syntax::Text(text.into())),
        };
        let mut sink = Sink::new(!self.keep_order);
        if let Some(setting) = &self.channels {
            let channels = Channel::parse_all(&setting.text);
            sink.clocks.channels =
                channels.map_err(|it| Error::Format(setting.blame("channels (-q)", &it)))?;
        }
        Ok(LogReader {
            syntax: syntax.map_err(Error::Format)?,
            sink,
            ignore_unmatched: self.ignore_unmatched,
        })
    }
}

/// Reads one log from any sources, such as standard input. [`Format::reader`] makes it.
pub struct LogReader {
    syntax: Syntax,
    sink: Sink,
    ignore_unmatched: bool,
}

enum Syntax {
    Text(Box<TextSyntax>),
    Json(Box<JsonSyntax>),
}

impl LogReader {
    /// Reads a source to its end. Messages and the field `FILE` call it `name`.
    ///
    /// # Errors
    ///
    /// If it cannot be read, does not fit the format, or has the name of an earlier source.
    pub fn read(mut self, name: &str, source: impl Read) -> Result<Self, Error> {
        self.sink.open(name)?;
        match &mut self.syntax {
            Syntax::Text(text) => text.open(),
            Syntax::Json(json) => json.open(),
        }
        let mut lines = Lines::new(name, source);
        while let Some((number, line)) = lines.next().map_err(Error::Log)? {
            self.sink.log.line.number = number;
            let outcome = match &mut self.syntax {
                Syntax::Text(text) => text.line(name, line, &mut self.sink),
                Syntax::Json(json) => json.line(name, line, &mut self.sink),
            };
            match outcome {
                Ok(()) => {}
                Err(LineError::Unmatched(_)) if clean(line).is_empty() => {}
                Err(LineError::Unmatched(cause)) if self.ignore_unmatched => {
                    self.sink.skip(cause);
                }
                Err(LineError::Unmatched(cause) | LineError::Invalid(cause)) => {
                    return Err(self.sink.log.error(cause));
                }
                Err(LineError::Located(error)) => return Err(error),
            }
        }
        Ok(self)
    }

    /// The log.
    ///
    /// # Errors
    ///
    /// If there are no events, or no record had one of the state fields.
    pub fn finish(self) -> Result<Log, Error> {
        let log = self.sink.finish()?;
        if let Syntax::Json(json) = &self.syntax
            && let Some(field) = json.unseen_state_field()
        {
            return Err(log.error(format!("no record has a state in `{field}`")));
        }
        Ok(log)
    }
}

impl Debug for LogReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogReader").finish_non_exhaustive()
    }
}
