use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(freq = 2, args = 0..4)]
enum Command {
    #[model(state = Vec<u8>)]
    Push(#[model(valid = |_, n| *n > 0)] u8),
}

fn main() {}
