use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(next_state = |stack, &to, _from| stack[to] = 0)]
    Copy { from: usize, to: usize },
    #[model(args = |_, draw| { let (from, to) = draw.any(); (to, from) })]
    Move { from: usize, to: usize },
}

fn main() {}
