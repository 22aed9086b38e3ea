use fugato::Model;

#[derive(Clone, Debug)]
struct Opaque;

// The impl is there, so this adds no error.
type Sequence = fugato::Commands<Command>;
const _: fn(&Sequence) -> usize = |commands| commands.final_state().len();

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(frq = 2, run = "Vec::is_empty", valid)]
    Push(#[model(freq = 1)] u8),
    #[model(freq = 1, freq = 2, next_state = |stack, extra| stack.pop())]
    Pop,
    #[model(run = |stack| stack.len())]
    Put(Opaque),
}

fn main() {}
