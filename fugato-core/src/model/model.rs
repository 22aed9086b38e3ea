use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;

use super::declared::{FieldTexts, Variant, WriteCommand};
use super::key::Key;
use super::landmark::Landmark;
use crate::draw::Draw;

/// A type of commands, with the rules for making them and their effect on an
/// abstract state.
///
/// Commands come in *kinds*, numbered from 0; for a derived enum a kind is a
/// variant. To make the next command, a generator chooses by [`freq`] among the
/// kinds that [`run`] allows, calls [`args`] until the result is [`valid`], and
/// applies [`next_state`].
///
/// Every function must depend on its arguments alone, since shrinking calls
/// them again. A function that cannot do its work calls [`fail`](crate::fail).
///
/// ```
/// use fugato_core::{Draw, Generator, Model};
///
/// #[derive(Clone, Debug)]
/// enum Command {
///     Push(u8),
///     Pop,
/// }
///
/// impl Model for Command {
///     type State = Vec<u8>;
///     const NAMES: &[&str] = &["Push", "Pop"];
///
///     fn init(_: &mut Draw) -> Vec<u8> {
///         Vec::new()
///     }
///
///     fn kind(&self) -> usize {
///         matches!(self, Self::Pop).into()
///     }
///
///     fn run(stack: &Vec<u8>, kind: usize) -> bool {
///         kind == 0 || !stack.is_empty()
///     }
///
///     fn args(_: &Vec<u8>, kind: usize, draw: &mut Draw) -> Self {
///         if kind == 0 { Self::Push(draw.any()) } else { Self::Pop }
///     }
///
///     fn next_state(&self, stack: &mut Vec<u8>) {
///         match self {
///             Self::Push(value) => stack.push(*value),
///             Self::Pop => _ = stack.pop(),
///         }
///     }
/// }
///
/// let commands = Generator::<Command>::new().length(20..=20).generate(7);
/// assert_eq!(commands.len(), 20);
/// ```
///
/// [`freq`]: Model::freq
/// [`run`]: Model::run
/// [`args`]: Model::args
/// [`valid`]: Model::valid
/// [`next_state`]: Model::next_state
#[diagnostic::on_unimplemented(note = "put `#[derive(Model)]` on the enum of commands")]
#[allow(unused_variables, reason = "the names document the defaults")]
pub trait Model: Clone + Debug + 'static {
    /// What the model knows of the system. A clone must not share what commands change.
    type State: Clone + Debug + 'static;

    /// The name of each kind.
    ///
    /// A model whose kinds are known only at run time leaves this empty, and
    /// overrides [`kinds`](Model::kinds) and [`name`](Model::name).
    const NAMES: &'static [&'static str];

    /// A promise that [`kinds`](Model::kinds) and [`freq`](Model::freq) ignore
    /// the state and that every kind is [`offered`](Model::offered), which spares
    /// a look at every kind for every command.
    const FIXED_FREQ: bool = false;

    /// A promise that [`route`](Model::route) finds ways, and that
    /// [`kinds`](Model::kinds) and [`name`](Model::name) ignore the state. Names may
    /// repeat, or be empty.
    ///
    /// Shrinking then treats commands as waypoints, and looks for the shortest walk
    /// that still fails.
    const ROUTED: bool = false;

    /// Whether the first command brings the system into the model, as a graph's start edge
    /// does. A runner then checks no invariant before it.
    const STARTS_OUTSIDE: bool = false;

    /// The declaration of a derived model, for reports.
    #[doc(hidden)]
    const __VARIANTS: &'static [Variant] = &[];

    /// The kinds whose `freq` is written as a function, and so may rise in any state.
    #[doc(hidden)]
    const __FREQ_FUNCTIONS: &'static [usize] = &[];

    /// False if `next_state` does nothing for any command.
    #[doc(hidden)]
    const __CHANGES_STATE: bool = true;

    /// Makes an initial state. What it draws shrinks too.
    ///
    /// A model with no initial state of its own calls [`fail`](crate::fail),
    /// and is used with [`starting_from`](crate::Generator::starting_from).
    fn init(draw: &mut Draw) -> Self::State;

    /// The number of kinds in this state.
    #[inline]
    fn kinds(state: &Self::State) -> usize {
        Self::NAMES.len()
    }

    /// The only kinds that may [`run`](Model::run) in this state. Nothing looks at
    /// the others, so the cost of a command follows the size of this range.
    #[inline]
    fn offered(state: &Self::State) -> Range<usize> {
        0..Self::kinds(state)
    }

    /// The name of a kind in this state.
    fn name(state: &Self::State, kind: usize) -> &str {
        Self::NAMES[kind]
    }

    /// The kind of this command.
    fn kind(&self) -> usize;

    /// Whether a command of this kind may be generated now. Executes nothing.
    #[inline]
    fn run(state: &Self::State, kind: usize) -> bool {
        true
    }

    /// The relative frequency of a kind that can [`run`](Model::run). 0 means
    /// never.
    #[inline]
    fn freq(state: &Self::State, kind: usize) -> u32 {
        1
    }

    /// Makes a command of this kind.
    fn args(state: &Self::State, kind: usize, draw: &mut Draw) -> Self;

    /// An extra condition that every generated and every shrunk command meets.
    #[inline]
    fn valid(&self, state: &Self::State) -> bool {
        true
    }

    /// Applies this command to the state.
    fn next_state(&self, state: &mut Self::State);

    /// A value that is equal for two states exactly when they behave alike.
    ///
    /// Without one, states are compared by `Hash` or by their `Debug` text.
    fn key(state: &Self::State) -> Option<Key> {
        None
    }

    /// For a [`ROUTED`](Model::ROUTED) model, the kinds of a shortest way from
    /// `state` to a state in which `kind` can run, without `kind` itself. `None` if
    /// no way is known.
    fn route(state: &Self::State, kind: usize) -> Option<Vec<usize>> {
        None
    }

    /// What a check measures its coverage by. It asks once, with the initial state
    /// of its first case.
    fn landmarks(state: &Self::State) -> Vec<Landmark> {
        Vec::new()
    }

    /// The Rust for a check of just these commands, up to the call that runs it and with no
    /// indent. It is for a model whose commands a report could not write from their `Debug`
    /// text. `write` writes the commands of other models.
    fn rust_source(
        commands: &[Self],
        initial: &Self::State,
        write: WriteCommand<'_>,
    ) -> Option<String> {
        None
    }

    /// Shows each field that may hold commands of another model.
    #[doc(hidden)]
    fn __nested_fields(&self, visit: &mut dyn FnMut(&dyn Any)) {}

    /// The fields of a derived command, to check its `Debug` text against.
    #[doc(hidden)]
    fn __fields(&self) -> FieldTexts {
        Vec::new()
    }

    /// A hash and size of the state, if its type is known to be `Hash`.
    #[doc(hidden)]
    fn __hash(state: &Self::State) -> Option<(u64, usize)> {
        None
    }
}
