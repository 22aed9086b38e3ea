//! The text of a failure.

pub(crate) mod canonical;
mod diff;
pub(crate) mod hang;
mod page;
mod source;
mod timeline;
mod tree;

use std::fmt::{self, Display};
use std::ops::Range;

use canonical::clip;
use fugato_core::__private::short_name;
use tree::Node;

use crate::failure::{Evidence, Stage};
use crate::panics::catch;
use crate::parts::Parts;
use crate::{Commands, Model};

/// A long table keeps this many rows from its start, and this many from its end.
const ROWS: (usize, usize) = (15, 45);
/// The widest that the initial state, and a cell of the table, may be.
const STATE_WIDTH: usize = 300;
const CELL_WIDTH: usize = 100;
/// Cells wider than this do not push their whole column out.
const COLUMN_WIDTH: usize = 56;
/// The longest message, and the most lines of it.
const MESSAGE: (usize, usize) = (1000, 40);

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

/// How to write the sequence as a test.
pub(crate) struct Keep {
    pub method: &'static str,
    /// Whether the initial state can go unsaid.
    pub usual_start: bool,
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
            .and_then(|(keep, (commands, _))| catch(|| keep.source(commands)).ok()?);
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
) -> Vec<Row> {
    let begun = evidence.begun();
    let shown =
        |number| number <= ROWS.0 || number + ROWS.1 > begun || begun == ROWS.0 + ROWS.1 + 1;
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
            diff::changes(&Node::parse(&old), &Node::parse(new))
        };
        let output = evidence
            .outputs
            .get(number - 1)
            .filter(|output| !silent && !output.is_empty());
        rows.push(Row {
            number,
            command: clip(&canonical::text(command), CELL_WIDTH).into_owned(),
            output: output
                .map(|output| format!("-> {}", clip(output, CELL_WIDTH)))
                .unwrap_or_default(),
            change: clip(&change, CELL_WIDTH).into_owned(),
        });
    }
    rows
}

fn table<C: Model>(commands: &Commands<C>, evidence: &Evidence, paint: Paint) -> String {
    let parallel = if evidence.timeline.is_some() {
        Parts::of(commands).parallel
    } else {
        0..0
    };
    let rows = rows(commands, evidence, &parallel);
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

    let initial = canonical::text(commands.initial_state());
    let mut lines = vec![format!(
        "{indent}{}",
        paint.with(DIM, &clip(&initial, STATE_WIDTH))
    )];
    let (mut previous, mut rows) = (0, rows.iter().peekable());
    let mut spans = evidence.timeline.as_deref();
    loop {
        if let Some(spans) =
            spans.take_if(|_| rows.peek().is_none_or(|row| row.number > parallel.end))
        {
            let columns = timeline::lines(commands, evidence, spans, paint);
            lines.extend(columns.into_iter().map(|line| format!("{indent}{line}")));
            previous = parallel.end;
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
    let message = message.lines().take(MESSAGE.1);
    lines
        .extend(message.map(|line| format!("{indent}{}", paint.with(RED, &clip(line, MESSAGE.0)))));
    let unrun = commands.len() - previous;
    if unrun > 0 && evidence.position.stage != Stage::SetUp {
        lines.push(format!(
            "{indent}({} did not run)",
            count(unrun as u64, "more command")
        ));
    }
    lines.join("\n")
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

impl Keep {
    fn source<C: Model>(&self, commands: &Commands<C>) -> Option<String> {
        let Some(check) = C::__keep(
            commands.as_slice(),
            commands.initial_state(),
            &source::erased,
        ) else {
            return Some(self.replay_call(commands));
        };
        // The model's own text has no branches, and without them a race would pass.
        (commands.__lanes().iter().all(|&lane| lane == 0))
            .then(|| format!("keep:    {check}.{};", self.method))
    }

    fn replay_call<C: Model>(&self, commands: &Commands<C>) -> String {
        const INDENT: &str = "\n         ";
        let model = short_name::<C>();
        let check = if self.usual_start {
            format!("Check::<{model}>::new()")
        } else {
            let state = source::state(commands.initial_state());
            format!("Check::<{model}>::with(Generator::new().starting_from({state}))")
        };
        let Parts { parallel, branches } = Parts::of(commands);
        if !branches.is_empty() {
            let list = |indexes: Vec<usize>| {
                let own = indexes.iter().map(|&at| source::command(&commands[at]));
                format!("[{}]", Vec::from_iter(own).join(", "))
            };
            let branches = Vec::from_iter(branches.into_iter().map(list)).join(", vec!");
            let parts = [
                list((0..parallel.start).collect()),
                format!("[vec!{branches}]"),
                list((parallel.end..commands.len()).collect()),
            ];
            let parts = parts.map(|part| format!("{INDENT}    {part},")).concat();
            return format!(
                "keep:    {check}.replay_concurrent({parts}{INDENT}).{};",
                self.method
            );
        }
        // A long sequence fills its lines.
        let room = if commands.len() > ROWS.0 {
            CELL_WIDTH
        } else {
            0
        };
        let mut lines: Vec<String> = Vec::new();
        for command in commands.as_slice().iter().map(source::command) {
            match lines
                .last_mut()
                .filter(|line| line.len() + command.len() < room)
            {
                Some(line) => *line += &format!(" {command},"),
                None => lines.push(format!("{INDENT}    {command},")),
            }
        }
        format!(
            "keep:    {check}.replay([{}{INDENT}]).{};",
            lines.concat(),
            self.method
        )
    }
}
