#![doc = include_str!("../README.md")]

// Each group may use only those above it.

pub mod history;
mod text;

mod system;

mod execute;

mod concurrent;
mod report;

mod check;
#[cfg(feature = "infer")]
pub mod infer;

#[cfg(feature = "arbitrary")]
pub use check::fuzz;
pub use check::{Check, Threaded, run, run_async};
pub use fugato_core::*;
/// Implements `Model` for an enum of commands.
///
/// ```
/// use fugato::{Generator, Model};
///
/// #[derive(Clone, Debug, Model)]
/// #[model(state = Vec<u8>)]
/// enum Command {
///     #[model(freq = 2, next_state = |stack, value| stack.push(*value))]
///     Push(#[model(args = 0..10)] u8),
///     #[model(run = |stack| !stack.is_empty(), next_state = Vec::pop)]
///     Pop,
/// }
///
/// let commands = Generator::<Command>::new().generate(7);
/// assert!(commands.final_state().iter().all(|value| *value < 10));
/// ```
///
pub use fugato_derive::Model;
#[cfg(feature = "graph")]
pub use fugato_graph as graph;
pub use report::{Failure, FailureKind, Summary};
pub use system::{AsyncSystem, Conclusion, Concurrent, Fault, System, Vars, Verdict};

/// Makes the examples in the manual run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../docs/migrating.md")]
    struct Migrating;
    #[doc = include_str!("../docs/derive.md")]
    struct Derive;
    #[doc = include_str!("../docs/generating.md")]
    struct Generating;
    #[doc = include_str!("../docs/histories.md")]
    struct Histories;
    #[doc = include_str!("../docs/runner.md")]
    struct Runner;
    #[doc = include_str!("../docs/concurrency.md")]
    struct Concurrency;
    #[cfg(feature = "graph")]
    #[doc = include_str!("../docs/graphs.md")]
    struct Graphs;
    #[cfg(feature = "infer")]
    #[doc = include_str!("../docs/inference.md")]
    struct Inference;
    #[cfg(feature = "infer")]
    #[doc = include_str!("../docs/distributed.md")]
    struct Distributed;
    #[cfg(all(feature = "arbitrary", feature = "proptest"))]
    #[doc = include_str!("../docs/integrations.md")]
    struct Integrations;
}
