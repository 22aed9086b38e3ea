//! Systems with and without races, built on whichever `sync` the parent imports.

use std::collections::BTreeMap;
use std::sync::Arc;

use fugato::{Concurrent, Draw, Model, Step, System, Verdict, ensure_eq};

use super::sync::Mutex;
use super::sync::atomic::{AtomicU32, Ordering::SeqCst};

#[derive(Clone, Debug, Model, serde::Serialize, serde::Deserialize)]
#[model(state = u32)]
pub enum Ticket {
    #[model(freq = 3, next_state = |next| *next += 1)]
    Take,
    #[model(next_state = |next| *next = 0)]
    Reset,
}

#[derive(Clone)]
pub struct Dispenser(Arc<AtomicU32>, fn(&AtomicU32) -> u32);

impl Dispenser {
    pub fn new(take: fn(&AtomicU32) -> u32) -> Self {
        Self(Arc::new(AtomicU32::new(0)), take)
    }

    pub fn atomic(_: &u32) -> Self {
        Self::new(|next| next.fetch_add(1, SeqCst))
    }

    pub fn racy(_: &u32) -> Self {
        Self::new(|next| {
            let ticket = next.load(SeqCst);
            next.store(ticket + 1, SeqCst);
            ticket
        })
    }
}

impl System<Ticket> for Dispenser {
    type Output = Option<u32>;

    fn apply(&mut self, command: &Ticket) -> Verdict<Option<u32>> {
        match command {
            Ticket::Take => return Ok(Some(self.1(&self.0))),
            Ticket::Reset => self.0.store(0, SeqCst),
        }
        Ok(None)
    }

    fn postcondition(step: &Step<Ticket>, ticket: &Option<u32>) -> Verdict {
        ensure_eq!(ticket.unwrap_or(*step.before), *step.before);
        Ok(())
    }
}

impl Concurrent<Ticket> for Dispenser {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = BTreeMap<u8, u8>)]
pub enum Claim {
    #[model(next_state = |map, key, value| _ = map.entry(*key).or_insert(*value))]
    PutIfAbsent(#[model(args = 0..4)] u8, u8),
    #[model(next_state = |map, key| map.remove(key))]
    Remove(#[model(args = 0..4)] u8),
}

/// Checks for a key under one lock, and inserts it under another.
#[derive(Clone, Default)]
pub struct CheckThenAct(Arc<Mutex<BTreeMap<u8, u8>>>);

impl System<Claim> for CheckThenAct {
    /// Whether the key was there.
    type Output = bool;

    fn apply(&mut self, command: &Claim) -> Verdict<bool> {
        let &Claim::PutIfAbsent(key, value) = command else {
            return Ok(self.0.lock()?.remove(command.key()).is_some());
        };
        let present = self.0.lock()?.contains_key(&key);
        if !present {
            self.0.lock()?.insert(key, value);
        }
        Ok(present)
    }

    fn postcondition(step: &Step<Claim>, present: &bool) -> Verdict {
        ensure_eq!(*present, step.before.contains_key(step.command.key()));
        Ok(())
    }
}

impl Claim {
    fn key(&self) -> &u8 {
        let (Self::PutIfAbsent(key, _) | Self::Remove(key)) = self;
        key
    }
}

impl Concurrent<Claim> for CheckThenAct {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = [u32; 2], init = |_| [10, 10])]
pub enum Money {
    #[model(args = any_transfer, next_state = |balances, from, amount| {
        balances[*from] -= amount;
        balances[1 - from] += amount;
    })]
    Transfer {
        from: usize,
        amount: u32,
    },
    Total,
}

fn any_transfer(balances: &[u32; 2], draw: &mut Draw) -> (usize, u32) {
    let from = draw.range(0..2);
    (from, draw.range(1..=balances[from]))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Locking {
    Sound,
    /// `Total` locks the accounts one at a time.
    TornRead,
    /// `Transfer` locks its source first.
    AnyOrder,
}

#[derive(Clone)]
pub struct Accounts(Arc<[Mutex<u32>; 2]>, Locking);

impl Accounts {
    pub fn new(locking: Locking) -> Self {
        Self(Arc::new([10, 10].map(Mutex::new)), locking)
    }
}

impl System<Money> for Accounts {
    type Output = u32;

    fn apply(&mut self, command: &Money) -> Verdict<u32> {
        let Self(accounts, locking) = self;
        match *command {
            Money::Transfer { from, amount } => {
                let first = if *locking == Locking::AnyOrder {
                    from
                } else {
                    0
                };
                let mut held = [accounts[first].lock()?, accounts[1 - first].lock()?];
                *held[from ^ first] = held[from ^ first].checked_sub(amount).ok_or("overdrawn")?;
                *held[1 - (from ^ first)] += amount;
                Ok(*held[0] + *held[1])
            }
            Money::Total if *locking == Locking::TornRead => {
                let first = *accounts[0].lock()?;
                Ok(first + *accounts[1].lock()?)
            }
            Money::Total => Ok(*accounts[0].lock()? + *accounts[1].lock()?),
        }
    }

    fn postcondition(_: &Step<Money>, total: &u32) -> Verdict {
        ensure_eq!(*total, 20);
        Ok(())
    }

    fn invariant(&self, balances: &[u32; 2]) -> Verdict {
        ensure_eq!(*self.0[0].lock()?, balances[0]);
        Ok(())
    }
}

impl Concurrent<Money> for Accounts {
    fn client(&self) -> Self {
        self.clone()
    }
}
