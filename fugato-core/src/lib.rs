//! The model trait, generator and shrinker of fugato.
//!
//! A [`Model`] says which commands may come next and what they do to an
//! abstract state. A [`Generator`] turns it into [`Commands`]: a valid sequence
//! that implements [`quickcheck::Arbitrary`]. This crate never runs a real
//! system and prints nothing. What else it takes to write a runner is in [`runner`].
//!
//! Most users want the `fugato` crate, which adds the derive and a runner.

// Each group may use only those above it.

mod error;
mod hash;
mod technique;
mod text;
mod unwind;

mod choice;

mod draw;

mod model;

mod replay;

mod branches;
mod explore;
mod generate;

mod shrink;

mod commands;

mod generator;

mod series;

mod hosts;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod probe;
mod returned;

pub use choice::Var;
pub use commands::{Candidates, Commands, Iter, Steps};
pub use draw::{Draw, Scalar};
pub use error::Error;
pub use generator::Generator;
#[cfg(feature = "proptest")]
pub use hosts::CommandsTree;
pub use model::{Key, Landmark, Model, Snapshot, Step};
pub use quickcheck;
pub use unwind::fail;

/// What a runner needs besides [`Commands`]. fugato's own `Check` uses nothing else.
///
/// A [`Series`](runner::Series) makes the cases. [`Commands::kinds`] says what each covers, and
/// [`Commands::interleavings`] in which orders its branches may run.
///
/// ```
/// use fugato_core::runner::{Kind, Series};
/// use fugato_core::{Commands, Generator, Model};
///
/// /// The smallest failing case, if there is one. It makes sure that each kind has run.
/// fn check<C: Model>(fails: impl Fn(&Commands<C>) -> bool) -> Option<Commands<C>> {
///     let series = Series::new(&Generator::new(), 1..=100, true);
///     let usual = (0..100).map(|seed| series.generate(seed).unwrap());
///     let each_kind = Kind::of::<C>(0).siblings();
///     let rare = each_kind.map(|kind| series.reaching(kind, 0).expect("a kind that can run"));
///     let failed = usual.chain(rare).find(&fails)?;
///     Some(failed.minimize(&fails))
/// }
/// # #[derive(Clone, Debug)]
/// # struct Tick;
/// # impl Model for Tick {
/// #     type State = ();
/// #     const NAMES: &[&str] = &["Tick"];
/// #     fn init(_: &mut fugato_core::Draw) {}
/// #     fn kind(&self) -> usize { 0 }
/// #     fn args(_: &(), _: usize, _: &mut fugato_core::Draw) -> Self { Self }
/// #     fn next_state(&self, _: &mut ()) {}
/// # }
///
/// assert_eq!(check::<Tick>(|case| case.len() > 2).unwrap().len(), 3);
/// ```
pub mod runner {
    pub use crate::branches::{Interleavings, Node};
    pub use crate::choice::Kind;
    pub use crate::draw::Obstacle;
    pub use crate::hash::{chain, measure};
    pub use crate::model::{AnyCommand, Declared, Mention, Variant, WriteCommand};
    pub use crate::series::{Series, Start};
    pub use crate::text::{Quotes, clip, short_name, text_hash};
    pub use crate::unwind::panic_message;
}
