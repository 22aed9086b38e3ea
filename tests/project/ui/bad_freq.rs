use fugato::Model;

const HALF: f64 = 0.5;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(freq = -1)]
    Negative,
    #[model(freq = 5_000_000_000)]
    Huge,
    #[model(freq = 0.5)]
    Fraction,
    #[model(freq = HALF)]
    Constant,
}

fn main() {}
