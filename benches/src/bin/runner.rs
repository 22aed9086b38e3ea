//! The cost of a command under each of fugato's runners, beside a hand-written
//! loop that generates and applies, on a trivial system.

use std::hint::black_box;
use std::time::Instant;

use fugato::quickcheck::{Gen, QuickCheck};
use fugato::{Check, Commands, Draw, Generator, Model, Step, System, Verdict, ensure_eq};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

/// The commands in one measurement.
const TOTAL: usize = if cfg!(debug_assertions) {
    200_000
} else {
    2_000_000
};

/// The model and the system are both a row of cells.
#[derive(Clone, Debug)]
struct Cells(Vec<u8>);

#[derive(Clone, Debug, Model)]
#[model(state = Cells, init = |_| Cells(vec![0; 64]))]
enum Op {
    #[model(next_state = |cells, at, value| cells.0[*at] = *value)]
    Set(#[model(args = any_cell)] usize, u8),
    Get(#[model(args = any_cell)] usize),
    #[model(next_state = |cells, at| cells.0[*at] = 0)]
    Clear(#[model(args = any_cell)] usize),
}

fn any_cell(cells: &Cells, draw: &mut Draw) -> usize {
    draw.range(0..cells.0.len())
}

impl Cells {
    fn execute(&mut self, op: &Op) -> Option<u8> {
        match *black_box(op) {
            Op::Set(at, value) => self.0[at] = value,
            Op::Clear(at) => self.0[at] = 0,
            Op::Get(at) => return Some(self.0[at]),
        }
        None
    }

    fn expected(&self, op: &Op) -> Option<u8> {
        match *op {
            Op::Get(at) => Some(self.0[at]),
            _ => None,
        }
    }
}

impl System<Op> for Cells {
    type Output = Option<u8>;

    fn apply(&mut self, op: &Op) -> Verdict<Option<u8>> {
        Ok(self.execute(op))
    }

    fn postcondition(step: &Step<Op>, output: &Option<u8>) -> Verdict {
        ensure_eq!(*output, step.before.expected(step.command));
        Ok(())
    }
}

fn by_hand(start: &Cells, length: usize) -> usize {
    let mut rng = SmallRng::seed_from_u64(0);
    for _ in 0..TOTAL / length {
        let (mut model, mut system, mut ops) = (start.clone(), start.clone(), Vec::new());
        for _ in 0..length {
            let at = rng.random_range(0..model.0.len());
            let op = match rng.random_range(0..3) {
                0 => Op::Set(at, rng.random()),
                1 => Op::Get(at),
                _ => Op::Clear(at),
            };
            assert_eq!(system.execute(&op), model.expected(&op));
            op.next_state(&mut model);
            ops.push(op);
        }
        black_box(ops);
    }
    TOTAL
}

fn checked(start: &Cells, length: usize) -> usize {
    let generator = Generator::new()
        .starting_from(start.clone())
        .length(length..=length);
    let check = Check::<Op>::with(generator)
        .seed(0)
        .cases((TOTAL / length) as u64);
    check.sequential(Cells::clone).commands() as usize
}

fn default_check(_: &Cells, _: usize) -> usize {
    let check = Check::<Op>::new().seed(0).cases(TOTAL as u64 / 64);
    check.sequential(Cells::clone).commands() as usize
}

fn with_quickcheck(_: &Cells, _: usize) -> usize {
    thread_local!(static COMMANDS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    fn property(ops: Commands<Op>) -> bool {
        COMMANDS.set(COMMANDS.get() + ops.len());
        let mut system = ops.initial_state().clone();
        ops.steps()
            .all(|step| system.execute(step.command) == step.before.expected(step.command))
    }
    let runner = QuickCheck::new()
        .rng(Gen::from_size_and_seed(100, 0))
        .max_tests(u64::MAX);
    runner
        .tests(TOTAL as u64 / 64)
        .quickcheck(property as fn(_) -> _);
    COMMANDS.take()
}

/// Runs sequences from a state, and returns the number of commands.
type Driver = fn(&Cells, usize) -> usize;

fn main() {
    println!(
        "| runner | cells | length | ns per command | by hand | ratio |\n|---|---|---|---|---|---|"
    );
    let rows: [(&str, Driver, usize, usize); _] = [
        ("`Check::new()`", default_check, 64, 100),
        ("quickcheck and `steps()`", with_quickcheck, 64, 100),
        ("`Check`", checked, 64, 100),
        ("`Check`", checked, 64, 10_000),
        ("`Check`", checked, 100_000, 10_000),
        ("`Check`", checked, 100_000, 100),
    ];
    for (name, driver, cells, length) in rows {
        let start = Cells(vec![0; cells]);
        let nanos = |driver: Driver| {
            let clock = Instant::now();
            let commands = driver(&start, length);
            clock.elapsed().as_nanos() as f64 / commands as f64
        };
        // The best of several turns each, since noise only ever adds.
        let turns = (0..5).map(|_| (nanos(driver), nanos(by_hand)));
        let (ours, limit) = turns.fold((f64::MAX, f64::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)));
        println!(
            "| {name} | {cells} | {length} | {ours:.0} | {limit:.0} | {:.1}x |",
            ours / limit
        );
    }
}
