use fugato::Model;

#[derive(Clone, Debug)]
struct Opaque;

#[derive(Clone, Debug, Model)]
#[model(state = Opaque)]
enum Command {
    Tick,
}

fn main() {}
