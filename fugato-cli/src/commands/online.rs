//! `fugato online`

use std::io::Write;

use clap::{Args, ValueEnum};
use fugato_graph::Graph;

use crate::failure::Failure;
use crate::models::{self, Blocked, Models};
use crate::service::{self, Server, Settings};
use crate::steps::Detail;

#[derive(Args)]
pub struct Online {
    #[command(flatten)]
    models: Models,

    /// The protocol
    #[arg(short, long, ignore_case = true, default_value = "RESTFUL")]
    service: Service,

    /// The address or name to listen on; whoever can reach it can run scripts
    #[arg(long, default_value = "127.0.0.1")]
    host: String,

    /// The port to listen on; 0 picks a free one
    #[arg(short, long, default_value_t = 8887)]
    port: u16,

    /// Repeat a walk; 0 leaves the choice to the file, or else to chance
    #[arg(short = 'd', long, default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,

    /// Start at the vertex or edge of this name
    #[arg(short = 'e', long, value_name = "NAME", requires = Models::ID)]
    start_element: Option<String>,

    #[command(flatten)]
    detail: Detail,

    #[command(flatten)]
    blocked: Blocked,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Service {
    Restful,
    #[value(hide = true)]
    Websocket,
}

impl Online {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        if self.service == Service::Websocket {
            let reason = "there is no WEBSOCKET service; use --service RESTFUL";
            return Err(Failure::Usage(reason.into()));
        }
        let settings = Settings {
            detail: self.detail,
            options: self.blocked.options(),
            seed: self.seed,
            spare_seed: models::random_seed(),
        };
        let options = self.blocked.starting_at(self.start_element.as_deref());
        let documents = self.models.read()?;
        let graph = (!documents.is_empty()).then(|| Graph::new(&documents, &options));
        let graph = graph.transpose()?;
        let seed = settings.seed(graph.as_ref());
        if let Some(graph) = &graph {
            // A graph that cannot be walked is refused before the server starts.
            graph.walker(seed)?;
        }

        let server = Server::start(&self.host, self.port).map_err(|cause| {
            let (host, port) = (&self.host, self.port);
            Failure::Model(format!("cannot listen on {host}, port {port}: {cause}"))
        })?;
        // AltWalker waits for the first two words.
        let (address, seed) = (server.address(), seed.cast_signed());
        writeln!(
            out,
            "[HttpServer] Started on http://{address}/graphwalker/ with seed {seed}"
        )?;
        out.flush()?;
        service::serve(server, graph, &settings);
        Err(Failure::Model("the HTTP server has stopped".into()))
    }
}
