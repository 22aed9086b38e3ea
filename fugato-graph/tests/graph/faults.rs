//! Situations that go wrong in GraphWalker, each with what its users want instead.

use crate::support::generated::{document, graph, plain, ring};
use crate::support::{ALL, assert_has, failure, findings, model, one, walk, with};
use fugato_graph::document::Weight;
use fugato_graph::{Document, Graph, Options, Strategy};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

const GENERATORS: [&str; 3] = [
    "random(edge_coverage(100))",
    "quick_random(edge_coverage(100))",
    "postman(edge_coverage(100))",
];

fn count(steps: &[String], name: &str) -> usize {
    steps.iter().filter(|step| *step == name).count()
}

fn door() -> Document {
    one(&[
        "-> hall e_Init / key = false",
        "hall -> room e_Enter [key]",
        "room -> hall e_Leave / key = false",
        "hall -> shed e_Out",
        "shed -> hall e_In",
        "shed -> shed e_Key / key = !key",
    ])
}

#[test]
fn an_unreachable_edge_is_named_at_once() {
    let island = one(&["a -> a e_1", "b -> a e_Island"]);
    let shut = one(&[
        "/ n = 0",
        "a -> a e_Count / n++",
        "a -> b e_Shut [n < 0]",
        "b -> a e_Behind",
    ]);
    for generator in GENERATORS {
        assert_has(
            &failure(&island, generator, 1),
            &["edge e_Island: it is unreachable"],
        );
        let parts = [
            "edge e_Shut: no route opens its guard `n < 0`",
            "edge e_Behind: it lies behind edge e_Shut",
        ];
        assert_has(&failure(&shut, generator, 1), &parts);
    }
}

#[test]
fn a_part_with_no_way_back_is_left_for_last() {
    let document = one(&[
        "a -> pit e_Fall",
        "pit -> pit e_Circle",
        "a -> b e_1",
        "b -> a e_2",
        "b -> b e_3",
    ]);
    for (generator, seed) in GENERATORS
        .into_iter()
        .flat_map(|it| (0..20).map(move |seed| (it, seed)))
    {
        let steps = walk(&document, generator, seed).unwrap();
        assert!(steps.ends_with(&["e_Fall", "pit", "e_Circle", "pit"].map(String::from)));
    }
}

#[test]
fn a_used_up_counter_is_planned_for_or_reported() {
    let document = one(&[
        "/ n = 0",
        "a -> b e_Add [n < 2] / n++",
        "b -> a e_1",
        "b -> a e_2",
        "a -> a e_Idle",
    ]);
    assert_eq!(
        count(&walk(&document, GENERATORS[2], 1).unwrap(), "e_Add"),
        2
    );
    let errors =
        Vec::from_iter((0..20).filter_map(|seed| walk(&document, GENERATORS[0], seed).err()));
    assert!((1..20).contains(&errors.len()));
    assert_has(
        &errors[0].to_string(),
        &["behind edge e_Add", "`n < 2` (n = 2)"],
    );
}

#[test]
fn quick_random_and_a_star_open_guards() {
    for seed in 0..20 {
        assert_eq!(
            count(&walk(&door(), GENERATORS[1], seed).unwrap(), "e_Leave"),
            1
        );
    }
    let steps = walk(&door(), "a_star(reached_vertex(room))", 1).unwrap();
    assert_eq!(
        steps.join(" "),
        "e_Init hall e_Out shed e_Key shed e_In hall e_Enter room"
    );
}

#[test]
fn the_shortest_covering_walk_respects_guards() {
    assert_eq!(walk(&door(), GENERATORS[2], 1).unwrap().len(), 2 * 6);
}

#[test]
fn shortest_all_paths_takes_any_model() {
    let document = one(&[
        "/ on = false",
        "a -> b e_1 [on]",
        "a -> b e_2 / on = true",
        "a -> b e_3",
        "b -> a e_4",
    ]);
    let steps = walk(&document, "shortest_all_paths(edge_coverage(100))", 1).unwrap();
    assert_eq!(steps.len(), 1 + 2 * 5);
}

#[test]
fn planning_and_conditions_see_across_shared_states() {
    let document = document(vec![
        model(
            "A",
            &[
                "-> a e_0 / global.key = false",
                "a = S",
                "a -> goal e_Win [global.key]",
            ],
        ),
        model("B", &["b = S", "b -> b e_Key / global.key = true"]),
    ]);
    for generator in ["a_star(reached_vertex(goal))", GENERATORS[2]] {
        assert_eq!(
            walk(&document, generator, 1).unwrap().join(" "),
            "e_0 a b e_Key b a e_Win goal"
        );
    }
}

#[test]
fn jumps_are_useful_or_an_error() {
    let mut models = vec![model("A", &["-> a e_0", "a = S"]), model("B", &["b = S"])];
    assert_has(
        &failure(&document(models.clone()), "random(length(50))", 1),
        &["cannot go on"],
    );
    models.push(model("C", &["c = S", "c -> c e_1"]));
    let steps = walk(&document(models), "random(length(500))", 1).unwrap();
    assert_eq!((count(&steps, "a"), count(&steps, "b")), (1, 1));
}

#[test]
fn a_jump_does_not_land_where_all_guards_are_false() {
    let document = document(vec![
        model("A", &["-> a e_0", "a = S", "a -> a e_Shut [false]"]),
        model("B", &["b = S", "b -> b e_Closed [false]"]),
        model("C", &["c = S", "c -> c e_Open"]),
    ]);
    for seed in 0..20 {
        assert!(
            count(
                &walk(&document, "random(length(50))", seed).unwrap(),
                "e_Open"
            ) > 20
        );
    }
}

#[test]
fn identical_vertices_of_two_models_are_two() {
    let document = document(vec![
        model("A", &["v = S", "v -> v e"]),
        model("B", &["v = S", "v -> v e"]),
    ]);
    assert_eq!(
        walk(&document, GENERATORS[2], 1).unwrap(),
        ["v", "e", "v", "v", "e", "v"]
    );
    walk(&document, GENERATORS[0], 1).unwrap();
}

#[test]
fn a_start_element_excuses_the_start_edge() {
    let document = one(&["-> a e_Init", "a -> b e_1", "b -> a e_2"]).with_generator(GENERATORS[0]);
    let mut options = Options::default();
    options.start = Some("b".into());
    let graph = Graph::new(&[document], &options).unwrap();
    let steps = Vec::from_iter(graph.walker(1).unwrap().map(|step| step.unwrap().name()));
    assert_eq!(steps, ["b", "e_2", "a", "e_1", "b"]);
}

#[test]
fn a_vertex_with_no_way_in_is_unreachable() {
    let document = one(&["a -> a e_1", "lost"]);
    assert_has(
        &failure(&document, "random(reached_vertex(lost))", 1),
        &["vertex lost: it is unreachable"],
    );
    assert_has(&findings(&document), &["vertex lost: it is unreachable"]);
}

#[test]
fn and_binds_tighter_than_or() {
    let length = |condition| {
        walk(&door(), &format!("random({condition})"), 1)
            .unwrap()
            .len()
    };
    assert_eq!(length("length(2) and length(40) or length(20)"), 20);
    assert_eq!(length("length(10) or length(2) and length(40)"), 10);
    assert_eq!(length("(length(10) or length(2)) and length(40)"), 40);
}

#[test]
fn a_misspelt_condition_is_an_error_with_its_position() {
    let error = "random(length(5) or lenght(9))"
        .parse::<Strategy>()
        .unwrap_err();
    assert_has(&error.to_string(), &["lenght", "21"]);
}

#[test]
fn each_stage_starts_where_the_last_ended() {
    let generator =
        "a_star(reached_vertex(shed)) a_star(reached_vertex(room)) a_star(reached_vertex(shed))";
    let steps = walk(&door(), generator, 1).unwrap();
    assert_eq!(
        steps[3..].join(" "),
        "shed e_Key shed e_In hall e_Enter room e_Leave hall e_Out shed"
    );
}

#[test]
fn weights_that_do_not_sum_to_one_are_scaled() {
    for scale in [0.1, 0.3] {
        let mut document = one(&["a -> a e_1", "a -> a e_2"]);
        document.models[0].edges[0].weight = Weight::Chance(scale);
        document.models[0].edges[1].weight = Weight::Chance(3.0 * scale);
        let steps = walk(&document, "weighted_random(length(4000))", 1).unwrap();
        assert!((440..560).contains(&count(&steps, "e_1")));
    }
}

#[test]
fn a_weight_can_switch_an_edge_off() {
    let mut document = one(&["a -> a e_Off", "a -> a e_On"]);
    document.models[0].edges[0].weight = Weight::Never;
    let steps = walk(
        &document,
        "weighted_random(length(400) and edge_coverage(100))",
        1,
    )
    .unwrap();
    assert_eq!((count(&steps, "e_Off"), count(&steps, "e_On")), (0, 200));
}

#[test]
fn global_is_an_ordinary_shared_object() {
    let graph = with(
        &one(&["-> a e_0 / x = 2; global.x = x + 1; y = global.x"]),
        GENERATORS[0],
    );
    let mut walker = graph.walker(1).unwrap();
    walker.step().unwrap();
    let variables = walker.variables(walker.model()).into_iter();
    let variables = Vec::from_iter(variables.map(|(name, value)| format!("{name}={value}")));
    assert_eq!(variables, ["x=2", "y=3", "global.x=3"]);
}

#[test]
fn restart_resets_everything() {
    let graph = with(&door(), GENERATORS[0]);
    let mut walker = graph.walker(3).unwrap();
    walker.restart().unwrap();
    let first = Vec::from_iter(walker.by_ref().map(Result::unwrap));
    walker.run("extra = 1; global.extra = 1").unwrap();
    walker.restart().unwrap();
    assert_eq!(
        (walker.variables(walker.model()), walker.visits(first[0])),
        (vec![], 0)
    );
    assert_eq!(Vec::from_iter(walker.map(Result::unwrap)), first);
}

#[test]
fn a_past_walk_can_be_taken_again() {
    let graph = with(&door(), GENERATORS[0]);
    let steps = Vec::from_iter(graph.walker(3).unwrap().map(Result::unwrap));
    let mut again = graph.manual_walker(3).unwrap();
    steps
        .iter()
        .for_each(|&step| again.take_step(step).unwrap());
    let enter = *steps.iter().find(|step| step.name() == "e_Enter").unwrap();
    again.restart().unwrap();
    assert_has(
        &again.take_step(enter).unwrap_err().to_string(),
        &["cannot start there"],
    );
    steps[..2]
        .iter()
        .for_each(|&step| again.take_step(step).unwrap());
    assert_has(
        &again.take_step(enter).unwrap_err().to_string(),
        &["`key` (key = false) is false"],
    );
}

#[test]
fn check_runs_scripts_and_accepts_what_editors_write() {
    let mut document = door();
    document.models[0].vertices[0]
        .label
        .requirements
        .push(String::new());
    assert_eq!(findings(&document), "");
    let unset = one(&[
        "a -> b e_Set / y = 0",
        "a -> b e_Skip",
        "b -> a e_Read / y += 1",
    ]);
    assert_has(
        &findings(&unset),
        &["edge e_Read: action `y += 1`", "y is not defined"],
    );
}

#[test]
fn dependencies_survive_the_removal_of_blocked_elements() {
    let mut document = one(&[
        "-> a e_0",
        "a -> a e_Low",
        "a -> a e_High",
        "a -> a e_Blocked",
    ]);
    for (edge, dependency) in document.models[0].edges.iter_mut().zip([100, 10, 90, 90]) {
        edge.dependency = dependency;
    }
    document.models[0].edges[3]
        .label
        .properties
        .insert("blocked".into(), true.into());
    let steps = walk(&document, "postman(dependency_edge_coverage(80))", 1).unwrap();
    assert_eq!(steps, ["e_0", "a", "e_High", "a"]);
}

#[test]
fn an_error_names_the_model_element_script_and_values() {
    let error = failure(
        &one(&["-> a e_0 / n = 4", "a -> a e_1 [n > limit]"]),
        GENERATORS[0],
        1,
    );
    assert_eq!(
        error,
        "generated: model M: edge e_1: guard `n > limit`: limit is not defined (n = 4)"
    );
}

/// A table of all distances would take hours, and gigabytes.
#[test]
fn a_large_model_needs_no_table_to_start() {
    let large = document(vec![ring(
        &mut Xoshiro256PlusPlus::seed_from_u64(1),
        30_000,
        60_000,
    )]);
    let graph = with(
        &large,
        "a_star(reached_vertex(v20000)) quick_random(length(300))",
    );
    assert!(
        graph
            .walker(1)
            .unwrap()
            .map(Result::unwrap)
            .any(|step| step.name() == "v20000")
    );
}

#[test]
fn a_random_walk_that_chance_would_never_finish_ends() {
    let lock = document(vec![plain(
        61,
        (0..60).flat_map(|at| [(at, at + 1), (at + 1, 0)]),
    )]);
    assert!(count(&walk(&lock, GENERATORS[0], 1).unwrap(), "v60") > 0);
    assert_eq!(graph(&lock).suite(ALL).unwrap().len(), 1);
}
