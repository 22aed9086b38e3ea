//! What a `next_state` may return.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::rc::Rc;

use fugato::{Check, Generator, Model};

/// What generation says of a model whose one command has this `next_state`.
macro_rules! complaint {
    ($state:ty, $init:expr, $next_state:expr) => {{
        #[derive(Clone, Debug, Model)]
        #[model(state = $state, init = $init)]
        enum Command {
            #[model(next_state = $next_state)]
            Change(#[model(args = 0..4)] u8),
        }
        let generator = Generator::<Command>::new().length(1000..=1000);
        generator
            .try_generate(7)
            .err()
            .map(|error| error.to_string())
    }};
}

#[test]
fn next_state_may_not_return_the_new_state() {
    fn shared(sum: &u8, n: &u8) -> u8 {
        sum + n
    }
    fn exclusive(set: &mut HashSet<u8>, n: &u8) -> HashSet<u8> {
        set.iter().chain([n]).copied().collect()
    }
    let complaints = [
        complaint!(u8, 0, |sum, n| sum.saturating_add(*n)),
        complaint!(u8, 0, |sum, n| *sum + n),
        complaint!(u64, 9, |_, _| 0),
        complaint!(u8, 0, shared),
        complaint!(HashSet<u8>, HashSet::new, exclusive),
        complaint!(f64, 1.0, |x, _| *x / 2.0),
        complaint!((u8, u8), (0, 0), |(_, last), n| (*last, *n)),
        complaint!(String, "a".into(), |text, _| text.replace('a', "b")),
        complaint!(Vec<u8>, vec![1], |list, _| list.clone().split_off(1)),
        complaint!(Vec<u8>, vec![1], |list, _| {
            let mut list = list.clone();
            list.split_off(1)
        }),
    ];
    for (index, complaint) in complaints.into_iter().enumerate() {
        let text = complaint.unwrap_or_else(|| panic!("model {index} passed"));
        assert!(text.contains("`next_state` of Change"), "{text}");
        assert!(
            text.contains("`|state, ..| *state = ..`") && text.contains("`;`"),
            "{text}"
        );
    }
}

#[test]
#[should_panic = "returned a new state"]
fn a_returned_state_fails_a_check_of_a_generic_model() {
    #[derive(Clone, Debug, Model)]
    #[model(state = T)]
    enum Register<T: Copy> {
        #[model(next_state = |_, value| *value)]
        Write(T),
    }
    Check::<Register<u8>>::new().seed(1).property(|_| true);
}

#[test]
fn next_state_may_return_a_state_that_is_not_the_new_one() {
    fn next_id(counter: &mut u32, _: &u8) -> u32 {
        *counter += 1;
        *counter - 1
    }
    fn withdraw(balance: &mut u8, n: &u8) -> u8 {
        let taken = *n.min(balance);
        *balance -= taken;
        taken
    }
    let complaints = [
        complaint!((), (), |_, _| ()),
        complaint!(u32, 0, next_id),
        complaint!(u8, 0, |last, n| std::mem::replace(last, *n)),
        complaint!(u8, 200, withdraw),
        complaint!(Vec<u8>, vec![1], |list, _| std::mem::take(list)),
        complaint!(Option<u8>, None, |slot, n| slot.replace(*n)),
        complaint!(Option<u8>, Some(3), |slot, n| slot
            .take_if(|held| held == n)),
        complaint!(Vec<u8>, vec![1; 99], |pipe, &n| {
            let count = pipe.len().min(n.into());
            pipe.drain(..count).collect::<Vec<_>>()
        }),
        complaint!(Vec<u8>, vec![1; 4], |list: &mut Vec<u8>, &n| {
            let at = list.len().min(usize::from(n) + 1);
            list.split_off(at)
        }),
        complaint!(BTreeSet<u8>, BTreeSet::from([0]), BTreeSet::split_off),
        complaint!(VecDeque<u8>, [1].into(), |queue, _| queue.pop_front()),
        complaint!(Rc<RefCell<u32>>, Rc::default, |cell, _| {
            Rc::new(RefCell::new(cell.replace_with(|n| *n + 1)))
        }),
    ];
    assert_eq!(complaints, [const { None }; 12]);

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
    }
    let slots = Generator::<Slot<u8>>::new().length(200..=200).generate(7);
    assert_eq!(slots.len(), 200);
}
