//! Generators and stop conditions.

use std::collections::BTreeSet;

use crate::support::generated::{application, document, graph};
use crate::support::{ALL, assert_has, failure, model, one, walk, with};
use fugato_graph::document::Weight;
use fugato_graph::{Document, Graph, Options};

const COVERING: [&str; 5] = [
    "random",
    "weighted_random",
    "quick_random",
    "shortest_all_paths",
    "postman",
];

fn square() -> Document {
    one(&[
        "a -> b e_1",
        "b -> c e_2",
        "c -> d e_3",
        "d -> a e_4",
        "a -> c e_5",
    ])
}

fn edges(steps: &[String]) -> BTreeSet<&str> {
    steps
        .iter()
        .map(String::as_str)
        .filter(|it| it.starts_with("e_"))
        .collect()
}

#[test]
fn a_seed_repeats_its_walk() {
    let walk = |seed| walk(&square(), "random(length(100))", seed).unwrap();
    assert_eq!(walk(1), walk(1));
    assert_ne!(walk(1), walk(2));
}

#[test]
fn a_walk_stops_as_soon_as_its_condition_holds() {
    for (generator, seed) in COVERING
        .into_iter()
        .flat_map(|it| (0..10).map(move |seed| (it, seed)))
    {
        for (percent, wanted) in [(100, 5), (41, 3), (40, 2), (0, 1)] {
            let steps = walk(
                &square(),
                &format!("{generator}(edge_coverage({percent}))"),
                seed,
            )
            .unwrap();
            assert_eq!(edges(&steps).len(), wanted);
            assert_eq!(edges(&steps[..steps.len() - 2]).len(), wanted - 1);
        }
    }
}

#[test]
fn length_counts_vertices_and_edges_and_ends_on_a_vertex() {
    let length = |generator| walk(&square(), generator, 1).unwrap().len();
    assert_eq!(length("random(length(4))"), 5);
    assert_eq!(length("random(length(0))"), 1);
    assert_eq!(length("quick_random(length(101))"), 101);
    assert_eq!(length("postman(edge_coverage(100) and length(51))"), 51);
    assert_eq!(length("random(length(9) or never)"), 9);
    assert_eq!(length("random(time_duration(0))"), 1);
}

#[test]
fn a_timed_walk_lasts_its_time() {
    let (graph, start) = (
        with(&square(), "random(time_duration(1))"),
        std::time::Instant::now(),
    );
    assert!(graph.walker(1).unwrap().all(|step| step.is_ok()));
    assert!(start.elapsed().as_secs() >= 1);
}

#[test]
fn reached_edge_ends_on_the_edge() {
    assert_eq!(
        walk(&square(), "a_star(reached_edge(e_3))", 1).unwrap(),
        ["a", "e_5", "c", "e_3"]
    );
}

#[test]
fn a_tag_on_two_elements_is_one_requirement() {
    let mut document = square();
    document.models[0].edges[0].label.requirements = vec!["R1".into(), String::new()];
    document.models[0].edges[3].label.requirements = vec!["R1".into()];
    document.models[0].vertices[2].label.requirements = vec!["R2".into()];
    let steps = walk(&document, "postman(requirement_coverage(100))", 1).unwrap();
    assert_eq!(steps, ["a", "e_1", "b", "e_2", "c"]);
    assert_eq!(
        walk(&square(), "random(requirement_coverage(100))", 1).unwrap(),
        ["a"]
    );
}

#[test]
fn a_condition_that_names_nothing_is_an_error() {
    let error = |generator| failure(&square(), generator, 1);
    assert_has(
        &error("random(reached_vertex(z))"),
        &["model M", "no vertex named \"z\""],
    );
    assert_has(
        &error("random(reached_shared_state(S))"),
        &["no shared state"],
    );
    assert_has(
        &error("random(dependency_edge_coverage(5))"),
        &["no edge with a dependency"],
    );
    assert_has(
        &error("predefined_path(predefined_path)"),
        &["predefinedPathEdgeIds"],
    );
    assert_has(&error(""), &["no generator"]);
}

#[test]
fn a_predefined_path_is_followed_or_refused() {
    let follow = |path: &[&str]| {
        let mut document = one(&[
            "-> a e_0 / open = false",
            "a -> b e_1",
            "b -> a e_2",
            "a -> a e_3 [open]",
        ]);
        document.models[0].predefined_path = path.iter().map(|&it| it.into()).collect();
        walk(&document, "predefined_path(predefined_path)", 1).map_err(|it| it.to_string())
    };
    assert_eq!(follow(&["e_1", "e_2", "e_1"]).unwrap().len(), 8);
    assert_eq!(follow(&["e_0", "e_1"]).unwrap(), ["e_0", "a", "e_1", "b"]);
    assert_has(
        &follow(&["e_1", "e_1"]).unwrap_err(),
        &["number 2", "does not leave vertex b"],
    );
    assert_has(
        &follow(&["e_3"]).unwrap_err(),
        &["`open` (open = false) is false"],
    );
}

#[test]
fn weights_are_probabilities_and_others_share_the_rest() {
    let mut document = one(&["a -> a e_1", "a -> a e_2", "a -> a e_3"]);
    document.models[0].edges[0].weight = Weight::Chance(0.8);
    let steps = walk(&document, "weighted_random(length(8000))", 1).unwrap();
    let count = |name| steps.iter().filter(|it| *it == name).count();
    assert!((3100..3300).contains(&count("e_1")) && (330..470).contains(&count("e_2")));
}

#[test]
fn vertex_actions_run_before_the_guards() {
    let document = one(&[
        "/ n = 0",
        "a / n++",
        "a -> a e_Again [n < 3]",
        "a -> b e_Out [n >= 3]",
    ]);
    assert_eq!(
        walk(&document, "random(reached_vertex(b))", 1)
            .unwrap()
            .len(),
        7
    );
}

#[test]
fn a_dead_end_names_the_false_guards() {
    let error = failure(
        &one(&["-> a e_0 / n = 2", "a -> a e_1 [n > 2]"]),
        "random(length(9))",
        1,
    );
    assert_has(
        &error,
        &[
            "vertex a",
            "cannot go on",
            "edge e_1: guard `n > 2` (n = 2) is false",
        ],
    );
}

#[test]
fn each_model_keeps_its_own_generator() {
    let mut models = vec![
        model("A", &["-> a e_0", "a = S", "a -> a e_1", "a -> a e_2"]),
        model("B", &["b = S", "b -> c e_3", "c -> b e_4", "c -> c e_5"]),
    ];
    models[0].generator = format!("random({ALL})");
    models[1].generator = "a_star(reached_edge(e_5))".into();
    let graph = graph(&document(models));
    for seed in 0..20 {
        let steps = Vec::from_iter(
            graph
                .walker(seed)
                .unwrap()
                .map(|it| it.unwrap().name().to_owned()),
        );
        assert!(
            edges(&steps).is_superset(&["e_1", "e_2", "e_5"].into()),
            "{steps:?}"
        );
    }
}

#[test]
fn every_generator_covers_an_application() {
    let document = application(200);
    for generator in ["random", "quick_random"] {
        let graph = with(&document, &format!("{generator}({ALL})"));
        let steps = graph.walker(1).unwrap().map(Result::unwrap);
        assert_eq!(crate::support::referee::replay(&document, steps).len(), 300);
    }
}

#[test]
fn a_script_from_outside_changes_the_plan() {
    let document = one(&[
        "-> a e_0 / open = true",
        "a -> b e_Door [open]",
        "a -> a e_Unlock / open = true",
    ]);
    let graph = with(&document, "a_star(reached_vertex(b))");
    let mut walker = graph.walker(1).unwrap();
    walker.nth(1);
    assert_eq!(walker.peek().unwrap().unwrap().name(), "e_Door");
    walker.run("open = false; note = 'x'").unwrap();
    assert_has(
        &walker
            .run("open = true; nothing()")
            .unwrap_err()
            .to_string(),
        &["nothing"],
    );
    assert_eq!(
        walker.variables(walker.model()),
        [("open".into(), "false".into()), ("note".into(), "x".into())]
    );
    assert_eq!(
        Vec::from_iter(walker.map(|it| it.unwrap().name())),
        ["e_Unlock", "a", "e_Door", "b"]
    );
}

#[test]
fn a_model_that_cannot_be_walked_is_refused() {
    let error = |change: fn(&mut Document)| {
        let mut document = square();
        change(&mut document);
        Graph::new(&[document], &Options::default())
            .unwrap_err()
            .to_string()
    };
    assert_has(
        &error(|it| it.models[0].edges[1].target = "z".into()),
        &["generated: model M: edge e_2", "target"],
    );
    assert_has(
        &error(|it| it.models[0].start = "z".into()),
        &["startElementId is \"z\""],
    );
    assert_has(
        &error(|it| it.models[0].vertices[1].label.id = "a".into()),
        &["not unique"],
    );
    assert_has(
        &error(|it| it.models[0].predefined_path = vec!["z".into()]),
        &["\"z\""],
    );
    assert_has(&error(|it| it.models.clear()), &["no vertices"]);
}

#[test]
fn a_wrong_generator_matters_only_to_a_walk_by_it() {
    for generator in [
        "myPlugin(edge_coverage(100))",
        "random(myCondition(3))",
        "random(",
    ] {
        let graph = with(&square(), generator);
        assert!(graph.tour(ALL).unwrap().edges() > 0);
        let errors = [graph.walker(1).err(), graph.suite_for_generators(1).err()];
        for error in errors {
            assert_has(&error.unwrap().to_string(), &["model M", generator]);
        }
    }
}
