//! Files of regressions.

use fugato::{Check, Model};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Model, Serialize, Deserialize)]
#[model(state = Vec<u8>)]
enum Command {
    #[model(next_state = |stack, value| stack.push(*value))]
    Push(u8),
    #[model(run = |stack| !stack.is_empty(), next_state = Vec::pop)]
    Pop,
}

pub fn file(text: &str) {
    crate::in_file(text, |path| {
        let check = Check::<Command>::new().regressions(path).cases(1).seed(1);
        drop(check.try_property(|_| true));
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    });
}
