//! Reads back what `offline --verbose` printed.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use fugato_graph::document::read_text;
use fugato_graph::{Element, Error, Graph, Walker};
use serde::Deserialize;

use crate::failure::Failure;
use crate::steps::model_name;

pub struct SavedWalk {
    origin: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Line {
    #[serde(rename = "modelName", default)]
    model: String,
    #[serde(rename = "currentElementID")]
    id: String,
    #[serde(rename = "currentElementName", default)]
    name: String,
    walk: Option<u64>,
}

pub struct Step<'g> {
    line: usize,
    pub walk: Option<u64>,
    /// What the line may mean, likeliest first: names of models and ids need not be unique.
    candidates: Vec<Element<'g>>,
}

impl SavedWalk {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let (origin, text) = (path.display().to_string(), read_text(path)?);
        if text.trim().is_empty() {
            return Err(Failure::Model(format!("{origin}: no steps to replay")));
        }
        Ok(Self { origin, text })
    }

    pub fn steps<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = Result<Step<'g>, Failure>> {
        let mut elements: HashMap<_, Vec<_>> = HashMap::new();
        for part in graph.models() {
            for element in part.elements() {
                let key = (model_name(part.name()).to_owned(), element.id().to_owned());
                elements.entry(key).or_default().push(element);
            }
        }
        let lines = (1..).zip(self.text.lines());
        let lines = lines.filter(|(_, text)| !text.trim().is_empty());
        lines.map(move |(line, text)| {
            let read: Line = serde_json::from_str(text).map_err(|error| {
                let error = error.to_string().replace(" at line 1 column", " at column");
                self.failure(line, format!("not a line of `offline --verbose`: {error}"))
            })?;
            let key = (read.model, read.id);
            let Some(mut candidates) = elements.get(&key).cloned() else {
                let (model, id) = key;
                let cause = format!("no model named {model:?} has an element with the id {id:?}");
                return Err(self.failure(line, cause));
            };
            candidates.sort_by_key(|element| element.name() != read.name);
            Ok(Step {
                line,
                walk: read.walk,
                candidates,
            })
        })
    }

    pub fn replayer<'g>(&self, graph: &'g Graph, seed: u64) -> Result<Replayer<'_, 'g>, Failure> {
        Ok(Replayer {
            saved: self,
            graph,
            seed,
            walker: graph.manual_walker(seed)?,
            walk: None,
        })
    }

    fn failure(&self, line: usize, cause: impl Display) -> Failure {
        Failure::Model(format!("{}:{line}: {cause}", self.origin))
    }
}

/// Takes the steps of a file, starting afresh with each of its walks.
pub struct Replayer<'r, 'g> {
    saved: &'r SavedWalk,
    graph: &'g Graph,
    seed: u64,
    walker: Walker<'g>,
    /// The number of the walk that the last step belongs to, if the file is of a suite.
    walk: Option<u64>,
}

impl<'g> Replayer<'_, 'g> {
    /// Has `take` move the walker to the element that `step` means.
    pub fn replay(
        &mut self,
        step: &Step<'g>,
        mut take: impl FnMut(&mut Walker<'g>, Element<'g>) -> Result<(), Error>,
    ) -> Result<(), Failure> {
        if step.walk != self.walk {
            self.walk = step.walk;
            self.walker = self.graph.manual_walker(self.seed)?;
        }
        let taken = step.take(|element| take(&mut self.walker, element));
        taken.map_err(|cause| self.saved.failure(step.line, cause))
    }
}

impl<'g> Step<'g> {
    /// Offers the candidates to `take` until one is legal.
    fn take(&self, mut take: impl FnMut(Element<'g>) -> Result<(), Error>) -> Result<(), Error> {
        let mut refusal = None;
        for &element in &self.candidates {
            match take(element) {
                Err(error @ Error::Stuck { .. }) => refusal.get_or_insert(error),
                settled => return settled,
            };
        }
        refusal.map_or(Ok(()), Err)
    }
}
