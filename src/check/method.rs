//! Which of its methods runs a check.

use std::any::type_name;

/// The call that runs a check.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Method {
    /// As a pasted test would write it.
    pub call: &'static str,
    /// The name of the system's type.
    pub system: &'static str,
    pub is_concurrent: bool,
}

impl Method {
    pub fn sequential<S>(call: &'static str) -> Self {
        Self {
            call,
            system: type_name::<S>(),
            is_concurrent: false,
        }
    }

    pub fn concurrent<S>(call: &'static str) -> Self {
        Self {
            is_concurrent: true,
            ..Self::sequential::<S>(call)
        }
    }
}
