use std::path::Path;

use fugato_infer::{Format, Network};

use crate::referee::{self, assert_kept, replayed};

#[test]
#[ignore = "needs the shared corpus"]
fn each_corpus_case_is_accepted_and_keeps_every_invariant() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/dynoptic");
    for case in ["alternating-bit", "alternating-bit-long", "tcp"] {
        let format = Format::from_args_file(corpus.join(case).join("args.txt")).unwrap();
        let log = format.read([corpus.join(case).join("trace.log")]).unwrap();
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
