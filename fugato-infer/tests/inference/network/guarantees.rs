use std::collections::BTreeSet;

use fugato_graph::{Document, Graph, Options};
use fugato_infer::{Format, Inferred, Log, Network, NetworkOptions};

use super::execution::{self, CHANNELS, Execution};
use super::referee::{self, assert_kept, replayed};
use super::{format, read};

fn samples(count: u64) -> impl Iterator<Item = (Vec<Execution>, Log)> {
    (0..count).map(execution::random).map(|executions| {
        let log = format(CHANNELS)
            .read_str(&execution::text(&executions))
            .unwrap();
        (executions, log)
    })
}

#[test]
fn the_invariants_are_those_of_the_definitions() {
    for (executions, log) in samples(300) {
        let mined = Vec::from_iter(log.invariants().iter().map(ToString::to_string));
        assert_eq!(mined, execution::invariants(&executions));
    }
}

#[test]
fn machines_accept_their_traces_and_keep_what_they_claim() {
    let (mut open, mut all) = (0, 0);
    for (executions, log) in samples(120) {
        let network = Network::new(&log).unwrap();
        let possible = referee::executions(&network.to_document(), network.depth(), 8);
        let lines = BTreeSet::from_iter(possible.iter().map(Execution::lines));
        assert!(executions.iter().all(|it| lines.contains(&it.lines())));
        assert_kept(&possible, &log, &network);
        network.check(&log).unwrap();
        (open, all) = (
            open + network.unestablished().len(),
            all + log.invariants().len(),
        );
    }
    assert!(open > 0 && open * 20 < all, "{open} of {all}");
}

#[test]
fn predictions_are_all_the_new_executions_each_once() {
    let mut count = 0;
    for (executions, log) in samples(80) {
        let network = Network::new(&log).unwrap();
        let possible = referee::executions(&network.to_document(), network.depth(), 7);
        let mut expected = Vec::from_iter(possible.iter().map(Execution::lines));
        expected.retain(|lines| executions.iter().all(|it| it.lines() != *lines));
        let tests = network
            .predicted()
            .unwrap()
            .take_while(|it| it.steps().len() <= 7);
        let mut predicted = Vec::from_iter(tests.map(|it| replayed(&it, network.depth()).lines()));
        predicted.sort();
        expected.sort();
        assert_eq!(predicted, expected);
        count += expected.len();
    }
    assert!(count > 100, "{count}");
}

#[test]
fn tours_and_random_tests_respect_the_channels() {
    for (_, log) in samples(60) {
        let network = Network::new(&log).unwrap();
        let tour = network.tour().unwrap();
        let tests = tour
            .iter()
            .cloned()
            .chain(network.random(1).unwrap().take(5));
        assert_kept(
            &Vec::from_iter(tests.map(|it| replayed(&it, network.depth()))),
            &log,
            &network,
        );
        for (name, machine) in network.processes() {
            let own = |test: &fugato_infer::Interleaving| {
                machine.path(test.steps().filter(|it| it.0 == name).map(|it| it.1))
            };
            let edges = BTreeSet::from_iter(tour.iter().flat_map(own).map(|edge| edge.index()));
            assert_eq!(edges.len(), machine.edge_count());
        }
    }
}

/// The relay's own invariants let it pass on either word after `think`.
#[test]
fn a_machine_is_refined_for_an_invariant_between_processes() {
    let run = |words: &[&str]| {
        let mut execution = Execution::default();
        for word in words {
            let script = [
                (0, format!("c01!{word}")),
                (1, format!("c01?{word}")),
                (1, "think".into()),
                (1, format!("c12!{word}")),
                (2, format!("c12?{word}")),
            ];
            script
                .iter()
                .for_each(|(process, event)| assert!(execution.push(*process, event, 9)));
        }
        execution
    };
    let mut quiet = run(&[]);
    quiet.push(1, "think", 9);
    let log = format(CHANNELS)
        .read_str(&execution::text(&[
            run(&["x", "y"]),
            run(&["y", "x"]),
            quiet,
        ]))
        .unwrap();
    let network = Network::new(&log).unwrap();
    assert_eq!(network.unestablished(), [""; 0]);
    assert_kept(
        &referee::executions(&network.to_document(), network.depth(), 12),
        &log,
        &network,
    );
}

/// The clocks show an order that no channel explains.
#[test]
fn an_invariant_that_no_machines_keep_is_listed() {
    let network = Network::new(&read("", "1,0 a; 1,1 b").unwrap()).unwrap();
    assert_eq!(
        network.unestablished(),
        ["a\tAFby\tb", "a\tAP\tb", "a\tNCwith\tb"]
    );
}

#[test]
fn the_depth_is_what_the_traces_need() {
    let log = read(
        "M:0->1;G:0->1",
        "1,0 M!x; 2,0 M!x; 3,0 M!x; 4,0 G!go; 4,1 G?go; 4,2 M?x; 4,3 M?x; 4,4 M?x",
    )
    .unwrap();
    assert_eq!(Network::new(&log).unwrap().depth(), 3);
    let with_depth = |depth| {
        let mut options = NetworkOptions::default();
        options.depth = Some(depth);
        Network::with(&log, options)
    };
    assert_eq!(with_depth(5).unwrap().depth(), 5);
    assert!(with_depth(0).is_err() && with_depth(17).is_err());
}

#[test]
fn machines_survive_their_file_and_refuse_a_plain_walk() {
    for (_, log) in samples(20) {
        let document = Network::new(&log).unwrap().to_document();
        let loaded = Document::from_json(&document.to_json(), &document.origin).unwrap();
        assert_eq!(
            Network::from_document(&loaded).unwrap().to_document(),
            document
        );
        assert!(Inferred::from_document(&loaded).is_err() && Inferred::new(&log).is_err());
        let refusal = Graph::new(&[loaded], &Options::default()).unwrap_err();
        assert!(refusal.to_string().contains("communicate over channels"));
    }
}

#[test]
fn a_new_log_is_checked_process_by_process() {
    let network = Network::new(&read("M:0->1", "1,0 M!x; 1,1 M?x; 1,2 done").unwrap()).unwrap();
    let departure = |lines| {
        network
            .check(&read("M:0->1", lines).unwrap())
            .unwrap_err()
            .to_string()
    };
    assert!(
        departure("1,0 M!x; 1,1 M?x; 1,2 undo").starts_with("log:3: in process 1, \"undo\" cannot")
    );
    assert!(
        departure("1,0 M!x").starts_with("log:1: in process 1, the trace ends after the start")
    );
    assert!(departure("0,0,1 hi; 1,0,0 M!x").starts_with("log:1: the model has no process 2"));
}

#[test]
fn a_process_misses_its_own_variables_and_knows_no_others() {
    let log = |sender: &str| {
        let format = Format::new()
            .pattern("(?<STATE>.*=.*)")
            .pattern("(?<VTIME>)(?<TYPE>)");
        let text = format!("1,0 M!x\n{sender}=1\n1,1 M?x\ngot=1");
        format.channels("M:0->1").read_str(&text).unwrap()
    };
    let network = Network::new(&log("sent")).unwrap();
    let error = network.check(&log("other")).unwrap_err().to_string();
    assert!(
        error.starts_with("log:2: in process 0") && error.contains("`sent`"),
        "{error}"
    );
    let mut document = network.to_document();
    document.models[1].properties["invariants"] = ["sent > 0"].into();
    let error = Network::from_document(&document).unwrap_err().to_string();
    assert!(
        error.contains("process 1: the model: `sent > 0` has the unknown"),
        "{error}"
    );
}

#[test]
fn a_message_that_is_never_received_departs() {
    let log = |lines| read("M:0->1", lines).unwrap();
    let (once, twice) = ("1,0 M!x; 1,1 M?x", "1,0 M!x; 2,0 M!x; 1,1 M?x; 2,2 M?x");
    let (drained, lossy) = (format!("{once}; --; {twice}"), "1,0 M!x; 2,0 M!x; 1,1 M?x");
    let network = Network::new(&log(&drained)).unwrap();
    let departure = network.check(&log(lossy)).unwrap_err().to_string();
    assert!(
        departure.starts_with("log:2: M!x is never received"),
        "{departure}"
    );
    Network::new(&log(lossy))
        .unwrap()
        .check(&log(lossy))
        .unwrap();
}

#[test]
fn concrete_executions_keep_each_process_s_data() {
    // The receiver stops after exactly five messages, which only its count shows.
    let mut text = String::new();
    for _ in 0..40 {
        for count in 1..=5 {
            text += &format!("{count},0 M!x\n{count},{count} M?x\ngot={count}\n");
        }
        text += "5,6 stop\ngot=5\n--\n";
    }
    let format = Format::new()
        .pattern("(?<STATE>got=.*)")
        .pattern("(?<VTIME>)(?<TYPE>)");
    let log = format.separator("--").channels("M:0->1").read_str(&text);
    let network = Network::new(&log.unwrap()).unwrap();
    let random = network.concrete_random(1).unwrap().take(10);
    for case in random
        .map(Result::unwrap)
        .chain(network.concrete_tour(1).unwrap())
    {
        let count = |name| case.iter().filter(|it| it.name() == name).count();
        assert_eq!(["M!x", "M?x", "stop"].map(count), [5, 5, 1]);
    }
}
