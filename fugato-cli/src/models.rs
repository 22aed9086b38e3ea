//! The flags that name model files, and the reading of those files.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use fugato_graph::document::Format;
use fugato_graph::{Document, Graph, Options};

use crate::failure::Failure;

/// Reads a model file as it is.
pub fn read(path: &Path) -> Result<Document, Failure> {
    Format::of(path).map_err(|error| Failure::Usage(error.to_string()))?;
    Ok(Document::read(path)?)
}

/// The seed of `--seed`, or else the file's. 0 means none.
pub fn seed(flag: i64, graph: Option<&Graph>) -> Option<u64> {
    let given = [Some(flag.cast_unsigned()), graph.and_then(Graph::seed)];
    given.into_iter().flatten().find(|seed| *seed != 0)
}

/// A seed that is short enough to type.
pub fn random_seed() -> u64 {
    // The standard library seeds each `RandomState` from the operating system.
    1 + RandomState::new().hash_one(()) % u64::from(u32::MAX)
}

#[derive(Args)]
pub struct Blocked {
    /// Whether to leave out blocked elements
    #[arg(short, long, value_name = "true|false", default_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    blocked: bool,
}

impl Blocked {
    /// Reads a model file for a command that builds no graph of it.
    pub fn read(&self, path: &Path) -> Result<Document, Failure> {
        let document = read(path)?;
        match self.blocked {
            true => Ok(document.without_blocked()?),
            false => Ok(document),
        }
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.keep_blocked = !self.blocked;
        options
    }

    /// The options with the value of `--start-element`.
    pub fn starting_at(&self, element: Option<&str>) -> Options {
        let mut options = self.options();
        options.start = element.map(str::to_owned);
        options
    }
}

/// `-m FILE`, any number of times.
#[derive(Args)]
pub struct Files {
    /// A model file; may repeat
    #[arg(short, long, value_name = "FILE", required = true, num_args = 1..)]
    model: Vec<PathBuf>,

    #[command(flatten)]
    blocked: Blocked,
}

impl Files {
    pub fn read(&self) -> Result<Vec<Document>, Failure> {
        (self.model.iter().map(|path| self.blocked.read(path))).collect()
    }
}

/// `-m FILE [GENERATOR]`, any number of times. Clap's derive would run the pairs together.
pub struct Models(Vec<(PathBuf, Option<String>)>);

impl Models {
    /// The id of the argument, for the rules of a command.
    pub const ID: &str = "model";

    pub fn read(&self) -> Result<Vec<Document>, Failure> {
        let documents = self.0.iter().map(|(path, generator)| match generator {
            Some(generator) => Ok(read(path)?.with_generator(generator)),
            None => read(path),
        });
        documents.collect()
    }
}

impl Args for Models {
    fn augment_args(command: Command) -> Command {
        command.arg(
            Arg::new(Self::ID)
                .short('m')
                .long("model")
                .help("A model file, and a generator to replace those of its models; may repeat")
                .value_names(["FILE", "GENERATOR"])
                .num_args(1..=2)
                .value_parser(value_parser!(PathBuf))
                .action(ArgAction::Append),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Models {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let occurrences = matches.get_occurrences::<PathBuf>(Self::ID);
        let pairs = occurrences.into_iter().flatten().filter_map(|mut values| {
            let path = values.next()?.clone();
            Some((path, values.next().map(|text| text.display().to_string())))
        });
        Ok(Self(pairs.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
