//! Lines of text, read by patterns.

use std::collections::BTreeMap;

use super::Refusal;
use super::date::DateFormat;
use super::fields::{Field, Fields, Template};
use super::format::{Format, Setting};
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::rule::{Role, Rule, SEPARATORS};
use super::sink::Sink;
use super::time::Clock;
use crate::error::excerpt;

pub(super) struct Text {
    matcher: Matcher,
    /// One for each pattern, the separator first.
    rules: Vec<Rule>,
    fields: Fields,
    file: Field,
    counters: BTreeMap<Field, i64>,
    trace: Template,
    dates: DateFormat,
    expanded: String,
    /// A likely reason for a line to match nothing, which is hard to see in an editor.
    hint: String,
}

impl Text {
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
        let whole_line = format
            .patterns
            .is_empty()
            .then(|| Setting::new("(?<TYPE>.*)"));
        let separator = format.separator.iter().map(|it| ("separator", it));
        let others = format
            .patterns
            .iter()
            .chain(&whole_line)
            .map(|it| ("pattern", it));
        let settings = Vec::from_iter(separator.chain(others));
        let blame = |index: usize, cause: &str| settings[index].1.blame(settings[index].0, cause);

        let patterns = (settings.iter().enumerate())
            .map(|(index, it)| Pattern::parse(&it.1.text).map_err(|cause| blame(index, &cause)))
            .collect::<Result<Vec<_>, _>>()?;
        let matcher = Matcher::new(&Vec::from_iter(patterns.iter().map(|it| &it.regex)))?;
        let (mut fields, mut rules) = (Fields::default(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            let groups = Vec::from_iter(matcher.group_names(index));
            let separates = index == 0 && format.separator.is_some();
            let rule = Rule::new(pattern, &groups, separates, &mut fields);
            rules.push(rule.map_err(|cause| blame(index, &cause))?);
        }
        if let Some(index) = odd_clock(&rules) {
            return Err(blame(
                index,
                "all patterns of events must have the same time field, or none",
            ));
        }

        let dates = Setting::new("dd/MMM/yyyy:HH:mm:ss");
        let counters = rules.iter().flat_map(Rule::counters);
        let padded = settings
            .iter()
            .position(|it| it.1.text.ends_with([' ', '\t']));
        let hint = padded.map(|index| format!("; {}", blame(index, "it ends in white space")));
        Ok(Self {
            hint: hint.unwrap_or_default(),
            dates: DateFormat::new(format.date_format.as_ref().unwrap_or(&dates))?,
            trace: trace_template(format, &rules, &mut fields)?,
            file: fields.named("FILE"),
            counters: counters.map(|field| (field, 0)).collect(),
            expanded: String::new(),
            matcher,
            rules,
            fields,
        })
    }

    /// Starts the next file.
    pub fn open(&mut self) {
        self.counters.values_mut().for_each(|count| *count = 0);
    }

    pub fn line(&mut self, file: &str, line: &str, sink: &mut Sink) -> Result<(), Refusal> {
        let rule = self.fill_fields(file, line)?;
        let Self {
            rules,
            fields,
            expanded: trace,
            ..
        } = self;
        let rule = &rules[rule];
        let (Role::Event(field) | Role::State(field)) = rule.role else {
            return Ok(());
        };
        let required = |field| {
            let cause = || format!("the group {} took no part in the match", fields.name(field));
            fields.get(field).ok_or_else(cause)
        };
        let read = |(field, clock): (_, Clock)| clock.read(required(field)?, &self.dates);
        let time = (rule.time.map(read).transpose()).map_err(Refusal::Unmatched)?;
        let text = required(field).map_err(Refusal::Unmatched)?;
        fields
            .expand(&self.trace, trace)
            .map_err(Refusal::Invalid)?;
        if let Role::Event(_) = rule.role {
            let Some((clock, Clock::Vector)) = rule.time else {
                return sink.event(trace, text, time);
            };
            let process = rule.process.and_then(|field| fields.get(field));
            return sink.stamped_event(trace, text, fields.get(clock).unwrap_or(""), process);
        }
        let state = sink.parse(text)?;
        sink.state(trace, state)
    }

    /// Matches a line and moves the counters. Returns the index of the rule.
    fn fill_fields(&mut self, file: &str, line: &str) -> Result<usize, Refusal> {
        let Self {
            fields,
            counters,
            expanded,
            ..
        } = self;
        let unmatched = || {
            let hint = match line.ends_with(char::is_whitespace) {
                true => r"; it ends in white space, which `\s*` would match",
                false => &self.hint,
            };
            Refusal::Unmatched(format!("no pattern matches {}{hint}", excerpt(line)))
        };
        let found = self.matcher.find(line).ok_or_else(unmatched)?;
        let rule = &self.rules[found.pattern];
        // `.*` would make an event of it, and a stray one would change the model.
        if matches!(rule.role, Role::Event(_) | Role::State(_)) && line.trim_start().is_empty() {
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
            fields
                .expand(template, expanded)
                .map_err(Refusal::Invalid)?;
            if let Some(count) = counters.get_mut(field) {
                *count = expanded.trim().parse().map_err(|_| {
                    let (name, value) = (fields.name(*field), excerpt(expanded));
                    Refusal::Invalid(format!("the counter {name} cannot be set to {value}"))
                })?;
            }
            fields.set(*field, &expanded);
        }
        advance(counters, &rule.counted_after);
        Ok(found.pattern)
    }
}

fn advance(counters: &mut BTreeMap<Field, i64>, fields: &[Field]) {
    for &field in fields {
        (counters.entry(field)).and_modify(|count| *count = count.wrapping_add(1));
    }
}

/// The first rule whose time differs from the first event's. States are not sorted, so
/// they need none.
fn odd_clock(rules: &[Rule]) -> Option<usize> {
    let clock = |rule: &Rule| rule.time.map(|time| time.1);
    let is_event = |rule: &&Rule| matches!(rule.role, Role::Event(_));
    let first = clock(rules.iter().find(is_event)?);
    (rules.iter()).position(|rule| clock(rule) != first && (is_event(&rule) || rule.time.is_some()))
}

fn trace_template(
    format: &Format,
    rules: &[Rule],
    fields: &mut Fields,
) -> Result<Template, String> {
    let by_file = Setting::new(r"\k<FILE>");
    let setting = format.trace_name.as_ref().unwrap_or(&by_file);
    // The mark keeps trace 11 of `a` apart from trace 1 of `a1`.
    let count = (format.separator.as_ref()).map(|_| format!(r" #\k<{SEPARATORS}>"));
    let template = fields.template(&(setting.text.clone() + &count.unwrap_or_default()));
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
    Ok(template)
}
