use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = ())]
enum Command {
    Reversed(#[model(args = 10..1)] u8),
    Empty(#[model(args = 0..0)] u8),
    Negative(#[model(args = -1..=(-5))] i8),
    Open(#[model(args = ..0)] usize),
    Float(#[model(args = 1.0..0.5)] f32),
    Letter(#[model(args = 'a'..='Z')] char),
    #[model(args = b'9'..b'0')]
    Digit(u8),
}

fn main() {}
