//! Finds a bug in a small bank, and prints the shortest sequence that shows it.

use std::collections::BTreeMap;

use fugato::{Commands, Draw, Generator, Model};

/// The model: what the bank should hold.
#[derive(Clone, Debug, Default)]
struct Ledger {
    balances: BTreeMap<u8, u64>,
}

#[derive(Clone, Debug, Model)]
#[model(state = Ledger)]
enum Command {
    #[model(freq = 3, next_state = Ledger::deposit)]
    Deposit {
        #[model(args = 0..4)]
        account: u8,
        #[model(args = 1..=100)]
        amount: u64,
    },
    #[model(run = |ledger| !ledger.balances.is_empty())]
    #[model(args = Ledger::any_withdrawal, next_state = Ledger::withdraw)]
    Withdraw {
        account: u8,
        amount: u64,
    },
    Audit,
}

impl Ledger {
    fn deposit(&mut self, account: &u8, amount: &u64) {
        *self.balances.entry(*account).or_default() += amount;
    }

    fn any_withdrawal(&self, draw: &mut Draw) -> (u8, u64) {
        let account = *draw.pick(self.balances.keys());
        (account, draw.range(0..=self.balances[&account]))
    }

    fn withdraw(&mut self, account: &u8, amount: &u64) {
        self.balances
            .entry(*account)
            .and_modify(|balance| *balance -= amount);
    }
}

/// The system under test.
#[derive(Default)]
struct Bank {
    accounts: [u64; 4],
}

impl Bank {
    fn execute(&mut self, command: &Command) {
        match *command {
            Command::Deposit { account, amount } => self.accounts[usize::from(account)] += amount,
            Command::Withdraw { account, amount } => {
                let balance = &mut self.accounts[usize::from(account)];
                // The bug: this should be `<=`, so that an account can be emptied.
                if amount < *balance {
                    *balance -= amount;
                }
            }
            Command::Audit => {}
        }
    }
}

fn bank_strays(commands: &Commands<Command>) -> bool {
    let mut bank = Bank::default();
    commands.steps().any(|step| {
        bank.execute(step.command);
        bank.accounts.iter().sum::<u64>() != step.after.balances.values().sum::<u64>()
    })
}

fn main() {
    let generator = Generator::new().swarm(true);
    let mut sequences = (0..100).map(|seed| generator.generate(seed));
    let failure = sequences.find(bank_strays).expect("the planted bug shows");
    let minimal = failure.minimize(bank_strays);
    println!(
        "The bank strays from its ledger. Shrunk from {} commands:\n",
        failure.len()
    );
    println!("{minimal}");
}
