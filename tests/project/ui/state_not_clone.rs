use fugato::Model;

#[derive(Debug, Default)]
struct Unique;

#[derive(Clone, Debug, Model)]
#[model(state = Unique)]
enum Command {
    Tick,
}

fn main() {}
