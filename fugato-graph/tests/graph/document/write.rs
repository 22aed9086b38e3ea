use fugato_graph::document::{Template, methods, requirements};

use super::parse;

const DOOR: &str = r#"{"name": "Door", "generator": "Random( never )",
    "vertices": [{"id": "a", "name": "v_Shut"}, {"id": "b", "name": "v_Open"}],
    "edges": [
        {"targetVertexId": "a", "actions": [""]},
        {"name": "e_Open", "sourceVertexId": "a", "targetVertexId": "b",
         "guard": "key && n<2", "actions": ["n++"]}]}"#;

const AWKWARD: &str = r#"{"name": "a \"b\"", "models": [
    {"name": "one\\",
     "vertices": [{"id": "a", "name": "Start"}, {"id": "b", "name": "Start", "sharedState": "S"},
                  {"id": "c"}, {"id": "d", "name": "node"}],
     "edges": [{"name": "\"]; &lt;\r\n_direction LR", "targetVertexId": "a"},
               {"sourceVertexId": "c", "targetVertexId": "gone"}]},
    {"vertices": [{"id": "a", "name": "v_Alone"}]}]}"#;

#[test]
fn json_has_a_weight_and_a_dependency_on_every_edge() {
    assert_eq!(
        parse(r#"{"generator": "Random( never )", "edges": [{"id": "e"}]}"#).to_json(),
        r#"{"models":[{"generator":"Random( never )","vertices":[],"edges":[{"id":"e","weight":0.0,"dependency":0}]}]}"#
    );
}

#[test]
fn dot_of_a_plain_model_has_only_its_edges() {
    let expected = r#"digraph Door {
Start -> v_Shut [label=""];
v_Shut -> v_Open [label="e_Open\n[key && n<2]\n/n++"];
}
"#;
    assert_eq!(parse(DOOR).to_dot(), expected);
}

#[test]
fn dot_keeps_namesakes_apart_and_text_as_text() {
    let expected = r#"digraph "a \"b\"" {
subgraph cluster_0 {
label="one\\";
Start_2 [label="Start\nSHARED: S"];
vertex [label=""];
vertex_2 [label="node"];
Start_3 [label="Start"];
vertex_3 [label="(no target)"];
Start_3 -> Start [label="\"]; &amp;lt;\n_direction LR"];
vertex -> vertex_3 [label=""];
}
subgraph cluster_1 {
label="";
v_Alone [label="v_Alone"];
}
}
"#;
    assert_eq!(parse(AWKWARD).to_dot(), expected);
}

#[test]
fn mermaid_keeps_namesakes_apart_and_text_as_text() {
    let expected = r##"flowchart TD
subgraph m0["one#92;"]
    m0v0["Start"]
    m0v1["Start<br>SHARED#58; S"]
    m0v2[" "]
    m0v3["node"]
    m0v4["Start"]
    m0v5["#40;no target#41;"]
    m0v4 -->|"#34;]#59; #38;lt#59;<br>#95;direction#32;LR"| m0v0
    m0v2 --> m0v5
end
subgraph m1[" "]
    m1v0["v_Alone"]
end
"##;
    assert_eq!(parse(AWKWARD).to_mermaid(), expected);
}

#[test]
fn lists_are_distinct_and_in_the_order_of_code_units() {
    let documents = [
        parse(r#"{"vertices": [{"name": "ｚ", "requirements": ["b", " "]}, {"name": "a"}, {}]}"#),
        parse(r#"{"edges": [{"name": "🦀", "requirements": ["b", "B"]}, {"name": "a"}]}"#),
    ];
    assert_eq!(methods(&documents), ["a", "🦀", "ｚ"]);
    assert_eq!(requirements(&documents), ["B", "b"]);
}

#[test]
fn a_template_is_expanded_for_each_model() {
    let text = "HEADER<{{{LABEL}}}>HEADER{LABEL}={LABEL}FOOTER<{{}}}>FOOTER\n";
    let template = Template::parse(text, "t").unwrap();
    assert_eq!(
        template.expand(&parse(AWKWARD)).split("node=node\n").nth(1),
        Some("}\n{LABEL}\nv_Alone=v_Alone\n}\n")
    );
    assert_eq!(
        template.expand(&parse(DOOR)),
        "{LABEL}\ne_Open=e_Open\nv_Open=v_Open\nv_Shut=v_Shut\n}\n"
    );
    assert_eq!(
        Template::parse("HEADER<{{\n}}>HEADER x", "t")
            .unwrap_err()
            .to_string(),
        "t:2:10: the template has no `FOOTER<{{` from here on"
    );
}

#[test]
fn a_skeleton_is_named_after_its_file_where_rust_allows() {
    for (path, system, test) in [
        ("models/PetClinic.json", "PetClinic", "pet_clinic"),
        ("match.json", "ModelMatch", "model_match"),
        ("Graph.json", "ModelGraph", "model_graph"),
        ("2-fa.json", "Model2Fa", "model_2_fa"),
        ("模型.json", "Model", "model"),
    ] {
        let rust = parse(DOOR).to_rust(path);
        assert!(rust.contains(&format!("struct {system};")), "{rust}");
        assert!(rust.contains(&format!("fn {test}() ")), "{rust}");
    }
}
