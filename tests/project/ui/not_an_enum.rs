use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
struct Command {
    value: u8,
}

fn main() {}
