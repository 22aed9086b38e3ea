//! The walk that the service holds, and what each call does to it.

use fugato_graph::{Error, Graph, Walker};
use serde_json::{Value, json};

use super::call::Answer;
use super::statistics::Verdicts;
use crate::steps::{Detail, StepFormat, echo};

pub struct Walk<'g> {
    graph: &'g Graph,
    seed: u64,
    walker: Walker<'g>,
    format: StepFormat,
    verdicts: Verdicts<'g>,
    trouble: Option<Trouble>,
}

/// Why there is no next step. It stands until a call changes the walk.
enum Trouble {
    /// `hasNext` has met it. Clients expect such errors from `getNext`: AltWalker would
    /// skip its teardown and its report.
    Foreseen(Error),
    Reported(Error),
}

impl<'g> Walk<'g> {
    pub fn new(graph: &'g Graph, seed: u64, detail: Detail) -> Result<Self, String> {
        let mut walker = graph.walker(seed).map_err(|error| error.to_string())?;
        walker.await_data();
        echo(&walker);
        Ok(Self {
            graph,
            seed,
            walker,
            format: StepFormat::new(graph, detail),
            verdicts: Verdicts::default(),
            trouble: None,
        })
    }

    pub fn has_next(&mut self) -> Answer {
        let has_next = match &self.trouble {
            Some(Trouble::Reported(error)) => return Err(self.explain(error)),
            Some(Trouble::Foreseen(_)) => true,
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
        self.trouble = next.err().map(Trouble::Foreseen);
        !is_over
    }

    pub fn get_next(&mut self) -> Answer {
        let goes_on = self.trouble.is_some() || self.goes_on();
        let step = match self.trouble.take() {
            Some(Trouble::Foreseen(error) | Trouble::Reported(error)) => Err(error),
            None if goes_on => self.walker.step(),
            None => Ok(None),
        };
        match step {
            Ok(Some(element)) => {
                echo(&self.walker);
                self.verdicts.step(element);
                let mut members = String::new();
                self.format.members(&self.walker, element, &mut members);
                let json = format!("{{{members}}}");
                fugato_graph::__read_json(json.as_bytes()).map_err(|it| it.to_string())
            }
            Ok(None) => Err("the walk has ended; restart begins it again".into()),
            Err(error) => {
                let reason = self.explain(&error);
                self.trouble = Some(Trouble::Reported(error));
                Err(reason)
            }
        }
    }

    pub fn data(&self) -> Value {
        json!({ "data": Value::from_iter(self.walker.variables(self.walker.model())) })
    }

    pub fn set_data(&mut self, script: &str) -> Answer {
        self.walker.run(script).map_err(|error| error.to_string())?;
        echo(&self.walker);
        self.trouble = None;
        Ok(json!({}))
    }

    pub fn restart(&mut self) -> Answer {
        self.walker.restart().map_err(|error| error.to_string())?;
        echo(&self.walker);
        (self.verdicts, self.trouble) = Default::default();
        Ok(json!({}))
    }

    pub fn fail(&mut self) -> Value {
        self.verdicts.fail(self.walker.model());
        self.walker.abandon_model();
        self.trouble = None;
        json!({})
    }

    pub fn statistics(&self) -> Value {
        let is_broken = matches!(self.trouble, Some(Trouble::Reported(_)));
        let mut report = self.verdicts.report(self.graph, &self.walker, is_broken);
        report["seed"] = self.seed.cast_signed().to_string().into();
        report
    }

    fn explain(&self, error: &Error) -> String {
        format!("{error}\nseed: {}", self.seed.cast_signed())
    }
}
