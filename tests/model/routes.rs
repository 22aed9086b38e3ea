//! Generating and shrinking the walks of a graph.

use std::collections::HashSet;
use std::time::Instant;

use fugato::{Commands, Generator, Model};
use rand::RngExt;

use crate::support::graph::Rule::{Broken, Earn, Free, Pay, Rare, Rich};
use crate::support::graph::{Go, LOOKS, Place, ROUTES, kinds, random_graph};
use crate::support::{assert_contains, seeded};

#[derive(Clone, Copy, Debug)]
enum Bug {
    Edge(usize),
    Vertex(usize),
    Then(usize, usize),
    BothThen(usize, usize, usize),
    Times(usize, u32),
}

impl Bug {
    /// The system's memory after an edge, or `None` if it fails there.
    fn step(self, graph: &Place, memory: u32, edge: usize) -> Option<u32> {
        let is = |other| u32::from(edge == other);
        let (fails, next) = match self {
            Self::Edge(a) => (edge == a, 0),
            Self::Vertex(vertex) => (graph.edges[edge].to == vertex, 0),
            Self::Then(a, b) => (memory == 1 && edge == b, memory | is(a)),
            Self::BothThen(a, b, c) => (memory == 3 && edge == c, memory | is(a) | is(b) << 1),
            Self::Times(a, times) => (memory + is(a) == times, memory + is(a)),
        };
        (!fails).then_some(next)
    }

    fn fails(self, walk: &Commands<Go>) -> bool {
        let step = |memory, go: &Go| self.step(walk.initial_state(), memory, go.edge);
        walk.iter().try_fold(0, step).is_none()
    }

    /// The length of the shortest failing walk, by trying them all.
    fn shortest(self, graph: &Place) -> usize {
        let mut ends = HashSet::from([(graph.spot, 0)]);
        for length in 1.. {
            for (spot, memory) in std::mem::take(&mut ends) {
                for (edge, next) in graph.moves(spot) {
                    match self.step(graph, memory, edge) {
                        Some(memory) => _ = ends.insert((next, memory)),
                        None => return length,
                    }
                }
            }
        }
        unreachable!()
    }

    /// The shrunk walk, and the executions that it took.
    fn shrink(self, walk: &Commands<Go>) -> (Commands<Go>, usize) {
        assert!(self.fails(walk));
        let mut runs = 0;
        let shrunk = walk.minimize(|candidate| {
            runs += 1;
            self.fails(candidate)
        });
        (shrunk, runs)
    }
}

/// How many of `trials` planted bugs of each sort miss the shortest walk.
fn misses(trials: u64, (fewest, most): (usize, usize), length: usize) -> [u64; 5] {
    std::array::from_fn(|sort| {
        let (mut done, mut missed, mut runs, mut excess) = (0, 0, 0, 0);
        let mut random = seeded(sort as u64);
        while done < trials {
            let size = random.random_range(fewest..=most);
            let graph = random_graph(&mut random, size);
            let [a, b, c] = [(); 3].map(|()| random.random_range(0..graph.edges.len()));
            let bug = [
                Bug::Edge(a),
                Bug::Vertex(a % size),
                Bug::Then(a, b),
                Bug::BothThen(a, b, c),
                Bug::Times(a, 3),
            ][sort];
            let walk = graph
                .generator()
                .length(length..=length)
                .generate(random.random());
            if !bug.fails(&walk) {
                continue;
            }
            let (shrunk, executions) = bug.shrink(&walk);
            let extra = shrunk.len() - bug.shortest(&graph);
            if extra > 0 {
                println!(
                    "  {bug:?} on {size} vertices: {:?} is {extra} too long",
                    kinds(&shrunk)
                );
            }
            (done, runs, excess) = (done + 1, runs + executions, excess + extra);
            missed += u64::from(extra > 0);
        }
        let name = ["edge", "vertex", "a then b", "a and b then c", "thrice"][sort];
        let (shortest, mean) = (trials - missed, runs as f64 / trials as f64);
        println!(
            "{name}: {shortest} of {trials} shortest, {excess} steps over, {mean:.1} executions"
        );
        missed
    })
}

#[test]
fn planted_bugs_shrink_to_the_shortest_walk() {
    assert_eq!(misses(100, (3, 12), 500), [0; 5]);
}

#[test]
#[ignore = "the figures in the manual; run it with --release --nocapture"]
fn rates_over_many_graphs() {
    for (trials, vertices, length) in [(2000, (3, 12), 500), (300, (50, 100), 5000)] {
        println!("{vertices:?} vertices");
        let missed: u64 = misses(trials, vertices, length).iter().sum();
        assert_eq!(missed, 0);
    }
}

/// By how many steps each sort of bug misses the shortest walk, from 100,000.
fn excess_from_a_long_walk(vertices: usize) -> [usize; 3] {
    let graph = random_graph(&mut seeded(1), vertices);
    let walk = graph.generator().length(100_000..=100_000).generate(1);
    // The edge whose first use comes last, so that little can be cut.
    let mut seen = HashSet::new();
    let late = kinds(&walk)
        .into_iter()
        .filter(|&kind| seen.insert(kind))
        .last()
        .unwrap();
    let (early, place) = (walk[30_000].edge, graph.edges[late].to);
    [Bug::Edge(late), Bug::Vertex(place), Bug::Then(early, late)].map(|bug| {
        let (started, routes) = (Instant::now(), ROUTES.get());
        let (shrunk, runs) = bug.shrink(&walk);
        let (time, routes) = (started.elapsed(), ROUTES.get() - routes);
        let (edges, left, least) = (graph.edges.len(), shrunk.len(), bug.shortest(&graph));
        println!("{edges} edges, {bug:?}: {left} for {least}, {runs} executions, {routes} routes, {time:?}");
        assert!(runs < 400 && routes < 3000);
        left - least
    })
}

#[test]
fn a_long_walk_shrinks_in_few_executions() {
    assert_eq!(excess_from_a_long_walk(2000), [0; 3]);
}

#[test]
#[ignore = "the figures in the manual; run it with --release --nocapture"]
fn a_long_walk_of_a_huge_graph() {
    assert!(matches!(excess_from_a_long_walk(40_000), [0, 0, 0..=3]));
}

#[test]
fn routes_reach_where_the_search_of_states_does_not() {
    // A vertex of many edges uses up that search.
    let mut edges = vec![(0, 1, "", Free); 25_000];
    edges.extend(
        [
            (1, 2),
            (1, 3),
            (2, 1),
            (2, 5),
            (3, 4),
            (4, 1),
            (4, 2),
            (5, 1),
        ]
        .map(|(from, to)| (from, to, "", Free)),
    );
    let graph = Place::new(edges);
    let shrunk = |bug: Bug, steps: &[usize]| {
        let kinds = [0]
            .into_iter()
            .chain(steps.iter().map(|step| 25_000 + step));
        let walk = graph.generator().following(kinds, 0).unwrap();
        assert!(walk.len() > bug.shortest(&graph));
        assert_eq!(bug.shrink(&walk).0.len(), bug.shortest(&graph), "{bug:?}");
    };
    shrunk(Bug::Vertex(2), &[1, 4, 6]);
    shrunk(
        Bug::BothThen(25_003, 25_004, 25_000),
        &[0, 3, 7, 1, 4, 5, 0],
    );
}

#[test]
fn a_long_walk_that_cannot_shrink_is_given_up_cheaply() {
    let size = 20_000;
    let ring = Place::new((0..size).map(|from| (from, (from + 1) % size, "", Free)));
    let walk = ring.generator().following(0..size, 0).unwrap();
    let started = Instant::now();
    let (shrunk, runs) = Bug::Edge(size - 1).shrink(&walk);
    println!(
        "{runs} executions, {} routes, {:?}",
        ROUTES.get(),
        started.elapsed()
    );
    assert_eq!((shrunk.len(), runs), (size, 1));
    assert!(ROUTES.get() < 200);
}

#[test]
fn a_command_costs_only_the_kinds_on_offer() {
    let graph = random_graph(&mut seeded(2), 40_000);
    let walk = graph.generator().swarm(true).length(100..=100).generate(0);
    assert!(walk.len() == 100 && LOOKS.get() < 2000, "{}", LOOKS.get());

    let stuck = Place::new([(0, 1, "locked", Rich), (1, 0, "far", Free)]);
    let error = stuck.generator().try_generate(0).unwrap_err().to_string();
    assert!(
        error.ends_with("v0 with 0\n  locked: `run` is false"),
        "{error}"
    );
}

#[test]
fn a_nested_graph_is_asked_only_for_what_it_offers() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Place, init = |_| fugato::fail("no graph"))]
    enum Outer {
        #[model(args = |place, draw| draw.command(place))]
        #[model(next_state = |place, go| go.next_state(place))]
        Inner(Go),
    }
    let generator = Generator::<Outer>::new().starting_from(random_graph(&mut seeded(2), 40_000));
    let walk = generator.length(5..=5).generate(0);
    assert_eq!(walk.minimize(|walk| walk.len() > 1).len(), 2);
    assert!(LOOKS.get() < 40_000, "{}", LOOKS.get());
}

fn shop() -> Place {
    Place::new([
        (0, 1, "browse", Free),
        (0, 2, "toll", Pay),
        (1, 1, "work", Earn),
        (1, 4, "wander", Free),
        (1, 0, "secret", Rare),
        (2, 3, "buy", Pay),
        (2, 0, "jam", Broken),
        (3, 0, "leave", Rich),
        (4, 2, "arrive", Free),
    ])
}

fn steps(walk: &Commands<Go>) -> Vec<(usize, u32)> {
    walk.as_slice()
        .iter()
        .map(|go| (go.edge, go.amount))
        .collect()
}

#[test]
fn arguments_shrink_and_a_bridge_finds_valid_ones() {
    let fails = |walk: &Commands<Go>| walk.iter().any(|go| go.edge == 5 && go.amount > 100);
    let tours = (0..30).map(|seed| shop().generator().following([0, 2, 3, 8, 5], seed).unwrap());
    let failing = Vec::from_iter(tours.filter(fails));
    assert!(failing.len() > 20 && failing[0][4] != failing[1][4]);
    for tour in failing {
        let shrunk = steps(&tour.minimize(fails));
        assert_eq!(shrunk, [(1, 7), (5, 107)]);
    }
}

#[test]
fn only_the_check_of_the_hint_loses_the_failing_command() {
    let graph = random_graph(&mut seeded(3), 10);
    let walk = graph.generator().length(300..=300).generate(0);
    let bug = Bug::Times(walk[20].edge, 3);
    let (last, mut strays) = (graph.edges[walk[20].edge].to, 0);
    assert!(bug.fails(&walk));
    _ = walk.minimize(|walk| {
        strays += usize::from(walk.final_state().spot.0 != last);
        bug.fails(walk)
    });
    assert!(strays <= 1, "{strays}");
}

#[test]
fn a_test_that_judges_only_at_the_end_shrinks_too() {
    for seed in 0..20 {
        let graph = random_graph(&mut seeded(seed), 10);
        let walk = graph.generator().length(300..=300).generate(seed);
        let edge = walk[150].edge;
        let shrunk = walk.minimize(|walk| kinds(walk).contains(&edge));
        assert_eq!(shrunk.len(), Bug::Edge(edge).shortest(&graph));
    }
}

#[test]
fn a_walk_shrinks_where_the_route_may_not_be_taken() {
    let generator = shop().generator().weight("toll", 0).length(60..=60);
    for seed in 0..10 {
        let shrunk = Bug::Edge(5).shrink(&generator.generate(seed)).0;
        assert_eq!(kinds(&shrunk), [0, 3, 8, 5]);
    }
}

#[test]
fn a_written_walk_only_loses_commands() {
    let go = |(edge, amount)| Go { edge, amount };
    let written = [(0, 0), (2, 0), (3, 0), (8, 0), (5, 997)].map(go);
    let shrunk = Bug::Edge(5)
        .shrink(&shop().generator().written(written).unwrap())
        .0;
    assert_eq!(steps(&shrunk), [(0, 0), (3, 0), (8, 0), (5, 997)]);
}

#[test]
fn following_ignores_freq_and_so_does_its_shrinking() {
    let tour = shop()
        .generator()
        .following([0, 2, 4, 0, 2, 4, 1], 0)
        .unwrap();
    assert_eq!(kinds(&tour), [0, 2, 4, 0, 2, 4, 1]);
    assert_eq!(kinds(&Bug::Then(4, 1).shrink(&tour).0), [0, 4, 1]);
}

#[test]
fn following_says_which_kind_does_not_fit() {
    for (kinds, parts) in [
        (
            &[1, 5, 7][..],
            ["command 3, leave (kind 7)", "v3 with 0: `run` is false"],
        ),
        (
            &[0, 5],
            ["command 2, buy (kind 5)", "v1 with 0: it is not offered"],
        ),
        (&[1, 6], ["command 2, jam (kind 6)", "`valid` was false"]),
        (&[99], ["command 1, kind 99", "no such kind"]),
    ] {
        let error = shop().generator().following(kinds.to_vec(), 0).unwrap_err();
        assert_contains(&error.to_string(), &parts);
    }
    let error = Generator::<Go>::new().following([0], 0).unwrap_err();
    assert_contains(&error.to_string(), &["`init` failed: load a graph first"]);
}

#[test]
fn rejections_are_counted_for_any_kind() {
    let rule = |from| if from == 299 { Pay } else { Free };
    let line = Place::new((0..300).map(|from| (from, from + 1, "", rule(from))));
    let walk = line.generator().length(300..=300).generate(1);
    assert!(matches!(walk.rejections(), [(299, 1..)]));
}
