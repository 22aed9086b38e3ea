//! Checks a ticket dispenser that prints each ticket ahead of time, and shows the
//! report.

use fugato::{Check, Model, Step, System, Verdict, ensure_eq};

/// The model's state is the number of the next ticket.
#[derive(Clone, Debug, Model)]
#[model(state = u32)]
enum Command {
    #[model(freq = 4, next_state = |next| *next += 1)]
    Take,
    #[model(next_state = |next| *next = 0)]
    Reset,
}

/// The system under test.
#[derive(Default)]
struct Dispenser {
    counter: u32,
    in_slot: u32,
}

impl Dispenser {
    fn take(&mut self) -> u32 {
        self.counter += 1;
        std::mem::replace(&mut self.in_slot, self.counter)
    }

    fn reset(&mut self) {
        // The bug: the old ticket stays in the slot.
        self.counter = 0;
    }
}

impl System<Command> for Dispenser {
    type Output = Option<u32>;

    fn apply(&mut self, command: &Command) -> Verdict<Option<u32>> {
        match command {
            Command::Take => return Ok(Some(self.take())),
            Command::Reset => self.reset(),
        }
        Ok(None)
    }

    fn postcondition(step: &Step<Command>, ticket: &Option<u32>) -> Verdict {
        if let Command::Take = step.command {
            ensure_eq!(*ticket, Some(*step.before));
        }
        Ok(())
    }
}

fn main() {
    // A test would call `sequential`, which panics with the same report.
    let result = Check::new().try_sequential(|_| Dispenser::default());
    println!("{}", result.expect_err("the planted bug shows"));
}
