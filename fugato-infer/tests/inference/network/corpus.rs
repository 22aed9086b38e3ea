use fugato_infer::Network;

use super::referee::{self, assert_kept, replayed};
use crate::support::corpus_log;

#[test]
#[ignore = "needs the shared corpus"]
fn each_corpus_case_is_accepted_and_keeps_every_invariant() {
    for case in ["alternating-bit", "alternating-bit-long", "tcp"] {
        let log = corpus_log(&format!("dynoptic/{case}"));
        let network = Network::new(&log).unwrap();
        network.check(&log).unwrap();
        assert_eq!(network.unestablished(), [""; 0], "{case}");
        let mut executions = referee::executions(&network.to_document(), network.depth(), 22);
        let tests = network
            .tour()
            .unwrap()
            .into_iter()
            .chain(network.random(1).unwrap().take(50));
        executions.extend(tests.map(|test| replayed(&test, network.depth())));
        assert_kept(&executions, &log, &network);
    }
}
