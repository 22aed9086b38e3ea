//! Lines of text, read by patterns.

use std::collections::BTreeMap;

use super::clean::{clean, clean_name, composed};
use super::dates::Dates;
use super::error::LineError;
use super::fields::{Field, Fields, Template};
use super::format::{Format, Setting};
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::rule::{LineRule, Role, SEPARATORS};
use super::sink::Sink;
use super::time::TimeField;
use crate::error::excerpt;

pub(super) struct TextSyntax {
    matcher: Matcher,
    /// One for each pattern, the separator first.
    rules: Vec<LineRule>,
    has_separator: bool,
    fields: Fields,
    file: Field,
    counters: BTreeMap<Field, i64>,
    trace: Template,
    dates: Dates,
    expanded: String,
}

impl TextSyntax {
    pub fn new(format: &Format) -> Result<Self, String> {
        if format.trace_field.is_some()
            || format.time_field.is_some()
            || format.clock_field.is_some()
            || format.process_field.is_some()
            || !format.state_fields.is_empty()
        {
            return Err(
                "trace, state, time, clock and process fields are for JSON Lines, which need an event field".into(),
            );
        }
        let default = [Setting::new("(?<TYPE>.*)")];
        let patterns = match &format.patterns[..] {
            [] => &default,
            given => given,
        };
        let separator = format.separator.iter().map(|it| ("separator", it));
        let settings = Vec::from_iter(separator.chain(patterns.iter().map(|it| ("pattern", it))));
        let blame = |index: usize, cause: &str| {
            let (what, setting) = settings[index];
            setting.blame(what, cause)
        };

        let patterns = (settings.iter().enumerate())
            .map(|(index, (_, it))| Pattern::parse(&it.text).map_err(|cause| blame(index, &cause)))
            .collect::<Result<Vec<_>, _>>()?;
        let matcher = Matcher::new(&Vec::from_iter(patterns.iter().map(|it| &it.regex)))?;
        let (mut fields, mut rules) = (Fields::default(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            let groups = Vec::from_iter(matcher.group_names(index));
            let separates = index == 0 && format.separator.is_some();
            let rule = LineRule::new(pattern, &groups, separates, &mut fields);
            rules.push(rule.map_err(|cause| blame(index, &cause))?);
        }
        if let Some(index) = mismatched_time(&rules) {
            let cause = "all patterns of events must have the same time field, or none";
            return Err(blame(index, cause));
        }

        let counters = rules.iter().flat_map(LineRule::counters);
        Ok(Self {
            dates: Dates::new(format.date_format.as_ref())?,
            trace: trace_template(format, &rules, &mut fields)?,
            file: fields.named("FILE"),
            counters: counters.map(|field| (field, 0)).collect(),
            expanded: String::new(),
            has_separator: format.separator.is_some(),
            matcher,
            rules,
            fields,
        })
    }

    /// Starts the next file.
    pub fn open(&mut self) {
        self.counters.values_mut().for_each(|count| *count = 0);
        self.dates.open();
    }

    pub fn line(&mut self, file: &str, line: &str, sink: &mut Sink) -> Result<(), LineError> {
        let cleaned = clean(line);
        if cleaned == line {
            return self.read(file, line, sink);
        }
        // A pattern may spell out the colour codes or blanks, and the first to match wins.
        let mut first_match = |line| self.matcher.find(line).map_or(usize::MAX, |it| it.pattern);
        let (as_written, as_cleaned) = (first_match(line), first_match(&cleaned));
        if as_written < as_cleaned {
            return self.read(file, line, sink);
        }
        if let Some(name) = self.event_as_written(file, line) {
            sink.note_spelling(&name);
        }
        self.read(file, &cleaned, sink)
    }

    /// The event of a line that is not cleaned. No counter moves.
    fn event_as_written(&mut self, file: &str, line: &str) -> Option<String> {
        let counters = self.counters.clone();
        let rule = self.fill_fields(file, line);
        self.counters = counters;
        match self.rules[rule.ok()?].role {
            Role::Event(field) => self.fields.get(field).map(str::to_owned),
            _ => None,
        }
    }

    fn read(&mut self, file: &str, line: &str, sink: &mut Sink) -> Result<(), LineError> {
        let rule = self.fill_fields(file, line)?;
        if self.has_separator && rule == 0 && !line.is_empty() {
            sink.take();
        }
        let (rule, fields, trace) = (&self.rules[rule], &self.fields, &mut self.expanded);
        let (Role::Event(field) | Role::State(field)) = rule.role else {
            return Ok(());
        };
        let required = |field| {
            let cause = || format!("the group {} took no part in the match", fields.name(field));
            (fields.get(field)).ok_or_else(|| LineError::Unmatched(cause()))
        };
        let read = |(field, clock): (_, TimeField)| clock.read(required(field)?, &mut self.dates);
        let time = rule.time.map(read).transpose()?;
        let text = required(field)?;
        (fields.expand(&self.trace, trace)).map_err(LineError::Invalid)?;
        if let Role::Event(_) = rule.role {
            if clean_name(text) != text {
                sink.note_spelling(text);
            }
            let Some((clock, TimeField::Vector)) = rule.time else {
                return sink.event(trace, text, time);
            };
            let process = rule.process.and_then(|field| fields.get(field));
            return sink.clocked_event(trace, text, fields.get(clock).unwrap_or(""), process);
        }
        let state = sink.parse(&clean(text))?;
        sink.state(trace, state).map_err(LineError::Located)
    }

    /// Matches a line and moves the counters. Returns the index of the rule.
    fn fill_fields(&mut self, file: &str, line: &str) -> Result<usize, LineError> {
        let (fields, counters) = (&mut self.fields, &mut self.counters);
        let expanded = &mut self.expanded;
        let unmatched = || LineError::Unmatched(format!("no pattern matches {}", first_word(line)));
        let found = self.matcher.find(line).ok_or_else(unmatched)?;
        let rule = &self.rules[found.pattern];
        // `.*` matches a blank line too, and a stray one must not become an event.
        if matches!(rule.role, Role::Event(_) | Role::State(_)) && clean(line).is_empty() {
            return Err(unmatched());
        }
        fields.start(line);
        fields.set(self.file, file);
        advance(counters, &rule.counted_before);
        for (&field, count) in &*counters {
            fields.set(field, count);
        }
        let captures = rule.groups.iter().zip(&found.groups);
        let captures = captures.filter_map(|(&field, range)| Some((field, range.clone()?)));
        for (field, range) in captures.clone() {
            fields.capture(field, range);
        }
        for (field, template) in &rule.constants {
            if captures.clone().any(|(captured, _)| captured == *field) {
                continue;
            }
            (fields.expand(template, expanded)).map_err(LineError::Invalid)?;
            if let Some(count) = counters.get_mut(field) {
                *count = expanded.trim().parse().map_err(|_| {
                    let (name, value) = (fields.name(*field), excerpt(expanded));
                    LineError::Invalid(format!("the counter {name} cannot be set to {value}"))
                })?;
            }
            fields.set(*field, &expanded);
        }
        advance(counters, &rule.counted_after);
        Ok(found.pattern)
    }
}

/// The first word of a line, or part of it. More might show a secret.
fn first_word(line: &str) -> String {
    let line = line.trim_start();
    let word = line.split([' ', '\t', '=', ':']).next().unwrap_or("");
    let shown = String::from_iter(word.chars().take(10));
    excerpt(&shown) + if shown.len() < line.len() { "..." } else { "" }
}

fn advance(counters: &mut BTreeMap<Field, i64>, fields: &[Field]) {
    for &field in fields {
        (counters.entry(field)).and_modify(|count| *count = count.wrapping_add(1));
    }
}

/// The first rule whose time differs from the first event's. States are not sorted, so
/// they need none.
fn mismatched_time(rules: &[LineRule]) -> Option<usize> {
    let clock = |rule: &LineRule| rule.time.map(|(_, it)| it);
    let is_event = |rule: &&LineRule| matches!(rule.role, Role::Event(_));
    let first = clock(rules.iter().find(is_event)?);
    (rules.iter()).position(|rule| clock(rule) != first && (is_event(&rule) || rule.time.is_some()))
}

fn trace_template(
    format: &Format,
    rules: &[LineRule],
    fields: &mut Fields,
) -> Result<Template, String> {
    let by_file = Setting::new(r"\k<FILE>");
    let setting = format.trace_name.as_ref().unwrap_or(&by_file);
    // The mark keeps trace 11 of `a` apart from trace 1 of `a1`.
    let count = (format.separator.as_ref()).map(|_| format!(r" #\k<{SEPARATORS}>"));
    let template =
        fields.template(&(composed(&setting.text).into_owned() + &count.unwrap_or_default()));
    // Either mistake would silently put every line in one trace.
    if setting.text.matches("k<").count() > setting.text.matches(r"\k<").count() {
        let cause = r"a field is `\k<NAME>`, which in an args file is written `\\k<NAME>`";
        return Err(setting.blame("trace name", cause));
    }
    let is_set = |field| fields.name(field) == "FILE" || rules.iter().any(|it| it.sets(field));
    if let Some(field) = template.fields().find(|&field| !is_set(field)) {
        let cause = format!("no pattern has the field {}", fields.name(field));
        return Err(setting.blame("trace name", &cause));
    }
    // Fixed text joins all files on purpose, unless it is the name of a field.
    let mut words = (setting.text).split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_field = |word: &&str| {
        let field = fields.named(word);
        *word == "FILE" || rules.iter().any(|it| it.sets(field))
    };
    if !setting.text.contains(r"\k<")
        && let Some(word) = words.find(is_field)
    {
        let cause =
            format!(r"it would put every line in one trace; for the field, write `\k<{word}>`");
        return Err(setting.blame("trace name", &cause));
    }
    Ok(template)
}
