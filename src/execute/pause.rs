//! Waiting in code that serves both blocking and async checks, with no runtime of its own.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// How long a pause blocks its thread before it lets the runtime's tasks run again.
const SLEEP: Duration = Duration::from_micros(250);

/// The result of a future that awaits only blocking systems and the functions here.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let (mut future, mut context) = (pin!(future), Context::from_waker(Waker::noop()));
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut context) {
            return value;
        }
    }
}

/// Lets the other tasks of this thread run.
pub(crate) async fn yield_now() {
    let mut has_yielded = false;
    let poll = |context: &mut Context<'_>| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    };
    poll_fn(poll).await;
}

/// Lets other threads and tasks run for about this long.
pub(crate) async fn pause(time: Duration) {
    if time < SLEEP {
        return;
    }
    let started = Instant::now();
    while started.elapsed() < time {
        std::thread::sleep(SLEEP);
        yield_now().await;
    }
}
