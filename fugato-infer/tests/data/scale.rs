//! The cost of inference on large logs.

use std::time::Instant;

use fugato_infer::Inferred;

use crate::systems::{self, System};

fn seconds(name: &str, system: System, events: usize) -> f64 {
    let log = systems::log(system, events, 1);
    let start = Instant::now();
    let edges = Inferred::new(&log).unwrap().edge_count();
    let seconds = start.elapsed().as_secs_f64();
    println!("{name:8}{events:8} events {edges:4} edges {seconds:6.2} s");
    seconds
}

#[test]
#[ignore = "takes minutes unless optimized"]
fn time_grows_with_the_log_and_no_faster() {
    let large = systems::ALL.map(|(name, system)| (name, system, 1_000_000));
    for (name, system, events) in large
        .into_iter()
        .chain([("wide", systems::wide as _, 20_000)])
    {
        let tenth = seconds(name, system, events / 10);
        // Twice what is linear leaves room for a busy machine.
        assert!(seconds(name, system, events) < 20.0 * tenth, "{name}");
    }
}
