pub mod generated;
pub mod referee;

use fugato_graph::document::{Edge, Model, Vertex};
use fugato_graph::{Document, Error, Graph, Options, check};
use generated::{document, graph, label};

pub const ALL: &str = "edge_coverage(100)";

/// A model from lines such as `a -> b e_Name [guard] / action`. A line with no source is
/// the start edge, `a = State` shares a vertex, and `/ action` is the model's own.
pub fn model(name: &str, lines: &[&str]) -> Model {
    let mut model = Model {
        name: name.into(),
        ..Model::default()
    };
    for line in lines {
        let line = format!(" {line}");
        let (line, action) = line.split_once(" / ").unwrap_or((&line, ""));
        let (line, guard) = line.split_once(" [").unwrap_or((line, "]"));
        let words = Vec::from_iter(line.split_whitespace());
        let mut vertex = |name: &str| {
            let known = model.vertices.iter().position(|it| it.label.id == name);
            known.unwrap_or_else(|| {
                let label = label(name.into());
                let shared_state = String::new();
                model.vertices.push(Vertex {
                    label,
                    shared_state,
                });
                model.vertices.len() - 1
            })
        };
        let (source, target, name) = match words[..] {
            [] => {
                model.actions.push(action.into());
                continue;
            }
            [name, "=", state] => {
                let index = vertex(name);
                model.vertices[index].shared_state = state.into();
                continue;
            }
            [name] => {
                let index = vertex(name);
                model.vertices[index].label.actions.push(action.into());
                continue;
            }
            ["->", target, name] => ("", target, name),
            [source, "->", target, name] => (source, target, name),
            _ => panic!("cannot read {line}"),
        };
        [source, target]
            .iter()
            .filter(|it| !it.is_empty())
            .for_each(|it| _ = vertex(it));
        if source.is_empty() {
            model.start = name.into();
        }
        let mut label = label(name.into());
        label.actions.push(action.into());
        model.edges.push(Edge {
            label,
            source: source.into(),
            target: target.into(),
            guard: guard[..guard.len() - 1].into(),
            ..Edge::default()
        });
    }
    model
}

pub fn one(lines: &[&str]) -> Document {
    document(vec![model("M", lines)])
}

pub fn with(document: &Document, generator: &str) -> Graph {
    graph(&document.clone().with_generator(generator))
}

/// The names of a walk's steps, which a referee has found legal.
pub fn walk(document: &Document, generator: &str, seed: u64) -> Result<Vec<String>, Error> {
    let graph = with(document, generator);
    let steps = graph
        .walker(seed)?
        .take(1_000_000)
        .collect::<Result<Vec<_>, _>>()?;
    assert!(steps.len() < 1_000_000, "the walk does not end");
    referee::replay(document, steps.iter().copied());
    Ok(steps.iter().map(|step| step.name().to_owned()).collect())
}

/// Three generators that cover every edge.
pub fn generators() -> [String; 3] {
    ["random", "quick_random", "postman"].map(|it| format!("{it}({ALL})"))
}

pub fn findings(document: &Document) -> String {
    check(std::slice::from_ref(document), &Options::default()).join("\n")
}

pub fn failure(document: &Document, generator: &str, seed: u64) -> String {
    walk(document, generator, seed).unwrap_err().to_string()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
