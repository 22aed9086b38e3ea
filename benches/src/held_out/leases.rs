//! A lock service whose renewal uses the term of the client's first lease.
//!
//! Minimum 6: two leases of different terms with an end between them, a
//! renewal, a wait and a query.

use crate::{Arg::Int, Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Leases {
    holder: Option<i64>,
    remaining: i64,
    terms: [i64; 3],
}

impl Case for Leases {
    type State = Self;

    const NAME: &str = "leases";
    const KINDS: &[Kind<Self>] = &[
        Kind::new(
            "acquire",
            2,
            |s| s.holder.is_none(),
            &[Int(0, 2), Int(1, 30)],
        ),
        Kind::new("renew", 1, |s| s.holder.is_some(), &[]),
        Kind::new("release", 1, |s| s.holder.is_some(), &[]),
        Kind::new("wait", 2, always, &[Int(1, 10)]),
        Kind::new("holder", 1, always, &[]),
    ];
    const WITNESS: &str = "acquire(0,1) release acquire(0,2) renew wait(1) holder";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.parts() {
            ("acquire", &[client, term]) => {
                (self.holder, self.remaining) = (Some(client), term);
                if !buggy || self.terms[client as usize] == 0 {
                    self.terms[client as usize] = term;
                }
            }
            ("renew", _) => self.remaining = self.terms[self.holder? as usize],
            ("wait", &[time]) if time < self.remaining => self.remaining -= time,
            ("holder", _) => return self.holder,
            _ => (self.holder, self.remaining) = (None, 0),
        }
        None
    }
}
