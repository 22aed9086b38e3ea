//! The expansion means the same whatever names are in scope.

#![no_implicit_prelude]
#![allow(dead_code)]

struct Result;
struct Option;
struct Some;
struct None;
struct Ok;
struct Err;
struct Default;
struct Clone;
struct Debug;
struct Draw;
struct Key;
struct Model;
mod core {}
mod fugato {}
mod std {}

fn state(total: &u32) -> bool {
    *total < 1000
}

fn kind(_: &u32) -> u32 {
    2
}

fn draw(_: &u32, draw: &mut ::fugato::Draw) -> u32 {
    draw.range(1..2)
}

fn function(counter: &mut Counter, value: &u8) {
    counter.0 = *value;
}

fn amount(total: &mut u32, amount: &u32) {
    *total += amount;
}

#[derive(::core::clone::Clone, ::core::fmt::Debug, ::fugato::Model)]
#[model(state = u32, key = |total| *total)]
enum Command<T> {
    #[model(run = state, freq = kind, next_state = amount)]
    Functions {
        #[model(args = draw)]
        amount: u32,
    },
    #[model(args = |_, _| (1, 2, 3, 4), run = |total| state(total))]
    #[model(valid = |_, state, draw, kind, state_| [*state, *draw, *kind, *state_] == [1, 2, 3, 4])]
    #[model(next_state = |total, state, _, _, _| amount(total, state))]
    Fields {
        state: u32,
        draw: u32,
        kind: u32,
        state_: u32,
    },
    #[model(next_state = |state, _, _| *state += 1)]
    State { state: T, draw: bool },
}

impl<T> Command<T> {
    const NAMES: () = ();
    fn valid() {}
    fn kind() {}
    fn run() {}
    fn args() {}
    fn init() {}
}

#[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::default::Default)]
struct Counter(u8);

impl Counter {
    fn set(&mut self, value: u8) {
        self.0 = value;
    }

    fn default() -> Self {
        Self(9)
    }
}

#[derive(::core::clone::Clone, ::core::fmt::Debug, ::fugato::Model)]
#[model(state = Counter)]
enum Unit {
    State,
    #[model(next_state = |counter, function, access| counter.set(function ^ access))]
    Closure {
        function: u8,
        access: u8,
    },
    #[model(next_state = function)]
    Path {
        function: u8,
    },
}

#[::core::prelude::v1::test]
fn the_users_names_keep_their_meaning() {
    let commands = ::fugato::Generator::<Command<u8>>::new()
        .length(100..=100)
        .generate(1);
    ::core::assert_eq!(*commands.final_state(), 100);
    let mut seen = [false; 3];
    for command in commands.iter() {
        seen[::fugato::Model::kind(command)] = true;
    }
    ::core::assert_eq!(seen, [true; 3]);
}

#[::core::prelude::v1::test]
fn an_inherent_default_is_not_the_trait() {
    let commands = ::fugato::Generator::<Unit>::new().generate(1);
    ::core::assert_eq!(commands.initial_state().0, 0);
}
