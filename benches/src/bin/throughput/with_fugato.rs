use std::panic::{AssertUnwindSafe, catch_unwind};

use fugato::{Commands, Draw, Generator};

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
