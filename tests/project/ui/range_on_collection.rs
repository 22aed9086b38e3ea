use fugato::Model;

const LENGTHS: std::ops::Range<usize> = 0..8;

#[derive(Clone, Debug, Model)]
#[model(state = ())]
enum Command {
    Bytes(#[model(args = 0..8)] Vec<u8>),
    Weights(#[model(args = 0.0..1.0)] Vec<f32>),
    Name(#[model(args = 1..=4)] String),
    Word(#[model(args = 'a'..='f')] String),
    #[model(args = 0..8)]
    Limit(std::option::Option<u8>),
    Constant(#[model(args = LENGTHS)] Vec<u8>),
}

fn main() {}
