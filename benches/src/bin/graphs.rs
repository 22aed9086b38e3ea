//! Times walks and plans of graph models.
//!
//! `graphs [FOLDER]`, where the folder has GraphWalker's own JSON files.

#[path = "../../../fugato-graph/tests/graph/support/generated.rs"]
mod generated;

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use fugato_graph::Document;
use fugato_graph::document::Model;
use generated::{application, document, graph, guard_free_bound, plain, planted, ring};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const ALL: &str = "edge_coverage(100)";

fn timed<T>(task: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (task(), start.elapsed().as_secs_f64())
}

fn files(folder: &Path) {
    println!(
        "| file | `random` | `quick_random` | stuck | `postman` | load and plan | random steps a second |"
    );
    for name in ["Login", "UC01", "PetClinic", "SuperLarge"] {
        let read = || Document::read(folder.join(format!("{name}.json"))).unwrap();
        let median = |generator: &str| {
            let graph = graph(&read().with_generator(&format!("{generator}({ALL})")));
            let edges = |seed| {
                let steps = graph.walker(seed).ok()?;
                steps
                    .map(|step| Some(usize::from(step.ok()?.is_edge())))
                    .sum()
            };
            let mut lengths: Vec<usize> = (0..101).filter_map(edges).collect();
            lengths.sort_unstable();
            (lengths[lengths.len() / 2], 101 - lengths.len())
        };
        let (random, quick) = (median("random"), median("quick_random"));
        let (tour, seconds) = timed(|| graph(&read()).tour(ALL).unwrap().edges());
        let endless = graph(&read().with_generator("random(never)"));
        let steps = endless.walker(1).unwrap().take(10_000_000);
        let (steps, walking) = timed(|| steps.filter(|step| black_box(step).is_ok()).count());
        println!(
            "| {name} | {} | {} | {} and {} | {tour} | {:.1} ms | {:.0} million |",
            random.0,
            quick.0,
            random.1,
            quick.1,
            seconds * 1e3,
            steps as f64 / walking / 1e6
        );
    }
}

fn guarded(name: &str, make: impl Fn(u64) -> Document) {
    let (mut ratios, mut slowest, mut incomplete) = (Vec::new(), 0.0_f64, 0);
    for seed in 1000..1050 {
        let document = make(seed);
        let (tour, seconds) = timed(|| graph(&document).tour(ALL));
        slowest = slowest.max(seconds);
        match tour {
            Ok(tour) => ratios.push(tour.edges() as f64 / guard_free_bound(&document) as f64),
            Err(_) => incomplete += 1,
        }
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    println!("| {name} | {incomplete} | {mean:.2} | {worst:.2} | {slowest:.2} s |");
}

fn large_shapes() -> Vec<(&'static str, Model)> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let side = 170;
    let grid = (0..side * side).flat_map(|at| {
        let (right, down) = (
            at / side * side + (at + 1) % side,
            (at + side) % (side * side),
        );
        [(at, right), (at, down), (right, at), (down, at)]
    });
    let grid = Vec::from_iter(
        grid.enumerate()
            .filter(|it| it.0 % 4 < 2 || random.random_range(0..4) > 0),
    );
    let line = (0..40_000).flat_map(|at| [(at, at + 1), (at + 1, at)]);
    let local = (0..20_000)
        .map(|_| random.random_range(0..39_990))
        .map(|at| (at, at + 2 + at % 7));
    let line = Vec::from_iter(line.chain(local));
    let tree = (1..60_000).map(|at| ((at - 1) / 3, at));
    let tree = tree.chain((20_000..60_000).map(|leaf| (leaf, 0)));
    vec![
        ("sparse ring", ring(random, 50_000, 100_000)),
        ("dense ring", ring(random, 5_000, 100_000)),
        ("grid", plain(side * side, grid.into_iter().map(|it| it.1))),
        ("line", plain(40_001, line)),
        ("tree", plain(60_000, tree)),
    ]
}

fn main() {
    if let Some(folder) = std::env::args_os().nth(1) {
        files(folder.as_ref());
    }
    println!(
        "\n| 20 models with 60 guards | incomplete of 50 | mean over the bound | worst | slowest |"
    );
    guarded("application", application);
    guarded("planted", |seed| planted(seed).0);
    println!("\n| guard-free | edges | tour | time |");
    for (name, model) in large_shapes() {
        let (edges, document) = (model.edges.len(), document(vec![model]));
        let (tour, seconds) = timed(|| graph(&document).tour(ALL).unwrap().edges());
        println!("| {name} | {edges} | {tour} | {seconds:.2} s |");
    }
}
