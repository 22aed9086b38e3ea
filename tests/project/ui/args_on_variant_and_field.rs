use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(args = |_, draw| (draw.any(), 0))]
    Insert(u8, #[model(args = 0..4)] usize),
}

fn main() {}
