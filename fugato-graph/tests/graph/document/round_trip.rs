use std::path::Path;

use fugato_graph::Document;
use fugato_graph::document::{Edge, Label, Model, Properties, Vertex, Weight};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

fn assert_survives(document: &Document) {
    let line = document.to_json();
    assert!(!line.contains('\n'));
    for text in [line, document.to_json_pretty()] {
        assert_eq!(
            &Document::from_json(&text, &document.origin).unwrap(),
            document
        );
    }
}

#[test]
fn floats_keep_their_bits() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let floats = (0..2000).map(|_| f64::from_bits(rng.random_range(1..=u64::MAX) >> 1));
    for float in floats.filter(|float| float.is_finite()) {
        let edge = json!({ "weight": float, "properties": { "x": -float }, "y": [float] });
        let document = super::parse(&json!({ "edges": [edge] }).to_string());
        let edge = &document.models[0].edges[0];
        assert_eq!(edge.weight, Weight::Chance(float));
        assert_eq!(edge.label.properties["x"], -float);
        assert_eq!(edge.label.other["y"][0], float);
        assert_survives(&document);
    }
}

fn some<T, C: FromIterator<T>>(
    rng: &mut Xoshiro256PlusPlus,
    item: impl Fn(&mut Xoshiro256PlusPlus) -> T,
) -> C {
    (0..rng.random_range(0..4)).map(|_| item(rng)).collect()
}

fn text(rng: &mut Xoshiro256PlusPlus) -> String {
    let pieces = [
        "a", "7", " ", "\"", "\\", "/*", "*/", "//", "\n", "\0", "é", "🦀",
    ];
    some(rng, |rng| pieces[rng.random_range(0..pieces.len())])
}

fn value(rng: &mut Xoshiro256PlusPlus) -> Value {
    match rng.random_range(0..7) {
        0 => Value::Null,
        1 => json!(rng.random::<bool>()),
        2 => json!(rng.random::<u64>()),
        3 => json!(rng.random::<f64>() * -1e3),
        4 => Value::Array(some(rng, value)),
        5 => Value::Object(properties(rng)),
        _ => json!(text(rng)),
    }
}

fn properties(rng: &mut Xoshiro256PlusPlus) -> Properties {
    some(rng, |rng| (text(rng), value(rng)))
}

fn label(rng: &mut Xoshiro256PlusPlus) -> Label {
    Label {
        id: text(rng),
        name: text(rng),
        actions: some(rng, text),
        requirements: some(rng, text),
        properties: properties(rng),
        other: properties(rng),
    }
}

fn model(rng: &mut Xoshiro256PlusPlus) -> Model {
    Model {
        name: text(rng),
        id: text(rng),
        generator: text(rng),
        start: text(rng),
        actions: some(rng, text),
        requirements: some(rng, text),
        predefined_path: some(rng, text),
        vertices: some(rng, |rng| Vertex {
            label: label(rng),
            shared_state: text(rng),
        }),
        edges: some(rng, |rng| Edge {
            label: label(rng),
            source: text(rng),
            target: text(rng),
            guard: text(rng),
            weight: [
                Weight::Rest,
                Weight::Never,
                Weight::Chance(2.0 - rng.random::<f64>()),
            ][rng.random_range(0..3)],
            dependency: rng.random_range(0..=100),
        }),
        properties: properties(rng),
        other: properties(rng),
    }
}

#[test]
fn random_documents_survive_json() {
    for seed in 0..500 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        assert_survives(&Document {
            origin: format!("seed {seed}"),
            name: text(rng),
            seed: rng.random::<bool>().then(|| rng.random::<i64>()),
            models: some(rng, model),
            other: properties(rng),
        });
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn corpus_files_have_their_sizes_and_survive_json() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/graphwalker");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows = table.lines().filter(|row| row.starts_with("json/"));
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 24);
    for row in rows.iter().filter(|row| row[1] != "0") {
        let document = Document::read(folder.join(row[0])).unwrap();
        let total = |count: fn(&Model) -> usize| document.models.iter().map(count).sum::<usize>();
        let sizes = [
            total(|_| 1),
            total(|m| m.vertices.len()),
            total(|m| m.edges.len()),
        ];
        assert_eq!(sizes.map(|size| size.to_string()), row[1..4], "{}", row[0]);
        assert_survives(&document);
    }
    assert_survives(&Document::read(folder.join("bare_model.json")).unwrap());
}
