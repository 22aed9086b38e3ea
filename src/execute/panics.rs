//! The panic hook: it mutes the panics that a check catches, and logs all others.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{Write, stderr};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::task::Poll;
use std::thread::{self, Thread};

use fugato_core::runner::panic_message;

use crate::system::{Cause, file_and_line};
use crate::{Fault, Verdict};

/// How many panics the log holds.
const LOG_CAPACITY: usize = 256;
/// How many of a thread's panics are printed before the process aborts.
const RECENT_CAPACITY: usize = 4;
/// How the standard library begins the message of a panic that aborts the process.
const FATAL: [&str; 2] = [
    "panic in a destructor during cleanup",
    "panic in a function that cannot unwind",
];

thread_local! {
    /// Whether a `catch` is running on this thread.
static MUTED: Cell<bool> = const { Cell::new(false) };
    /// The latest panic in the innermost `catch`.
    static CAUGHT: Cell<Option<Fault>> = const { Cell::new(None) };
    /// The thread's latest panics, to print before an abort.
static RECENT: RefCell<VecDeque<Fault>> = const { RefCell::new(VecDeque::new()) };
}

/// The latest panics that no check caught, and the number of all so far.
static LOG: Mutex<VecDeque<(Thread, Fault)>> = Mutex::new(VecDeque::new());
static COUNT: AtomicU64 = AtomicU64::new(0);

/// Tests run in parallel, so the hook is chained once and never swapped.
pub(crate) fn chain_hook() {
    static HOOK: Once = Once::new();
    // The hook cannot be changed during a panic, as in a check run by a `Drop`.
    if !HOOK.is_completed() && !thread::panicking() {
        HOOK.call_once(mute_hook);
    }
}

/// Makes the present hook keep quiet on threads that are catching panics.
pub(crate) fn mute_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let fault = fault_of(info);
        let is_fatal =
            cfg!(panic = "abort") || FATAL.iter().any(|text| fault.message().starts_with(text));
        remember(&fault, is_fatal);
        if MUTED.get() && !is_fatal {
            _ = CAUGHT.try_with(|caught| caught.set(Some(fault)));
        } else {
            log(fault);
            previous(info);
        }
    }));
}

fn fault_of(info: &PanicHookInfo<'_>) -> Fault {
    let message = panic_message(info.payload());
    Fault::at(Cause::Panic, message, info.location().map(file_and_line))
}

/// An abort loses muted panics, and those that the test harness has captured. So it is
/// preceded by the thread's last few, on the real stderr.
fn remember(fault: &Fault, is_fatal: bool) {
    _ = RECENT.try_with(|recent| {
        let mut recent = recent.borrow_mut();
        push_within(&mut recent, fault.clone(), RECENT_CAPACITY);
        if is_fatal {
            let lines = recent
                .drain(..)
                .map(|fault| format!("panicked at {fault}\n"));
            _ = stderr().write_all(String::from_iter(lines).as_bytes());
        }
    });
}

/// Called as a case begins, so that an abort shows no panic of an earlier one.
pub(crate) fn forget_recent() {
    RECENT.with_borrow_mut(VecDeque::clear);
}

fn log(fault: Fault) {
    let mut log = lock(&LOG);
    push_within(&mut log, (thread::current(), fault), LOG_CAPACITY);
    COUNT.fetch_add(1, SeqCst);
}

fn push_within<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}

/// A cursor in the log of the panics that no check caught.
pub(crate) struct LogReader(u64);

impl LogReader {
    pub fn from_now() -> Self {
        chain_hook();
        Self(COUNT.load(SeqCst))
    }

    pub fn has_unread(&self) -> bool {
        COUNT.load(SeqCst) != self.0
    }

    /// The panics since the last call, each with its thread.
    pub fn read(&mut self) -> Vec<(Thread, Fault)> {
        if !self.has_unread() {
            return Vec::new();
        }
        let log = lock(&LOG);
        let count = COUNT.load(SeqCst);
        let new = count - std::mem::replace(&mut self.0, count);
        let old = log.len().saturating_sub(new as usize);
        log.iter().skip(old).cloned().collect()
    }
}

/// Calls `function`, and turns a panic into a fault.
pub(crate) fn catch<T>(function: impl FnOnce() -> T) -> Verdict<T> {
    catch_noting(&mut None, function)
}

/// [`catch`], which also notes in `swallowed` a panic that `function` catches itself.
pub(crate) fn catch_noting<T>(
    swallowed: &mut Option<Fault>,
    function: impl FnOnce() -> T,
) -> Verdict<T> {
    chain_hook();
    let (outer, was_muted) = (CAUGHT.take(), MUTED.replace(true));
    let result = panic::catch_unwind(AssertUnwindSafe(function));
    MUTED.set(was_muted);
    let latest = CAUGHT.replace(outer);
    match result {
        Ok(value) => {
            *swallowed = swallowed.take().or(latest);
            Ok(value)
        }
        // The message comes from the payload, since unwinding can begin without the hook.
        Err(payload) => {
            let location = latest.and_then(|fault| fault.location().map(str::to_owned));
            Err(Fault::at(Cause::Panic, panic_message(&*payload), location))
        }
    }
}

/// [`catch_noting`] for a future. Only its own polls are muted, not the other tasks of its
/// thread.
pub(crate) async fn catch_async<T>(
    swallowed: &mut Option<Fault>,
    future: impl Future<Output = Verdict<T>>,
) -> Verdict<T> {
    let mut future = pin!(future);
    let poll = |context: &mut std::task::Context<'_>| {
        catch_noting(swallowed, || future.as_mut().poll(context))
            .unwrap_or_else(|fault| Poll::Ready(Err(fault)))
    };
    poll_fn(poll).await
}

/// Takes a lock even if a caught panic has poisoned it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
