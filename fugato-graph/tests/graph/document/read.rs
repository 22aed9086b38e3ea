use std::fs;

use fugato_graph::Document;
use fugato_graph::document::{Format, Weight};

use super::parse;

fn complaint(text: &str) -> String {
    Document::from_json(text, "m.json").unwrap_err().to_string()
}

#[test]
fn takes_what_editors_write() {
    let document = parse(
        r#"/* a "licence" */ {"seed": "-9007199254740993", "name": null, "selected": 0,
        "models": [{"startElementId": 7, "actions": null, "editor": {"zoom": 1}, // a note
            "vertices": [{"id": 7, "name": "a /* b */ // c", "properties": []}, null],
            "edges": [
                {"sourceVertexId": null, "targetVertexId": 7, "actions": [""], "sharedState": "S",
                 "weight": "0.5", "dependency": "85"},
                {"weight": "never", "dependency": 20.0}, {"weight": 0}, {"weight": 3}]}]}"#,
    );
    assert_eq!(document.seed, Some(-9_007_199_254_740_993));
    assert_eq!(Vec::from_iter(document.other.keys()), ["selected"]);
    let model = &document.models[0];
    assert_eq!(model.start, "7");
    assert_eq!(model.other["editor"]["zoom"], 1);
    assert_eq!(model.vertices.len(), 1);
    assert_eq!(model.vertices[0].label.name, "a /* b */ // c");
    let first = &model.edges[0];
    assert_eq!((&*first.source, &*first.target), ("", "7"));
    assert_eq!(first.label.actions, [""]);
    assert_eq!(first.label.other["sharedState"], "S");
    let numbers = model.edges.iter().map(|e| (e.weight, e.dependency));
    assert_eq!(
        Vec::from_iter(numbers),
        [
            (Weight::Chance(0.5), 85),
            (Weight::Never, 20),
            (Weight::Rest, 0),
            (Weight::Chance(3.0), 0)
        ]
    );
}

#[test]
fn a_bare_model_is_a_document_of_one() {
    assert_eq!(
        parse(r#"{"name": "M", "seed": 4, "type": "x", "vertices": [{"id": "a"}]}"#),
        parse(r#"{"seed": 4, "models": [{"name": "M", "type": "x", "vertices": [{"id": "a"}]}]}"#)
    );
}

#[test]
fn positions_count_the_lines_of_comments_and_the_characters_of_a_line() {
    assert_eq!(
        complaint(
            "/* é\r\n */\r\n{\"edges\": [{\"name\": \"é→\", \"guard\": true,\r\n\"id\": 1}]}"
        ),
        "m.json:3:39: invalid type: boolean `true`, expected a string"
    );
}

#[test]
fn a_wrong_value_is_an_error_on_its_line() {
    for (field, cause) in [
        (
            r#""weight": -0.1"#,
            "\"weight\" must be a number that is not negative",
        ),
        (r#""weight": "NaN""#, "not \"NaN\""),
        (r#""weight": "1e999""#, "not \"1e999\""),
        (r#""weight": "0,5""#, "not \"0,5\""),
        (
            r#""dependency": 1.5"#,
            "a whole number from 0 to 100, not 1.5",
        ),
        (
            r#""dependency": 101"#,
            "a whole number from 0 to 100, not 101",
        ),
        (r#""actions": "x++""#, "expected a sequence"),
        (r#""requirements": [1]"#, "expected a string"),
        (r#""properties": [1]"#, "must be an object, not an array"),
        (r#""id": true"#, "an id must be a string or a number"),
        (r#""guard": "a", "guard": "b""#, "duplicate field `guard`"),
        (r#""guard": /a"#, "expected a JSON value, found /a"),
        (r#""weight": NaN"#, "expected a JSON value, found NaN"),
    ] {
        let message = complaint(&format!("{{\"edges\": [{{\n{field},\n\"name\": \"e\"}}]}}"));
        assert!(message.starts_with("m.json:2:"), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn other_text_is_no_model() {
    let deep = format!(r#"{{"edges": [], "x": {}}}"#, "[".repeat(100_000));
    for (text, cause) in [
        ("", "m.json: the file is empty"),
        ("/* open", "m.json:1:1: expected a JSON value, found /*"),
        (r#"{"models": [{"name": "open"#, "EOF"),
        (r#"{"models": []} /"#, "m.json:1:16: trailing characters"),
        (
            r#"{"models": []} /* open"#,
            "m.json:1:16: trailing characters",
        ),
        ("[[], [], []]", "expected an object with \"models\""),
        (r#"{"models": [[]]}"#, "expected a model object"),
        (r#"{"model": []}"#, "not a model file"),
        (r#"{"models": [], "seed": 1e30}"#, "\"seed\" must be"),
        (&deep, "recursion limit"),
    ] {
        let message = complaint(text);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn decodes_files_by_their_byte_order_mark() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.JSON");
    let read = |bytes: Vec<u8>| {
        fs::write(&path, bytes).unwrap();
        Document::read(&path).map(|document| document.name)
    };
    let text = "\u{feff}{\"name\": \"é\", \"models\": []}";
    let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    assert_eq!(read(text.into()).unwrap(), "é");
    assert_eq!(read(wide(u16::to_le_bytes)).unwrap(), "é");
    assert_eq!(read(wide(u16::to_be_bytes)).unwrap(), "é");
    let message = read(b"{\n\"name\": \"\xe9\"}".into())
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("m.JSON:2:10: not valid UTF-8"),
        "{message}"
    );
}

#[test]
fn refuses_files_that_are_missing_huge_or_of_another_kind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.json");
    let complaint = || Document::read(&path).unwrap_err().to_string();
    assert!(complaint().starts_with(path.to_str().unwrap()));
    let file = fs::File::create(&path).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert!(complaint().ends_with("the limit of 256 MiB"));
    assert_eq!(Format::of("missing.Json"), Ok(Format::Json));
    assert!(Format::of("m.txt").is_err() && Format::of("json").is_err());
}

#[test]
fn blocking_removes_a_vertex_with_its_edges_and_keeps_dependencies() {
    let document = parse(
        r#"{"vertices": [
            {"id": "a", "properties": {"blocked": false}},
            {"id": "b", "properties": {"blocked": true}},
            {"properties": {"blocked": true}}],
        "edges": [
            {"id": "start", "targetVertexId": "a", "dependency": 85},
            {"id": "in", "sourceVertexId": "a", "targetVertexId": "b"},
            {"id": "out", "sourceVertexId": "b", "targetVertexId": "a"},
            {"id": "shut", "targetVertexId": "a", "properties": {"blocked": true}}]}"#,
    );
    let model = &document.without_blocked().unwrap().models[0];
    assert_eq!(
        Vec::from_iter(model.labels().map(|l| &l.id)),
        ["a", "start"]
    );
    assert_eq!(model.edges[0].dependency, 85);
}

#[test]
fn blocked_must_be_a_boolean() {
    let document =
        parse(r#"{"edges": [{"id": "e0", "name": "e_Go", "properties": {"blocked": "yes"}}]}"#);
    assert_eq!(
        document.without_blocked().unwrap_err().to_string(),
        "m.json: model number 1, edge e_Go (e0): \
         the property \"blocked\" must be true or false, not \"yes\""
    );
}
