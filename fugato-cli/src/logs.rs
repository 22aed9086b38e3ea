//! The flags that name logs and their format, and the reading of those logs.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use fugato_infer::{Error, Format, Log, LogReader};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use same_file::Handle;

const TEXT: &str = "Logs of text";
const JSON: &str = "JSON Lines";

#[derive(Args)]
pub struct Logs {
    /// The log files; `-` is standard input
    #[arg(value_name = "LOG", required = true)]
    paths: Vec<PathBuf>,

    /// Skip lines that match nothing, lack a field, or have a wrong time, and count them on stderr
    #[arg(short, long, alias = "ignoreNonMatchingLines")]
    ignore_unmatched: bool,

    /// Do not sort traces by time
    #[arg(long = "keepOrder", alias = "keep-order", value_name = "true|false")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    keep_order: Option<bool>,

    /// The form of dates, such as "yyyy-MM-dd HH:mm:ss"; ISO dates need none
    #[arg(long = "dateFormat", alias = "date-format", value_name = "FORMAT")]
    date_format: Option<String>,

    /// The channels of a log with vector clocks, such as "M:0->1;A:1->0"
    #[arg(short = 'q', long, alias = "channelSpec", value_name = "CHANNELS")]
    channels: Option<String>,

    /// A pattern for whole lines, with a group TYPE or STATE; may repeat
    #[arg(short = 'r', long, alias = "regExps", value_name = "REGEX")]
    #[arg(allow_hyphen_values = true, help_heading = TEXT)]
    pattern: Vec<String>,

    /// The pattern of the lines between traces
    #[arg(short, long, alias = "separatorRegExp", value_name = "REGEX")]
    #[arg(allow_hyphen_values = true, help_heading = TEXT)]
    separator: Option<String>,

    /// What names a line's trace [default: \k<FILE>]
    #[arg(short = 'm', long, alias = "partitionRegExp", value_name = "TEMPLATE")]
    #[arg(allow_hyphen_values = true, help_heading = TEXT)]
    trace_name: Option<String>,

    /// One of Synoptic's args files; other flags add to it or override it
    #[arg(short = 'c', long, alias = "argsFilename", value_name = "FILE", help_heading = TEXT)]
    args_file: Option<PathBuf>,

    /// Read JSON Lines, with the event type in this field, such as fields.message
    #[arg(long, value_name = "FIELD", help_heading = JSON)]
    #[arg(conflicts_with_all = ["pattern", "separator", "trace_name", "args_file"])]
    event: Option<String>,

    /// The field that names a record's trace [default: a trace for each file]
    #[arg(long, value_name = "FIELD", requires = "event", help_heading = JSON)]
    trace: Option<String>,

    /// A field with the state, or with one variable of it; may repeat
    #[arg(long, value_name = "FIELD", requires = "event", help_heading = JSON)]
    state: Vec<String>,

    /// The field by which to sort each trace
    #[arg(long, value_name = "FIELD", requires = "event", help_heading = JSON)]
    time: Option<String>,

    /// The field with an event's vector clock
    #[arg(long, value_name = "FIELD", requires = "event", help_heading = JSON)]
    clock: Option<String>,

    /// The field that names an event's process [default: what the clocks show]
    #[arg(long, value_name = "FIELD", requires = "clock", help_heading = JSON)]
    process: Option<String>,
}

impl Logs {
    pub fn read(&self) -> Result<Log, Error> {
        let mut reader = self.format()?.reader()?;
        for path in &self.paths {
            reader = if is_stdin(path) {
                with_progress(reader, "stdin", io::stdin().lock(), None)?
            } else {
                let name = path.display().to_string();
                let file = File::open(path).map_err(|it| Error::Log(format!("{name}: {it}")))?;
                let metadata = file.metadata().ok().filter(|it| it.is_file());
                let size = metadata.map(|it| it.len());
                with_progress(reader, &name, file, size)?
            };
        }
        let log = reader.finish()?;
        if let Some(first) = log.first_skipped() {
            let _ = match log.skipped_count() {
                1 => writeln!(io::stderr(), "skipped 1 line: {first}"),
                count => writeln!(io::stderr(), "skipped {count} lines; the first is {first}"),
            };
        }
        Ok(log)
    }

    /// Whether this plain file is one of the inputs, by whatever name.
    pub fn include(&self, file: &Path) -> bool {
        let inputs = self.paths.iter().chain(&self.args_file);
        // Opening a named pipe would disturb its writer, so only plain files are opened.
        let mut inputs = inputs.filter_map(|path| match is_stdin(path) {
            true => Handle::stdin().ok(),
            false if path.is_file() => Handle::from_path(path).ok(),
            false => None,
        });
        Handle::from_path(file).is_ok_and(|file| inputs.any(|input| input == file))
    }

    fn format(&self) -> Result<Format, Error> {
        let mut format = match (&self.event, &self.args_file) {
            (Some(event), _) => Format::json_lines(event),
            (_, Some(path)) => Format::from_args_file(path)?,
            _ => Format::new(),
        };
        format = self.pattern.iter().fold(format, Format::pattern);
        format = self.separator.iter().fold(format, Format::separator);
        format = self.trace_name.iter().fold(format, Format::trace_name);
        format = self.date_format.iter().fold(format, Format::date_format);
        format = self.trace.iter().fold(format, Format::trace_field);
        format = self.state.iter().fold(format, Format::state_field);
        format = self.time.iter().fold(format, Format::time_field);
        format = self.clock.iter().fold(format, Format::clock_field);
        format = self.process.iter().fold(format, Format::process_field);
        format = self.channels.iter().fold(format, Format::channels);
        format = self.keep_order.into_iter().fold(format, Format::keep_order);
        Ok(match self.ignore_unmatched {
            true => format.ignore_unmatched(true),
            false => format,
        })
    }
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The bar hides itself unless stderr is a terminal.
fn with_progress(
    reader: LogReader,
    name: &str,
    source: impl Read,
    size: Option<u64>,
) -> Result<LogReader, Error> {
    let template = match size {
        Some(_) => "{msg} {wide_bar} {bytes}/{total_bytes}",
        None => "{msg} {bytes}",
    };
    let bar = size.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style).with_message(name.to_owned());
    let bar = bar.with_finish(ProgressFinish::AndClear);
    reader.read(name, bar.wrap_read(source))
}
