//! The language of generator strings.

use fugato_graph::{Error, Strategy};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

fn canonical(text: &str) -> String {
    text.parse::<Strategy>().unwrap().to_string()
}

fn complaint(text: &str) -> String {
    match text.parse::<Strategy>() {
        Err(Error::Generator(message)) => message,
        other => panic!("{text:?} gave {other:?}"),
    }
}

#[test]
fn takes_every_spelling_of_a_name() {
    for (written, meant) in [
        (
            "RandomPath(EdgeCoverage(100))",
            "random(edge_coverage(100))",
        ),
        ("WeightedRandomPath(NEVER)", "weighted_random(never)"),
        (
            "quickrandom(vertexcoverage(0))",
            "quick_random(vertex_coverage(0))",
        ),
        ("QuickRandomPath(Length(007))", "quick_random(length(7))"),
        (
            "AStarPath(ReachedVertex(v_A))",
            "a_star(reached_vertex(v_A))",
        ),
        (
            "ShortestAllPaths(TimeDuration(0.5))",
            "shortest_all_paths(time_duration(0.5))",
        ),
        (
            "PredefinedPath(PredefinedPath)",
            "predefined_path(predefined_path)",
        ),
        (
            "POSTMAN(RequirementCoverage(50))",
            "postman(requirement_coverage(50))",
        ),
        ("NewYorkStreetSweeper( )", "new_york_street_sweeper()"),
        (
            "random(DependencyEdgeCoverage(80))",
            "random(dependency_edge_coverage(80))",
        ),
        (
            "random(ReachedSharedState(क्षेत्र))",
            "random(reached_shared_state(क्षेत्र))",
        ),
        ("random(ReachedEdge(é.b-1))", "random(reached_edge(é.b-1))"),
        ("random(reached_edge(and))", "random(reached_edge(and))"),
    ] {
        assert_eq!(canonical(written), meant);
        assert_eq!(canonical(meant), meant);
    }
}

#[test]
fn stages_may_be_separated_and_ended() {
    for separator in ["", " ", "\n\t", ", ", ";"] {
        let text = format!("random(length(1)){separator}random(never){separator}");
        assert_eq!(canonical(&text), "random(length(1)) random(never)");
    }
}

#[test]
fn and_binds_tighter_than_or() {
    assert_eq!(
        canonical("random(length(1) or length(2) and length(3) || length(4))"),
        "random(length(1) or (length(2) and length(3)) or length(4))"
    );
}

#[test]
fn a_misspelt_condition_in_a_list_is_an_error_with_its_position() {
    assert_eq!(
        complaint("random(reached_edge(é) or edge_covrage(100))"),
        "generator \"random(reached_edge(é) or edge_covrage(100))\", column 27: \
         unknown stop condition `edge_covrage`; did you mean `edge_coverage`?"
    );
}

#[test]
fn mistakes_have_a_column_and_a_cause() {
    for (text, expected) in [
        ("", "1: expected a generator, found the end"),
        (
            "radnom(never)",
            "1: unknown generator `radnom`; did you mean `random`?",
        ),
        (
            "tour(never)",
            "1: unknown generator `tour`; the generators are random, ",
        ),
        ("random", "7: expected `(`"),
        ("random()", "8: expected a stop condition, found `)`"),
        (
            "random(never",
            "13: expected `and`, `or` or `)`, found the end",
        ),
        ("random(never))", "14: expected a generator, found `)`"),
        (
            "random(never())",
            "13: this condition is written without brackets",
        ),
        (
            "random(never, never)",
            "13: expected `and`, `or` or `)`, found `,`",
        ),
        (
            "random(never & never)",
            "14: expected `and`, `or` or `)`, found `&`",
        ),
        ("random(never);;", "15: expected a generator, found `;`"),
        (
            "random(edge_coverage)",
            "21: expected `(` and a whole percentage",
        ),
        (
            "random(edge_coverage(101))",
            "22: expected a whole percentage from 0 to 100",
        ),
        ("random(length(-1))", "15: expected a whole number of steps"),
        (
            "random(length(99999999999999999999))",
            "15: expected a whole number",
        ),
        (
            "random(time_duration(inf))",
            "22: expected a number of seconds",
        ),
        ("random(reached_edge(\"e\"))", "21: expected a name"),
        (
            "postman(length(5) or never)",
            "9: `postman` needs something to head for",
        ),
        ("a_star(never)", "8: `a_star` needs something to head for"),
        (
            "random(never or predefined_path)",
            "17: `predefined_path` can only stop",
        ),
        ("new_york_street_sweeper(never)", "25: expected `)`, since"),
    ] {
        let message = complaint(text);
        assert!(message.contains(&format!("column {expected}")), "{message}");
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("random({}never{})", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(canonical(&nested(64)), "random(never)");
    assert!(complaint(&nested(100_000)).ends_with("column 72: more than 64 nested brackets"));
    assert!(complaint(&nested(100_000)).len() < 1000);
}

/// A random condition: with only the brackets that precedence needs, and canonically.
fn condition(rng: &mut Xoshiro256PlusPlus, depth: u32, and: bool) -> (String, String) {
    if depth == 0 || rng.random_range(0..4) == 0 {
        let steps = rng.random::<u8>();
        let name = ["length", "Length", "LEN_GTH "][rng.random_range(0..3)];
        return (format!("{name}({steps})"), format!("length({steps})"));
    }
    let (mut loose, mut exact) = (Vec::new(), Vec::new());
    for _ in 0..rng.random_range(2..4) {
        let (mut written, mut meant) = condition(rng, depth - 1, !and);
        let compound = meant.contains(' ');
        if compound && and || rng.random_range(0..5) == 0 {
            written = format!("( {written})");
        }
        if compound {
            meant = format!("({meant})");
        }
        loose.push(written);
        exact.push(meant);
    }
    let operators = match and {
        true => [" and ", " AND ", "&&"],
        false => [" or ", " OR ", "||"],
    };
    (
        loose.join(operators[rng.random_range(0..3)]),
        exact.join(operators[0]),
    )
}

#[test]
fn random_conditions_parse_to_the_tree_they_were_written_from() {
    for seed in 0..500 {
        let (written, meant) = condition(
            &mut Xoshiro256PlusPlus::seed_from_u64(seed),
            4,
            seed % 2 == 0,
        );
        let parsed: Strategy = format!("random({written})").parse().unwrap();
        assert_eq!(parsed.to_string(), format!("random({meant})"), "{written}");
        assert_eq!(parsed.to_string().parse(), Ok(parsed));
    }
}

#[test]
fn a_damaged_string_is_refused_or_survives_a_round_trip() {
    let whole = "a_star(reached_edge(é) && (length(30) or never)); random(time_duration(1.5))";
    let (mut rng, mut accepted) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for _ in 0..5000 {
        let mut text: Vec<char> = whole.chars().collect();
        let place = rng.random_range(0..text.len());
        let damage = "()&|,_-.9eé\u{a0}→".chars().choose(&mut rng);
        let damage = if rng.random() { damage } else { None };
        text.splice(place..place + rng.random_range(0..2), damage);
        match String::from_iter(text).parse::<Strategy>() {
            Ok(parsed) => {
                accepted += 1;
                assert_eq!(parsed.to_string().parse(), Ok(parsed));
            }
            Err(error) => assert!(error.to_string().contains(", column "), "{error}"),
        }
    }
    assert!((1000..4000).contains(&accepted), "{accepted}");
}
