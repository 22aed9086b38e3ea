//! The findings of `check`.

use crate::support::generated::application;
use crate::support::{assert_has, one};
use fugato_graph::document::Weight;
use fugato_graph::{Document, Options, check};

fn findings(document: Document) -> Vec<String> {
    check(&[document], &Options::default())
}

#[track_caller]
fn only(document: Document, parts: &[&str]) {
    let findings = findings(document);
    assert_eq!(findings.len(), 1, "{findings:#?}");
    assert_has(&findings[0], parts);
}

#[test]
fn sound_models_have_none() {
    assert_eq!(findings(application(1)), [""; 0]);
    assert_eq!(
        findings(one(&["-> a e_0", "a -> b e_1", "b -> c e_2", "c -> b e_3"])),
        [""; 0]
    );
}

#[test]
fn the_placeholder_before_a_start_edge_is_no_mistake() {
    let mut document = one(&["Start -> a e_0", "a -> a e_1"]);
    document.models[0].start = "e_0".into();
    document.models[0].vertices[0].label.name.clear();
    assert_eq!(findings(document), [""; 0]);
}

#[test]
fn names_ids_and_weights() {
    let changed = |change: fn(&mut fugato_graph::document::Model)| {
        let mut document = one(&["a -> a e_1", "a -> a e_2"]);
        change(&mut document.models[0]);
        document
    };
    only(
        changed(|it| it.vertices[0].label.name.clear()),
        &["vertex a", "cannot be null"],
    );
    only(
        changed(|it| it.vertices[0].label.name = "a\nb".into()),
        &["a\\nb", "white spaces"],
    );
    only(
        changed(|it| it.edges[0].label.name = "a b".into()),
        &["Name of edge"],
    );
    only(
        changed(|it| it.edges[0].label.name.clear()),
        &["unnamed self loop"],
    );
    only(
        changed(|it| it.edges[0].label.id = "e_2".into()),
        &["Id of the edge is not unique: e_2"],
    );
    only(
        changed(|it| it.edges[0].weight = Weight::Chance(2.0)),
        &["between 0 and 1"],
    );
    only(
        changed(|it| it.edges[0].target.clear()),
        &["must have a target"],
    );
    only(
        changed(|it| it.generator = "random(reached_edge(z))".into()),
        &["no edge named"],
    );
}

#[test]
fn scripts() {
    only(
        one(&["a -> b e_1 / n = = 1", "b -> a e_2"]),
        &["edge e_1: action `n = = 1`"],
    );
    only(one(&["/ n = 0", "a -> a e_1 [(n = 1) > 0]"]), &["assigns"]);
    only(
        one(&["a -> a e_1 / global.n++"]),
        &["global.n is never set"],
    );
    only(
        one(&["/ n = 0", "a -> a e_1 / n++", "a -> a e_2 [n < 5 || typo]"]),
        &["typo is not defined (n = 5)"],
    );
    only(
        one(&["/ n = m", "a -> a e_1"]),
        &["model M: action `n = m`"],
    );
}

#[test]
fn guards_that_never_open() {
    only(
        one(&["/ on = false", "a -> a e_1", "a -> a e_2 [on]"]),
        &["edge e_2: no route opens"],
    );
}

#[test]
fn traps() {
    only(
        one(&["a -> a e_1", "a -> b e_2", "b -> b e_3"]),
        &["vertex b", "trap"],
    );
    let dead_end = one(&["a -> a e_1", "a -> b e_2"]);
    only(dead_end.clone(), &["vertex b", "no edge leaves it"]);
    let findings = findings(dead_end.with_generator("random(edge_coverage(100))"));
    assert_has(
        &findings[1],
        &["The model has one cul-de-sacs", "might not work"],
    );
}

#[test]
fn a_model_that_no_jump_reaches_sees_what_earlier_ones_set() {
    let project = |action: &str| {
        let first = [
            "/ global.n = 0",
            "a -> b e_On",
            &format!("b -> a e_Set / {action}"),
        ];
        let second = ["c -> c e_Use [global.n == 1]", "c -> c e_Stay"];
        let mut models = vec![
            crate::support::model("A", &first),
            crate::support::model("B", &second),
        ];
        (models[0].start, models[1].start) = ("a".into(), "c".into());
        crate::support::generated::document(models)
    };
    assert_eq!(findings(project("global.n = 1")), [""; 0]);
    only(project("global.n = 2"), &["e_Use", "no route opens"]);

    let graph = crate::support::with(&project("global.n = 1"), "postman(edge_coverage(100))");
    graph.walker(1).unwrap().for_each(|step| _ = step.unwrap());
    let error = graph.suite("edge_coverage(100)").unwrap_err().to_string();
    assert_has(&error, &["e_Use", "cannot use what other models set"]);
}
