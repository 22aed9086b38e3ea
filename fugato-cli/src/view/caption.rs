//! The few lines that the picture shows of an element. Its details have the rest.

use fugato_graph::document::{Edge, Label, Properties, Vertex, Weight};
use serde_json::Value;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::geometry::{Point, point};

/// The size of a character in the monospaced font of `page.css`.
pub const CELL: Point = point(7.25, 15.0);
const COLUMNS: usize = 36;
/// A list shows this many lines, the last of which may count the rest.
const LIST: usize = 3;

#[derive(Default)]
pub struct Caption {
    /// Each line is some pieces of text, with their classes.
    pub lines: Vec<Vec<(&'static str, String)>>,
}

impl Caption {
    pub fn of_vertex(vertex: &Vertex, is_start: bool, visits: Option<usize>) -> Self {
        let mut caption = Self::titled(name(&vertex.label), is_start, visits);
        caption.add("shared", "⇄ ", &vertex.shared_state, "");
        caption.add_label(&vertex.label);
        caption
    }

    pub fn of_edge(edge: &Edge, is_start: bool, visits: Option<usize>) -> Self {
        let label = &edge.label;
        let title = (label.properties.get("event").and_then(Value::as_str)).unwrap_or(&label.name);
        let mut caption = Self::titled(title, is_start, visits);
        // Inference weighs every edge, even the only one out of its vertex.
        if edge.weight != Weight::Chance(1.0) || !label.properties.contains_key("event") {
            caption.add_weight(edge.weight);
        }
        caption.add("guard", "[", &edge.guard, "]");
        caption.add_label(label);
        caption
    }

    /// For an edge back to the start, which is drawn as a tag on its source.
    pub fn of_restart(edge: &Edge, visits: Option<usize>) -> Self {
        let mut caption = Self::titled("↺ restart", false, visits);
        caption.add_weight(edge.weight);
        caption
    }

    pub fn titled(title: &str, is_start: bool, visits: Option<usize>) -> Self {
        let mut caption = Self::default();
        caption.add("name", if is_start { "▶ " } else { "" }, title, "");
        if let Some(visits @ 1..) = visits {
            caption.append("visits", &format!("×{visits}"));
        }
        caption
    }

    fn add(&mut self, class: &'static str, before: &str, text: &str, after: &str) {
        if !text.trim().is_empty() {
            let text = format!("{before}{}{after}", clip(text, COLUMNS));
            self.lines.push(vec![(class, text)]);
        }
    }

    /// Adds to the first line.
    fn append(&mut self, class: &'static str, text: &str) {
        match self.lines.first_mut() {
            Some(line) => line.push((class, format!(" {text}"))),
            None => self.add(class, "", text, ""),
        }
    }

    fn add_weight(&mut self, weight: Weight) {
        let text = match weight {
            Weight::Rest => return,
            Weight::Never => "never".to_owned(),
            Weight::Chance(chance) if chance < 0.005 => "<1%".to_owned(),
            Weight::Chance(chance) if chance <= 1.0 => format!("{:.0}%", chance * 100.0),
            Weight::Chance(weight) => clip(&format!("weight {weight}"), COLUMNS),
        };
        self.append("weight", &text);
    }

    fn add_label(&mut self, label: &Label) {
        self.add_list("action", "/ ", &label.actions);
        let tags = filled(&label.requirements).join(", ");
        self.add("requirement", "§ ", &tags, "");
        self.add_invariants(&label.properties);
    }

    /// The first few of many say little, so those are only counted.
    pub fn add_invariants(&mut self, properties: &Properties) {
        match invariants(properties) {
            few if few.len() <= LIST => self.add_list("invariant", "", &few),
            many => self.add("invariant", "", &many.len().to_string(), " invariants"),
        }
    }

    pub fn add_list(&mut self, class: &'static str, before: &str, items: &[String]) {
        let items = filled(items);
        let shown = if items.len() > LIST { LIST - 1 } else { LIST };
        for item in items.iter().take(shown) {
            self.add(class, before, item, "");
        }
        if items.len() > LIST {
            self.add("more", "and ", &(items.len() - shown).to_string(), " more");
        }
    }

    pub fn size(&self) -> Point {
        let width =
            |line: &Vec<(_, String)>| line.iter().map(|(_, text)| text.width()).sum::<usize>();
        let width = self.lines.iter().map(width).max().unwrap_or(0);
        point(width as f64 * CELL.x, self.lines.len() as f64 * CELL.y)
    }
}

/// What to call an element.
pub fn name(label: &Label) -> &str {
    let event = label.properties.get("event").and_then(Value::as_str);
    // Editors make up long ids, which nobody knows an element by.
    let id = if label.id.len() < 20 { &label.id } else { "" };
    let names = [event.unwrap_or(""), &label.name, id];
    (names.into_iter().find(|name| !name.trim().is_empty())).unwrap_or("(unnamed)")
}

/// Editors write a blank for "none".
pub fn filled(items: &[String]) -> Vec<&str> {
    let items = items.iter().map(|item| item.trim());
    items.filter(|item| !item.is_empty()).collect()
}

pub fn invariants(properties: &Properties) -> Vec<String> {
    match properties.get("invariants") {
        Some(Value::Array(items)) => items.iter().map(plain).collect(),
        other => other.map(plain).into_iter().collect(),
    }
}

/// JSON, but a string without its quotes.
pub fn plain(value: &Value) -> String {
    (value.as_str()).map_or_else(|| value.to_string(), str::to_owned)
}

/// The text on one line of at most `columns`.
pub fn clip(text: &str, columns: usize) -> String {
    // These would turn the rest of the line around.
    let is_override = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || is_override(c));
    let words = words.filter(|word| !word.is_empty());
    let (mut line, mut width) = (String::new(), 0);
    let spaced = words.flat_map(|word| [' '].into_iter().chain(word.chars()));
    for character in spaced.skip(1) {
        width += character.width().unwrap_or(1).max(1);
        if width > columns {
            line.pop();
            return line + "…";
        }
        line.push(character);
    }
    line
}
