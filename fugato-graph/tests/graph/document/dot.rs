//! DOT files as models.

use fugato_graph::document::{Edge, Model, Weight};
use fugato_graph::{Document, Graph, Options};

use super::parse;

fn read(text: &str) -> Model {
    let mut document = Document::from_dot(text, "m.dot").unwrap();
    document.models.remove(0)
}

fn error(text: &str) -> String {
    Document::from_dot(text, "m.dot").unwrap_err().to_string()
}

/// Each edge as `source>target:name`, by the names of its ends.
fn edges(text: &str) -> String {
    let model = read(text);
    let name = |id: &str| {
        let vertex = model.vertices.iter().find(|it| it.label.id == id);
        vertex.map_or("", |it| &it.label.name)
    };
    let show = |it: &Edge| {
        format!(
            "{}>{}:{}",
            name(&it.source),
            name(&it.target),
            it.label.name
        )
    };
    Vec::from_iter(model.edges.iter().map(show)).join(" ")
}

fn edge(label: &str) -> Edge {
    let mut model = read(&format!("digraph {{ a -> b [label={label}] }}"));
    model.edges.remove(0)
}

fn first_step(text: &str) -> String {
    let document = Document::from_dot(text, "m.dot").unwrap();
    let documents = [document.with_generator("random(length(1))")];
    let graph = Graph::new(&documents, &Options::default()).unwrap();
    let first = graph.walker(1).unwrap().next().unwrap().unwrap();
    first.name().to_owned()
}

#[test]
fn statements_mean_what_they_do_to_graphviz() {
    for (body, expected) in [
        ("a -> b -> c [label=e]", "a>b:e b>c:e"),
        ("a -> b; a -> b", "a>b: a>b:"),
        ("a -> b // Old Mac lines.\rb -> c", "a>b: b>c:"),
        ("a -> b [URL=\"//x\"]\nb -> c [label=\"e\"]", "a>b: b>c:e"),
        ("a -> {b c} -> d", "a>b: a>c: b>d: c>d:"),
        (
            "{rank=same; a b} \"a\":p:n -> <b>:s [] [color=red; label=1,]",
            "a>b:1",
        ),
        ("subgraph s {a} subgraph s {b} -> c", "a>c: b>c:"),
        (
            "EDGE [label=x] a -> b {edge [label=y] b -> c} c -> a",
            "a>b:x b>c:y c>a:x",
        ),
        ("a; node [label=\"v_\\N\"] a -> b", "a>v_b:"),
        ("a -> b; a [label=\"v_\" + \"A\"]", "v_A>b:"),
        (
            "node1 -> edge_2 -> Größe -> -1.5",
            "node1>edge_2: edge_2>Größe: Größe>-1.5:",
        ),
        (
            "/* x -> y */ a -> b // y -> z \\\n#\nb -> c\n# 1 \"f\"\n## \nc -> a",
            "a>b: b>c: c>a:",
        ),
        (
            "\"a \\\"1\\\"\" -> \"b\\\nc\" [label=\"#1\" color=\"#f00\"]",
            "a \"1\">bc:#1",
        ),
        (
            "\"a\\\r\nb\" -> c [URL=\"http://x/\" xlabel=\"e\\\\\"]",
            "ab>c:e\\",
        ),
        (
            "a [label=<<b>v_A</b>>] a -> a [label=<x &amp;\n<i>y</i>>]",
            "v_A>v_A:x & y",
        ),
        (
            "a [label=BLOCKED] b [label=\"INIT [0]\"] a -> b",
            "BLOCKED>INIT [0]:",
        ),
    ] {
        assert_eq!(
            edges(&format!("digraph {{\n{body}\n}}")),
            expected,
            "{body}"
        );
    }
    let strict = "\u{feff}// A title.\nStrict DiGraph \"G 1\" { a -> b [label=e]; a -> b; b -> a }";
    assert_eq!(edges(strict), "a>b:e b>a:");
}

#[test]
fn labels_have_guards_and_actions() {
    for (label, name, guard, actions) in [
        (
            r#""e_Add [n < 2] / n++; m = 1;""#,
            "e_Add",
            "n < 2",
            &["n++; m = 1;"][..],
        ),
        (
            r#""e_Add[a[0]&&b]/n++; m = 1""#,
            "e_Add",
            "a[0]&&b",
            &["n++; m = 1"],
        ),
        (r#""e_Add / n = n / 2""#, "e_Add", "", &["n = n / 2"]),
        (
            r#""e_Add\n[s == \"]\"]\l/a=1\n/b=2;""#,
            "e_Add",
            "s == \"]\"",
            &["a=1", "b=2;"],
        ),
        (r#""/ n++; [n < 2]""#, "", "n < 2", &["n++;"]),
        (r#""insert\na coin [paid]""#, "insert a coin", "paid", &[]),
        (r#""coin / unlock""#, "coin / unlock", "", &[]),
        (
            "<e_Add<BR/>[n &lt; 2]<br align='left'/>/ n++>",
            "e_Add",
            "n < 2",
            &["n++"],
        ),
    ] {
        let edge = edge(label);
        assert_eq!((&*edge.label.name, &*edge.guard), (name, guard), "{label}");
        assert_eq!(edge.label.actions, actions, "{label}");
    }
    let edge = edge(r#""e_Add / n++\nweight=0.5\nREQTAG: R1, R2\nBLOCKED""#);
    assert_eq!(edge.label.actions, ["n++"]);
    assert_eq!(edge.weight, Weight::Chance(0.5));
    assert_eq!(edge.label.requirements, ["R1", "R2"]);
    assert_eq!(edge.label.properties["blocked"], true);

    let model = read(r#"digraph G { a [label="v_A\nSHARED: home\nINIT: n = 0;"] }"#);
    assert_eq!(
        (&*model.name, &*model.vertices[0].shared_state),
        ("m", "home")
    );
    assert_eq!(model.actions, ["n = 0;"]);
}

#[test]
fn a_walk_begins_at_start_or_else_at_the_first_node() {
    for (body, first) in [
        ("a -> b; START -> b [label=e_Init]", "e_Init"),
        ("e1 -> b; s [label=Start]; s -> b [label=e_Init]", "e_Init"),
        ("a -> b; i [shape=point]; i -> b [label=e_Init]", "e_Init"),
        ("a -> b; \"\" -> b [label=e_Init]", "e_Init"),
        ("a -> Start -> a", "Start"),
        ("a; Start -> {a b}", "Start"),
        ("b -> a -> b", "b"),
    ] {
        assert_eq!(
            first_step(&format!("digraph {{ {body} }}")),
            first,
            "{body}"
        );
    }
    assert_eq!(edges("digraph { Start -> a [label=e] }"), ">a:e");
}

#[test]
fn mistakes_are_refused_with_their_place() {
    for (text, expected) in [
        (" \n", "m.dot: the file is empty"),
        ("{\"models\": []}", "m.dot:1:1: not valid DOT"),
        ("digraph {\na -> b\n", "not valid DOT: expected `}`"),
        ("digraph {\na -> b\nb => c\n}", "m.dot:3:"),
        ("digraph { a -> b [label=\"e] }", "not valid DOT"),
        ("digraph { a } digraph { b }", "not valid DOT"),
        ("digraph { a -> step-1 }", "m.dot:1:16: an id such as"),
        ("digraph { a -> 2nd }", "needs quotes"),
        ("graph { a -- b }", "write `digraph`"),
        (
            "digraph { a -- b }",
            "m.dot:1:13: an edge of a `digraph` is written `->`",
        ),
        (
            "digraph {\na -> b [label=\"e [n\"] }",
            "m.dot:2:15: label `e [n`, line 1, column 4",
        ),
        (
            "digraph { Start -> a; start -> b }",
            "m.dot:1:23: a second Start",
        ),
    ] {
        assert!(error(text).contains(expected), "{text}: {}", error(text));
    }
    let late = format!(
        "digraph {{\n{}{}}}",
        "a -> b\n".repeat(500),
        "@ ] -> [\n".repeat(50_000)
    );
    assert!(
        error(&late).starts_with("m.dot:502:1: not valid DOT"),
        "{}",
        error(&late)
    );
}

#[test]
fn limits_are_errors() {
    let nested = |depth| {
        format!(
            "digraph {{ {} a -> b {} }}",
            "{".repeat(depth),
            "}".repeat(depth)
        )
    };
    assert_eq!(edges(&nested(64)), "a>b:");
    assert!(error(&nested(65)).contains("nested more than 64 deep"));
    assert!(error(&nested(50_000)).contains("nested more than 64 deep"));
    assert!(error(&format!("digraph {}", "{".repeat(50_000))).contains("not valid DOT"));
    assert_eq!(
        read(&format!("digraph {{ a {} }}", "-> a ".repeat(20_000)))
            .edges
            .len(),
        20_000
    );

    let many = String::from_iter((0..1001).map(|index| format!("n{index} ")));
    assert!(error(&format!("digraph {{ {{{many}}} -> {{{many}}} }}")).contains("1000000 edges"));
    let long = "x".repeat(100_000);
    assert!(error(&format!("digraph {{ {long} -> {{{many}}} }}")).contains("64 MiB"));
    assert!(error(&"x".repeat(17 << 20)).contains("16 MiB"));
}

#[test]
fn a_written_picture_reads_back_with_its_start_and_scripts() {
    let long = "x".repeat(5000);
    let document = parse(&format!(
        r#"{{"startElementId": "c",
        "vertices": [{{"id": "a", "name": "v_A"}}, {{"id": "b", "name": "v_A", "sharedState": "S"}},
            {{"id": "c", "name": "node"}}],
        "edges": [{{"name": "e \"1\"", "sourceVertexId": "a", "targetVertexId": "b",
            "guard": "a&&b && c != '\\n&lt;'", "actions": ["n++", "s = '{long}';\nm--;"]}},
            {{"sourceVertexId": "c", "targetVertexId": "a"}}]}}"#
    ));
    let dot = document.to_dot();
    assert_eq!(edges(&dot), "v_A>v_A:e \"1\" node>v_A:");
    assert_eq!(first_step(&dot), "node");
    let (written, read) = (&document.models[0].edges[0], &read(&dot).edges[0]);
    assert_eq!(read.guard, written.guard);
    assert_eq!(read.label.actions, written.label.actions);
}

#[test]
fn a_picture_of_joined_models_is_not_taken_for_one() {
    let model = r#"{"vertices": [{"id": "a", "name": "v_A", "sharedState": "S"}]}"#;
    let dot = parse(&format!(r#"{{"models": [{model}, {model}]}}"#)).to_dot();
    assert!(error(&dot).contains("a DOT file is one model"));
}
