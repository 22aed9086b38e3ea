use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(run = true)]
    Push(#[model(args = 3)] u8),
    #[model(next_state = async |stack| stack.clear())]
    Clear,
}

fn main() {}
