//! The structure of GraphML files.

use fugato_graph::document::Model;
use fugato_graph::{Document, Graph};
use serde_json::{Value, json};

/// A file whose keys are on line 1, and whose graph has one of `lines` on each from 2.
pub fn file(keys: &str, lines: &[String]) -> String {
    let root = r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:y">"#;
    format!(
        "{root}{keys}<graph>\n{}\n</graph></graphml>",
        lines.join("\n")
    )
}

fn escaped(text: &str) -> String {
    (text.replace('&', "&amp;").replace('<', "&lt;")).replace('>', "&gt;")
}

pub fn node(id: &str, label: &str) -> String {
    let label = format!(
        "<y:NodeLabel>{}<y:LabelModel> </y:LabelModel></y:NodeLabel>",
        escaped(label)
    );
    format!(r#"<node id="{id}"><data key="g"><y:ShapeNode>{label}</y:ShapeNode></data></node>"#)
}

pub fn edge(source: &str, target: &str, label: &str) -> String {
    let line = format!(
        "<y:ArcEdge><y:EdgeLabel>{}</y:EdgeLabel></y:ArcEdge>",
        escaped(label)
    );
    let ends = format!(r#"id="{source}{target}" source="{source}" target="{target}""#);
    format!(r#"<edge {ends}><data key="g">{line}</data></edge>"#)
}

pub fn read(text: &str) -> Result<Model, String> {
    let document = Document::from_graphml(text, "m.graphml").map_err(|it| it.to_string());
    Ok(document?.models.remove(0))
}

#[test]
fn a_file_in_any_declared_encoding_gives_tours() {
    let lines = [
        node("s", "sTART INIT: key = false;"),
        node("a", "v_Fermée"),
        node("b", "v_Open"),
        edge("s", "a", "e_Begin"),
        edge("a", "b", "e_Open [key]"),
        edge("a", "a", "e_Take / key = true;"),
        edge("b", "a", "e_Shut BLOCKED"),
    ];
    let text = |name| {
        format!(
            "<?xml version='1.0' encoding = '{name}'?>{}",
            file("", &lines)
        )
    };
    let latin = |name| Vec::from_iter(text(name).chars().map(|it| it as u8));
    let wide = format!("\u{feff}{}", text("UTF-16"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Door.GraphML");
    for bytes in [
        text("UTF-8").into_bytes(),
        text("UTF-16").into_bytes(),
        latin("ISO-8859-1"),
        wide.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let graph = Graph::load(&path).unwrap();
        assert_eq!(graph.models().next().unwrap().name(), "Door");
        let tour = graph.tour("edge_coverage(100)").unwrap();
        let names = Vec::from_iter(tour.walker().unwrap().map(|it| it.unwrap().name()));
        assert_eq!(
            names.join(" "),
            "e_Begin v_Fermée e_Take v_Fermée e_Open v_Open"
        );
    }
    std::fs::write(&path, latin("UTF-8")).unwrap();
    let error = Graph::load(&path).unwrap_err().to_string();
    assert!(
        error.contains(":3:") && error.contains("not valid UTF-8"),
        "{error}"
    );
}

#[test]
fn groups_are_flattened_and_notes_left_out() {
    let (inner, loop_) = (node("b", "v_B"), edge("b", "b", "e_Inner"));
    let lines = [
        node("a", "v_A").replace("ShapeNode", "TableNode"),
        node("note", "Ask me!").replace("ShapeNode", "UMLNoteNode"),
        format!(
            r#"<node id="g"><graph><node id="h"><graph>{inner}{loop_}</graph></node></graph></node>"#
        ),
        edge("a", "b", "e_Outer"),
    ];
    let model = read(&file("", &lines)).unwrap();
    let names = Vec::from_iter(model.labels().map(|it| &it.name));
    assert_eq!(names, ["v_A", "v_B", "e_Inner", "e_Outer"]);
}

#[test]
fn keys_and_geometry_become_properties() {
    let keys = r#"<key id="1" for="node" attr.name="owner"><default>us</default></key>
        <key id="2" attr.name="rank"><default>1</default></key>
        <key id="3" for="edge" attr.name="blocked"><default>true</default></key>"#;
    let more = r#"<data key="2"><![CDATA[<2>]]></data><data key="g"><y:ShapeNode>
        <y:Geometry x="1.5" y="-2"/><y:NodeLabel>SHARED:S</y:NodeLabel>"#;
    let vertex = node("a", "v_A").replace(r#"<data key="g"><y:ShapeNode>"#, more);
    let model = read(&file(keys, &[vertex, edge("a", "a", "")])).unwrap();
    let properties = Value::from_iter(model.labels().map(|it| it.properties.clone()));
    let vertex = json!({"owner": "us", "rank": "<2>", "x": 1.5, "y": -2.0});
    assert_eq!(properties, json!([vertex, {"rank": "1", "blocked": true}]));
    assert_eq!(model.vertices[0].shared_state, "S");
}

#[test]
fn mistakes_name_their_line_and_element() {
    let group = r#"<node id="g"><graph/></node>"#;
    for (line, message) in [
        (node("a", ""), "5:1: node a: another node has the same id"),
        (node("", ""), "5:1: node: it has no id"),
        (node("t", "START"), "5:1: node t: a second Start vertex"),
        (
            node("t", "Start BLOCKED"),
            "5:1: node t: the Start vertex is no step",
        ),
        (
            r#"<node id="p"/>"#.into(),
            "5:1: node p: it has no yEd shape",
        ),
        (
            edge("a", "z", ""),
            "5:1: edge az: its target \"z\" is the id of no node",
        ),
        (
            edge("g", "a", "") + group,
            "5:1: edge ga: its source \"g\" is a group",
        ),
        (
            edge("a", "s", ""),
            "5:1: edge as: it enters the Start vertex",
        ),
        (edge("s", "a", ""), "5:1: edge sa: a second edge leaves"),
        ("</graph><graph>".into(), "5:9: graph: a second graph"),
        ("<a></b>".into(), "5:4: not valid XML: expected 'a' tag"),
        (
            node("b", "v_B\n é 1"),
            "5:41: node b: label `v_B é 1`, line 2, column 2: a second name",
        ),
    ] {
        let lines = [node("s", "Start"), node("a", ""), edge("s", "a", ""), line];
        let error = read(&file("", &lines)).unwrap_err();
        assert!(
            error.starts_with(&format!("m.graphml:{message}")),
            "{error}"
        );
    }
}

#[test]
fn files_that_are_no_models_or_have_no_bounds_are_refused() {
    let deep = ["<node id='n'><graph>", "</graph></node>"].map(|it| it.repeat(100_000));
    let default = "x".repeat(1 << 20);
    let key = format!("<key id='k' attr.name='big'><default>{default}</default></key>");
    let nodes = Vec::from_iter((0..300).map(|id| node(&id.to_string(), "")));
    for (text, cause) in [
        (" ".into(), "the file is empty"),
        ("<svg><graph/></svg>".into(), "not a model file"),
        ("<graphml>\n<graph>".into(), ":2:8: the XML ends too early"),
        (
            "\n<!DOCTYPE a [<!ENTITY e 'e'>]><a>&e;</a>".into(),
            ":2:1: a DOCTYPE is refused",
        ),
        (file("", &deep), "nested more than 100 deep"),
        (file(&key, &nodes), "over the limit of 256 MiB"),
        (file("", &[node("a", &default)]), "over the limit of 64 KiB"),
        (
            file("", &[node("s", "Start")]),
            "no edge leaves the Start vertex",
        ),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
