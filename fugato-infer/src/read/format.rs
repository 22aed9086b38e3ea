//! The options that say how to read a log.

use crate::error::excerpt;

/// How to find events, traces and states in a log: by Synoptic's patterns, or by the
/// fields of JSON Lines. Mistakes in it are reported when it reads.
///
/// ```
/// use fugato_infer::Format;
///
/// let log = Format::new()
///     .pattern(r"(?<door>\d+) \{(?<STATE>.*)\}")
///     .pattern(r"(?<door>\d+) (?<TYPE>\w+)")
///     .trace_name(r"\k<door>")
///     .read_str("1 open\n2 lock\n1 {visits = 1}\n1 close\n")?;
/// assert_eq!((log.trace_count(), log.event_count()), (2, 3));
///
/// let log = Format::json_lines("fields.message")
///     .trace_field("span.id")
///     .read_str(r#"{"fields": {"message": "open"}, "span": {"id": 7}}"#)?;
/// assert_eq!(log.event_types(), ["open"]);
/// # Ok::<(), fugato_infer::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Format {
    pub(super) patterns: Vec<Setting>,
    pub(super) separator: Option<Setting>,
    pub(super) trace_name: Option<Setting>,
    pub(super) date_format: Option<Setting>,
    pub(super) ignore_unmatched: bool,
    pub(super) keep_order: bool,
    pub(super) event_field: Option<String>,
    pub(super) trace_field: Option<String>,
    pub(super) state_fields: Vec<String>,
    pub(super) time_field: Option<String>,
    pub(super) channels: Option<Setting>,
    pub(super) clock_field: Option<String>,
    pub(super) process_field: Option<String>,
}

/// The text of an option.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub text: String,
    /// The args file and line that gave it, if any.
    pub location: Option<String>,
}

impl Setting {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            location: None,
        }
    }

    /// A message about this option, where `what` is its role, such as "pattern".
    pub fn blame(&self, what: &str, cause: &str) -> String {
        let location =
            (self.location.as_ref()).map_or(String::new(), |location| format!("{location}: "));
        format!("{location}{what} {}: {cause}", excerpt(&self.text))
    }
}

impl Format {
    /// Text in which each line is an event and each file a trace, until told otherwise.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern for whole lines (`-r`). The first that matches is used. It has a
    /// field `TYPE` or `STATE`, or is hidden by `(?<HIDE=>true)`.
    pub fn pattern(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.push(Setting::new(pattern));
        self
    }

    /// Sets the pattern of the lines between traces (`-s`). By default there is none.
    pub fn separator(mut self, pattern: impl Into<String>) -> Self {
        self.separator = Some(Setting::new(pattern));
        self
    }

    /// Sets the template that names a line's trace (`-m`). The default is `\k<FILE>`.
    pub fn trace_name(mut self, template: impl Into<String>) -> Self {
        self.trace_name = Some(Setting::new(template));
        self
    }

    /// Whether to skip lines that match nothing, lack a field or have a time that cannot
    /// be read (`-i`). By default they are errors, unless they are blank. The log
    /// [counts them](crate::Log::skipped_count).
    pub fn ignore_unmatched(mut self, ignore: bool) -> Self {
        self.ignore_unmatched = ignore;
        self
    }

    /// Whether to leave events in the order of their lines. By default each trace is
    /// sorted by time.
    pub fn keep_order(mut self, keep: bool) -> Self {
        self.keep_order = keep;
        self
    }

    /// Sets the form of dates, in the letters of Java's `SimpleDateFormat`. Without one, dates
    /// are in ISO 8601 or as `dd/MMM/yyyy:HH:mm:ss`.
    pub fn date_format(mut self, format: impl Into<String>) -> Self {
        self.date_format = Some(Setting::new(format));
        self
    }

    /// Declares the first-in, first-out channels of a log with vector clocks (`-q`), such as
    /// `M:0->1;A:1->0`. The event `M!x` sends `x` on `M`, and `M?x` receives it.
    pub fn channels(mut self, channels: impl Into<String>) -> Self {
        self.channels = Some(Setting::new(channels));
        self
    }

    /// Sets the JSON field with an event's vector clock: an array, or text such as `1,0,2`.
    pub fn clock_field(mut self, field: impl Into<String>) -> Self {
        self.clock_field = Some(field.into());
        self
    }

    /// Sets the JSON field that names an event's process. By default the clocks tell.
    pub fn process_field(mut self, field: impl Into<String>) -> Self {
        self.process_field = Some(field.into());
        self
    }

    /// One JSON object to a line, with the event type in this field. A field is a path
    /// such as `fields.message` or `spans.0.id`.
    pub fn json_lines(event_field: impl Into<String>) -> Self {
        Self {
            event_field: Some(event_field.into()),
            ..Self::default()
        }
    }

    /// Sets the JSON field that names a record's trace. By default each file is a trace.
    pub fn trace_field(mut self, field: impl Into<String>) -> Self {
        self.trace_field = Some(field.into());
        self
    }

    /// Adds a JSON field to the state. Alone, it may be an object of variables (`.` is the
    /// whole record) or a string that holds a state line. Otherwise it is a variable.
    pub fn state_field(mut self, field: impl Into<String>) -> Self {
        self.state_fields.push(field.into());
        self
    }

    /// Sets the JSON field, a number or a date, by which each trace is sorted. By default
    /// records stay in order.
    pub fn time_field(mut self, field: impl Into<String>) -> Self {
        self.time_field = Some(field.into());
        self
    }
}
