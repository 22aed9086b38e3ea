//! Logs an alternating-bit protocol, infers its two machines, and lets the tests that come
//! from them find a bug in a changed receiver.

mod protocol;

use std::collections::VecDeque;
use std::fmt::Write;

use fugato::infer::{Action, Error, Format, Network, NetworkOptions};
use fugato::{Check, System, Verdict, ensure_eq};
use protocol::{Receiver, Sender, Side};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

fn sides(is_forgetful: bool) -> [Box<dyn Side>; 2] {
    let mut receiver = Receiver::default();
    receiver.is_forgetful = is_forgetful;
    [Box::new(Sender::default()), Box::new(receiver)]
}

/// Runs the protocol under a random schedule, and logs each event with its vector clock.
fn record(random: &mut Xoshiro256PlusPlus, log: &mut String) {
    let (mut sides, mut clocks) = (sides(false), [[0; 2]; 2]);
    let mut inboxes = [VecDeque::<(String, [u32; 2])>::new(), VecDeque::new()];
    let mut messages = random.random_range(1..6);
    loop {
        // An input of `None` stands for the next message in the side's inbox.
        let receivers = (0..2).filter(|&side| !inboxes[side].is_empty());
        let mut inputs = Vec::from_iter(receivers.map(|side| (side, None)));
        if messages > 0 && sides[0].accepts("submit") {
            inputs.push((0, Some("submit")));
        }
        if random.random_bool(0.5) && sides[0].accepts("timeout") {
            inputs.push((0, Some("timeout")));
        }
        let Some(&(side, input)) = inputs.choose(random) else {
            break;
        };
        messages -= u32::from(input == Some("submit"));
        let (input, sent) = match input {
            Some(own) => (own.to_owned(), [0; 2]),
            None => inboxes[side].pop_front().unwrap(),
        };
        let clock = &mut clocks[side];
        *clock = [0, 1].map(|at| clock[at].max(sent[at]));
        let outputs = sides[side].handle(&input);
        for event in [input].into_iter().chain(outputs) {
            clock[side] += 1;
            writeln!(log, "{},{} {event}", clock[0], clock[1]).unwrap();
            if event.contains('!') {
                inboxes[1 - side].push_back((event.replace('!', "?"), *clock));
            }
        }
    }
    *log += "--\n";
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
    let (events, all) = (log.event_count(), log.invariants().len());
    let open = network.unestablished().len();
    println!("{events} events; {open} of {all} invariants are not established");

    let check = Check::with(network.generator()?).given(network.concrete_tour(0)?);
    let check = check.name("alternating bit").cover_all();
    println!("{}\n", check.sequential(|_| Pair::new(false)));
    println!("{}", check.try_sequential(|_| Pair::new(true)).unwrap_err());
    Ok(())
}
