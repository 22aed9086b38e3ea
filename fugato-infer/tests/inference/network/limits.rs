use fugato_graph::Document;
use fugato_infer::{Network, NetworkOptions};

use super::read;

/// Processes that never talk, each with events of its own.
fn strangers(processes: usize, events: usize, channels: &str) -> Network {
    let line = |index: usize| {
        let mut clock = vec!["0".to_owned(); processes];
        clock[index / events] = (index % events + 1).to_string();
        format!("{} e{index}", clock.join(","))
    };
    let lines = Vec::from_iter((0..processes * events).map(line));
    Network::new(&read(channels, &lines.join("; ")).unwrap()).unwrap()
}

#[test]
#[ignore = "fills the limit on joint states"]
fn slow_wide_states_are_given_up_before_they_fill_memory() {
    let channels = Vec::from_iter((0..4000).map(|it| format!("C{it}:0->1")));
    let network = strangers(64, 1, &channels.join(";"));
    assert!(!network.unestablished().is_empty());
    let error = network.tour().unwrap_err().to_string();
    assert!(error.contains("too many joint states"), "{error}");
}

#[test]
fn many_claims_about_one_type_share_their_work() {
    assert_eq!(strangers(2, 40, "").unestablished(), [""; 0]);
}

#[test]
fn any_history_may_be_asked_for() {
    let mut options = NetworkOptions::default();
    options.history = Some(usize::MAX);
    // No channel explains this order, so refining goes on to the end.
    let network = Network::with(&read("", "1,0 a; 2,0 c; 2,1 b").unwrap(), options);
    assert!(!network.unwrap().unestablished().is_empty());
}

#[test]
fn an_edited_file_must_fit_its_channels() {
    let network = Network::new(&read("M:0->1", "1,0 M!x; 1,1 M?x").unwrap()).unwrap();
    let error = |name: &str| {
        let mut document: Document = network.to_document();
        document.models[1].name = name.into();
        Network::from_document(&document).unwrap_err().to_string()
    };
    assert!(error("0").contains("two models are named 0"));
    assert!(error("2").contains("model 2 has M?x, but M goes from 0 to 1"));
}
