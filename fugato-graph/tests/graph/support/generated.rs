//! Models made from a seed, of the size and kind that users bring.

use fugato_graph::document::{Edge, Label, Model, Vertex};
use fugato_graph::{Document, Graph, Options};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

pub fn label(id: String) -> Label {
    Label {
        name: id.clone(),
        id,
        ..Label::default()
    }
}

/// A model with no scripts that starts at vertex 0.
pub fn plain(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Model {
    let vertex = |index| Vertex {
        label: label(format!("v{index}")),
        ..Vertex::default()
    };
    let edge = |(index, (from, to))| Edge {
        label: label(format!("e{index}")),
        source: format!("v{from}"),
        target: format!("v{to}"),
        ..Edge::default()
    };
    Model {
        vertices: (0..vertices).map(vertex).collect(),
        edges: edges.into_iter().enumerate().map(edge).collect(),
        ..Model::default()
    }
}

/// A ring with random chords.
pub fn ring(random: &mut Xoshiro256PlusPlus, vertices: usize, edges: usize) -> Model {
    let edge = |index| match index < vertices {
        true => (index, (index + 1) % vertices),
        false => (
            random.random_range(0..vertices),
            random.random_range(0..vertices),
        ),
    };
    plain(vertices, (0..edges).map(edge))
}

pub fn document(models: Vec<Model>) -> Document {
    Document {
        origin: "generated".into(),
        models,
        ..Document::default()
    }
}

pub fn graph(document: &Document) -> Graph {
    Graph::new(std::slice::from_ref(document), &Options::default()).unwrap()
}

/// The fewest edges that cover a document if its guards are ignored.
pub fn guard_free_bound(document: &Document) -> usize {
    let mut document = document.clone();
    let edges = document.models.iter_mut().flat_map(|it| &mut it.edges);
    edges.for_each(|edge| edge.guard.clear());
    graph(&document).tour("edge_coverage(100)").unwrap().edges()
}

/// 20 models of 15 edges, joined in a tree, with 40 flags, 20 counters and 8 shared flags.
fn skeleton(random: &mut Xoshiro256PlusPlus) -> Vec<Model> {
    let mut models: Vec<_> = (0..20).map(|_| ring(random, 6, 15)).collect();
    for index in 0..models.len() {
        models[index].name = format!("M{index}");
        models[index].actions = vec!["a = false; b = false; n = 0;".into()];
        if index > 0 {
            let (parent, place) = (random.random_range(0..index), 1 + random.random_range(0..5));
            let door = format!("Door{parent}_{place}");
            models[parent].vertices[place]
                .shared_state
                .clone_from(&door);
            models[index].vertices[0].shared_state = door;
        }
    }
    let shared = (0..8).map(|flag| format!("global.g{flag} = false;"));
    models[0].actions.push(shared.collect());
    models
}

/// 60 guards of up to three clauses, on variables that edges set and reset. The edges
/// that set one may be guarded by the shared flags of earlier models.
pub fn application(seed: u64) -> Document {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut models = skeleton(&mut random);
    for (index, model) in models.iter_mut().enumerate() {
        let mut actions =
            Vec::from(["a = true", "a = false", "b = !b", "n++", "n = 0"].map(String::from));
        actions.push(format!("global.g{0} = !global.g{0}", index % 8));
        // The ring stays plain, so that every guard can be opened.
        for (edge, action) in (6..).zip(actions) {
            model.edges[edge].label.actions.push(action);
        }
        let mut chords = 12..15;
        if (1..8).contains(&index) {
            model.edges[11].guard = format!("global.g{}", index - 1);
            chords.next();
        }
        for edge in chords {
            let not = |random: &mut Xoshiro256PlusPlus| {
                if random.random_range(0..4) == 0 {
                    "!"
                } else {
                    ""
                }
            };
            let mut clauses = [
                format!("{}a", not(&mut random)),
                format!("{}b", not(&mut random)),
                format!(
                    "n {} {}",
                    [">=", "=="][random.random_range(0..2)],
                    random.random_range(1..4)
                ),
                format!("{}global.g{}", not(&mut random), random.random_range(0..8)),
            ];
            clauses.shuffle(&mut random);
            model.edges[edge].guard = clauses[..random.random_range(1..4)].join(" && ");
        }
    }
    document(models)
}

/// 60 guards that a random covering walk happens to pass. They may cut the graph, and
/// many can never open again once they close. Also gives that walk's number of edges.
pub fn planted(seed: u64) -> (Document, usize) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut document = document(skeleton(&mut random));
    for edge in document.models.iter_mut().flat_map(|it| &mut it.edges) {
        let shared = format!(
            "global.g{} = {}",
            random.random_range(0..8),
            random.random::<bool>()
        );
        let actions = ["a = true", "b = !b", "n++", &shared];
        let action = actions.get(random.random_range(0..10));
        edge.label.actions.extend(action.map(|&it| it.to_owned()));
    }
    let free = graph(
        &document
            .clone()
            .with_generator("quick_random(edge_coverage(100))"),
    );
    let mut walker = free.walker(seed).unwrap();
    let (mut seen, mut length) = (vec![Vec::new(); free.element_count()], 0);
    while let Some(next) = walker.peek().unwrap() {
        length += usize::from(next.is_edge());
        seen[next.index()].push(walker.variables(next.model()));
        walker.step().unwrap();
    }
    let mut edges = Vec::from_iter(
        free.models()
            .flat_map(|it| it.elements())
            .filter(|it| it.is_edge()),
    );
    edges.shuffle(&mut random);
    for edge in edges.into_iter().take(60) {
        let visits = &seen[edge.index()];
        let clause = |index: usize| {
            let (name, first) = &visits[0][index];
            let values = || visits.iter().map(|visit| &visit[index].1);
            let numbers = || values().filter_map(|value| value.parse::<u32>().ok());
            match (numbers().min(), numbers().max()) {
                (Some(least), _) if least > 0 => Some(format!("{name} >= {}", least.min(5))),
                (_, Some(most)) => Some(format!("{name} <= {}", most + 1)),
                _ => values()
                    .all(|it| it == first)
                    .then(|| format!("{name} == {first}")),
            }
        };
        let mut clauses = Vec::from_iter(
            (0..3)
                .chain([3 + random.random_range(0..8)])
                .filter_map(clause),
        );
        clauses.shuffle(&mut random);
        clauses.truncate(random.random_range(1..3));
        let own = &mut document.models[edge.model().index()].edges;
        let own = own.iter_mut().find(|it| it.label.id == edge.id()).unwrap();
        own.guard = clauses.join(" && ");
    }
    (document, length)
}
