use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(run = |stack| stack.len())]
    Pop,
    #[model(freq = |stack| stack.len())]
    Peek,
    #[model(valid = |_, value: u8| value > 0)]
    Push(u8),
    #[model(args = |_, _| (0, "one"))]
    Insert(usize, u8),
}

fn main() {}
