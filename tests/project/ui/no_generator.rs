use fugato::Model;

#[derive(Clone, Debug)]
struct Opaque;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    Put { key: u8, value: Opaque },
}

fn main() {}
