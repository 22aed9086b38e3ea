//! A step of a walk, as the JSON that GraphWalker prints.

use std::io::{self, Write};

use clap::Args;
use fugato_graph::{Element, Graph, Part, Walker};
use serde_json::{Value, json};

/// How much to say of each step.
#[derive(Args, Clone, Copy)]
pub struct Detail {
    /// Add the model, id, variables, properties and actions to each step
    #[arg(short = 'o', long)]
    verbose: bool,

    /// Add the elements of the current model that are still unvisited
    #[arg(short, long)]
    unvisited: bool,
}

/// Writes the steps of one graph.
pub struct StepFormat {
    detail: Detail,
    /// By element: the members that are the same on every visit.
    constant: Vec<String>,
    /// By element: its entry in a list of unvisited elements.
    mentions: Vec<String>,
}

impl StepFormat {
    pub fn new(graph: &Graph, detail: Detail) -> Self {
        let mut constant = vec![String::new(); graph.element_count()];
        let mut mentions = constant.clone();
        for part in graph.models() {
            for element in part.elements() {
                constant[element.index()] = constant_members(element, detail.verbose);
                if detail.unvisited {
                    mentions[element.index()] = mention(element, detail.verbose);
                }
            }
        }
        Self {
            detail,
            constant,
            mentions,
        }
    }

    /// Appends the members of a step's object, without its braces, so that a command can
    /// add its own. Variables and visits are those that `walker` has now.
    pub fn members(&self, walker: &Walker<'_>, element: Element<'_>, line: &mut String) {
        *line += &self.constant[element.index()];
        if self.detail.verbose {
            let variables = walker.variables(element.model());
            *line += &format!(",\"data\":{}", singletons(variables));
        }
        if self.detail.unvisited {
            self.unvisited(walker, element.model(), line);
        }
    }

    fn unvisited(&self, walker: &Walker<'_>, part: Part<'_>, line: &mut String) {
        let unvisited: Vec<&str> = (part.elements())
            .filter(|element| walker.visits(*element) == 0)
            .map(|element| self.mentions[element.index()].as_str())
            .collect();
        *line += &format!(
            ",\"numberOfElements\":{},\"numberOfUnvisitedElements\":{},\"unvisitedElements\":[{}]",
            part.elements().count(),
            unvisited.len(),
            unvisited.join(",")
        );
    }
}

/// Passes on to stderr what scripts printed in the latest change to a walk.
pub fn forward_printed(walker: &Walker<'_>) {
    if let printed @ [_, ..] = walker.printed().as_bytes() {
        // A closed stderr is no reason to end the walk.
        let _ = io::stderr().write_all(printed);
    }
}

/// The `modelName` of a step. GraphWalker cuts it as if it were the path of a file.
pub fn model_name(name: &str) -> &str {
    let base = name.rsplit(['/', '\\']).next().unwrap_or(name);
    base.rsplit_once('.').map_or(base, |(stem, _)| stem)
}

fn constant_members(element: Element<'_>, verbose: bool) -> String {
    let mut members = format!("\"currentElementName\":{}", json!(element.name()));
    if !verbose {
        return members;
    }
    let mut add = |key: &str, value: Value| members += &format!(",\"{key}\":{value}");
    let (part, label) = (element.model(), element.label());
    if !part.name().is_empty() {
        add("modelName", json!(model_name(part.name())));
    }
    add("currentElementID", json!(element.id()));
    add("properties", singletons(label.properties.clone()));
    let actions = (label.actions.iter()).filter(|script| !script.trim().is_empty());
    let actions: Vec<_> = actions.map(|script| json!({ "Action": script })).collect();
    if !actions.is_empty() {
        add("actions", actions.into());
    }
    members
}

fn mention(element: Element<'_>, verbose: bool) -> String {
    let mut entry = json!({ "elementName": element.name() });
    if verbose {
        entry["elementId"] = json!(element.id());
    }
    entry.to_string()
}

/// GraphWalker writes a map as an array of objects with one member each.
fn singletons(pairs: impl IntoIterator<Item = (String, impl Into<Value>)>) -> Value {
    let singleton = |pair| Value::from_iter([pair]);
    pairs.into_iter().map(singleton).collect()
}
