//! Finds a race in a ticket dispenser that loads and then stores, and shows the
//! history that no order of the calls explains.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use fugato::{Check, Concurrent, Model, Step, System, Verdict, ensure_eq};

#[derive(Clone, Debug, Model)]
#[model(state = u32)]
enum Command {
    #[model(freq = 4, next_state = |next| *next += 1)]
    Take,
    #[model(next_state = |next| *next = 0)]
    Reset,
}

#[derive(Clone, Default)]
struct Dispenser(Arc<AtomicU32>);

impl System<Command> for Dispenser {
    type Output = Option<u32>;

    fn apply(&mut self, command: &Command) -> Verdict<Option<u32>> {
        if let Command::Reset = command {
            self.0.store(0, SeqCst);
            return Ok(None);
        }
        // The bug: this should be one `fetch_add`.
        let ticket = self.0.load(SeqCst);
        self.0.store(ticket + 1, SeqCst);
        Ok(Some(ticket))
    }

    fn postcondition(step: &Step<Command>, ticket: &Option<u32>) -> Verdict {
        if let Command::Take = step.command {
            ensure_eq!(*ticket, Some(*step.before));
        }
        Ok(())
    }
}

impl Concurrent<Command> for Dispenser {
    fn client(&self) -> Self {
        self.clone()
    }
}

fn main() {
    match Check::new().try_concurrent(|_| Dispenser::default()) {
        Ok(summary) => println!("The race did not show this time: {summary}"),
        Err(failure) => println!("{failure}"),
    }
}
