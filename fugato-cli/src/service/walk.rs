//! The walk that the service holds, and what each call does to it.

use fugato_graph::document::parse_json;
use fugato_graph::{Error, Graph, Walker};
use serde_json::{Value, json};

use super::call::Answer;
use super::statistics::Statistics;
use crate::steps::{Detail, StepFormat, forward_printed};

pub struct Walk<'g> {
    graph: &'g Graph,
    seed: u64,
    walker: Walker<'g>,
    format: StepFormat,
    statistics: Statistics<'g>,
    pending_error: Option<PendingError>,
}

/// Why there is no next step. It stands until a call changes the walk.
enum PendingError {
    /// `hasNext` has met it. Clients expect such errors from `getNext`: AltWalker would
    /// skip its teardown and its report.
    Foreseen(Error),
    Reported(Error),
}

impl<'g> Walk<'g> {
    pub fn new(graph: &'g Graph, seed: u64, detail: Detail) -> Result<Self, String> {
        let mut walker = graph.walker(seed).map_err(|error| error.to_string())?;
        walker.await_data();
        forward_printed(&walker);
        Ok(Self {
            graph,
            seed,
            walker,
            format: StepFormat::new(graph, detail),
            statistics: Statistics::default(),
            pending_error: None,
        })
    }

    pub fn has_next(&mut self) -> Answer {
        let has_next = match &self.pending_error {
            Some(PendingError::Reported(error)) => return Err(self.explain(error)),
            Some(PendingError::Foreseen(_)) => true,
            None => self.goes_on(),
        };
        Ok(json!({ "hasNext": has_next.to_string() }))
    }

    fn goes_on(&mut self) -> bool {
        // A walker takes its first step even if every model has failed before it.
        if self.graph.models().all(|it| self.walker.has_finished(it)) {
            return false;
        }
        let next = self.walker.peek();
        let is_over = matches!(next, Ok(None));
        self.pending_error = next.err().map(PendingError::Foreseen);
        !is_over
    }

    pub fn get_next(&mut self) -> Answer {
        let goes_on = self.pending_error.is_some() || self.goes_on();
        let step = match self.pending_error.take() {
            Some(PendingError::Foreseen(error) | PendingError::Reported(error)) => Err(error),
            None if goes_on => self.walker.step(),
            None => Ok(None),
        };
        match step {
            Ok(Some(element)) => {
                forward_printed(&self.walker);
                self.statistics.step(element);
                let mut members = String::new();
                self.format.members(&self.walker, element, &mut members);
                parse_json(&format!("{{{members}}}")).map_err(|it| it.to_string())
            }
            Ok(None) => Err("the walk has ended; restart begins it again".into()),
            Err(error) => {
                let reason = self.explain(&error);
                self.pending_error = Some(PendingError::Reported(error));
                Err(reason)
            }
        }
    }

    pub fn data(&self) -> Value {
        json!({ "data": Value::from_iter(self.walker.variables(self.walker.model())) })
    }

    pub fn set_data(&mut self, script: &str) -> Answer {
        self.walker.run(script).map_err(|error| error.to_string())?;
        forward_printed(&self.walker);
        self.pending_error = None;
        Ok(json!({}))
    }

    pub fn restart(&mut self) -> Answer {
        self.walker.restart().map_err(|error| error.to_string())?;
        forward_printed(&self.walker);
        self.statistics = Statistics::default();
        self.pending_error = None;
        Ok(json!({}))
    }

    pub fn fail(&mut self) -> Value {
        self.statistics.fail(self.walker.model());
        self.walker.abandon_model();
        self.pending_error = None;
        json!({})
    }

    pub fn statistics(&self) -> Value {
        let is_broken = matches!(self.pending_error, Some(PendingError::Reported(_)));
        let mut report = self.statistics.report(self.graph, &self.walker, is_broken);
        report["seed"] = self.seed.cast_signed().to_string().into();
        report
    }

    fn explain(&self, error: &Error) -> String {
        format!("{error}\nseed: {}", self.seed.cast_signed())
    }
}
