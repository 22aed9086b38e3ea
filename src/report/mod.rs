//! The text of a failure.

pub(crate) mod canonical;
mod diff;
pub(crate) mod hang;
mod keep;
mod literal;
mod order;
mod page;
mod printers;
mod source;
mod table;
mod timeline;
mod tree;
mod types;

use std::fmt::{self, Display};

pub(crate) use keep::Keep;
use table::table;

use crate::evidence::{Evidence, Stage};
use crate::panics::catch;
use crate::{Commands, Model};

const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "31";

pub(crate) struct Report<C: Model> {
    pub headline: String,
    pub run: Option<(Commands<C>, Evidence)>,
    pub notes: Vec<String>,
    pub repeat: Option<String>,
    pub keep: Option<Keep>,
}

/// Such as "1 case" or "2 cases".
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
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

    /// How to repeat the failure, and how to keep it as a test.
    fn footer(&self) -> Vec<String> {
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

#[derive(Clone, Copy)]
struct Paint(bool);

impl Paint {
    fn with(self, style: &str, text: &str) -> String {
        if self.0 && !text.is_empty() {
            format!("\x1b[{style}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }
}

/// What leads into the message of a history that is not linearizable.
fn unexplained(evidence: &Evidence) -> Option<String> {
    let number = evidence.position.number;
    let what = match evidence
        .timeline
        .as_ref()
        .map(|_| evidence.position.stage)?
    {
        Stage::Postcondition => format!("the output of {number}. In the one that gets furthest"),
        Stage::Invariant => "the state of the system. In one of them".to_owned(),
        _ => return None,
    };
    Some(format!("No order of the calls explains {what}:"))
}
