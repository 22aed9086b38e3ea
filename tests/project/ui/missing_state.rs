use fugato::Model;

#[derive(Clone, Debug, Model)]
enum Command {
    #[model(run = |stack| !stack.is_empty(), next_state = Vec::pop)]
    Pop,
}

fn main() {}
