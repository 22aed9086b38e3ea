//! GraphWalker's REST service.
//!
//! One thread speaks HTTP, and passes on only whole, admitted requests. Another owns the
//! walk and answers them in turn, so no client can hold it up.

mod access;
mod call;
mod http;
mod statistics;
mod walk;

use fugato_graph::{Document, Graph, Options};
use serde_json::json;

use self::call::{Answer, Call};
pub use self::http::Server;
use self::walk::Walk;
use crate::models;
use crate::steps::Detail;

/// What the command line says of every walk.
pub struct Settings {
    pub detail: Detail,
    pub options: Options,
    /// The value of `--seed`.
    pub seed: i64,
    /// For files that have no seed either.
    pub spare_seed: u64,
}

impl Settings {
    pub fn seed(&self, graph: Option<&Graph>) -> u64 {
        models::seed(self.seed, graph).unwrap_or(self.spare_seed)
    }

    /// The graph of a `load`, if it can be walked.
    fn load(&self, text: &str) -> Result<Graph, fugato_graph::Error> {
        let graph = Graph::new(&[Document::from_json(text, "load")?], &self.options)?;
        graph.walker(self.seed(Some(&graph)))?;
        Ok(graph)
    }
}

/// Answers calls for as long as the server lives.
pub fn serve(mut server: Server, mut graph: Option<Graph>, settings: &Settings) {
    while let Some(next) = serve_until_load(&mut server, graph.as_ref(), settings) {
        graph = Some(next);
    }
}

fn serve_until_load(
    server: &mut Server,
    graph: Option<&Graph>,
    settings: &Settings,
) -> Option<Graph> {
    let mut walk = graph
        .ok_or_else(|| "there is no model; post one to load, or start with --model".to_owned())
        .and_then(|graph| Walk::new(graph, settings.seed(Some(graph)), settings.detail));
    loop {
        let (call, reply) = server.next_call()?;
        let answer: Answer = match (call, &mut walk) {
            (Call::Load(text), _) => match settings.load(&text) {
                Ok(graph) => {
                    let seed = settings.seed(Some(&graph)).cast_signed();
                    let _ = reply.send(Ok(json!({ "seed": seed.to_string() })));
                    return Some(graph);
                }
                Err(error) => Err(error.to_string()),
            },
            (_, Err(reason)) => Err(reason.clone()),
            (Call::HasNext, Ok(walk)) => walk.has_next(),
            (Call::GetNext, Ok(walk)) => walk.get_next(),
            (Call::GetData, Ok(walk)) => Ok(walk.data()),
            (Call::SetData(script), Ok(walk)) => walk.set_data(&script),
            (Call::Restart, Ok(walk)) => walk.restart(),
            (Call::Fail, Ok(walk)) => Ok(walk.fail()),
            (Call::GetStatistics, Ok(walk)) => Ok(walk.statistics()),
        };
        // The client may have gone.
        let _ = reply.send(answer);
    }
}
