//! How many of the invariants from one log hold of another.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use fugato_infer::{Inferred, Log};

use super::systems;

/// Counts each edge and invariant once, if the other log takes the edge.
#[derive(Default)]
pub struct Score {
    /// How many held, of how many: in all, of those not true everywhere, and of those
    /// that another edge of the same event lacks.
    counts: [[usize; 2]; 3],
    pub broken: BTreeSet<String>,
}

impl Score {
    pub fn add(&mut self, model: &Inferred, other: &Log) {
        let mut lasts = Vec::from_iter(model.edges().map(|it| vec![None; it.constraints().len()]));
        for trace in other.traces() {
            let (trace, mut before) = (Vec::from_iter(trace), None);
            for (edge, (_, after)) in model.path(trace.iter().map(|it| it.0)).iter().zip(&trace) {
                for (invariant, lasts) in edge.constraints().iter().zip(&mut lasts[edge.index()]) {
                    *lasts.get_or_insert(true) &=
                        after.is_none_or(|it| invariant.holds(before, it));
                }
                before = *after;
            }
        }
        for (edge, lasts) in model.edges().zip(lasts) {
            for (invariant, lasts) in edge.constraints().iter().zip(lasts) {
                let Some(lasts) = lasts else { continue };
                let is_local = !model.invariants().contains(invariant);
                let mut kin = model.edges().filter(|it| it.event() == edge.event());
                let is_own = is_local && kin.any(|it| !it.constraints().contains(invariant));
                for (count, applies) in self.counts.iter_mut().zip([true, is_local, is_own]) {
                    count[0] += usize::from(applies && lasts);
                    count[1] += usize::from(applies);
                }
                if !lasts {
                    self.broken.insert(format!("{}: {invariant}", edge.event()));
                }
            }
        }
    }

    pub fn share(&self) -> f64 {
        self.counts[0][0] as f64 / self.counts[0][1] as f64
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for [held, all] in self.counts {
            write!(
                f,
                " {:6.2}% of {all:5}",
                100.0 * held as f64 / all.max(1) as f64
            )?;
        }
        Ok(())
    }
}

/// Prints and checks the scores of some training sizes, against as much and ten times more.
pub fn measure(name: &str, sizes: &[usize], seeds: u64, log: impl Fn(usize, u64) -> Log) -> bool {
    let mut is_good = true;
    for &size in sizes {
        let mut scores = [1, 10].map(|times| (times * size, Score::default()));
        for seed in 1..=seeds {
            let model = Inferred::new(&log(size, seed)).unwrap();
            (scores.iter_mut())
                .for_each(|(size, score)| score.add(&model, &log(*size, 100 + seed)));
        }
        for (against, score) in &scores {
            println!("{name:8} {size:6} against {against:7}:{score}");
            is_good &= score.share() >= 0.99;
        }
        println!("    broken: {:?}", scores[1].1.broken);
    }
    is_good
}

fn measure_all(sizes: &[usize], seeds: u64) {
    let measure = |(name, system)| {
        measure(name, sizes, seeds, |size, seed| {
            systems::log(system, size, seed)
        })
    };
    assert_eq!(systems::ALL.map(measure), [true; 3]);
}

#[test]
fn nearly_all_hold_of_another_log() {
    measure_all(&[1000], 2);
}

#[test]
#[ignore = "takes minutes unless optimized"]
fn slow_nearly_all_hold_at_every_size() {
    measure_all(&[1000, 10_000, 100_000], 5);
}

#[test]
fn all_hold_of_their_own_log() {
    for (_, system) in systems::ALL {
        let log = systems::log(system, 5000, 1);
        Inferred::new(&log).unwrap().check(&log).unwrap();
    }
}
