//! Edited invariants and changed logs, neither of which may pass unnoticed.

use fugato_core::Commands;
use fugato_graph::Document;
use fugato_graph::document::{Model, Properties};
use fugato_infer::{Error, Inferred, Log};

use super::systems::{self, log, log_of};
use crate::support::assert_refused;

fn edited(log: &Log, edit: impl FnOnce(&mut Model)) -> Result<Inferred, Error> {
    let mut document = Inferred::new(log).unwrap().to_document();
    edit(&mut document.models[0]);
    Inferred::from_document(&Document::from_json(&document.to_json(), "edited.json").unwrap())
}

fn add(properties: &mut Properties, key: &str, text: &str) {
    let list = properties.entry(key).or_insert([""; 0].into());
    list.as_array_mut().unwrap().push(text.into());
}

#[test]
fn an_invariant_of_the_model_binds_every_edge() {
    let bank = log(systems::bank, 1000, 1);
    let model = edited(&bank, |it| {
        add(&mut it.properties, "invariants", "amount <= 10")
    })
    .unwrap();
    assert_refused(model.check(&bank), "`amount <= 10` is false");
    let cases = Vec::from_iter(model.concrete_random(1).take(20).map(Result::unwrap));
    let events = cases.iter().flat_map(Commands::iter);
    let amounts = events.filter_map(|it| it.values().get("amount")?.as_int());
    assert_eq!(amounts.max(), Some(10));
    for edge in model.edges().filter(|it| it.event() == "deposit") {
        assert!(format!("{:?}", edge.constraints()).contains("amount <= 10"));
    }
}

#[test]
fn an_invariant_of_the_model_binds_the_start_and_states_with_other_variables() {
    let trace = |start: &str, a: &str, b: &str| {
        [vec![("", start.into()), ("a", a.into()), ("b", b.into())]]
    };
    let model = edited(&log_of(trace("x=1", "x=1, y=1", "y=1")), |it| {
        add(&mut it.properties, "invariants", "x <= 5");
        for invariant in ["x == y", "y <= 5"] {
            add(&mut it.edges[0].label.properties, "invariants", invariant);
        }
    });
    let model = model.unwrap();
    let check = |start, b| model.check(&log_of(trace(start, "x=1, y=1", b)));
    assert_refused(check("x=6", "y=1"), "at the start, `x <= 5`");
    assert_refused(check("x=1", "x=6, y=1"), "after \"b\", `x <= 5`");
    let case = model.tour().unwrap()[0].concrete(1).unwrap();
    let observe = |state: &str| case.as_slice()[0].check(None, &state.parse().unwrap());
    observe("x=5").unwrap();
    assert_refused(observe("x=6"), "`x <= 5`");
}

#[test]
fn a_model_with_data_survives_its_file() {
    for (name, _) in systems::ALL {
        let (log, model) = systems::inferred(name, 1000);
        let loaded = edited(&log, |_| {}).unwrap();
        assert_eq!(loaded.to_document(), model.to_document());
        loaded.check(&log).unwrap();
    }
}

#[test]
fn an_invariant_that_could_never_fail_is_refused() {
    let bank = log(systems::bank, 200, 1);
    let with = |place: fn(&mut Model) -> &mut Properties, invariant| {
        edited(&bank, |it| add(place(it), "invariants", invariant))
    };
    assert_refused(
        with(|it| &mut it.edges[1].label.properties, "amout <= 10"),
        "edited.json: edge e1: `amout <= 10` has the unknown variable `amout`; the nearest is `amount`",
    );
    assert_refused(
        with(|it| &mut it.properties, "moves > old Moves"),
        "nearest is `moves`",
    );
    assert_refused(
        with(|it| &mut it.vertices[1].label.properties, "moves > 0"),
        "n1: invariants belong",
    );
    let declared = edited(&bank, |it| {
        add(&mut it.edges[1].label.properties, "variables", "fee");
        add(&mut it.edges[1].label.properties, "invariants", "fee == 1");
    });
    declared.unwrap();
}

/// A trace for each pair of states, after `a` and `b`.
fn pairs(states: &[[&str; 2]]) -> Log {
    log_of(
        states
            .iter()
            .map(|&[a, b]| vec![("a", a.into()), ("b", b.into())]),
    )
}

#[test]
fn a_variable_that_was_always_there_may_not_vanish() {
    let first = pairs(&[["x=1, y=1, rare=1", "x=1"], ["x=2, y=2", ""]]);
    let model = edited(&first, |_| {}).unwrap();
    let check = |states| model.check(&pairs(&[states]));
    check(["x=1, y=1", ""]).unwrap();
    check(["x=1, y=1, new=1", "x=1"]).unwrap();
    let lost = "log:2: after \"a\", the model always has `y` as a number, and this state lacks it";
    assert_refused(check(["x=1, z=1", "x=1"]), lost);
    assert_refused(check(["x=1", "x=1"]), lost);
    assert_refused(check(["", "x=1"]), "after \"a\", the model always has `x`");
    assert_refused(
        check(["x=1, y=1", "z=1"]),
        "after \"b\", the model always has `x`",
    );
    assert!(matches!(check(["", ""]), Err(Error::Log(_))));
    let once = pairs(&[["x=1", ""], ["x=1, y=1", ""]]);
    assert_refused(model.check(&once), lost);
    let stateless = pairs(&[["x=1, y=1", ""], ["", ""]]);
    assert_refused(model.check(&stateless), "there is no state");
    model.check_order(&pairs(&[["x=1", ""]])).unwrap();
}

#[test]
fn a_variable_keeps_the_types_that_it_had_after_its_event() {
    let first = pairs(&[["x=1, a=[1]", "x=null"], ["x=2, a=[]", "x=true"]]);
    let model = edited(&first, |_| {}).unwrap();
    let check = |states| model.check(&pairs(&[states]));
    check(["x=1.5, a=[2, 3]", "x=false"]).unwrap();
    assert_refused(
        check(["x=one, a=[]", "x=null"]),
        "a number, and here it is text",
    );
    assert_refused(check(["x=null, a=[]", "x=null"]), "here it is null");
    assert_refused(check(["x=1, a=[]", "x=1"]), "as null or a boolean");
    assert_refused(check(["x=1, a=[one]", "x=null"]), "here it holds text");
}

#[test]
fn the_start_keeps_its_variables_too() {
    let from = |start: &str| log_of([vec![("", start.into()), ("a", "x=1".into())]]);
    let model = edited(&from("x=0, y=0"), |_| {}).unwrap();
    model.check(&from("x=0, y=1")).unwrap();
    for start in ["x=0", "x=0, y=no", ""] {
        assert_refused(
            model.check(&from(start)),
            "at the start, the model always has",
        );
    }
}
