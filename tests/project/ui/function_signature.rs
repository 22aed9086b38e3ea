use fugato::{Draw, Model};

fn too_many(_: &[u8], _: &u8) -> bool {
    true
}

fn mutates(_: &mut Vec<u8>) -> bool {
    true
}

fn one(_: &[u8], draw: &mut Draw) -> u8 {
    draw.any()
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(next_state = Vec::push)]
    ByValue(u8),
    #[model(next_state = Vec::clear)]
    TooFew(u8),
    #[model(valid = too_many)]
    TooMany,
    #[model(run = mutates)]
    Mutates,
    #[model(run = Vec::len)]
    WrongResult,
    #[model(args = one)]
    WrongFields(u8, u8),
}

fn main() {}
