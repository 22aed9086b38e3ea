//! Tours and suites, against searches that try everything.

use std::collections::{BTreeSet, HashSet, VecDeque};

use crate::support::generated::{
    application, document, graph, guard_free_bound, plain, planted, ring,
};
use crate::support::{ALL, assert_has, model, one, referee, walk};
use fugato_graph::{Document, Graph, Route};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

type Memory = (bool, u8);
type Goal<'a> = &'a dyn Fn(u32, u32) -> bool;
type Script<T> = (&'static str, fn(Memory) -> T);

const GUARDS: [Script<bool>; 5] = [
    ("f", |(f, _)| f),
    ("!f", |(f, _)| !f),
    ("n == 2", |(_, n)| n == 2),
    ("f && n > 0", |(f, n)| f && n > 0),
    ("n < 1 || f", |(f, n)| n < 1 || f),
];
const ACTIONS: [Script<Memory>; 4] = [
    ("f = true", |(_, n)| (true, n)),
    ("f = !f", |(f, n)| (!f, n)),
    ("n = Math.min(n + 1, 3)", |(f, n)| (f, (n + 1).min(3))),
    ("n = 0; f = false", |_| (false, 0)),
];

/// A small model, which need not be connected.
fn small(seed: u64, has_scripts: bool) -> Document {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (vertices, edges) = (random.random_range(2..6), random.random_range(3..10));
    let mut model = match random.random::<bool>() {
        true => ring(&mut random, vertices, edges.max(vertices)),
        false => plain(
            vertices,
            (0..edges).map(|at| {
                (
                    random.random_range(0..vertices.min(at + 1)),
                    random.random_range(0..vertices),
                )
            }),
        ),
    };
    if !has_scripts {
        return document(vec![model]);
    }
    model.actions.push("f = false; n = 0".into());
    for edge in &mut model.edges {
        edge.guard = GUARDS
            .get(random.random_range(0..14))
            .map_or("", |it| it.0)
            .into();
        edge.label
            .actions
            .extend(ACTIONS.get(random.random_range(0..7)).map(|it| it.0.into()));
    }
    document(vec![model])
}

/// The fewest edges of a walk for which `is_enough(edges, vertices)`, by breadth-first
/// search, and the edges that any walk takes.
fn brute_force(document: &Document, is_enough: impl Fn(u32, u32) -> bool) -> (Option<usize>, u32) {
    let number = |id: &str| id[1..].parse::<u32>().unwrap();
    let mut queue = VecDeque::from([((0, (false, 0), 0, 1), 0)]);
    let (mut seen, mut takeable) = (HashSet::new(), 0);
    while let Some(((at, memory, edges, vertices), length)) = queue.pop_front() {
        takeable |= edges;
        if is_enough(edges, vertices) {
            return (Some(length), takeable);
        }
        for edge in document.models[0]
            .edges
            .iter()
            .filter(|it| number(&it.source) == at)
        {
            let guard = GUARDS.iter().find(|it| it.0 == edge.guard);
            let action = ACTIONS
                .iter()
                .find(|it| it.0 == edge.label.actions.concat());
            let (to, after) = (
                number(&edge.target),
                action.map_or(memory, |it| it.1(memory)),
            );
            let next = (
                to,
                after,
                edges | 1 << number(&edge.label.id),
                vertices | 1 << to,
            );
            if guard.is_none_or(|it| it.1(memory)) && seen.insert(next) {
                queue.push_back((next, length + 1));
            }
        }
    }
    (None, takeable)
}

fn covered(document: &Document, routes: &[Route]) -> usize {
    let each = routes
        .iter()
        .flat_map(|it| referee::replay(document, it.steps()));
    BTreeSet::from_iter(each).len()
}

/// Both checks use each graph, since starting its script engine takes most of the time.
#[test]
fn tours_and_suites_of_small_models_match_brute_force() {
    let (mut feasible, mut several) = (0, 0);
    let scripted = (0..400)
        .filter(|seed| seed % 4 > 0)
        .map(|seed| (seed, true));
    for (seed, has_scripts) in scripted.chain((0..400).step_by(2).map(|seed| (seed, false))) {
        let document = small(seed, has_scripts);
        let graph = graph(&document);
        feasible += assert_tours_are_shortest(&document, &graph, seed);
        several += usize::from(assert_suite_covers_all_it_can(&document, &graph, seed) > 1);
    }
    assert!(feasible > 125, "{feasible}");
    assert!(several > 12, "{several}");
}

/// Returns how many of the tours cover every edge.
fn assert_tours_are_shortest(document: &Document, graph: &Graph, seed: u64) -> usize {
    let (model, mut feasible) = (&document.models[0], 0);
    let (edges, vertices) = (model.edges.len() as u32, model.vertices.len() as u32);
    let goals: [(&str, Goal<'_>); 5] = [
        (ALL, &|taken, _| taken.count_ones() == edges),
        ("edge_coverage(60)", &|taken, _| {
            100 * taken.count_ones() >= 60 * edges
        }),
        ("vertex_coverage(100)", &|_, seen| {
            seen.count_ones() == vertices
        }),
        ("reached_edge(e2)", &|taken, _| taken & 4 > 0),
        (
            "reached_edge(e1) and reached_edge(e2) or vertex_coverage(100)",
            &|taken, seen| taken & 6 == 6 || seen.count_ones() == vertices,
        ),
    ];
    for (condition, is_enough) in goals {
        let tour = graph.tour(condition).ok();
        let length = tour.as_ref().map(Route::edges);
        assert_eq!(
            length,
            brute_force(document, is_enough).0,
            "{condition}, seed {seed}"
        );
        feasible += usize::from(covered(document, tour.as_slice()) == edges as usize);
    }
    feasible
}

/// Returns the number of walks in the suite.
fn assert_suite_covers_all_it_can(document: &Document, graph: &Graph, seed: u64) -> usize {
    let edges = document.models[0].edges.len();
    let (tour, takeable) = brute_force(document, |taken, _| taken.count_ones() as usize == edges);
    let Ok(suite) = graph.suite(ALL) else {
        assert!((takeable.count_ones() as usize) < edges, "seed {seed}");
        return 0;
    };
    assert_eq!(covered(document, &suite), edges, "seed {seed}");
    assert_eq!(
        tour,
        (suite.len() == 1).then(|| suite[0].edges()),
        "seed {seed}"
    );
    suite.len()
}

/// The cheapest way to balance a graph, by cancelling one unit along Bellman-Ford paths.
#[test]
fn a_guard_free_tour_matches_a_plain_flow() {
    for seed in 0..30 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (count, extra) = (random.random_range(10..40), random.random_range(5..70));
        let document = document(vec![ring(&mut random, count, count + extra)]);
        let number = |id: &String| id[1..].parse::<usize>().unwrap();
        let edges = document.models[0].edges.iter();
        let mut arcs =
            Vec::from_iter(edges.map(|it| (number(&it.source), number(&it.target), 1, 0)));
        let (mut excess, mut length) = (vec![0; count + 1], arcs.len() as i32);
        (excess[0], excess[count]) = (1, -1);
        for &(from, to, ..) in &arcs {
            excess[from] -= 1;
            excess[to] += 1;
        }
        arcs.extend((0..count).map(|from| (from, count, 0, 0)));
        while let Some(source) = excess.iter().position(|&it| it > 0) {
            let mut best = vec![(i32::MAX / 2, 0, 0); count + 1];
            best[source].0 = 0;
            for (index, &(from, to, cost, flow)) in
                arcs.iter().enumerate().cycle().take(arcs.len() * count)
            {
                if best[from].0 + cost < best[to].0 {
                    best[to] = (best[from].0 + cost, index, 1);
                }
                if flow > 0 && best[to].0 - cost < best[from].0 {
                    best[from] = (best[to].0 - cost, index, -1);
                }
            }
            let mut node = excess.iter().position(|&it| it < 0).unwrap();
            (excess[source], excess[node]) = (excess[source] - 1, excess[node] + 1);
            length += best[node].0;
            while node != source {
                let (_, index, direction) = best[node];
                arcs[index].3 += direction;
                node = if direction > 0 {
                    arcs[index].0
                } else {
                    arcs[index].1
                };
            }
        }
        let tour = graph(&document).tour(ALL).unwrap();
        assert_eq!(tour.edges(), length as usize, "seed {seed}");
        assert_eq!(covered(&document, &[tour]), count + extra);
    }
}

fn assert_near_the_bound(document: &Document) {
    let tour = graph(document).tour(ALL).unwrap();
    assert!(
        2 * tour.edges() <= 3 * guard_free_bound(document),
        "{}",
        tour.edges()
    );
    assert_eq!(covered(document, &[tour]), 300);
}

#[test]
fn an_application_with_too_many_states_to_list_is_covered() {
    assert_near_the_bound(&application(100));
}

#[test]
fn guards_that_close_for_good_are_passed_in_time() {
    assert_near_the_bound(&planted(100).0);
}

/// Here a counter needs more turns than the guard-free tour makes, before a guard closes.
#[test]
fn a_counter_is_raised_among_guards_that_close_for_good() {
    let text = include_str!("../models/counter.json");
    assert_near_the_bound(&Document::from_json(text, "counter.json").unwrap());
}

#[test]
fn a_guard_of_many_flags_is_opened() {
    let flags = || (0..24).map(|flag| format!("f{flag}"));
    let mut lines = Vec::from_iter(flags().map(|it| format!("a -> a e_{it} / {it} = !{it}")));
    lines.push(format!(
        "/ {} = false",
        Vec::from_iter(flags()).join(" = false; ")
    ));
    lines.push(format!(
        "a -> b e_Open [{}]",
        Vec::from_iter(flags()).join(" && ")
    ));
    let document = one(&Vec::from_iter(lines.iter().map(String::as_str)));
    assert_eq!(
        graph(&document).tour("reached_vertex(b)").unwrap().edges(),
        25
    );
}

#[test]
fn a_counter_is_run_up_to_a_far_bound() {
    let document = one(&[
        "/ n = 0",
        "a -> a e_Up / n += 3",
        "a -> a e_Down / n--",
        "a -> b e_Hit [n == 25 * 8]",
    ]);
    assert_eq!(graph(&document).tour(ALL).unwrap().edges(), 67 + 1 + 1);
}

#[test]
fn guards_on_arrays_and_functions_are_opened() {
    let document = one(&[
        "/ cart = []; function full() { return cart.length >= 3 }",
        "a -> a e_Add / cart.push('book')",
        "a -> b e_Pay [full()] / cart = []",
        "b -> a e_Back",
    ]);
    assert_eq!(graph(&document).tour(ALL).unwrap().edges(), 5);
}

#[test]
fn a_suite_has_the_fewest_walks() {
    let tree = document(vec![plain(13, (1..13).map(|at| ((at - 1) / 3, at)))]);
    let suite = graph(&tree).suite(ALL).unwrap();
    assert_eq!(Vec::from_iter(suite.iter().map(Route::edges)), [2; 9]);
    let error = graph(&tree).tour(ALL).unwrap_err().to_string();
    assert_has(
        &error,
        &["edge_coverage(100) cannot be met", "no single walk"],
    );
}

#[test]
fn a_suite_takes_both_sides_of_a_choice_that_guards_remember() {
    let document = one(&[
        "/ role = ''",
        "a -> b e_Admin [role == ''] / role = 'admin'",
        "a -> b e_Guest [role == ''] / role = 'guest'",
        "b -> a e_Back",
    ]);
    let suite = graph(&document).suite(ALL).unwrap();
    assert_eq!((suite.len(), covered(&document, &suite)), (2, 3));
}

#[test]
fn models_with_starts_of_their_own_get_walks_of_their_own() {
    let document = document(vec![
        model("A", &["-> a e_A", "a -> a e_1"]),
        model("B", &["-> b e_B"]),
    ]);
    let suite = graph(&document).suite(ALL).unwrap();
    assert_eq!(Vec::from_iter(suite.iter().map(Route::edges)), [2, 1]);
    for generator in ["postman", "random", "quick_random"] {
        let steps = walk(&document, &format!("{generator}({ALL})"), 1).unwrap();
        assert_eq!(steps, ["e_A", "a", "e_1", "a", "e_B", "b"]);
    }
}

#[test]
fn the_street_sweeper_comes_home() {
    let document = one(&["a -> b e_1", "b -> c e_2", "c -> a e_3", "a -> c e_4"]);
    let edges = |generator| walk(&document, generator, 1).unwrap().len() / 2;
    assert_eq!(edges("postman(edge_coverage(100))"), 4);
    assert_eq!(edges("new_york_street_sweeper()"), 5);
}

#[test]
fn a_plan_refuses_a_condition_that_is_no_coverage() {
    let error = graph(&one(&["a -> a e"])).tour("length(5)").unwrap_err();
    assert_has(&error.to_string(), &["length(5)", "only meet coverage"]);
}

/// Too large for the exact search, so only the flow can reach the bound.
#[test]
fn models_that_balance_apart_are_joined_by_jumps() {
    let model = |index: usize| {
        let mut model = plain(400, (0..400).map(|at| (at, (at + 1) % 400)));
        model.vertices[200].shared_state = format!("S{index}");
        model.vertices[7].shared_state = format!("S{}", index + 1);
        model
    };
    let document = document((0..5).map(model).collect());
    let tour = graph(&document).tour(ALL).unwrap();
    assert_eq!((tour.edges(), tour.steps().count()), (2000, 1 + 4000 + 8));
}
