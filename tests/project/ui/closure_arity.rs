use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>, init = |_, _| vec![])]
enum Command {
    #[model(run = || true, next_state = |stack| stack.clear())]
    Insert { index: usize, value: Option<u8> },
    #[model(valid = |stack, ..| true)]
    Push(#[model(args = |draw| draw.any())] u8),
}

fn main() {}
