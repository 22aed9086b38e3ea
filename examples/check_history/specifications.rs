//! A register, and one key of a store of strings.

use fugato::history::Specification;

/// An integer that starts empty.
#[derive(Clone, Copy, Default)]
pub struct Register;

#[derive(Clone, Debug, PartialEq)]
pub enum RegisterOp {
    Read(Option<i64>),
    /// A read with an unknown outcome.
    LostRead,
    Write(i64),
    Cas {
        from: i64,
        to: i64,
        swapped: Option<bool>,
    },
}

impl Specification for Register {
    type State = Option<i64>;
    type Operation = RegisterOp;

    fn init(&self) -> Option<i64> {
        None
    }

    fn step(&self, &state: &Option<i64>, operation: &RegisterOp) -> Option<Option<i64>> {
        match *operation {
            RegisterOp::Read(seen) => (seen == state).then_some(state),
            RegisterOp::LostRead => Some(state),
            RegisterOp::Write(value) => Some(Some(value)),
            RegisterOp::Cas { from, to, swapped } => {
                let equal = state == Some(from);
                let after = if equal { Some(to) } else { state };
                swapped.is_none_or(|s| s == equal).then_some(after)
            }
        }
    }

    fn is_read_only(&self, operation: &RegisterOp) -> bool {
        match *operation {
            RegisterOp::Read(_) | RegisterOp::LostRead => true,
            RegisterOp::Write(_) => false,
            RegisterOp::Cas { from, to, swapped } => from == to || swapped == Some(false),
        }
    }

    fn interchangeable(&self, a: &RegisterOp, b: &RegisterOp) -> bool {
        a == b
    }
}

/// The string under one key, which starts empty.
#[derive(Clone, Copy, Default)]
pub struct Store;

#[derive(Clone, Debug, PartialEq)]
pub struct StoreOp {
    pub key: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `None` if the outcome is unknown.
    Get(Option<String>),
    Put(String),
    Append(String),
}

impl Specification for Store {
    type State = String;
    type Operation = StoreOp;

    fn init(&self) -> String {
        String::new()
    }

    fn step(&self, state: &String, operation: &StoreOp) -> Option<String> {
        match &operation.action {
            Action::Get(Some(seen)) if seen != state => None,
            Action::Get(_) => Some(state.clone()),
            Action::Put(value) => Some(value.clone()),
            Action::Append(value) => Some([state.as_str(), value].concat()),
        }
    }

    fn is_read_only(&self, operation: &StoreOp) -> bool {
        matches!(operation.action, Action::Get(_))
    }

    fn interchangeable(&self, a: &StoreOp, b: &StoreOp) -> bool {
        a == b
    }

    fn can_reach(&self, state: &String, read: &StoreOp) -> bool {
        match &read.action {
            Action::Get(Some(seen)) => seen.starts_with(state),
            _ => true,
        }
    }

    fn resets(&self, operation: &StoreOp) -> Option<String> {
        match &operation.action {
            Action::Put(value) => Some(value.clone()),
            _ => None,
        }
    }
}
