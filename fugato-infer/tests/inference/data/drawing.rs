//! The values of concrete tests.

use fugato_core::{Commands, Generator, Model};
use fugato_infer::{Event, Inferred, Log, State};
use rand::{RngExt, SeedableRng};

use super::systems::{self, log, log_of};
use crate::support::RandomSource;

fn assert_legal(case: &Commands<Event>) {
    let mut before = case.initial_state().values();
    for event in case.iter() {
        event.check(Some(before), event.values()).unwrap();
        before = event.values();
    }
}

/// Walks get somewhere, and what they draw is legal.
pub fn assert_draws(model: &Inferred) {
    let cases = Vec::from_iter((0..20).map(|seed| model.generator().length(1..=20).generate(seed)));
    cases.iter().for_each(assert_legal);
    // Thinning must leave each edge enough to imply what is true everywhere.
    for values in cases.iter().flat_map(Commands::iter).map(Event::values) {
        (model.invariants().iter())
            .for_each(|it| assert!(it.holds(None, values), "{it} of {values}"));
    }
    assert!(cases.iter().map(Commands::len).sum::<usize>() > 60);
}

/// Of the first steps of a log, the share for which values are drawn after the logged past.
pub fn share_of_steps_drawn(log: &Log, model: &Inferred) -> f64 {
    let (mut drawn, mut tried) = (0, 0);
    for trace in log.traces().take(20) {
        let lines = Vec::from_iter(trace.map(|(event, state)| (event, state.unwrap().to_string())));
        let case = model
            .written("", lines.iter().map(|it| (it.0, &*it.1)))
            .unwrap();
        let path = model.path(lines.iter().map(|it| it.0));
        let mut stage = case.initial_state().clone();
        for (previous, edge) in case.iter().zip(&path[1..]) {
            previous.next_state(&mut stage);
            let generator = Generator::<Event>::new().starting_from(stage.clone());
            let step = generator.following([edge.index()], tried);
            step.iter().for_each(assert_legal);
            (drawn, tried) = (drawn + u64::from(step.is_ok()), tried + 1);
        }
    }
    drawn as f64 / tried as f64
}

#[test]
fn every_logged_step_has_values() {
    for (name, _) in systems::ALL {
        for events in [200, 3000] {
            let (log, model) = systems::inferred(name, events);
            assert_eq!(share_of_steps_drawn(&log, &model), 1.0, "{name}");
        }
    }
}

#[test]
fn walks_are_legal() {
    for (_, system) in systems::ALL {
        for events in [150, 2000] {
            assert_draws(&Inferred::new(&log(system, events, 2)).unwrap());
        }
    }
}

#[test]
fn a_failure_shrinks_to_the_least_amounts() {
    let (_, model) = systems::inferred("bank", 3000);
    let amount = |event: &Event| event.values().get("amount")?.as_int();
    let fails = |case: &Commands<Event>| {
        case.iter()
            .any(|it| it.name() == "withdraw" && amount(it) >= Some(7))
    };
    let cases = (0..).map(|seed| model.generator().generate(seed));
    for case in cases.filter(fails).take(3) {
        let least = case.minimize(fails);
        assert_legal(&least);
        let steps = Vec::from_iter(least.iter().map(|it| (it.name(), amount(it))));
        assert_eq!(
            steps,
            [("open", None), ("deposit", Some(7)), ("withdraw", Some(7))]
        );
    }
}

#[test]
fn unconstrained_values_have_the_types_and_ranges_of_the_log() {
    let (_, model) = systems::inferred("queue", 1000);
    let cases = model
        .random(1)
        .zip(0..10)
        .map(|(test, seed)| test.unconstrained(seed).unwrap());
    let events = Vec::from_iter(cases.flat_map(|case| case.as_slice().to_vec()));
    for values in events.iter().map(Event::values) {
        assert!((2..=6).contains(&values.get("capacity").unwrap().as_int().unwrap()));
        assert!(values.get("full").unwrap().as_bool().is_some());
        assert!(values.get("jobs").unwrap().as_array().unwrap().len() <= 6);
    }
    assert!(events.iter().any(|it| it.check(None, it.values()).is_err()));
}

#[test]
fn a_model_file_keeps_common_words_and_no_ids() {
    let saved = |system| {
        let (_, model) = systems::inferred(system, 1000);
        serde_json::to_string(&model.to_document().models[0].properties).unwrap()
    };
    assert!(!saved("bank").contains("secret"));
    assert!(saved("sensor").contains(r#"["boost","eco","idle"]"#));
}

#[test]
fn a_model_file_keeps_the_bits_of_floats() {
    let mut random = RandomSource::seed_from_u64(1);
    let floats = (0..100).map(|_| f64::from_bits(random.random()));
    for float in floats.filter(|float| float.is_finite()) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let record = format!("{{\"e\": \"a\", \"x\": {float:e}}}\n");
        std::io::Write::write_all(&mut file, record.repeat(30).as_bytes()).unwrap();
        let format = fugato_infer::Format::json_lines("e").state_field("x");
        let model = Inferred::new(&format.read([&file]).unwrap()).unwrap();
        let json = model.to_document().to_json();
        let document = fugato_graph::Document::from_json(&json, "m.json").unwrap();
        let loaded = Inferred::from_document(&document).unwrap();
        assert_eq!(loaded.to_document().to_json(), json);

        let case = loaded.random(1).next().unwrap().unconstrained(1).unwrap();
        assert_eq!(case.as_slice()[0].values().get("x"), Some(&float.into()));
    }
}

/// The states that are drawn for an edge whose invariants were written into the model.
fn drawn_for(invariants: &[&str], seeds: u64) -> Vec<State> {
    let states = [
        "x=0, y=0, f=0.5, on=true, a=[], word=ab",
        "x=9, y=9, f=9.5, on=false, a=[0,4,9], word=cd",
    ];
    let log = log_of(states.map(|state| vec![("set", state.into())]));
    let mut document = Inferred::new(&log).unwrap().to_document();
    let properties = &mut document.models[0].edges[0].label.properties;
    properties.insert("invariants".into(), invariants.into());
    let generator = Inferred::from_document(&document).unwrap().generator();
    let cases = (0..seeds).filter_map(|seed| generator.following([0], seed).ok());
    cases
        .inspect(assert_legal)
        .map(|it| it.final_state().values().clone())
        .collect()
}

#[test]
fn tight_constraints_need_no_luck() {
    let constraints: [&[&str]; 9] = [
        &["x == 1000003 * y + 7", "y > 1000000"],
        &["x > y", "y > 4611686018427387904", "x <= y + 1"],
        &["f > 1e300", "x != 0", "x != y", "y in {-1, 5}"],
        &["f == 0.1 * x + 0.2", "f > 0.85", "f < 0.95"],
        &["on == (x == 77777)", "on == true"],
        &["on == (word != \"ab\")", "on == false"],
        &[
            "size(a) == x + 20",
            "a is descending",
            "each(a) >= 500",
            "last(a) == 501",
        ],
        &["x in a", "x == 12345", "size(a) <= 2"],
        &[
            "word in {\"p\", \"q\"}",
            "word != \"p\"",
            "a == [1, 2]",
            "y == last(a)",
        ],
    ];
    for invariants in constraints {
        assert_eq!(drawn_for(invariants, 20).len(), 20, "{invariants:?}");
    }
}

#[test]
fn impossible_constraints_are_given_up() {
    let constraints: [&[&str]; 5] = [
        &["x < y", "y < x"],
        &["x == 2 * y", "x == 7"],
        &["size(a) < 0"],
        &["size(a) > 1000000000000"],
        &["x > 9223372036854775807"],
    ];
    for invariants in constraints {
        assert_eq!(drawn_for(invariants, 1), [], "{invariants:?}");
    }
}
