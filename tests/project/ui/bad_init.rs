use fugato::Model;

fn length() -> usize {
    4
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>, init = Vec::<u8>::with_capacity)]
enum NeedsArgument {
    Tick,
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>, init = length)]
enum WrongResult {
    Tick,
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>, init = String::new())]
enum WrongValue {
    Tick,
}

#[derive(Clone, Debug, Model)]
#[model(state = u8, init = 0..4)]
enum Range {
    Tick,
}

fn main() {}
