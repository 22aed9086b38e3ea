use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = f64, key = |level| *level)]
enum Command {
    Tick,
}

fn main() {}
