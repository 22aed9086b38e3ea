use fugato_infer::{Inferred, Log};

use super::referee::Referee;
use crate::support::{corpus_log, corpus_results, corpus_server_log};

fn assert_small_and_right(name: &str, log: &Log, most_nodes: usize) {
    let model = Inferred::new(log).unwrap();
    println!(
        "{name}: {} nodes, Synoptic up to {most_nodes}",
        model.vertex_count() + 1
    );
    Referee::new(&model.to_document()).judge(log);
    model.check(log).unwrap();
    assert!(model.vertex_count() < most_nodes, "{name}");
}

#[test]
#[ignore = "needs the shared corpus"]
fn each_model_is_right_and_no_larger_than_synoptics() {
    for row in corpus_results() {
        let log = corpus_log(&format!("synoptic/{}", row[0]));
        assert_small_and_right(&row[0], &log, row[6].parse().unwrap());
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_synthetic_log_has_a_small_model() {
    assert_small_and_right("make_log", &corpus_server_log("--events 1000 --state"), 138);
}
