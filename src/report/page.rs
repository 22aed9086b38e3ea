//! A concurrent failure as an HTML page: a row for each branch, with time going right.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use fugato_core::runner::clip;

use super::document::Report;
use super::sorter::Sorter;
use super::table::unexplained;
use crate::Model;
use crate::execute::{Activity, Evidence, Parts, Span, catch};
use crate::text::numbers::count;

const HEAD: &str = concat!(
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n",
    include_str!("page.css"),
    "</style>\n"
);
/// The most characters of a command or an output.
const CALL_WIDTH: usize = 400;
/// The most characters of a state or a message.
const TEXT_WIDTH: usize = 10_000;
/// A longer prefix or suffix is folded, but for this many commands at its end.
const UNFOLDED: usize = 12;

impl<C: Model> Report<C> {
    /// `None` unless a branch began.
    pub fn page(&self) -> Option<String> {
        let (commands, evidence) = self.run.as_ref()?;
        let spans = evidence.timeline.as_deref()?;
        let steps = catch(|| {
            let mut sorter = Sorter::of(commands);
            let initial = sorter.initial_text();
            let texts = commands.as_slice().iter().map(|it| sorter.command_text(it));
            let steps = StepsHtml {
                initial,
                commands: texts.collect(),
                parts: Parts::of(commands),
                evidence,
                spans,
            };
            steps.to_string()
        });
        let headline = Escaped(&self.headline);
        let mut page = format!("{HEAD}<title>{headline}</title>\n<h1>{headline}</h1>\n");
        // A `Debug` that panics must not take the message with it.
        page += &steps.unwrap_or_else(|fault| {
            let note = format!("Showing the steps failed: {fault}");
            format!("<p>{}</p>\n", Escaped(&note))
        });
        page += "<div class=\"message\">";
        if let Some(sentence) = unexplained(evidence) {
            _ = write!(page, "<p>{sentence}</p>");
        }
        let message = evidence.to_string();
        _ = writeln!(
            page,
            "<pre>{}</pre></div>",
            Escaped(&clip(&message, TEXT_WIDTH))
        );
        for note in &self.notes {
            _ = writeln!(page, "<p>{}</p>", Escaped(note));
        }
        _ = writeln!(page, "<pre>{}</pre>", Escaped(&self.footer().join("\n")));
        Some(page)
    }
}

/// Displays as the content of an element. It is not fit for an attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replace('&', "&amp;").replace('<', "&lt;"))
    }
}

struct StepsHtml<'a> {
    initial: String,
    commands: Vec<String>,
    parts: Parts,
    evidence: &'a Evidence,
    spans: &'a [Span],
}

impl Display for StepsHtml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { parallel, branches } = &self.parts;
        let initial = clip(&self.initial, TEXT_WIDTH);
        writeln!(
            f,
            "<h2>Initial state</h2>\n<pre>{}</pre>",
            Escaped(&initial)
        )?;
        self.sequence(f, "Prefix", 0..parallel.start)?;
        self.chart(f, branches)?;
        self.sequence(f, "Suffix", parallel.end..self.commands.len())
    }
}

impl StepsHtml<'_> {
    fn sequence(&self, f: &mut impl Write, title: &str, calls: Range<usize>) -> fmt::Result {
        if calls.is_empty() {
            return Ok(());
        }
        writeln!(f, "<h2>{title}</h2>\n<div class=\"sequence\">")?;
        let shown = calls.end.saturating_sub(UNFOLDED).max(calls.start);
        if shown > calls.start {
            let earlier = count((shown - calls.start) as u64, "earlier command");
            writeln!(f, "<details><summary>{earlier}</summary>")?;
            (calls.start..shown).try_for_each(|index| self.call(f, index, ""))?;
            writeln!(f, "</details>")?;
        }
        (shown..calls.end).try_for_each(|index| self.call(f, index, ""))?;
        writeln!(f, "</div>")
    }

    /// A grid with a column for each start and return, so bars overlap exactly if calls did.
    fn chart(&self, f: &mut impl Write, branches: &[Vec<usize>]) -> fmt::Result {
        let spans = branches.iter().flatten().map(|&index| self.spans[index]);
        let mut times = Vec::from_iter(spans.flat_map(|span| [span.start, span.end]).flatten());
        times.sort_unstable();
        // Grid lines count from 1, and the first column holds the titles.
        let column = |time: u64| times.partition_point(|&other| other < time) + 2;
        let last = column(u64::MAX);
        writeln!(
            f,
            "<h2>Branches, with time going right</h2>\n<div class=\"chart\">"
        )?;
        for (row, branch) in (1..).zip(branches) {
            writeln!(f, "<h3 style=\"grid-row:{row}\">branch {row}</h3>")?;
            let mut unrun = last;
            for &index in branch {
                let Span { start, end } = self.spans[index];
                unrun += usize::from(start.is_none());
                let (from, to) = match start {
                    Some(start) => (column(start), end.map_or(last, column)),
                    None => (unrun, unrun),
                };
                let style = format!(" style=\"grid-row:{row};grid-column:{from}/{}\"", to + 1);
                self.call(f, index, &style)?;
            }
        }
        writeln!(f, "</div>")
    }

    fn call(&self, f: &mut impl Write, index: usize, style: &str) -> fmt::Result {
        let (span, position) = (self.spans[index], self.evidence.position);
        let output = clip(&self.evidence.outputs[index], CALL_WIDTH);
        let is_blamed =
            index + 1 == position.number && position.activity == Activity::Postcondition;
        let (class, ending) = match (span.start, span.end) {
            (None, _) => ("unrun", "did not run".to_owned()),
            (_, None) => ("open", "has not returned".to_owned()),
            _ if output.is_empty() => ("blamed", "failed".to_owned()),
            _ if is_blamed => ("blamed", format!("→ {output} ✗")),
            _ => ("done", format!("→ {output}")),
        };

        writeln!(
            f,
            "<div class=\"call {class}\"{style}><b>{}</b> <code>{}</code> <samp>{}</samp></div>",
            index + 1,
            Escaped(&clip(&self.commands[index], CALL_WIDTH)),
            Escaped(&ending)
        )
    }
}
