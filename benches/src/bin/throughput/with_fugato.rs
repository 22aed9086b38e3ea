use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fugato::{Check, Commands, Draw, Generator, System, Verdict};

use crate::{Model, Op};

pub fn present(model: &Model, draw: &mut Draw) -> u8 {
    if model.is_empty() {
        0
    } else {
        *draw.pick(model.keys())
    }
}

pub fn drive(length: usize, test: &mut dyn FnMut(&[Op])) {
    search(&Generator::new().length(length..=length), test);
}

pub fn drive_swarm(length: usize, test: &mut dyn FnMut(&[Op])) {
    search(&Generator::new().length(length..=length).swarm(true), test);
}

/// The settings that `Arbitrary` has.
pub fn drive_guided(length: usize, test: &mut dyn FnMut(&[Op])) {
    search(
        &Generator::new()
            .length(length..=length)
            .swarm(true)
            .guided(true),
        test,
    );
}

fn search(generator: &Generator<Op>, test: &mut dyn FnMut(&[Op])) {
    let mut fails =
        |ops: &Commands<Op>| catch_unwind(AssertUnwindSafe(|| test(ops.as_slice()))).is_err();
    let failure = (0..).map(|seed| generator.generate(seed)).find(&mut fails);
    _ = failure.map(|ops| ops.minimize(fails));
}

/// The whole runner, on a system that only collects its commands.
pub fn drive_check(length: usize, test: &mut dyn FnMut(&[Op])) {
    let test = RefCell::new(test);
    let check = Check::with(Generator::new().length(length..=length));
    // `test` ends the process, which the next run would look into as a crash.
    _ = check
        .fork(false)
        .seed(0)
        .cases(u64::MAX)
        .try_sequential(|_| Collector(Vec::new(), |ops: &[Op]| test.borrow_mut()(ops)));
}

struct Collector<F>(Vec<Op>, F);

impl<F: Fn(&[Op])> System<Op> for Collector<F> {
    type Output = ();

    fn apply(&mut self, op: &Op) -> Verdict {
        self.0.push(op.clone());
        Ok(())
    }

    fn finish(&mut self, _: &Model) -> Verdict {
        self.1(&self.0);
        Ok(())
    }
}
