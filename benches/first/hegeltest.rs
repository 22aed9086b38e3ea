//! The README's example, for `build.sh`.

use std::collections::VecDeque;

use hegel::{TestCase, generators};

#[derive(Default)]
struct Queue {
    model: VecDeque<u8>,
    stack: Vec<u8>,
}

#[hegel::state_machine]
impl Queue {
    #[rule]
    fn put(&mut self, case: TestCase) {
        let value = case.draw(generators::integers::<u8>());
        self.model.push_back(value);
        self.stack.push(value);
    }

    #[rule]
    fn take(&mut self, case: TestCase) {
        case.assume(!self.model.is_empty());
        assert_eq!(self.stack.pop(), self.model.pop_front());
    }
}

#[hegel::test]
fn queue(case: TestCase) {
    hegel::stateful::machine(Queue::default()).run(case);
}
