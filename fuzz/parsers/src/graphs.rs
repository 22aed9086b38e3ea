//! Generator strings, model files and scripts.

use fugato::graph::{Document, Graph, Options, Strategy, check};

const JSON: &str = include_str!("../../../fugato-cli/tests/models/door.json");

pub fn generator(text: &str) {
    let Ok(strategy) = text.parse::<Strategy>() else {
        return;
    };
    assert_eq!(strategy.to_string().parse::<Strategy>().unwrap(), strategy);
    walk(&[door().with_generator(text)]);
}

/// The label of a node, `|`, and the label of an edge.
pub fn label(text: &str) {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    let (node, edge) = text.split_once('|').unwrap_or((&text, ""));
    graphml(&format!(
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns"
            xmlns:y="http://www.yworks.com/xml/graphml"><graph>
        <node id="a"><data key="n"><y:ShapeNode><y:NodeLabel>Start</y:NodeLabel></y:ShapeNode></data></node>
        <node id="b"><data key="n"><y:ShapeNode><y:NodeLabel>{node}</y:NodeLabel></y:ShapeNode></data></node>
        <edge id="c" source="a" target="b"><data key="e"><y:PolyLineEdge><y:EdgeLabel>e_Start</y:EdgeLabel></y:PolyLineEdge></data></edge>
        <edge id="d" source="b" target="b"><data key="e"><y:PolyLineEdge><y:EdgeLabel>{edge}</y:EdgeLabel></y:PolyLineEdge></data></edge>
        </graph></graphml>"#
    ));
}

pub fn graphml(text: &str) {
    if let Ok(document) = Document::from_graphml(text, "input") {
        exercise(document.with_generator("random(edge_coverage(100))"));
    }
}

pub fn json(text: &str) {
    if let Ok(document) = Document::from_json(text, "input") {
        exercise(document);
    }
}

/// An action, a line break, and a guard.
pub fn script(text: &str) {
    let (action, guard) = text.rsplit_once('\n').unwrap_or((text, ""));
    let mut document = door().with_generator("random(length(12))");
    let edges = &mut document.models[0].edges;
    edges[0].label.actions.push(action.into());
    edges[1].guard = guard.into();
    walk(&[document]);
}

fn door() -> Document {
    Document::from_json(JSON, "door").unwrap()
}

fn exercise(document: Document) {
    let again = Document::from_json(&document.to_json(), &document.origin);
    assert_eq!(again.unwrap(), document);
    document.to_dot();
    document.to_mermaid();
    document.to_rust("model.json");
    let documents = [document];
    drop(check(&documents, &Options::default()));
    walk(&documents);
}

fn walk(documents: &[Document]) {
    if let Ok(graph) = Graph::new(documents, &Options::default())
        && let Ok(walker) = graph.walker(1)
    {
        walker.take(40).take_while(Result::is_ok).for_each(drop);
    }
}
