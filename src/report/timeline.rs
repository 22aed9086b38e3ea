//! The parallel part of a run, as a column for each branch with time going down.

use fugato_core::runner::clip;

use super::style::{Paint, RED};
use crate::execute::{Activity, Evidence, Span};

const CELL_WIDTH: usize = 48;

/// The start or return of a call. Events sort by time.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    time: u64,
    column: usize,
    is_start: bool,
    text: String,
}

/// A call begins on one line and returns on another, so overlaps show.
pub(super) fn lines(
    branches: &[Vec<usize>],
    evidence: &Evidence,
    spans: &[Span],
    paint: Paint,
    command_text: &mut dyn FnMut(usize) -> String,
) -> Vec<String> {
    let calls = (branches.iter().enumerate())
        .flat_map(|(column, branch)| branch.iter().map(move |&index| (column, index)));

    let mut events = Vec::new();
    for (column, index) in calls {
        let span = spans[index];
        let Some(start) = span.start else {
            continue;
        };
        let command = command_text(index);
        events.push(Event {
            time: start,
            column,
            is_start: true,
            text: format!("┌ {}  {}", index + 1, clip(&command, CELL_WIDTH)),
        });
        let blamed = index + 1 == evidence.position.number;
        let ending = match (span.end, clip(&evidence.outputs[index], CELL_WIDTH)) {
            (None, _) => "┆ has not returned".to_owned(),
            (_, output) if output.is_empty() => "└ failed".to_owned(),
            (_, output) if blamed && evidence.position.activity == Activity::Postcondition => {
                format!("└ -> {output}  ✗")
            }
            (_, output) => format!("└ -> {output}"),
        };
        events.push(Event {
            time: span.end.unwrap_or(u64::MAX),
            column,
            is_start: false,
            text: ending,
        });
    }
    events.sort();

    let titles = Vec::from_iter((1..=branches.len()).map(|number| format!("branch {number}")));
    let mut widths = Vec::from_iter(titles.iter().map(|title| title.len() + 4));
    for Event { column, text, .. } in &events {
        widths[*column] = widths[*column].max(text.chars().count() + 4);
    }
    let line = |cells: &[String]| {
        let padded = cells.iter().zip(&widths).map(|(cell, &width)| {
            let padding = " ".repeat(width - cell.chars().count());
            Paint(paint.0 && cell.ends_with('✗')).with(RED, cell) + &padding
        });
        String::from_iter(padded).trim_end().to_owned()
    };

    let mut lines = vec![line(&titles)];
    let mut cells = vec![String::new(); branches.len()];
    for event in &events {
        cells[event.column].clone_from(&event.text);
        lines.push(line(&cells));
        cells[event.column] = if event.is_start { "│" } else { "" }.to_owned();
    }
    lines
}
