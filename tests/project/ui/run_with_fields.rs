use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(run = |list, index| *index < list.len())]
    Remove { index: usize },
    #[model(run = |list, _| list.is_empty())]
    Clear,
}

fn main() {}
