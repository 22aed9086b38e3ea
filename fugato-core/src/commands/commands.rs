use std::fmt::{self, Debug, Display};
use std::iter::FusedIterator;
use std::ops::Index;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::iter::{Iter, Steps};
use crate::error::Error;
use crate::model::Model;
use crate::replay::{Origin, Sequence};
use crate::shrink::{Cursor, Search};

/// An initial state and a sequence of commands that the model allows from it.
///
/// As a [`quickcheck::Arbitrary`] it has at most `Gen::size()` commands, made
/// with [swarm testing](crate::Generator::swarm) and [guidance](crate::Generator::guided) on.
/// Cloning is cheap.
#[derive(Clone)]
pub struct Commands<C: Model>(Arc<Shared<C>>);

struct Shared<C: Model> {
    sequence: Arc<Sequence<C>>,
    /// How many commands the latest loop took: a hint of where a test failed.
    progress: AtomicUsize,
    /// Where the search stood when it offered this, until it is taken up again.
    cursor: Mutex<Option<Cursor>>,
    is_candidate: bool,
}

impl<C: Model> Commands<C> {
    /// A sequence written by hand. It shrinks only by deleting commands, and
    /// keeps one only where `args` could make it as well as where it was written.
    ///
    /// The sequence itself may hold what `args` never draws: a condition that written
    /// and loaded sequences must meet belongs in `run` or `valid`.
    ///
    /// # Errors
    ///
    /// If `run` or `valid` is false for a command or for one nested in it, a model
    /// function panics, or clones of the state share their contents.
    pub fn new(initial: C::State, commands: impl IntoIterator<Item = C>) -> Result<Self, Error> {
        Sequence::written(initial, Vec::from_iter(commands)).map(Self::from_sequence)
    }

    pub(crate) fn from_sequence(sequence: Sequence<C>) -> Self {
        Self::with_cursor(Arc::new(sequence), None)
    }

    pub(crate) fn with_cursor(sequence: Arc<Sequence<C>>, cursor: Option<Cursor>) -> Self {
        Self(Arc::new(Shared {
            sequence,
            progress: AtomicUsize::new(0),
            is_candidate: cursor.is_some(),
            cursor: Mutex::new(cursor),
        }))
    }

    /// Whether the shrinker offered this sequence.
    pub(crate) fn is_candidate(&self) -> bool {
        self.0.is_candidate
    }

    pub(crate) fn sequence(&self) -> &Arc<Sequence<C>> {
        &self.0.sequence
    }

    /// How many commands the latest loop over them took, or one more if it asked past the end.
    /// Shrinking takes it as a hint of where the test failed.
    #[must_use]
    pub fn progress(&self) -> usize {
        self.0.progress.load(Relaxed)
    }

    /// Sets the [`progress`](Self::progress), for a runner that ran a copy elsewhere.
    pub fn set_progress(&self, progress: usize) {
        self.0.progress.store(progress, Relaxed);
    }

    /// Each kind whose draws were impossible or not `valid` while this was generated, in
    /// order, and how often.
    #[must_use]
    pub fn rejections(&self) -> &[(usize, u64)] {
        match &self.sequence().origin {
            Origin::Generated(tape) => &tape.rejections,
            Origin::Written(_) | Origin::Replayed(..) => &[],
        }
    }

    /// The number of commands.
    #[must_use]
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no commands.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.as_slice().is_empty()
    }

    /// The commands, in order.
    ///
    /// Where a loop stops is taken as a hint of where the test failed, so
    /// shrinking is quickest if it stops at the first failure.
    pub fn iter(&self) -> Iter<'_, C> {
        Iter::new(self.as_slice(), &self.0.progress)
    }

    /// Each command, with the model's state before and after it.
    pub fn steps(&self) -> Steps<'_, C> {
        Steps::new(self.iter(), &self.sequence().initial)
    }

    /// The commands as a slice.
    #[must_use]
    pub fn as_slice(&self) -> &[C] {
        &self.sequence().commands
    }

    /// The model's state before the first command.
    #[must_use]
    pub fn initial_state(&self) -> &C::State {
        &self.sequence().initial
    }

    /// The model's state after the last command.
    #[must_use]
    pub fn final_state(&self) -> &C::State {
        &self.sequence().last
    }

    /// Smaller sequences to try in place of this one, which failed. Take the
    /// first that fails too, and ask it in turn.
    ///
    /// The first call on a candidate carries on the search that made it, and
    /// offers nothing that was offered before. A second call starts afresh.
    pub fn candidates(&self) -> Candidates<C> {
        let cursor = self.0.cursor.lock().ok().and_then(|mut it| it.take());
        let sequence = Arc::clone(self.sequence());
        Candidates(Search::new(
            sequence,
            self.progress(),
            cursor.unwrap_or_default(),
        ))
    }

    /// Shrinks this sequence for as long as `fails` stays true.
    #[must_use]
    pub fn minimize(&self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let mut smallest = self.clone();
        while let Some(smaller) = smallest.candidates().find(&mut fails) {
            smallest = smaller;
        }
        smallest
    }
}

/// Compares the initial states and the commands.
impl<C: Model<State: PartialEq> + PartialEq> PartialEq for Commands<C> {
    fn eq(&self, other: &Self) -> bool {
        self.initial_state() == other.initial_state() && self.as_slice() == other.as_slice()
    }
}

impl<C: Model<State: Eq> + Eq> Eq for Commands<C> {}

/// The initial state, then a numbered line for each command.
impl<C: Model> Display for Commands<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.len().to_string().len() + 2;
        write!(f, "{:width$}  {:?}", "", self.initial_state())?;
        (1..)
            .zip(self.as_slice())
            .try_for_each(|(number, command): (usize, _)| {
                write!(f, "\n{number:width$}  {command:?}")
            })
    }
}

/// Like `Display`, on lines of its own: quickcheck prints it mid-sentence.
impl<C: Model> Debug for Commands<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}\n")
    }
}

impl<C: Model> Index<usize> for Commands<C> {
    type Output = C;

    fn index(&self, index: usize) -> &C {
        &self.as_slice()[index]
    }
}

impl<'a, C: Model> IntoIterator for &'a Commands<C> {
    type Item = &'a C;
    type IntoIter = Iter<'a, C>;

    fn into_iter(self) -> Iter<'a, C> {
        self.iter()
    }
}

/// The iterator of [`Commands::candidates`]. It does its work lazily.
#[must_use]
pub struct Candidates<C: Model>(pub(crate) Search<C>);

impl<C: Model> Candidates<C> {
    /// The name of the pass that made the latest candidate.
    #[must_use]
    pub fn pass(&self) -> &'static str {
        self.0.pass()
    }
}

impl<C: Model> Iterator for Candidates<C> {
    type Item = Commands<C>;

    fn next(&mut self) -> Option<Commands<C>> {
        let (sequence, cursor) = self.0.next_candidate()?;
        Some(Commands::with_cursor(Arc::new(sequence), Some(cursor)))
    }
}

impl<C: Model> FusedIterator for Candidates<C> {}

impl<C: Model> Debug for Candidates<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Candidates");
        fields.field("pass", &self.pass()).finish_non_exhaustive()
    }
}
