//! The named values of a line of text, and the templates that use them.

use std::fmt::{Display, Write};
use std::ops::Range;

use indexmap::IndexSet;

use super::lines::MAX_LINE;

/// The index of a field's name.
pub(super) type Field = usize;

#[derive(Default)]
pub(super) struct Fields {
    names: IndexSet<String>,
    /// The line, and then every value that is not part of it.
    text: String,
    values: Vec<Option<Range<usize>>>,
}

/// Text with `\k<NAME>` in it.
pub(super) struct Template {
    /// Each field, and the text before it.
    parts: Vec<(String, Field)>,
    end: String,
}

impl Template {
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.parts.iter().map(|&(_, field)| field)
    }
}

impl Fields {
    pub fn named(&mut self, name: &str) -> Field {
        self.names.insert_full(name.into()).0
    }

    pub fn name(&self, field: Field) -> &str {
        &self.names[field]
    }

    pub fn template(&mut self, mut text: &str) -> Template {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once(r"\k<")
            && let Some((name, after)) = rest.split_once('>')
        {
            parts.push((before.into(), self.named(name)));
            text = after;
        }
        Template {
            parts,
            end: text.into(),
        }
    }

    /// Unsets every field.
    pub fn start(&mut self, line: &str) {
        line.clone_into(&mut self.text);
        self.values.clear();
        self.values.resize(self.names.len(), None);
    }

    pub fn get(&self, field: Field) -> Option<&str> {
        self.values[field].clone().map(|range| &self.text[range])
    }

    /// Sets a field to a part of the line.
    pub fn capture(&mut self, field: Field, range: Range<usize>) {
        self.values[field] = Some(range);
    }

    pub fn set(&mut self, field: Field, value: impl Display) {
        let start = self.text.len();
        let _ = write!(self.text, "{value}");
        self.values[field] = Some(start..self.text.len());
    }

    /// Replaces `out` with the template, filled in.
    pub fn expand(&self, template: &Template, out: &mut String) -> Result<(), String> {
        out.clear();
        for (before, field) in &template.parts {
            out.extend([before, self.get(*field).unwrap_or("null")]);
            // Each constant can double the one before it.
            if self.text.len() + out.len() > 8 * MAX_LINE {
                return Err("the fields of the line come to more than 8 MiB".into());
            }
        }
        out.push_str(&template.end);
        Ok(())
    }
}
