use std::path::Path;

use fastrand::Rng;
use fugato_graph::Document;
use fugato_graph::document::{Edge, Label, Model, Properties, Vertex, Weight};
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
    let mut rng = Rng::with_seed(1);
    let floats = (0..2000).map(|_| f64::from_bits(rng.u64(1..) >> 1));
    for float in floats.filter(|float| float.is_finite()) {
        let edge = json!({ "weight": float, "properties": { "x": -float }, "y": [float] });
        let document = crate::parse(&json!({ "edges": [edge] }).to_string());
        let edge = &document.models[0].edges[0];
        assert_eq!(edge.weight, Weight::Chance(float));
        assert_eq!(edge.label.properties["x"], -float);
        assert_eq!(edge.label.other["y"][0], float);
        assert_survives(&document);
    }
}

fn some<T, C: FromIterator<T>>(rng: &mut Rng, item: impl Fn(&mut Rng) -> T) -> C {
    (0..rng.u8(..4)).map(|_| item(rng)).collect()
}

fn text(rng: &mut Rng) -> String {
    let pieces = [
        "a", "7", " ", "\"", "\\", "/*", "*/", "//", "\n", "\0", "é", "🦀",
    ];
    some(rng, |rng| pieces[rng.usize(..pieces.len())])
}

fn value(rng: &mut Rng) -> Value {
    match rng.u8(..7) {
        0 => Value::Null,
        1 => json!(rng.bool()),
        2 => json!(rng.u64(..)),
        3 => json!(rng.f64() * -1e3),
        4 => Value::Array(some(rng, value)),
        5 => Value::Object(properties(rng)),
        _ => json!(text(rng)),
    }
}

fn properties(rng: &mut Rng) -> Properties {
    some(rng, |rng| (text(rng), value(rng)))
}

fn label(rng: &mut Rng) -> Label {
    Label {
        id: text(rng),
        name: text(rng),
        actions: some(rng, text),
        requirements: some(rng, text),
        properties: properties(rng),
        other: properties(rng),
    }
}

fn model(rng: &mut Rng) -> Model {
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
            weight: [Weight::Rest, Weight::Never, Weight::Chance(2.0 - rng.f64())][rng.usize(..3)],
            dependency: rng.u32(..=100),
        }),
        properties: properties(rng),
        other: properties(rng),
    }
}

#[test]
fn random_documents_survive_json() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        assert_survives(&Document {
            origin: format!("seed {seed}"),
            name: text(rng),
            seed: rng.bool().then(|| rng.i64(..)),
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
