//! Random executions are about as long as those of the log.

use std::collections::BTreeSet;

use fugato_infer::Network;
use rand::prelude::*;

use super::format;
use crate::support::RandomSource;

/// A hub, which is process 0, with a channel `U1` from spoke 1 and `D1` to it, and so on.
struct Star {
    clocks: Vec<Vec<u32>>,
    text: String,
}

impl Star {
    fn event(&mut self, process: usize, name: &str) {
        self.clocks[process][process] += 1;
        let clock = Vec::from_iter(self.clocks[process].iter().map(u32::to_string));
        self.text += &format!("{} {name}\n", clock.join(","));
    }

    fn pass(&mut self, from: usize, to: usize, message: &str) {
        let channel = format!("{}{}", if to == 0 { 'U' } else { 'D' }, from + to);
        self.event(from, &format!("{channel}!{message}"));
        let both = self.clocks[from].iter().zip(&self.clocks[to]);
        self.clocks[to] = both.map(|(a, b)| *a.max(b)).collect();
        self.event(to, &format!("{channel}?{message}"));
    }
}

fn assert_lengths(counts: &[usize], run: fn(&mut Star, usize, &mut RandomSource)) {
    for &spokes in counts {
        let (mut text, mut random) = (String::new(), RandomSource::seed_from_u64(1));
        for _ in 0..60 {
            let clocks = vec![vec![0; spokes + 1]; spokes + 1];
            let mut star = Star { clocks, text };
            run(&mut star, spokes, &mut random);
            text = star.text + "--\n";
        }
        let channels = (1..=spokes).map(|it| format!("U{it}:{it}->0;D{it}:0->{it};"));
        let log = format(&String::from_iter(channels))
            .read_str(&text)
            .unwrap();
        let network = Network::new(&log).unwrap();
        let bare = network.random(1).unwrap().map(|it| it.steps().len());
        let concrete = network.concrete_random(1).unwrap();
        let concrete = concrete.map(|it| it.unwrap().len());
        for lengths in [Vec::from_iter(bare.take(200)), concrete.take(200).collect()] {
            let mean = lengths.iter().sum::<usize>() as f64 / 200.0;
            let ratio = mean / (log.event_count() as f64 / 60.0);
            assert!((0.7..1.4).contains(&ratio), "{spokes}: {ratio}");
            assert!(BTreeSet::from_iter(lengths).len() > 4);
        }
    }
}

#[test]
fn clients_end_one_by_one() {
    assert_lengths(&[1, 2, 4], |star, clients, random| {
        let turns = (1..=clients).flat_map(|it| vec![it; random.random_range(1..=4)]);
        let mut turns = Vec::from_iter(turns);
        turns.shuffle(random);
        for client in turns {
            star.pass(client, 0, "lock");
            star.pass(0, client, "ok");
            star.pass(client, 0, "free");
        }
    });
}

#[test]
fn workers_in_step_end_together() {
    assert_lengths(&[2, 5], |star, workers, random| {
        for _ in 0..random.random_range(1..12) {
            (1..=workers).for_each(|it| star.pass(it, 0, "ready"));
            (1..=workers).for_each(|it| star.pass(0, it, "go"));
        }
    });
}

#[test]
fn followers_go_on_for_as_long_as_their_leader() {
    assert_lengths(&[2, 5], |star, followers, random| {
        for _ in 0..random.random_range(1..12) {
            (1..=followers).for_each(|it| star.pass(0, it, "put"));
            (1..=followers).for_each(|it| star.pass(it, 0, "ack"));
        }
    });
}
