use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(args = 0..4)]
    Swap(usize, usize),
    #[model(args = 0..4)]
    Pop,
}

fn main() {}
