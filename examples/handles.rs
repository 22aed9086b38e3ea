//! Handles that only the real system can make, named in the model by `Var`s.
//! The table reuses a closed slot without clearing it.

use std::collections::BTreeMap;

use fugato::{Commands, Draw, Generator, Model, Var};

/// The contents of each open file.
type Files = BTreeMap<Var, u8>;

#[derive(Clone, Debug, Model)]
#[model(state = Files)]
enum Command {
    #[model(next_state = |files, file| files.insert(*file, 0))]
    Open(Var),
    #[model(next_state = |files, file, byte| files.insert(*file, *byte))]
    Write(#[model(args = open_file)] Var, u8),
    Read(#[model(args = open_file)] Var),
    #[model(next_state = |files, file| files.remove(file))]
    Close(#[model(args = open_file)] Var),
}

fn open_file(files: &Files, draw: &mut Draw) -> Var {
    *draw.pick(files.keys())
}

/// The system under test. A handle is an index into `slots`.
#[derive(Default)]
struct Table {
    slots: Vec<u8>,
    free: Vec<usize>,
}

impl Table {
    fn open(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.slots.push(0);
            self.slots.len() - 1
        })
    }
}

fn misreads(commands: &Commands<Command>) -> bool {
    let (mut table, mut handles) = (Table::default(), BTreeMap::new());
    commands.steps().any(|step| {
        match *step.command {
            Command::Open(file) => _ = handles.insert(file, table.open()),
            Command::Write(file, byte) => table.slots[handles[&file]] = byte,
            Command::Read(file) => return table.slots[handles[&file]] != step.before[&file],
            Command::Close(file) => table.free.push(handles[&file]),
        }
        false
    })
}

fn main() {
    let generator = Generator::new().swarm(true);
    let mut sequences = (0..100).map(|seed| generator.generate(seed));
    let failure = sequences.find(misreads).expect("the planted bug shows");
    println!(
        "A new file holds old data:\n\n{}",
        failure.minimize(misreads)
    );
}
