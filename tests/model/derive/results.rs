//! What a `next_state` may return. `tests/project/ui/returned_state.rs` has what it may not.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::io::Write;

use fugato::{Generator, Model};

/// The state after one command with this `next_state` and a field of 2.
macro_rules! after {
    ($state:ty, $init:expr, $next_state:expr) => {{
        #[derive(Clone, Debug, Model)]
        #[model(state = $state)]
        enum Command {
            #[model(next_state = $next_state)]
            Change(u8),
        }
        let mut state: $state = $init;
        Command::Change(2).next_state(&mut state);
        state
    }};
}

#[test]
fn a_path_that_changes_the_state_may_return_one() {
    fn next_id(counter: &mut u32, _: &u8) -> u32 {
        *counter += 1;
        *counter - 1
    }
    fn withdraw(balance: &mut u8, n: &u8) -> u8 {
        let taken = *n.min(balance);
        *balance -= taken;
        taken
    }
    fn append(mut file: impl Write, byte: &u8) -> Vec<u8> {
        file.write_all(&[*byte]).unwrap();
        Vec::new()
    }
    fn rotate(list: &mut [u8], by: &u8) -> Vec<u8> {
        list.rotate_left(usize::from(*by));
        list.to_vec()
    }
    assert_eq!(after!(u32, 0, next_id), 1);
    assert_eq!(after!(u8, 200, withdraw), 198);
    assert_eq!(after!(Vec<u8>, vec![1], append), [1, 2]);
    assert_eq!(after!(Vec<u8>, vec![1, 2, 3], rotate), [3, 1, 2]);
    let lower = after!(BTreeSet<u8>, BTreeSet::from([0, 3]), BTreeSet::split_off);
    assert_eq!(lower, BTreeSet::from([0]));
}

#[test]
fn a_closure_that_changes_the_state_may_return_one() {
    assert_eq!(after!(u8, 0, |last, n| std::mem::replace(last, *n)), 2);
    assert_eq!(
        after!(Vec<u8>, vec![1], |list, _| std::mem::take(list)),
        [0_u8; 0]
    );
    assert_eq!(
        after!(Option<u8>, None, |slot, n| slot.replace(*n)),
        Some(2)
    );
    let slot = after!(Option<u8>, Some(2), |slot, n| slot.take_if(|it| it == n));
    assert_eq!(slot, None);
    let pipe = after!(Vec<u8>, vec![1, 2, 3], |pipe, &n| {
        pipe.drain(..usize::from(n)).collect::<Vec<_>>()
    });
    assert_eq!(pipe, [3]);
    let list = after!(Vec<u8>, vec![1; 4], |list: &mut Vec<u8>, &n| {
        let at = list.len().min(usize::from(n) + 1);
        list.split_off(at)
    });
    assert_eq!(list, [1; 3]);
    let pair = after!((Vec<u8>, u8), (vec![1], 0), |pair, n| (
        pair.0.split_off(0),
        *n
    ));
    assert_eq!(pair, (vec![], 0));
    let ticket = after!(u8, 0, |next, n| {
        *next += n;
        *next
    });
    assert_eq!(ticket, 2);
    let held = after!(Option<u8>, Some(0), |slot, n| {
        if let Some(ref mut held) = *slot {
            *held = *n;
        }
        *slot
    });
    assert_eq!(held, Some(2));
}

#[test]
fn a_semicolon_drops_a_state_on_purpose() {
    let cell = after!(RefCell<u8>, RefCell::new(0), |cell, n| {
        RefCell::new(cell.replace(*n));
    });
    assert_eq!(cell.into_inner(), 2);
}

#[test]
fn any_other_result_is_dropped() {
    let () = after!((), (), |_, _| ());
    let queue = after!(VecDeque<u8>, [1].into(), |queue, _| queue.pop_front());
    assert_eq!(queue, [0_u8; 0]);
    assert_eq!(after!((u8,), (1,), |sum, n| sum.0.saturating_add(*n)), (1,));
}

#[test]
#[expect(
    clippy::into_iter_on_ref,
    reason = "it must stay the method of `&mut Vec`"
)]
fn the_check_leaves_borrows_and_methods_as_they_are() {
    let list = after!(Vec<u8>, vec![1, 2], |list, _| list.remove(list.len() - 1));
    assert_eq!(list, [1]);
    let list = after!(Vec<u8>, vec![1], |list, n| list
        .into_iter()
        .for_each(|it| *it = *n));
    assert_eq!(list, [2]);
    let text = after!(String, "a".into(), |text, _| text
        .push_str(&format!("{text:?}")));
    assert_eq!(text, r#"a"a""#);
    let lists = after!([Vec<u8>; 1], [vec![]], |lists, n| lists[0].push(*n));
    assert_eq!(lists, [[2]]);
}

#[test]
fn a_generic_model_may_return_its_state_and_a_function_may_never_return() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Option<T>)]
    enum Slot<T: Clone> {
        #[model(next_state = |slot, item| slot.replace(item.clone()))]
        Put(T),
        #[model(next_state = Option::take)]
        Take,
        #[model(next_state = std::mem::take)]
        Reset,
        #[model(freq = 0, next_state = |_| unreachable!())]
        Never,
        #[model(freq = 0, next_state = |_| std::process::abort())]
        Abort,
    }
    let slots = Generator::<Slot<u8>>::new().length(200..=200).generate(7);
    assert_eq!(slots.len(), 200);
}
