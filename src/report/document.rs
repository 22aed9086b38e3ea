//! The text of a failure.

use std::fmt::{self, Display};

use super::keep::Keep;
use super::style::{BOLD, Paint};
use super::table::table;
use crate::execute::{Evidence, catch};
use crate::{Commands, Model};

pub(crate) struct Report<C: Model> {
    pub headline: String,
    pub run: Option<(Commands<C>, Evidence)>,
    pub notes: Vec<String>,
    pub repeat: Option<String>,
    pub keep: Option<Keep>,
}

impl<C: Model> Report<C> {
    pub fn new(headline: String) -> Self {
        Self {
            headline,
            run: None,
            notes: Vec::new(),
            repeat: None,
            keep: None,
        }
    }

    /// The report of a check whose settings or model are at fault.
    pub fn cannot_run(name: &str, why: &str) -> Self {
        Self::new(format!("{name} cannot run: {why}"))
    }

    /// How to repeat the failure, and how to keep it as a test.
    pub(super) fn footer(&self) -> Vec<String> {
        let repeat = (self.repeat.iter()).map(|command| format!("repeat:  {command}"));
        let keep = (self.keep.as_ref().zip(self.run.as_ref()))
            .map(|(keep, (commands, _))| keep.text(commands))
            .map(|text| format!("keep:    {}", text.replace('\n', "\n         ")));
        repeat.chain(keep).collect()
    }
}

/// The alternate form has colour.
impl<C: Model> Display for Report<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paint = Paint(f.alternate());
        let mut paragraphs = vec![paint.with(BOLD, &self.headline)];
        if let Some((commands, evidence)) = &self.run {
            // A model or a `Debug` that panics must not take the evidence with it.
            let table = catch(|| table(commands, evidence, paint));
            paragraphs.push(table.unwrap_or_else(|fault| {
                format!("{evidence}\n(showing the steps failed: {fault})")
            }));
        }
        paragraphs.extend(self.notes.iter().cloned());
        let footer = self.footer();
        paragraphs.extend((!footer.is_empty()).then(|| footer.join("\n")));
        f.write_str(&paragraphs.join("\n\n"))
    }
}
