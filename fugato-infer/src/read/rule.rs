//! What a line means, given the pattern that matched it.

use super::fields::{Field, Fields, Template};
use super::pattern::Pattern;
use super::time::TimeField;

pub(super) struct LineRule {
    pub role: Role,
    pub time: Option<(Field, TimeField)>,
    pub process: Option<Field>,
    pub groups: Vec<Field>,
    pub constants: Vec<(Field, Template)>,
    pub counted_before: Vec<Field>,
    pub counted_after: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Hidden,
    Event(Field),
    State(Field),
}

impl LineRule {
    pub fn new(
        pattern: &Pattern,
        groups: &[&str],
        separates: bool,
        fields: &mut Fields,
    ) -> Result<Self, String> {
        let counters = || pattern.counted_before.iter().chain(&pattern.counted_after);
        let constant = |name| pattern.constants.iter().find(|(own, _)| own == name);
        let has = |name| groups.contains(&name) || constant(name).is_some();
        if groups.contains(&"HIDE") || constant("HIDE").is_some_and(|(_, it)| it != "true") {
            return Err("HIDE can only be `(?<HIDE=>true)`".into());
        }
        let mut computed = pattern.constants.iter().map(|(it, _)| it).chain(counters());
        if let Some(name) = computed.find(|name| TimeField::named(name).is_some()) {
            return Err(format!("{name} must be captured from the line"));
        }
        let role = match (has("TYPE"), has("STATE")) {
            _ if separates || has("HIDE") => Role::Hidden,
            (true, false) => Role::Event(fields.named("TYPE")),
            (false, true) => Role::State(fields.named("STATE")),
            (true, true) => return Err("it has both TYPE and STATE".into()),
            (false, false) => {
                return Err("it needs `(?<TYPE>...)`, `(?<STATE>...)` or `(?<HIDE=>true)`".into());
            }
        };
        let mut times = (groups.iter()).filter_map(|name| Some((*name, TimeField::named(name)?)));
        let time = times.next().filter(|_| role != Role::Hidden);
        if let Some(((first, _), (second, _))) = time.zip(times.next()) {
            return Err(format!("it has two times, {first} and {second}"));
        }
        if has("PID") && matches!(role, Role::Event(_)) && !has("VTIME") {
            return Err("PID needs VTIME".into());
        }
        let mut named = |names: &[String]| names.iter().map(|it| fields.named(it)).collect();
        let mut rule = Self {
            counted_before: named(&pattern.counted_before),
            counted_after: named(&pattern.counted_after),
            role,
            process: has("PID").then(|| fields.named("PID")),
            time: time.map(|(name, clock)| (fields.named(name), clock)),
            groups: groups.iter().map(|name| fields.named(name)).collect(),
            constants: (pattern.constants.iter())
                .map(|(name, text)| (fields.named(name), fields.template(text)))
                .collect(),
        };
        if separates {
            rule.counted_after.push(fields.named(SEPARATORS));
        }
        Ok(rule)
    }

    pub fn counters(&self) -> impl Iterator<Item = Field> {
        (self.counted_before.iter().chain(&self.counted_after)).copied()
    }

    pub fn sets(&self, field: Field) -> bool {
        let constants = self.constants.iter().map(|&(field, _)| field);
        self.groups.contains(&field) || constants.chain(self.counters()).any(|it| it == field)
    }
}

/// The counter of separator lines.
pub(super) const SEPARATORS: &str = "SEPCOUNT";
