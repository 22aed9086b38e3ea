use fugato::Model;

#[derive(Clone, Debug)]
struct Opaque;

#[derive(Clone, Debug, Model)]
#[model(stat = Vec<u8>)]
enum Command {
    #[model(nextstate = Vec::clear)]
    Clear,
    #[model(weight = 2, colour = "red")]
    Put(#[model(arg = |_, _| Opaque)] Opaque),
}

fn main() {}
