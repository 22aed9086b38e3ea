//! Draws models as a Mermaid flowchart.

use super::Document;
use super::diagram::Diagram;

impl Document {
    /// The models as one Mermaid `flowchart`. Several models get a subgraph each.
    pub fn to_mermaid(&self) -> String {
        let mut chart = String::from("flowchart TD\n");
        for (index, diagram) in self.models.iter().map(Diagram::of).enumerate() {
            let body = body(&diagram, &format!("m{index}"));
            if self.models.len() == 1 {
                chart += &body;
            } else {
                let title = quoted(&diagram.title);
                chart += &format!("subgraph m{index}[{title}]\n{body}end\n");
            }
        }
        chart
    }
}

/// Ids are numbered, since a name such as `end` would be read as syntax.
fn body(diagram: &Diagram, model: &str) -> String {
    let mut chart = String::new();
    for (index, caption) in diagram.nodes.iter().enumerate() {
        chart += &format!("    {model}v{index}[{}]\n", quoted(caption));
    }
    for arrow in &diagram.arrows {
        let caption = match arrow.caption.as_str() {
            "" => String::new(),
            caption => format!("|{}|", quoted(caption)),
        };
        let (from, to) = (arrow.from, arrow.to);
        chart += &format!("    {model}v{from} -->{caption} {model}v{to}\n");
    }
    chart
}

/// Even in quotes Mermaid reads HTML, Markdown and directives, so all but the characters
/// known to be inert become entity codes.
fn quoted(text: &str) -> String {
    if text.is_empty() {
        return "\" \"".to_owned();
    }
    let mut chart = String::from('"');
    for (index, character) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + character.len_utf8()..]);
        let inert = match character {
            '[' | ']' | '/' | ',' | '!' | '?' => true,
            // Inside a word it is no emphasis.
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            // An indent is a code block, and `direction LR` a statement wherever it stands.
            ' ' => before.ends_with(|c| !matches!(c, ' ' | '\n')) && !before.ends_with("direction"),
            _ => character.is_alphanumeric(),
        };
        match character {
            '\n' => chart += "<br>",
            _ if inert => chart.push(character),
            _ => chart += &format!("#{};", u32::from(character)),
        }
    }
    chart + "\""
}
