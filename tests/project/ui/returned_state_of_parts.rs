use fugato::Model;

#[derive(Clone, Debug, Model)]
#[model(state = (u8, f64))]
enum Pair {
    #[model(next_state = |(_, last), n| (*n, *last / 2.0))]
    Pattern(u8),
    #[model(next_state = |pair| (pair.0 + 1, pair.1))]
    Fields,
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<T>)]
enum List<T: Clone> {
    #[model(next_state = |list| list.clone().split_off(1))]
    Cloned,
    #[model(next_state = |_, item| vec![item.clone()])]
    Replaced(T),
    #[model(next_state = <[T]>::to_vec)]
    Coerced,
}

fn main() {}
