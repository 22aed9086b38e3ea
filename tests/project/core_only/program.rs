//! A program that depends on fugato-core and fugato-derive alone.

use fugato_core::{Generator, Model as _, Var};
use fugato_derive::Model;

const OFTEN: u32 = 2;
const SIZES: std::ops::Range<u8> = 1..5;

#[derive(Clone, Debug, Model)]
#[model(crate = fugato_core, state = Vec<Var>, key = Vec::len)]
enum Command {
    #[model(freq = OFTEN, next_state = |files, file, _| files.push(*file))]
    Create(Var, #[model(args = SIZES)] u8),
    #[model(run = |files| !files.is_empty(), args = |files, draw| *draw.pick(files))]
    #[model(valid = |files, file| files.contains(file))]
    Read(Var),
}

fn main() {
    let commands = Generator::<Command>::new().length(50..=50).generate(1);
    assert_eq!(commands.len(), 50);
    for step in commands.steps() {
        match step.command {
            Command::Create(_, size) => assert!(SIZES.contains(size)),
            Command::Read(file) => assert!(step.before.contains(file)),
        }
    }
    assert!(Command::key(commands.final_state()).is_some());
}
