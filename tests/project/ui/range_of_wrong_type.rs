use fugato::Model;

const WIDE: std::ops::Range<u32> = 0..4;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    Push(#[model(args = 0.0..1.0)] u8),
    Peek(#[model(args = WIDE)] u8),
}

fn main() {}
