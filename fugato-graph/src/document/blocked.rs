//! Takes blocked elements out of a document.

use std::collections::HashSet;

use serde_json::Value;

use super::{Document, Label, Model};
use crate::error::Error;

impl Document {
    /// A copy without the elements whose `blocked` property is `true`, and without the
    /// edges of such vertices. A `blocked` that is not a boolean is an error.
    pub fn without_blocked(&self) -> Result<Self, Error> {
        let mut document = self.clone();
        for (index, model) in document.models.iter_mut().enumerate() {
            remove_blocked(model).map_err(|cause| {
                let model = describe("model", index, &model.name, &model.id);
                Error::File(format!("{}: {model}, {cause}", self.origin))
            })?;
        }
        Ok(document)
    }
}

fn remove_blocked(model: &mut Model) -> Result<(), String> {
    let mut gone = HashSet::new();
    for (index, vertex) in std::mem::take(&mut model.vertices).into_iter().enumerate() {
        if is_blocked("vertex", index, &vertex.label)? {
            gone.insert(vertex.label.id);
        } else {
            model.vertices.push(vertex);
        }
    }
    // An edge without a source does not leave a vertex without an id.
    gone.remove("");
    for (index, edge) in std::mem::take(&mut model.edges).into_iter().enumerate() {
        let has_lost_an_end = gone.contains(&edge.source) || gone.contains(&edge.target);
        if !is_blocked("edge", index, &edge.label)? && !has_lost_an_end {
            model.edges.push(edge);
        }
    }
    Ok(())
}

fn is_blocked(kind: &str, index: usize, label: &Label) -> Result<bool, String> {
    match label.properties.get("blocked") {
        None | Some(Value::Null) => Ok(false),
        Some(Value::Bool(blocked)) => Ok(*blocked),
        Some(other) => Err(format!(
            "{}: the property \"blocked\" must be true or false, not {other}",
            describe(kind, index, &label.name, &label.id)
        )),
    }
}

fn describe(kind: &str, index: usize, name: &str, id: &str) -> String {
    match (name, id) {
        ("", "") => format!("{kind} number {}", index + 1),
        (only, "") | ("", only) => format!("{kind} {only}"),
        _ => format!("{kind} {name} ({id})"),
    }
}
