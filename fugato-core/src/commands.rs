use std::fmt::{self, Debug, Display};
use std::iter::FusedIterator;
use std::ops::Index;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use quickcheck::{Arbitrary, Gen};

use crate::error::brief;
use crate::generator::Settings;
use crate::kind::Kind;
use crate::sharing::Copies;
use crate::shrink::{Candidates, Cursor, Trace};
use crate::unwind::guard;
use crate::written::{Witness, refusal};
use crate::{Error, Generator, Model, Steps};

/// An initial state and a sequence of commands that the model allows from it.
///
/// As a [`quickcheck::Arbitrary`] it has at most `Gen::size()` commands, made
/// with [swarm testing](Generator::swarm) and [guidance](Generator::guided) on. Cloning is cheap.
pub struct Commands<C: Model>(Arc<Shared<C>>);

struct Shared<C: Model> {
    sequence: Arc<Sequence<C>>,
    /// How many commands the latest loop took: a hint of where a test failed.
    read: AtomicUsize,
    /// Where the search stood when it offered this, until it is taken up again.
    cursor: Mutex<Option<Cursor>>,
    offered: bool,
}

pub(crate) struct Sequence<C: Model> {
    pub initial: Arc<C::State>,
    pub commands: Vec<C>,
    pub last: C::State,
    pub settings: Arc<Settings>,
    pub origin: Origin<C>,
}

pub(crate) enum Origin<C: Model> {
    Generated(Tape),
    /// With the lane of each command, if it has branches.
    Written(Vec<u8>),
    /// With the commands of the written sequence that it came from, if it did.
    Shrunk(Arc<Trace>, WrittenCommands<C>),
}

/// Each command of a written sequence, with its witness once shrinking has begun.
pub(crate) type WrittenCommands<C> = Arc<[(C, Option<Witness>)]>;

/// What the generator drew.
pub(crate) struct Tape {
    pub words: Vec<u64>,
    /// For `init` and then each command, its kind and its number of words.
    pub heads: Vec<(u32, u32)>,
    pub first_var: u32,
    /// The kind of each nested command, and its place among the words.
    pub nested: Vec<(usize, Kind)>,
    /// Each kind whose draws were impossible or not valid, in order, and how often.
    pub rejections: Vec<(usize, u64)>,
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
        let commands: Vec<C> = commands.into_iter().collect();
        let mut state = initial.clone();
        let mut copies = Copies::<C>::new(Copies::<C>::QUICK);
        for (index, command) in commands.iter().enumerate() {
            if let Some(copies) = &mut copies {
                copies.note(index, &state);
            }
            let refusal = guard(|| {
                let refusal = refusal(command, &state);
                if refusal.is_none() {
                    command.next_state(&mut state);
                }
                refusal
            });
            if let Some(reason) = refusal.unwrap_or_else(|m| Some(format!("the model failed: {m}")))
            {
                return Err(Error::Refused {
                    number: index + 1,
                    command: brief(command),
                    state: brief(&state),
                    reason,
                });
            }
        }
        copies.as_ref().map_or(Ok(()), Copies::check)?;
        Ok(Self::from_sequence(Sequence {
            initial: Arc::new(initial),
            commands,
            last: state,
            settings: Arc::default(),
            origin: Origin::Written(Vec::new()),
        }))
    }

    pub(crate) fn from_sequence(sequence: Sequence<C>) -> Self {
        Self::with_cursor(Arc::new(sequence), None)
    }

    pub(crate) fn with_cursor(sequence: Arc<Sequence<C>>, cursor: Option<Cursor>) -> Self {
        Self(Arc::new(Shared {
            sequence,
            read: AtomicUsize::new(0),
            offered: cursor.is_some(),
            cursor: Mutex::new(cursor),
        }))
    }

    /// The same sequence, whose reading leaves no hint in this one.
    #[cfg(feature = "proptest")]
    pub(crate) fn detached(&self) -> Self {
        Self::with_cursor(Arc::clone(&self.0.sequence), None)
    }

    pub(crate) fn take_cursor(&self) -> Option<Cursor> {
        self.0.cursor.lock().ok()?.take()
    }

    pub(crate) fn sequence(&self) -> &Sequence<C> {
        &self.0.sequence
    }

    /// How many commands the latest loop took, which steers shrinking.
    #[doc(hidden)]
    #[must_use]
    pub fn __read(&self) -> usize {
        self.0.read.load(Relaxed)
    }

    /// Takes that number from a run in another process.
    #[doc(hidden)]
    pub fn __set_read(&self, read: usize) {
        self.0.read.store(read, Relaxed);
    }

    /// Whether the commands came from draws, and were not written or loaded.
    #[doc(hidden)]
    #[must_use]
    pub fn __is_drawn(&self) -> bool {
        match &self.sequence().origin {
            Origin::Generated(_) => true,
            Origin::Written(_) => false,
            Origin::Shrunk(_, written) => written.is_empty(),
        }
    }

    /// The kind of each command, and of each that was drawn inside one, with its index.
    #[doc(hidden)]
    pub fn __kinds(&self) -> impl Iterator<Item = (usize, Kind)> {
        let own = self.as_slice().iter().map(|it| Kind::of::<C>(it.kind()));
        own.enumerate().chain(self.__nested_kinds())
    }

    /// The kind of each command that was drawn inside another, with the index of that.
    #[doc(hidden)]
    #[must_use]
    pub fn __nested_kinds(&self) -> Vec<(usize, Kind)> {
        let mut kinds = Vec::new();
        match &self.sequence().origin {
            Origin::Generated(tape) if !tape.nested.is_empty() => {
                let (mut nested, mut end) = (tape.nested.iter().peekable(), 0);
                for (number, &(_, words)) in tape.heads.iter().enumerate() {
                    end += words as usize;
                    while let Some(&(_, kind)) = nested.next_if(|(place, _)| *place < end) {
                        // Number 0 is `init`, whose commands do not run.
                        kinds.extend(number.checked_sub(1).map(|index| (index, kind)));
                    }
                }
            }
            Origin::Shrunk(trace, _) => {
                for (index, record) in trace.records[1..].iter().enumerate() {
                    let nested = record.nested.as_deref().unwrap_or_default();
                    kinds.extend(nested.iter().map(|&kind| (index, kind)));
                }
            }
            Origin::Generated(_) | Origin::Written(_) => {}
        }
        kinds
    }

    /// Each kind whose draws were impossible or not `valid` while this was generated, in
    /// order, and how often.
    #[must_use]
    pub fn rejections(&self) -> &[(usize, u64)] {
        match &self.sequence().origin {
            Origin::Generated(tape) => &tape.rejections,
            Origin::Written(_) | Origin::Shrunk(..) => &[],
        }
    }

    /// For each command 0, or the branch that a concurrent check runs it in.
    #[doc(hidden)]
    #[must_use]
    pub fn __lanes(&self) -> Vec<u8> {
        match &self.sequence().origin {
            Origin::Shrunk(trace, _) => trace.records[1..]
                .iter()
                .map(|record| record.lane)
                .collect(),
            Origin::Written(lanes) if !lanes.is_empty() => lanes.clone(),
            Origin::Written(_) | Origin::Generated(_) => vec![0; self.len()],
        }
    }

    /// This sequence as a written one with these lanes, if it is legal so.
    #[doc(hidden)]
    #[must_use]
    pub fn __in_lanes(&self, lanes: Vec<u8>) -> Option<Self> {
        (lanes.len() == self.len()).then_some(())?;
        let commands = Self::from_sequence(Sequence {
            initial: Arc::clone(&self.sequence().initial),
            commands: self.as_slice().to_vec(),
            last: self.final_state().clone(),
            settings: Arc::default(),
            origin: Origin::Written(lanes),
        });
        crate::shrink::interleavings(&commands).map(|_| commands)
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
        Iter {
            commands: self.as_slice().iter(),
            taken: 0,
            read: &self.0.read,
        }
    }

    /// Each command, with the model's state before and after it.
    pub fn steps(&self) -> Steps<'_, C> {
        Steps::new(self)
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
        Candidates::new(self)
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

impl<C: Model> Arbitrary for Commands<C> {
    fn arbitrary(source: &mut Gen) -> Self {
        Generator::new().swarm(true).guided(true).arbitrary(source)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        // quickcheck shows no value unless some candidate fails, so a sequence
        // that it has not shown yet is its own last candidate.
        let itself = || Self::with_cursor(Arc::clone(&self.0.sequence), Some(Cursor::finished()));
        Box::new(self.candidates().chain((!self.0.offered).then(itself)))
    }
}

impl<C: Model> Clone for Commands<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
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

/// The iterator of [`Commands::iter`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Iter<'a, C> {
    commands: slice::Iter<'a, C>,
    taken: usize,
    read: &'a AtomicUsize,
}

impl<'a, C> Iterator for Iter<'a, C> {
    type Item = &'a C;

    #[inline]
    fn next(&mut self) -> Option<&'a C> {
        // Asking past the end counts, to tell it from stopping at the last.
        self.taken += 1;
        self.read.store(self.taken, Relaxed);
        self.commands.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.commands.size_hint()
    }
}

impl<C> DoubleEndedIterator for Iter<'_, C> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.commands.next_back()
    }
}

impl<C> ExactSizeIterator for Iter<'_, C> {}

impl<C> FusedIterator for Iter<'_, C> {}
