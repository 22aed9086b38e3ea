use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(freq = 1)]
    #[model(freq = 2)]
    Pop,
}

fn main() {}
