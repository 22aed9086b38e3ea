//! Communicating machines as a GraphWalker file, with a model for each process.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use fugato_graph::Document;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::joint::{Wiring, check_depth};
use super::model::{Network, Parts};
use super::orders;
use crate::digest::TraceDigests;
use crate::error::Error;
use crate::inferred::{Inferred, NETWORK_KEY, holds_network};
use crate::log::{Channel, Transfer};

/// It stops any walker, GraphWalker too, that would take the models one by one.
const WALK_GUARD: &str =
    "throw new Error('these models communicate over channels: use `fugato tests`')";

#[derive(Serialize, Deserialize)]
struct Header {
    channels: Vec<Channel>,
    depth: usize,
    unestablished: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    orders: Option<Vec<String>>,
    traces: TraceDigests,
}

impl Network {
    /// These machines in GraphWalker's format, which [`from_document`](Self::from_document)
    /// reads back whole. A plain walk of it is an error, since it would ignore the channels.
    #[must_use]
    pub fn to_document(&self) -> Document {
        let mut models = Vec::from_iter(self.processes().map(|(name, it)| it.to_model(name)));
        for edge in models.iter_mut().flat_map(|it| &mut it.edges) {
            let properties = &mut edge.label.properties;
            let event = properties.get("event").and_then(|it| it.as_str());
            if let Some(transfer) = event.and_then(Transfer::of) {
                let key = if transfer.is_send { "send" } else { "receive" };
                let value = json!({ "channel": transfer.channel, "message": transfer.message });
                properties.insert(key.into(), value);
            }
        }
        let header = Header {
            channels: self.0.wiring.channels.clone(),
            depth: self.depth(),
            unestablished: self.0.unestablished.clone(),
            orders: self.0.invariants.clone(),
            traces: self.0.seen.clone(),
        };
        (models[0].properties).insert(NETWORK_KEY.into(), json!(header));
        models[0].actions.push(WALK_GUARD.into());
        Document {
            origin: "the inferred machines".into(),
            models,
            ..Document::default()
        }
    }

    /// Whether a document holds communicating machines, as opposed to one [`Inferred`] model.
    #[must_use]
    pub fn is_in(document: &Document) -> bool {
        holds_network(document)
    }

    /// Reads a file that [`to_document`](Self::to_document) was saved to.
    ///
    /// # Errors
    ///
    /// As for [`Document::read`] and [`from_document`](Self::from_document).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_document(&Document::read(path)?)
    }

    /// Reads machines back. They may have been edited, as an [`Inferred`] model may.
    ///
    /// # Errors
    ///
    /// As for [`Inferred::from_document`], or if they do not fit their channels.
    pub fn from_document(document: &Document) -> Result<Self, Error> {
        let refuse = |cause: String| Error::Model(format!("{}: {cause}", document.origin));
        if !Self::is_in(document) {
            return Err(refuse("it holds no communicating machines".into()));
        }
        let models = document.without_blocked()?.models;
        let processes = models.iter().map(|it| {
            Inferred::from_model(it, &format!("{}: process {}", document.origin, it.name))
        });
        let processes = processes.collect::<Result<Vec<_>, _>>()?;
        let header = Header::deserialize(&models[0].properties[NETWORK_KEY]);
        let header =
            header.map_err(|error| refuse(format!("properties.{NETWORK_KEY}: {error}")))?;
        check_depth(header.depth).map_err(refuse)?;
        let names = Vec::from_iter(models.into_iter().map(|model| model.name));
        check_ends(&names, &processes, &header.channels).map_err(refuse)?;
        // An older file lists only the invariants that its machines do not keep by themselves.
        let texts = header.orders.as_ref().unwrap_or(&header.unestablished);
        let claims = orders::read(texts, &names, &processes);
        let claims =
            claims.map_err(|cause| refuse(format!("properties.{NETWORK_KEY}: {cause}")))?;
        let types = processes.iter().map(|it| it.0.types.as_slice());
        Ok(Self(Arc::new(Parts {
            wiring: Wiring::new(&header.channels, types, header.depth).map_err(refuse)?,
            names,
            processes,
            unestablished: header.unestablished,
            invariants: header.orders,
            orders: orders::binding(claims),
            seen: header.traces,
            joint: OnceLock::new(),
        })))
    }
}

/// An edit must leave each end of a channel with one process.
fn check_ends(
    names: &[String],
    processes: &[Inferred],
    channels: &[Channel],
) -> Result<(), String> {
    let mut known = rustc_hash::FxHashSet::default();
    for (name, process) in names.iter().zip(processes) {
        if !known.insert(name) {
            return Err(format!("two models are named {name}"));
        }
        for event in &process.0.types {
            if let Some(transfer) = Transfer::of(event)
                && let Some(channel @ Channel { from, to, .. }) =
                    channels.iter().find(|it| it.name == transfer.channel)
                && name != channel.end(transfer)
            {
                let channel = transfer.channel;
                return Err(format!(
                    "model {name} has {event}, but {channel} goes from {from} to {to}"
                ));
            }
        }
    }
    Ok(())
}
