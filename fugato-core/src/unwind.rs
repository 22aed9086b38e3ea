//! Leaving a model function early, and catching one that panics.

use std::any::Any;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

/// The payload that means "this command is not possible now".
struct Impossible;

const IMPOSSIBLE: &str = "it drew from an empty range or collection";

/// Stops a model function that cannot do its work, such as a script with an
/// error in it.
///
/// It acts like a panic that prints nothing: generation ends with an
/// [`Error`](crate::Error) that holds `reason`, and shrinking loses one
/// candidate.
pub fn fail(reason: impl Display) -> ! {
    panic::resume_unwind(Box::new(reason.to_string()))
}

/// An empty pick has no item to return, so it has to unwind.
#[cold]
pub(crate) fn impossible() -> ! {
    panic::resume_unwind(Box::new(Impossible))
}

/// Calls a function that draws. `None` if it found its command impossible.
#[inline]
pub(crate) fn attempt<T>(function: impl FnOnce() -> T) -> Option<T> {
    match panic::catch_unwind(AssertUnwindSafe(function)) {
        Ok(value) => Some(value),
        Err(payload) if payload.is::<Impossible>() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// Calls model functions, and turns a panic into its message.
pub(crate) fn guard<T>(function: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(function)).map_err(|payload| panic_message(&*payload))
}

/// The text of a panic payload.
pub fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied())
        .or(payload.is::<Impossible>().then_some(IMPOSSIBLE))
        .unwrap_or("a panic with no message")
        .to_owned()
}
