//! Catching a panic quietly, while those of other threads still print.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::task::Poll;

use fugato_core::__private::panic_message;

use crate::verdict::{Cause, place};
use crate::{Fault, Verdict};

thread_local! {
    static MUTED: Cell<bool> = const { Cell::new(false) };
    static LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Tests run in parallel, so the hook is chained once and never swapped.
pub(crate) fn chain_hook() {
    static HOOK: Once = Once::new();
    // The hook cannot be changed during a panic, as in a check run by a `Drop`.
    if !HOOK.is_completed() && !std::thread::panicking() {
        HOOK.call_once(mute_hook);
    }
}

/// Makes the present hook keep quiet on threads that are catching panics.
pub(crate) fn mute_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if MUTED.get() {
            _ = LOCATION.try_with(|location| location.replace(info.location().map(place)));
        } else {
            previous(info);
        }
    }));
}

/// Calls `function`, and turns a panic into a fault.
pub(crate) fn catch<T>(function: impl FnOnce() -> T) -> Verdict<T> {
    chain_hook();
    LOCATION.set(None);
    let was_muted = MUTED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(function));
    MUTED.set(was_muted);
    result.map_err(|payload| Fault::at(Cause::Panic, panic_message(&*payload), LOCATION.take()))
}

/// Awaits `future`, and turns a panic into a fault. Only its own polls are muted,
/// not the other tasks of its thread.
pub(crate) async fn catch_async<T>(future: impl Future<Output = Verdict<T>>) -> Verdict<T> {
    let mut future = pin!(future);
    let poll = |context: &mut std::task::Context<'_>| {
        catch(|| future.as_mut().poll(context)).unwrap_or_else(|fault| Poll::Ready(Err(fault)))
    };
    poll_fn(poll).await
}

/// Takes a lock even if a caught panic has poisoned it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
