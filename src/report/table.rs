//! The steps of a failing run: each command, its output and what it changed.

use std::ops::Range;

use fugato_core::runner::clip;

use super::sorter::Sorter;
use super::style::{DIM, Paint, RED};
use super::timeline;
use crate::execute::{Activity, Evidence, Parts};
use crate::text::diff;
use crate::text::numbers::count;
use crate::{Commands, Model};

/// A long table keeps this many rows from its start, and this many from its end.
const FIRST_ROWS: usize = 15;
const LAST_ROWS: usize = 45;
/// The widest that the initial state, and a cell of the table, may be.
const STATE_WIDTH: usize = 300;
const CELL_WIDTH: usize = 100;
/// Cells wider than this do not push their whole column out.
const COLUMN_WIDTH: usize = 56;
/// The longest line of a message, and the most lines.
const MESSAGE_WIDTH: usize = 1000;
const MESSAGE_LINES: usize = 40;

struct Row {
    number: usize,
    command: String,
    output: String,
    change: String,
}

/// The rows worth showing, of the commands that were begun.
fn rows<C: Model>(
    commands: &Commands<C>,
    evidence: &Evidence,
    parallel: &Range<usize>,
    sorter: &mut Sorter<'_, C>,
) -> Vec<Row> {
    let begun = evidence.begun();
    let shown = |number| {
        number <= FIRST_ROWS || number + LAST_ROWS > begun || begun == FIRST_ROWS + LAST_ROWS + 1
    };
    let silent = evidence
        .outputs
        .iter()
        .all(|output| output == "()" || output.is_empty());
    let (mut state, mut rows) = (commands.initial_state().clone(), Vec::new());
    let mut before = None;
    for (number, command) in (1..=begun).zip(commands.as_slice()) {
        if !shown(number) || parallel.contains(&(number - 1)) {
            command.next_state(&mut state);
            before = None;
            continue;
        }
        let old = before.take().unwrap_or_else(|| format!("{state:?}"));
        command.next_state(&mut state);
        let new = before.insert(format!("{state:?}"));
        // After the branches the state depends on their order, which is not known.
        let change = if old == *new || (number > parallel.end && !parallel.is_empty()) {
            String::new()
        } else {
            diff::changes(&sorter.state(&old, number - 1), &sorter.state(new, number))
        };
        let output = evidence
            .outputs
            .get(number - 1)
            .filter(|output| !silent && !output.is_empty());
        rows.push(Row {
            number,
            command: clip(&sorter.command_text(command), CELL_WIDTH).into_owned(),
            output: output
                .map(|output| format!("-> {}", clip(output, CELL_WIDTH)))
                .unwrap_or_default(),
            change: clip(&change, CELL_WIDTH).into_owned(),
        });
    }
    rows
}

pub(super) fn table<C: Model>(commands: &Commands<C>, evidence: &Evidence, paint: Paint) -> String {
    let Parts { parallel, branches } = Parts::of(commands);
    let parallel = evidence.timeline.as_ref().map_or(0..0, |_| parallel);
    let mut sorter = Sorter::of(commands);
    let rows = rows(commands, evidence, &parallel, &mut sorter);
    let initial = sorter.initial_text();
    let text = &mut |index: usize| sorter.command_text(&commands[index]);
    let timeline = (evidence.timeline.as_ref()).map(|spans| {
        (
            parallel.end,
            timeline::lines(&branches, evidence, spans, paint, text),
        )
    });
    lay_out(&initial, &rows, timeline, commands.len(), evidence, paint)
}

/// The table of a case of `length` commands. The lines of a `timeline` come with the number of
/// the last command in them.
fn lay_out(
    initial: &str,
    rows: &[Row],
    mut timeline: Option<(usize, Vec<String>)>,
    length: usize,
    evidence: &Evidence,
    paint: Paint,
) -> String {
    let digits = evidence.begun().to_string().len() + 2;
    let indent = " ".repeat(digits + 2);
    let column = |cell: fn(&Row) -> &String| {
        let widths = rows.iter().map(|row| cell(row).chars().count());
        let widest = widths
            .filter(|&width| width <= COLUMN_WIDTH)
            .max()
            .unwrap_or(0);
        move |row: &Row| {
            let gap = if widest == 0 && cell(row).is_empty() {
                ""
            } else {
                "   "
            };
            format!("{:widest$}{gap}", cell(row))
        }
    };
    let (command, output) = (column(|row| &row.command), column(|row| &row.output));

    let mut lines = vec![format!(
        "{indent}{}",
        paint.with(DIM, &clip(initial, STATE_WIDTH))
    )];
    let (mut previous, mut rows) = (0, rows.iter().peekable());
    loop {
        if let Some((end, columns)) =
            timeline.take_if(|(end, _)| rows.peek().is_none_or(|row| row.number > *end))
        {
            lines.extend(columns.into_iter().map(|line| format!("{indent}{line}")));
            previous = end;
        }
        let Some(row) = rows.next() else {
            break;
        };
        if row.number > previous + 1 {
            lines.push(format!(
                "{indent}… {} …",
                count((row.number - previous - 1) as u64, "command")
            ));
        }
        previous = row.number;
        let cells = command(row) + &output(row) + &paint.with(DIM, &row.change);
        lines.push(format!("{:digits$}  {}", row.number, cells.trim_end()));
    }
    lines.extend(unexplained(evidence).map(|sentence| format!("{indent}{sentence}")));
    let message = evidence.to_string().replace('\n', "\n  ");
    let message = message.lines().take(MESSAGE_LINES);
    lines.extend(
        message.map(|line| format!("{indent}{}", paint.with(RED, &clip(line, MESSAGE_WIDTH)))),
    );
    let unrun = length - previous;
    if unrun > 0 && evidence.position.activity != Activity::SetUp {
        lines.push(format!(
            "{indent}({} did not run)",
            count(unrun as u64, "more command")
        ));
    }
    lines.join("\n")
}

/// What leads into the message of a history that is not linearizable.
pub(super) fn unexplained(evidence: &Evidence) -> Option<String> {
    let number = evidence.position.number;
    evidence.timeline.as_ref()?;
    let what = match evidence.position.activity {
        Activity::Postcondition => format!("the output of {number}. In the one that gets furthest"),
        Activity::Invariant => "the state of the system. In one of them".to_owned(),
        _ => return None,
    };
    Some(format!("No order of the calls explains {what}:"))
}
