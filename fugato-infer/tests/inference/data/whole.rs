//! Concrete tests of systems whose traces can end only when the data say so.

use std::collections::BTreeSet;

use fugato_core::{Commands, Model};
use fugato_infer::{Event, Inferred};
use rand::RngExt;

use super::systems::{Trace, log, log_of};
use crate::support::RandomSource;

/// Exactly 30 chunks, among pings.
fn download(random: &mut RandomSource) -> Trace {
    let (mut chunks, mut trace) = (0, vec![("begin", "chunks=0".into())]);
    while chunks < 30 {
        let event = ["chunk", "chunk", "ping"][random.random_range(0..3)];
        chunks += u32::from(event == "chunk");
        trace.push((event, format!("chunks={chunks}")));
    }
    trace.push(("end", "chunks=30".into()));
    trace
}

/// Brackets of two kinds, which all close.
fn brackets(random: &mut RandomSource) -> Trace {
    let (mut depths, mut trace) = ([0; 2], vec![("begin", "a=0, b=0".into())]);
    let length = random.random_range(5..40);
    while trace.len() < length || depths != [0; 2] {
        let kind: usize = random.random_range(0..2);
        let opens = trace.len() < length && (depths[kind] == 0 || random.random_range(0..5) < 3);
        if opens || depths[kind] > 0 {
            depths[kind] += if opens { 1 } else { -1 };
            let event = [[")", "("], ["]", "["]][kind][usize::from(opens)];
            trace.push((event, format!("a={}, b={}", depths[0], depths[1])));
        }
    }
    trace.push(("end", "a=0, b=0".into()));
    trace
}

/// A loan of any size, paid back in any parts.
fn loan(random: &mut RandomSource) -> Trace {
    let mut debt = random.random_range(1..=1000);
    let mut trace = vec![("borrow", format!("debt={debt}, sum={debt}"))];
    while debt > 0 {
        let sum = random.random_range(1..=debt);
        debt -= sum;
        trace.push(("pay", format!("debt={debt}, sum={sum}")));
    }
    trace.push(("end", "debt=0".into()));
    trace
}

fn count(case: &Commands<Event>, name: &str) -> usize {
    case.iter().filter(|it| it.name() == name).count()
}

/// Checks random tests and a tour by the system's own rule.
fn assert_whole(
    system: fn(&mut RandomSource) -> Trace,
    is_legal: impl Fn(&Commands<Event>) -> bool,
) {
    let model = Inferred::new(&log(system, 3000, 1)).unwrap();
    let random = Vec::from_iter(model.concrete_random(1).take(30).map(Result::unwrap));
    let tour = model.concrete_tour(1).unwrap();
    for case in random.iter().chain(&tour) {
        assert!(count(case, "end") == 1 && is_legal(case), "{case:?}");
    }
    let edges = BTreeSet::from_iter(tour.iter().flat_map(Commands::iter).map(Event::kind));
    assert_eq!(edges.len(), model.edge_count());
    let lengths = BTreeSet::from_iter(random.iter().map(Commands::len));
    assert!(lengths.len() >= 5, "{lengths:?}");
}

#[test]
fn a_trace_ends_at_an_exact_count() {
    assert_whole(download, |case| count(case, "chunk") == 30);
}

#[test]
fn a_trace_ends_with_every_bracket_closed() {
    assert_whole(brackets, |case| {
        count(case, "(") == count(case, ")") && count(case, "[") == count(case, "]")
    });
}

#[test]
fn a_trace_ends_when_its_drawn_amounts_add_up() {
    assert_whole(loan, |case| {
        let sums = Vec::from_iter(
            case.iter()
                .filter_map(|it| it.values().get("sum")?.as_int()),
        );
        sums[0] == sums[1..].iter().sum::<i64>()
    });
}

#[test]
fn concrete_predictions_are_the_predictions_that_have_values() {
    let model = Inferred::new(&log(brackets, 3000, 1)).unwrap();
    let events = |case: Commands<Event>| Vec::from_iter(case.iter().map(Event::kind));
    let short = model.predicted().take_while(|it| it.events().len() <= 8);
    let expected = BTreeSet::from_iter(short.filter_map(|it| it.concrete(1).ok()).map(events));
    let found = model.concrete_predicted(1).map(Result::unwrap).map(events);
    let mut found = Vec::from_iter(found.take_while(|it| it.len() <= 8));
    found.sort();
    assert!(found.len() > 20 && found.iter().eq(&expected));
}

#[test]
fn concrete_predictions_pass_over_all_the_traces_that_are_too_short() {
    let model = Inferred::new(&log(download, 3000, 1)).unwrap();
    let cases = model.concrete_predicted(1).take(10).map(Result::unwrap);
    assert_eq!(
        Vec::from_iter(cases.map(|case| count(&case, "chunk"))),
        [30; 10]
    );
}

#[test]
fn without_data_random_tests_follow_the_probabilities() {
    let trace = |last| vec![("open", String::new()), (last, String::new())];
    let model = Inferred::new(&log_of(["a", "a", "a", "b"].map(trace))).unwrap();
    let cases = model.concrete_random(1).take(1000).map(Result::unwrap);
    let share = cases.map(|case| count(&case, "a")).sum::<usize>();
    assert!((700..800).contains(&share), "{share}");
}

/// The count of chunks can grow for ever, and never lets a trace end.
fn endless_download() -> Inferred {
    let mut document = Inferred::new(&log(download, 1000, 1))
        .unwrap()
        .to_document();
    for edge in &mut document.models[0].edges {
        if edge.label.name == "e_end" {
            let properties = &mut edge.label.properties;
            properties.insert("invariants".into(), ["old chunks < 0"].into());
        }
    }
    Inferred::from_document(&document).unwrap()
}

#[test]
#[ignore = "uses up the whole budget of the search"]
fn slow_predictions_give_up_on_an_end_that_no_values_reach() {
    let model = endless_download();
    let cases = Vec::from_iter(model.concrete_predicted(1));
    assert!(matches!(cases[..], [Err(_)]), "{cases:?}");
}

#[test]
fn an_end_that_no_values_reach_is_an_error() {
    let model = endless_download();
    let error = model.concrete_random(1).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("lead to the end"), "{error}");

    let error = model.concrete_tour(1).unwrap_err();
    assert!(error.to_string().contains("edges [\"end\""), "{error}");
}
