use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(run, freq =)]
    Pop,
    #[model(next_state(Vec::clear))]
    Clear,
    #[model]
    Peek,
}

fn main() {}
