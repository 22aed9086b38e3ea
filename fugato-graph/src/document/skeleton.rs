//! Writes the outline of a Rust test that walks a document.

use std::path::Path;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Document;
use super::names::{Identifiers, distinct};

/// What a file cannot lend its name to: keywords, and the names that the skeleton uses.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut \
    override priv pub ref return self static struct super trait true try type typeof unsafe \
    unsized use virtual where while yield check graph main ok place result system verdict";

impl Document {
    /// A Rust test that loads the model file at `path` and covers its edges, with a
    /// `todo!()` method for each name in this document. It needs the `graph` feature of
    /// `fugato`.
    pub fn to_rust(&self, path: &str) -> String {
        let models = || self.models.iter();
        let edges = (models().flat_map(|model| &model.edges)).map(|edge| &edge.label.name);
        let vertices = (models().flat_map(|model| &model.vertices)).map(|v| &v.label.name);
        let (edge_methods, edge_arms) = dispatch(&distinct(edges), "e", "&mut self");
        let (vertex_methods, vertex_arms) = dispatch(&distinct(vertices), "v", "&self");
        let methods = [edge_methods, vertex_methods].concat().join("\n");
        let test = test_name(path);
        let system = test.to_upper_camel_case();
        format!(
            r#"use fugato::graph::{{Graph, Move, Place}};
use fugato::{{Check, System, Verdict}};

struct {system};

impl {system} {{
{methods}}}

impl System<Move> for {system} {{
    type Output = ();

    fn apply(&mut self, step: &Move) -> Verdict {{
        match step.name() {{
{edge_arms}            // A jump to a shared state, or an unnamed edge.
            "" => Ok(()),
            other => panic!("no method for {{other}}"),
        }}
    }}

    fn invariant(&self, place: &Place) -> Verdict {{
        match place.name() {{
{vertex_arms}            "" => Ok(()),
            other => panic!("no method for {{other}}"),
        }}
    }}
}}

#[test]
fn {test}() -> Result<(), fugato::graph::Error> {{
    let graph = Graph::load({path:?})?;
    let suite = graph.suite("edge_coverage(100)")?;
    let tours = suite.iter().map(|route| route.commands());
    let check = Check::with(graph.generator()).given(tours);
    println!("{{}}", check.sequential(|_| {system}));
    Ok(())
}}
"#
        )
    }
}

/// A method for each name, and the match arms that call them.
fn dispatch(names: &[&str], prefix: &str, receiver: &str) -> (Vec<String>, String) {
    let mut identifiers = Identifiers::default();
    let (mut methods, mut arms) = (Vec::new(), String::new());
    for name in names {
        // The prefix keeps a method from being a keyword, a number or one of the other kind.
        let mut stem = snake_case(name);
        if stem.split('_').next() != Some(prefix) {
            stem = snake_case(&format!("{prefix} {stem}"));
        }
        let method = identifiers.claim(&stem);
        methods.push(format!(
            "    fn {method}({receiver}) -> Verdict {{\n        todo!()\n    }}\n"
        ));
        arms += &format!("            {name:?} => self.{method}(),\n");
    }
    (methods, arms)
}

fn test_name(path: &str) -> String {
    let stem = Path::new(path).file_stem().unwrap_or_default();
    let name = snake_case(&stem.to_string_lossy());
    let reserved = RESERVED.split(' ').any(|word| word == name);
    if reserved || !name.starts_with(char::is_alphabetic) {
        return snake_case(&format!("model {name}"));
    }
    name
}

/// ASCII only: the compiler warns of many other letters, and takes some for the same.
fn snake_case(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii(), " ").to_snake_case()
}
