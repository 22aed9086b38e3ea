use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = 3)]
enum Command {
    #[model(freq = 2 run = Vec::is_empty)]
    Pop,
    #[model(valid = |stack, n| n +, freq = -1)]
    Push(u8),
    #[model(|stack| true)]
    Peek,
}

fn main() {}
