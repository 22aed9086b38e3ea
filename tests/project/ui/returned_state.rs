use fugato::Model;

fn add(sum: &u8, n: &u8) -> u8 {
    sum + n
}

#[derive(Clone, Debug, Model)]
#[model(state = u8)]
enum Sum {
    #[model(next_state = |sum, n| *sum + n)]
    Operator(u8),
    #[model(next_state = |_| 0)]
    Literal,
    #[model(next_state = add)]
    Path(u8),
    #[model(next_state = |sum| add(sum, &1))]
    Call,
}

fn main() {}
