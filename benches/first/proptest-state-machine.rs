//! The README's example, for `build.sh`.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};

#[derive(Clone, Debug)]
enum Command {
    Put(u8),
    Take,
}

struct Queue;

impl ReferenceStateMachine for Queue {
    type State = VecDeque<u8>;
    type Transition = Command;

    fn init_state() -> BoxedStrategy<Self::State> {
        Just(VecDeque::new()).boxed()
    }

    fn transitions(_: &Self::State) -> BoxedStrategy<Command> {
        prop_oneof![any::<u8>().prop_map(Command::Put), Just(Command::Take)].boxed()
    }

    fn preconditions(queue: &Self::State, command: &Command) -> bool {
        matches!(command, Command::Put(_)) || !queue.is_empty()
    }

    fn apply(mut queue: Self::State, command: &Command) -> Self::State {
        match command {
            Command::Put(value) => queue.push_back(*value),
            Command::Take => _ = queue.pop_front(),
        }
        queue
    }
}

impl StateMachineTest for Queue {
    type SystemUnderTest = Vec<u8>;
    type Reference = Self;

    fn init_test(_: &VecDeque<u8>) -> Vec<u8> {
        Vec::new()
    }

    fn apply(mut stack: Vec<u8>, queue: &VecDeque<u8>, command: Command) -> Vec<u8> {
        match command {
            Command::Put(value) => stack.push(value),
            Command::Take => _ = stack.pop(),
        }
        assert!(queue.iter().eq(&stack));
        stack
    }
}

prop_state_machine! {
    #[test]
    fn queue(sequential 1..100 => Queue);
}
