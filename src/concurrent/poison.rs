//! Calling a function that may panic under a lock, without poisoning the lock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Calls `function`, which must catch its own panics, while this thread is unwinding.
///
/// The standard library poisons a lock only if the panic began after it was taken. So a failed
/// assertion under a lock leaves the lock fit for the next try.
pub(super) fn without_poisoning<T>(function: impl FnOnce() -> T) -> T {
    struct OnDrop<F: FnOnce()>(Option<F>);

    impl<F: FnOnce()> Drop for OnDrop<F> {
        fn drop(&mut self) {
            if let Some(function) = self.0.take() {
                function();
            }
        }
    }

    let mut result = None;
    let unwind = || {
        let _call = OnDrop(Some(|| result = Some(function())));
        resume_unwind(Box::new(()))
    };
    _ = catch_unwind(AssertUnwindSafe(unwind));
    result.expect("the guard was dropped")
}
