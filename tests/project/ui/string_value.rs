use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = "Vec<u8>")]
enum Command {
    #[model(next_state = "Vec::clear")]
    Clear,
}

fn main() {}
