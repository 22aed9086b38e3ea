use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = u8)]
enum Sum {
    #[model(next_state = |sum, n| sum.saturating_add(*n))]
    Plain(u8),
    #[model(next_state = |sum, n| sum.checked_add(*n))]
    Optional(u8),
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum List {
    #[model(next_state = |list| list[1..].to_vec())]
    Sliced,
    #[model(next_state = |list| list.iter().rev().cloned().collect::<Vec<_>>())]
    Chained,
}

fn main() {}
