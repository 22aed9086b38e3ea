use fugato_graph::document::{Model, Weight};
use fugato_graph::{Document, Graph, Options, check};
use fugato_infer::{Inferred, LogBuilder};

use super::{assert_has, model, random_log};

fn reloaded(model: &Inferred) -> Inferred {
    let text = model.to_document().to_json_pretty();
    Inferred::from_document(&Document::from_json(&text, "the inferred model").unwrap()).unwrap()
}

#[test]
fn a_model_survives_its_file() {
    for log in (0..100).map(random_log) {
        let model = Inferred::new(&log).unwrap();
        assert_eq!(reloaded(&model).to_document(), model.to_document());
    }
}

#[test]
fn graph_commands_accept_a_model_whatever_its_events_are_called() {
    let mut log = LogBuilder::new();
    for event in [
        "log in",
        "log-in",
        "LogIn",
        "",
        "Restart",
        "größe\n\"",
        "<init>.(I)",
        "1",
    ] {
        log.event("t", event).unwrap();
    }
    let document = Inferred::new(&log.finish().unwrap()).unwrap().to_document();
    let names = document.models[0]
        .labels()
        .map(|label| label.name.to_lowercase().replace('_', ""));
    assert_eq!(std::collections::BTreeSet::from_iter(names).len(), 9 + 9);
    let documents = [document];
    assert_eq!(check(&documents, &Options::default()), [""; 0]);
    let graph = Graph::new(&documents, &Options::default()).unwrap();
    assert_eq!(graph.walker(1).unwrap().map(Result::unwrap).count(), 19);
}

#[test]
fn an_edit_is_followed_or_refused() {
    let edited = |edit: fn(&mut Model)| {
        let mut document = model(["a b", "a c"]).to_document();
        edit(&mut document.models[0]);
        Inferred::from_document(&document)
    };
    let blocked = edited(|it| {
        _ = it.edges[1]
            .label
            .properties
            .insert("blocked".into(), true.into())
    });
    assert_eq!(
        format!("{:?}", blocked.unwrap().tour().unwrap()),
        r#"[["a", "c"]]"#
    );
    let error = |edit| edited(edit).unwrap_err();
    assert_has(error(|it| it.properties.clear()), &["not inferred"]);
    assert_has(
        error(|it| it.properties["fugato"]["version"] = 4.into()),
        &["version 4"],
    );
    assert_has(
        error(|it| it.edges[1].guard = "false".into()),
        &["e1 has a script"],
    );
    assert_has(error(|it| it.edges[1].target = "z".into()), &["\"z\""]);
    assert_has(
        error(|it| it.vertices[2].label.properties.clear()),
        &["vertex n2", "no final"],
    );
    let invariants =
        |it: &mut Model| it.edges[0].label.properties["invariants"] = vec!["x <"].into();
    assert_has(error(invariants), &["e0", "x <"]);
}

#[test]
fn weights_mean_what_they_do_in_any_graph() {
    let weighed = |weights: [Weight; 3]| {
        let mut document = model(["a", "b", "c"]).to_document();
        (document.models[0].edges.iter_mut().zip(weights)).for_each(|(it, to)| it.weight = to);
        let text = document.to_json();
        Inferred::from_document(&Document::from_json(&text, "edited").unwrap()).unwrap()
    };
    let chances = |weights| Vec::from_iter(weighed(weights).edges().map(|it| it.probability()));
    let chance = Weight::Chance;
    assert_eq!(chances([0.75, 0.0, 0.0].map(chance)), [0.75, 0.125, 0.125]);
    assert_eq!(chances([3.0, 1.0, 0.0].map(chance)), [0.75, 0.25, 0.0]);
    let without = weighed([chance(0.25), chance(0.25), Weight::Never]);
    assert!(without.edges().all(|it| it.probability() == 0.5));
    let mut cases = without.concrete_random(1).take(50).map(Result::unwrap);
    assert!(cases.all(|case| case.iter().all(|it| it.name() != "c")));
}
