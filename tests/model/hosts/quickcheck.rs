//! `Commands` as an argument of quickcheck properties.

use std::collections::BTreeSet;

use fugato::{Commands, Generator, Model};
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

use crate::support::{assert_contains, line, panic_of};

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Stack {
    #[model(next_state = |stack, value| stack.push(*value))]
    Push(u8),
    #[model(run = |stack| !stack.is_empty(), next_state = Vec::pop)]
    Pop,
}

fn report(size: usize, seed: u64, property: impl Testable) -> String {
    panic_of(|| {
        QuickCheck::new()
            .rng(Gen::from_size_and_seed(size, seed))
            .quickcheck(property)
    })
}

quickcheck::quickcheck! {
    fn pops_never_meet_an_empty_stack(commands: Commands<Stack>) -> bool {
        commands.steps().all(|step| !(matches!(step.command, Stack::Pop) && step.before.is_empty()))
    }
}

#[test]
fn a_failure_is_a_numbered_list_after_the_initial_state() {
    let property: fn(Commands<Stack>) -> bool = |commands| !line(&commands).contains("Pop");
    assert_contains(
        &report(100, 0, property),
        &["(\n     []\n  1  Push(0)\n  2  Pop\n)"],
    );
}

#[test]
fn a_sequence_that_cannot_shrink_is_still_shown() {
    let property: fn(Commands<Stack>) -> bool = |_| false;
    assert_contains(&report(0, 0, property), &["Arguments: (\n     []\n)"]);
}

#[test]
fn tuples_become_minimal_in_either_order() {
    // A smaller number lets the sequence shrink again.
    let first: fn(Commands<Stack>, u8) -> bool = |c, n| c.final_state().len() <= usize::from(n % 8);
    let second: fn(u8, Commands<Stack>) -> bool =
        |n, c| c.final_state().len() <= usize::from(n % 8);
    for seed in 0..20 {
        assert_contains(
            &report(100, seed, first),
            &["(\n     []\n  1  Push(0)\n, 0)"],
        );
        assert_contains(
            &report(100, seed, second),
            &["(0, \n     []\n  1  Push(0)\n)"],
        );
    }
}

#[test]
fn the_size_bounds_the_length_and_seeds_do_not_repeat() {
    for size in [0, 1, 7] {
        let mut source = Gen::from_size_and_seed(size, 0);
        let lengths = (0..200).map(|_| Commands::<Stack>::arbitrary(&mut source).len());
        assert_eq!(lengths.max(), Some(size));
    }
    let (generator, mut source) = (
        Generator::<Stack>::new().length(30..),
        Gen::from_size_and_seed(9, 0),
    );
    let distinct: BTreeSet<_> = (0..500)
        .map(|_| line(&generator.arbitrary(&mut source)))
        .collect();
    assert_eq!(distinct.len(), 500);
}
