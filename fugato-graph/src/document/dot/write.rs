//! Draws models in Graphviz's DOT.

use crate::document::Document;
use crate::document::diagram::Diagram;
use crate::document::names::Identifiers;

const KEYWORDS: [&str; 6] = ["digraph", "edge", "graph", "node", "strict", "subgraph"];

/// In characters. Some releases of Graphviz cannot read an unbroken run of 16 KiB.
const LONGEST_RUN: usize = 2048;

impl Document {
    /// The models as one Graphviz `digraph`. Several models get a cluster each.
    pub fn to_dot(&self) -> String {
        let diagrams: Vec<_> = self.models.iter().map(Diagram::of).collect();
        let title = match &diagrams[..] {
            [only] => &only.title,
            _ => &self.name,
        };
        let mut dot = match is_identifier(title) {
            true => format!("digraph {title} {{\n"),
            false => format!("digraph {} {{\n", quoted(title)),
        };
        let mut identifiers = Identifiers::default();
        for (index, diagram) in diagrams.iter().enumerate() {
            let body = body(diagram, &mut identifiers);
            if diagrams.len() == 1 {
                dot += &body;
            } else {
                let label = quoted(&diagram.title);
                dot += &format!("subgraph cluster_{index} {{\nlabel={label};\n{body}}}\n");
            }
        }
        dot + "}\n"
    }
}

fn body(diagram: &Diagram, identifiers: &mut Identifiers) -> String {
    let mut on_an_arrow = vec![false; diagram.nodes.len()];
    for arrow in &diagram.arrows {
        on_an_arrow[arrow.from] = true;
        on_an_arrow[arrow.to] = true;
    }
    let mut dot = String::new();
    let mut ids = Vec::new();
    let mut first = None;
    for (caption, on_an_arrow) in diagram.nodes.iter().zip(on_an_arrow) {
        let name = caption.lines().next().filter(|name| is_identifier(name));
        let id = identifiers.claim(name.unwrap_or("vertex"));
        if id != *caption || !on_an_arrow {
            dot += &format!("{id} [label={}];\n", quoted(caption));
            first.get_or_insert(ids.len());
        }
        ids.push(id);
    }
    // Read back, a graph with no `Start` begins at the first node that it mentions.
    let first = first.or(diagram.arrows.first().map(|arrow| arrow.from));
    if let Some(start) = diagram.start.filter(|&start| Some(start) != first) {
        dot.insert_str(0, &format!("{};\n", ids[start]));
    }
    for arrow in &diagram.arrows {
        let (from, to) = (&ids[arrow.from], &ids[arrow.to]);
        dot += &format!("{from} -> {to} [label={}];\n", quoted(&arrow.caption));
    }
    dot
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.len() <= LONGEST_RUN
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
}

fn quoted(text: &str) -> String {
    let mut dot = String::from('"');
    for (count, (index, character)) in text.char_indices().enumerate() {
        if count > 0 && count % LONGEST_RUN == 0 {
            dot += "\\\n";
        }
        match character {
            '"' => dot += "\\\"",
            '\\' => dot += "\\\\",
            '\n' => dot += "\\n",
            // Graphviz decodes entities such as `&lt;`. A guard's `&&` can stay readable.
            '&' if !text[index + 1..].starts_with([' ', '&']) => dot += "&amp;",
            _ if character.is_control() => dot.push(' '),
            _ => dot.push(character),
        }
    }
    dot + "\""
}
