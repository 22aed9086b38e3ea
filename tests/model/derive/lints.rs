//! The expansion is silent under strict lints. Run clippy on this file too.

#![forbid(unused, unused_qualifications, unused_results, nonstandard_style)]
#![deny(warnings, rust_2018_idioms, let_underscore, trivial_casts)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

use std::collections::BTreeSet;
use std::ops::Range;

use fugato::{Draw, Generator, Model, Var};

const OFTEN: u32 = 3;
const SMALL: Range<u8> = 0..4;

const fn first(_: &mut Draw) -> BTreeSet<u8> {
    BTreeSet::new()
}

fn pair(_: &BTreeSet<u8>, draw: &mut Draw) -> (u8, String) {
    (draw.any(), draw.any())
}

fn take(set: &mut BTreeSet<u8>) -> Result<u8, ()> {
    set.pop_first().ok_or(())
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = BTreeSet<u8>, init = first, key = BTreeSet::len)]
enum Everything {
    #[model(freq = OFTEN, next_state = |set, item| set.insert(*item))]
    Insert(#[model(args = SMALL)] u8),
    #[model(freq = 2, next_state = BTreeSet::remove, valid = BTreeSet::contains)]
    Remove {
        #[model(args = 0..=3)]
        item: u8,
    },
    #[model(freq = 2, run = |set| !set.is_empty(), next_state = take)]
    Take,
    #[model(freq = |set| u32::from(set.len() > 2), next_state = BTreeSet::clear)]
    Clear {},
    #[model(next_state = std::mem::take)]
    Reset,
    #[model(next_state = |set, at| set.split_off(at))]
    Split(u8),
    #[model(args = pair, valid = |_, _, name: &str| name.len() < 50)]
    Pair { _hidden: u8, state: String },
    #[model(args = |_, draw| (draw.any(), None))]
    Nested(bool, Option<Box<Self>>),
    #[model(args = |_, _| ())]
    Nothing,
    Fields(
        Var,
        (),
        #[model(args = |_, draw| draw.bool())] bool,
        #[model(args = ..)] u8,
    ),
}

#[derive(Clone, Debug, Model)]
#[model(state = (), init = ())]
enum Least {
    Only,
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<T>, init = Vec::new)]
enum Generic<T: Copy> {
    #[model(next_state = |list, a, b| list.extend([*a, *b]), valid = |_, _, _| true)]
    Push(T, T),
}

#[test]
fn the_models_generate() {
    assert!(!Generator::<Everything>::new().generate(1).is_empty());
    assert!(!Generator::<Least>::new().generate(1).is_empty());
    assert!(!Generator::<Generic<u8>>::new().generate(1).is_empty());
}
