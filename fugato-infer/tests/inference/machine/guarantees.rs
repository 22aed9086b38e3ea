use fugato_infer::{Inferred, LogBuilder, Order, Temporal};

use super::referee::Referee;
use super::{assert_has, log, model, random_log};

#[test]
fn the_invariants_are_those_of_the_definitions() {
    for log in (0..300).map(random_log) {
        let traces = Vec::from_iter(log.traces().map(|it| Vec::from_iter(it.map(|step| step.0))));
        let each = |name: &str, test: &dyn Fn(&[&str], &[&str]) -> bool| {
            let mut places = traces
                .iter()
                .flat_map(|it| (0..it.len()).map(move |at| (it, at)));
            places.all(|(trace, at)| trace[at] != name || test(&trace[..at], &trace[at + 1..]))
        };
        let mut expected = Vec::new();
        for b in log.event_types().iter().map(String::as_str) {
            let mut add = |holds: bool, a: &str, order| {
                expected.extend(holds.then(|| format!("{a}\t{order}\t{b}")))
            };
            add(
                traces.iter().all(|trace| trace.contains(&b)),
                "INITIAL",
                "AFby",
            );
            for a in log.event_types().iter().map(String::as_str) {
                add(each(a, &|_, later| later.contains(&b)), a, "AFby");
                add(each(a, &|_, later| !later.contains(&b)), a, "NFby");
                add(each(b, &|earlier, _| earlier.contains(&a)), a, "AP");
            }
        }
        expected.sort();
        assert_eq!(
            Vec::from_iter(log.invariants().iter().map(ToString::to_string)),
            expected
        );
    }
}

#[test]
fn a_model_accepts_its_traces_and_keeps_their_invariants() {
    for log in (0..500).map(random_log) {
        Referee::new(&Inferred::new(&log).unwrap().to_document()).judge(&log);
    }
}

#[test]
fn the_referee_sees_a_broken_invariant() {
    let document = model(["a b", "b a", "c"]).to_document();
    for order in [
        Order::AlwaysFollowedBy,
        Order::NeverFollowedBy,
        Order::AlwaysPrecedes,
    ] {
        assert!(!Referee::new(&document).keeps(&Temporal {
            first: Some("a"),
            order,
            second: "b"
        }));
    }
}

#[test]
fn a_type_is_split_only_where_an_invariant_needs_it() {
    assert_eq!(
        model(["open read read close", "open read close"]).vertex_count(),
        4
    );
    assert_eq!(model(["lock ok unlock", "list ok done"]).vertex_count(), 7);
}

#[test]
fn the_order_of_traces_has_no_effect() {
    for log in (0..100).map(random_log) {
        let traces = log
            .traces()
            .map(|it| Vec::from_iter(it.map(|step| step.0)).join(" "));
        let traces = Vec::from_iter(traces);
        assert_eq!(
            model(&traces).to_document(),
            model(traces.iter().rev()).to_document()
        );
    }
}

#[test]
fn too_many_types_are_refused() {
    let mut log = LogBuilder::new();
    let error = (0..3000).find_map(|id| log.event("t", &format!("request {id}")).err());
    assert_has(error.unwrap(), &["log:2049", "request 2048", "an id"]);
}

#[test]
fn a_new_log_is_checked_to_its_first_departing_line() {
    let model = model(["open read read close", "open close"]);
    let departure = |traces: &[&str]| model.check(&log(traces)).unwrap_err();
    model.check(&log(["open read read read close"])).unwrap();
    let parts = [
        "log:4: \"open\" cannot follow \"open\"",
        "\"close\" or \"read\"",
        "2 of 3 traces",
    ];
    assert_has(departure(&["open close", "open open", "close"]), &parts);
    assert_has(departure(&["open write"]), &["log:2: \"write\""]);
    assert_has(
        departure(&["open read"]),
        &["log:2: the trace ends after \"read\""],
    );
}
