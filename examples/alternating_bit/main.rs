//! Logs an alternating-bit protocol, infers its two machines, and lets the tests that come
//! from them find a bug in a changed receiver.

mod protocol;

use std::collections::VecDeque;
use std::fmt::Write;

use fugato::infer::{Action, Error, Format, Network, NetworkOptions};
use fugato::{Check, System, Verdict, ensure_eq};
use protocol::{Receiver, Sender, Side};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IteratorRandom;
use rand::{Rng, RngExt, SeedableRng};

fn sides(is_forgetful: bool) -> [Box<dyn Side>; 2] {
    let mut receiver = Receiver::default();
    receiver.is_forgetful = is_forgetful;
    [Box::new(Sender::default()), Box::new(receiver)]
}

/// Runs the protocol under a random schedule, and logs each event with its vector clock.
fn record(random: &mut impl Rng, log: &mut String) {
    let (mut sides, mut clocks) = (sides(false), [[0; 2]; 2]);
    let mut inboxes = [VecDeque::<(String, [u32; 2])>::new(), VecDeque::new()];
    let mut messages = random.random_range(1..6);
    loop {
        let mut inputs = Vec::from_iter(
            (0..2)
                .filter(|&it| !inboxes[it].is_empty())
                .map(|it| (it, "")),
        );
        inputs.extend((messages > 0 && sides[0].accepts("submit")).then_some((0, "submit")));
        if random.random() && sides[0].accepts("timeout") {
            inputs.push((0, "timeout"));
        }
        let Some((side, input)) = inputs.into_iter().choose(random) else {
            return *log += "--\n";
        };
        messages -= u32::from(input == "submit");
        let (input, sent) = match input {
            "" => inboxes[side].pop_front().unwrap(),
            own => (own.to_owned(), [0; 2]),
        };
        let clock = &mut clocks[side];
        *clock = [0, 1].map(|at| clock[at].max(sent[at]));
        for event in [input.clone()]
            .into_iter()
            .chain(sides[side].handle(&input))
        {
            clock[side] += 1;
            writeln!(log, "{},{} {event}", clock[0], clock[1]).unwrap();
            inboxes[1 - side].extend(
                event
                    .contains('!')
                    .then(|| (event.replace('!', "?"), *clock)),
            );
        }
    }
}

/// Gives each side the inputs of a test, and expects its other events from the side.
struct Pair {
    sides: [Box<dyn Side>; 2],
    outputs: [VecDeque<String>; 2],
}

impl Pair {
    fn new(is_forgetful: bool) -> Self {
        let (sides, outputs) = (sides(is_forgetful), Default::default());
        Self { sides, outputs }
    }
}

impl System<Action> for Pair {
    type Output = ();

    fn apply(&mut self, action: &Action) -> Verdict {
        let (side, name) = (action.process().parse::<usize>()?, action.name());
        if let Some(output) = self.outputs[side].pop_front() {
            ensure_eq!(output, name);
        } else {
            self.outputs[side].extend(self.sides[side].handle(name));
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let (mut random, mut text) = (Xoshiro256PlusPlus::seed_from_u64(1), String::new());
    (0..200).for_each(|_| record(&mut random, &mut text));
    let format = Format::new().pattern("(?<VTIME>)(?<TYPE>)").separator("--");
    let log = format.channels("M:0->1;A:1->0").read_str(&text)?;

    // Whether `M?m0` is news shows in the event before it, and in no invariant.
    let mut options = NetworkOptions::default();
    options.history = Some(1);
    let network = Network::with(&log, options)?;
    let (all, open) = (log.invariants().len(), network.unestablished().len());
    println!(
        "{} events; {open} of {all} invariants are not established",
        log.event_count()
    );

    let check = Check::with(network.generator()?).given(network.concrete_tour(0)?);
    let check = check.name("alternating bit").cover_all();
    println!("{}\n", check.sequential(|_| Pair::new(false)));
    println!("{}", check.try_sequential(|_| Pair::new(true)).unwrap_err());
    Ok(())
}
