//! An inferred model as a GraphWalker file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use fugato_graph::Document;
use fugato_graph::document::{Label, Model, Properties};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::model::{Inferred, Parts};
use crate::data::{Constraint, DataModel, Domains, Gaps};
use crate::digest::TraceDigests;
use crate::error::{Error, nearest};
use crate::machine::graphwalker;

/// Version 2 has no `start` or `types` in its `gaps`, no `kept` variables, and in a network no
/// `orders`.
const VERSION: u64 = 3;
/// The model's property that marks it as inferred.
pub(super) const MARK: &str = "fugato";
/// The property of a network's first model that holds what belongs to no one process.
pub(crate) const NETWORK_KEY: &str = "network";

pub(crate) fn holds_network(document: &Document) -> bool {
    (document.models.first()).is_some_and(|it| it.properties.contains_key(NETWORK_KEY))
}

#[derive(Deserialize)]
struct Header {
    variables: Domains,
    traces: TraceDigests,
    gaps: Gaps,
    digest: Option<u32>,
}

fn header(model: &Model) -> Result<Header, String> {
    let header = (model.properties.get(MARK)).ok_or("this model was not inferred by fugato")?;
    let version = &header["version"];
    if !matches!(version.as_u64(), Some(2..=VERSION)) {
        return Err(format!(
            "it has format version {version}, and this fugato reads versions 2 to {VERSION}; \
             infer the model again"
        ));
    }
    Header::deserialize(header).map_err(|error| format!("properties.{MARK}: {error}"))
}

fn write_constraint(constraint: &Constraint, label: &mut Label) {
    let properties = &mut label.properties;
    let variables = Vec::from_iter(constraint.variables().iter().map(|it| &**it));
    if !variables.is_empty() {
        properties.insert("variables".into(), json!(variables));
    }
    properties.insert("invariants".into(), json!(constraint.invariants()));
}

fn read_constraint(properties: &Properties, known: &BTreeSet<&str>) -> Result<Constraint, String> {
    fn list<T: DeserializeOwned>(properties: &Properties, key: &str) -> Result<Vec<T>, String> {
        let list = properties.get(key).map(Vec::deserialize).transpose();
        list.map(Option::unwrap_or_default)
            .map_err(|error| format!("properties.{key}: {error}"))
    }
    let variables = list::<String>(properties, "variables")?;
    let constraint = Constraint::new(list(properties, "invariants")?, variables);
    for invariant in constraint.invariants() {
        // It would be true of every state.
        if let Some(name) = invariant.variables().find(|name| !known.contains(name)) {
            let hint = match nearest(name, known.iter().copied()) {
                Some(nearest) => format!("the nearest is `{nearest}`"),
                None => "the model has none".into(),
            };
            return Err(format!(
                "`{invariant}` has the unknown variable `{name}`; {hint}"
            ));
        }
    }
    Ok(constraint)
}

impl Inferred {
    /// This model in GraphWalker's format, which [`from_document`](Self::from_document)
    /// reads back whole.
    #[must_use]
    pub fn to_document(&self) -> Document {
        Document {
            origin: "the inferred model".into(),
            models: vec![self.to_model("Inferred")],
            ..Document::default()
        }
    }

    pub(crate) fn to_model(&self, name: &str) -> Model {
        let Parts { machine, data, .. } = &*self.0;
        let mut model = graphwalker::write(machine, &self.0.types);
        for (edge, constraint) in model.edges.iter_mut().zip(&data.edges) {
            write_constraint(constraint, &mut edge.label);
        }
        write_constraint(&data.initial, &mut model.vertices[0].label);
        let header = json!({
            // A model that was read from version 2 lacks what version 3 would promise.
            "version": if data.gaps.start.is_some() { VERSION } else { 2 },
            "variables": data.domains,
            "traces": self.0.seen,
            "gaps": data.gaps,
            "digest": data.digest(machine),
        });
        model.properties.insert(MARK.into(), header);
        (model.properties).insert("invariants".into(), json!(self.invariants()));
        model.name = name.into();
        model
    }

    /// Whether a document holds an inferred model, alone or in a [`Network`](crate::Network).
    /// It may still fail to load.
    #[must_use]
    pub fn is_in(document: &Document) -> bool {
        (document.models.iter()).any(|it| it.properties.contains_key(MARK))
    }

    /// Reads a file that [`to_document`](Self::to_document) was saved to.
    ///
    /// # Errors
    ///
    /// As for [`Document::read`] and [`from_document`](Self::from_document).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_document(&Document::read(path)?)
    }

    /// Reads a model back. Its edges, weights and invariants may have been edited.
    ///
    /// # Errors
    ///
    /// If it was not inferred, has scripts, has an invariant about an unknown variable or in
    /// a place where none is checked, or has a vertex from which no trace can end.
    pub fn from_document(document: &Document) -> Result<Self, Error> {
        let origin = &document.origin;
        match &document.without_blocked()?.models[..] {
            _ if holds_network(document) => {
                Err(Error::Model(format!("{origin}: it holds a `Network`")))
            }
            [model] => Self::from_model(model, origin),
            models => Err(Error::Model(format!(
                "{origin}: it has {} models, where one is needed",
                models.len()
            ))),
        }
    }

    pub(crate) fn from_model(model: &Model, origin: &str) -> Result<Self, Error> {
        let refuse = |cause| Error::Model(format!("{origin}: {cause}"));
        let header = header(model).map_err(refuse)?;
        if let Some(id) = graphwalker::scripted(model) {
            return Err(refuse(format!(
                "{id} has a script, which inferred tests would ignore"
            )));
        }
        let types = graphwalker::events(model);
        let read = graphwalker::read(model, &types).map_err(refuse)?;
        let (machine, start) = (read.machine, read.start);
        if let Some(id) = graphwalker::with_unchecked_invariants(model) {
            return Err(refuse(format!(
                "{id}: invariants belong on the model, its start or an edge with an event"
            )));
        }
        // An edit may declare a variable that the log did not have.
        let lists = (model.labels()).filter_map(|it| it.properties.get("variables")?.as_array());
        let declared = lists.flatten().filter_map(|it| it.as_str());
        let known = BTreeSet::from_iter(header.variables.seen().chain(declared));
        let constraint = |element: &str, properties: &Properties| {
            read_constraint(properties, &known).map_err(|it| refuse(format!("{element}: {it}")))
        };
        let edge = |it: &Label| constraint(&format!("edge {}", it.id), &it.properties);
        let mut data = DataModel {
            everywhere: constraint("the model", &model.properties)?,
            initial: constraint(&format!("vertex {}", start.id), &start.properties)?,
            edges: Result::from_iter(read.edges.into_iter().map(edge))?,
            domains: header.variables,
            gaps: header.gaps,
        };
        data.inherit(&machine, header.digest != Some(data.digest(&machine)));
        Ok(Self(Arc::new(Parts {
            types,
            machine,
            data,
            seen: header.traces,
        })))
    }
}
