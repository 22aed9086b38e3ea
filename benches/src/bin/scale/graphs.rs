//! Graph models under `Check`: random walks, typed commands, and a tour that fails.

#[allow(dead_code, reason = "other binaries use the rest")]
#[path = "../../../../fugato-graph/tests/graph/support/generated.rs"]
mod generated;

use fugato::{Check, Model};
use fugato_graph::{Bound, Charted, Error, Graph, Move};
use generated::{application, document, graph, ring};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::drivers::length;
use crate::{bug_cell, cell};

/// A ring of `EDGES` edges, each named after one of these.
#[derive(Clone, Debug, Model)]
#[model(state = u32)]
enum Meter<const EDGES: usize> {
    #[model(next_state = |total, amount| *total += amount)]
    Add(#[model(args = 1..100)] u32),
    Read,
}

impl<const EDGES: usize> Charted for Meter<EDGES> {
    fn graph() -> Result<Graph, Error> {
        let mut model = ring(&mut Xoshiro256PlusPlus::seed_from_u64(7), EDGES / 3, EDGES);
        for (edge, name) in model.edges.iter_mut().zip(["Add", "Read"].iter().cycle()) {
            edge.label.name = (*name).to_owned();
        }
        Ok(graph(&document(vec![model])))
    }
}

fn bound<const EDGES: usize>() {
    let check = || Check::<Bound<Meter<EDGES>>>::new().seed(1);
    let passing = cell(|| check().cases(100).try_property(|_| true));
    let failing = bug_cell(|| length(check().try_property(|walk| walk.final_state().state < 500)));
    println!("| `Bound`, {EDGES} edges | {passing} | {failing} |");
}

fn walks(name: &str, graph: &Graph) {
    let check = || Check::with(graph.generator()).seed(1);
    let passing = cell(|| check().cases(100).try_property(|_| true));
    let tour = graph.tour("edge_coverage(100)").unwrap().commands();
    // The bug needs two edges that lie far apart in the tour.
    let edge = |tenths: usize| {
        let mut rest = tour.iter().skip(tour.len() * tenths / 10);
        rest.find(|step| !step.name().is_empty()).unwrap().kind()
    };
    let (first, second) = (edge(3), edge(9));
    let passes = |walk: &[Move]| {
        let mut rest = walk.iter().skip_while(|step| step.kind() != first);
        rest.all(|step| step.kind() != second)
    };
    let check = check().given([tour.clone()]);
    let failing = bug_cell(|| length(check.try_property(|walk| passes(walk.as_slice()))));
    println!("| {name} | {passing} | {failing} |");
}

pub fn table() {
    println!("\n| graph | 100 walks | find and shrink |\n| --- | ---: | ---: |");
    for edges in [300, 3000] {
        let model = ring(&mut Xoshiro256PlusPlus::seed_from_u64(7), edges / 3, edges);
        walks(&format!("{edges} edges"), &graph(&document(vec![model])));
    }
    walks("300 edges, 60 guards", &graph(&application(77)));
    bound::<300>();
    bound::<3000>();
}
