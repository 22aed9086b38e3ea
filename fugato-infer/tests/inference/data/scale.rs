//! Inference on large logs. It prints the times that the docs give, and judges none.

use std::time::Instant;

use fugato_infer::Inferred;

use super::systems;

#[test]
#[ignore = "takes minutes unless optimized"]
fn slow_large_logs_conform_to_their_models() {
    let long = systems::ALL.map(|(name, system)| (name, system, 1_000_000));
    for (name, system, events) in
        long.into_iter()
            .chain([("wide", systems::wide::<200> as _, 20_000)])
    {
        let log = systems::log(system, events, 1);
        let start = Instant::now();
        let model = Inferred::new(&log).unwrap();
        let (edges, seconds) = (model.edge_count(), start.elapsed().as_secs_f64());
        println!("{name:8}{events:8} events {edges:4} edges {seconds:6.2} s");
        model.check(&log).unwrap();
    }
}
