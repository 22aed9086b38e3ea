//! A depth-first search for a legal order, which can be paused.
//!
//! This is the search of Wing and Gong, with Lowe's memory of dead ends. It tries
//! the call that returned first, and turns to unknown outcomes last.

use fugato_core::runner::measure;

use super::call::{Call, Linearizability};
use super::dead_ends::DeadEnds;
use super::frontier::{Frontier, Move};
use super::specification::Specification;

/// A step is charged for each 16 bytes of a state, and `measure` counts 4 for every 8 hashed.
const SIZE_PER_STEP: usize = 8;

/// A point with choices left.
struct Frame<State> {
    state: State,
    hash: u64,
    /// The length of the trail here.
    moves: usize,
    /// How many returned calls are placed here.
    placed: usize,
    /// The next choice: the open calls count first, then the optional ones.
    choice: usize,
}

pub(super) struct Search<'a, S: Specification> {
    specification: &'a S,
    calls: &'a [Call<S::Operation>],
    frontier: Frontier,
    stack: Vec<Frame<S::State>>,
    dead_ends: DeadEnds<S::State>,
    /// A state that the last move led to, not yet looked at.
    arrived: Option<S::State>,
    longest: Vec<Move>,
    most_placed: usize,
    /// How many moves `longest` is known to share with the trail.
    shared: usize,
    pub(super) steps: u64,
}

impl<'a, S: Specification> Search<'a, S> {
    /// Prepares to order the calls whose indexes are in `part`.
    pub(super) fn new(
        specification: &'a S,
        calls: &'a [Call<S::Operation>],
        part: impl ExactSizeIterator<Item = usize>,
    ) -> Self {
        Self {
            specification,
            calls,
            stack: Vec::with_capacity(part.len().min(64)),
            frontier: Frontier::new(specification, calls, part),
            dead_ends: DeadEnds::new(),
            arrived: Some(specification.init()),
            longest: Vec::new(),
            most_placed: 0,
            shared: 0,
            steps: 0,
        }
    }

    /// Searches for about `steps` more. After `Unknown` it can be run again.
    pub(super) fn run(&mut self, steps: u64) -> Linearizability {
        let limit = self.steps.saturating_add(steps);
        loop {
            if self.frontier.open.is_empty() {
                let order = self.order();
                return Linearizability::Yes { order };
            }
            if self.arrived.is_none() && self.stack.is_empty() {
                return self.explain();
            }
            if self.steps >= limit {
                return Linearizability::Unknown;
            }
            match self.arrived.take() {
                Some(state) if self.place_read(&state) => self.arrived = Some(state),
                Some(state) => self.enter(state),
                None => match self.choose() {
                    Some(state) => self.arrived = Some(state),
                    None => self.leave(),
                },
            }
        }
    }

    /// Places a legal read, if there is one. No order is lost by reading early.
    fn place_read(&mut self, state: &S::State) -> bool {
        for (slot, &call) in self.frontier.open.iter().enumerate() {
            let call = &self.frontier.returned[call];
            self.steps += 1;
            if call.read_only && self.step(state, call.index).is_some() {
                self.frontier.place(slot);
                return true;
            }
        }
        false
    }

    fn enter(&mut self, state: S::State) {
        if self.has_unreachable_read(&state) {
            return self.backtrack();
        }
        let (hash, size) = measure(&state);
        let hash = self.frontier.hash(hash);
        self.steps += (size / SIZE_PER_STEP) as u64;
        if (self.dead_ends).covers(hash, &self.frontier, &state, &mut self.steps) {
            return self.backtrack();
        }
        self.steps += DeadEnds::<S::State>::cost(&self.frontier);
        self.stack.push(Frame {
            state,
            hash,
            moves: self.frontier.trail.len(),
            placed: self.frontier.placed(),
            choice: 0,
        });
    }

    fn leave(&mut self) {
        if let Some(frame) = self.stack.pop() {
            (self.dead_ends).insert(frame.hash, &self.frontier, frame.state);
        }
        self.backtrack();
    }

    /// Goes back to the top frame, keeping the trail if it is the best so far.
    fn backtrack(&mut self) {
        if self.frontier.placed() > self.most_placed {
            self.most_placed = self.frontier.placed();
            let trail = &self.frontier.trail;
            self.longest.truncate(self.shared);
            self.longest.extend_from_slice(&trail[self.shared..]);
            self.shared = trail.len();
        }
        if let Some(frame) = self.stack.last() {
            self.shared = self.shared.min(frame.moves);
            self.frontier.rewind(frame.moves);
        }
    }

    /// Makes the top frame's next legal move, and returns the state after it.
    fn choose(&mut self) -> Option<S::State> {
        let top = self.stack.len() - 1;
        let open = self.frontier.open.len();
        let deadline = self.frontier.returned[self.frontier.open[0]].end;
        loop {
            let choice = self.stack[top].choice;
            self.stack[top].choice += 1;
            self.steps += 1;
            let state = &self.stack[top].state;
            if let Some(&call) = self.frontier.open.get(choice) {
                let call = &self.frontier.returned[call];
                // Any read that is still open has been refused in this state.
                if !call.read_only
                    && let Some(after) = self.step(state, call.index)
                {
                    self.frontier.place(choice);
                    return Some(after);
                }
                continue;
            }
            let call = self.frontier.optional.get(choice - open);
            let index = call.filter(|call| call.start <= deadline)?.index;
            if self.frontier.is_next_of_class(choice - open)
                && let Some(after) = self.step(state, index)
                && !self.is_redundant(index, &after)
            {
                self.frontier.place_optional(choice - open);
                return Some(after);
            }
        }
    }

    /// Whether `after` is also reached by placing fewer optional calls.
    fn is_redundant(&mut self, index: usize, after: &S::State) -> bool {
        let placed = self.frontier.placed();
        let frames = self.stack.iter().rev();
        for (back, frame) in frames.take_while(|f| f.placed == placed).enumerate() {
            self.steps += 1;
            if frame.state == *after
                || back > 0 && self.step(&frame.state, index).as_ref() == Some(after)
            {
                return true;
            }
        }
        false
    }

    /// Whether an open read, or the next to come, can no longer become legal.
    fn has_unreachable_read(&mut self, state: &S::State) -> bool {
        let (specification, frontier) = (self.specification, &self.frontier);
        let operation = |index: usize| &self.calls[index].operation;
        let later = &frontier.returned[frontier.started..];
        let open = || frontier.open.iter().map(|&at| &frontier.returned[at]);
        let next = later.first().and_then(|call| call.next_read);
        let reads = open().chain(next.map(|at| &frontier.returned[at]));
        reads.filter(|call| call.read_only).any(|read| {
            let reaches = |state: &S::State| specification.can_reach(state, operation(read.index));
            if reaches(state) {
                return false;
            }
            let later = later.iter().take_while(|call| call.start <= read.end);
            let optional = (frontier.optional.iter().enumerate())
                .take_while(|(_, call)| call.start <= read.end)
                .filter(|&(at, _)| !frontier.is_optional_placed(at))
                .map(|(_, call)| call.index);
            let before = open().chain(later).map(|call| call.index).chain(optional);
            !before
                .inspect(|_| self.steps += 1)
                .filter_map(|index| specification.resets(operation(index)))
                .any(|state| reaches(&state))
        })
    }

    /// Replays the longest order, and finds what is refused after it.
    fn explain(&mut self) -> Linearizability {
        self.frontier.rewind(0);
        let mut state = self.specification.init();
        for placed in std::mem::take(&mut self.longest) {
            state = (self.step(&state, self.frontier.index(placed)))
                .expect("`Specification::step` refused a call that it had allowed");
            match placed {
                Move::Returned { slot, .. } => self.frontier.place(slot),
                Move::Optional(call) => self.frontier.place_optional(call),
            }
        }
        // `can_reach` abandons an order before it is stuck, so it may go on.
        let mut allowance = self.steps + 16 * self.frontier.returned.len() as u64;
        loop {
            let mut stuck = Vec::new();
            let mut legal = None;
            for (slot, &call) in self.frontier.open.iter().enumerate() {
                let index = self.frontier.returned[call].index;
                allowance = allowance.saturating_sub(1);
                match self.step(&state, index) {
                    None => stuck.push(index),
                    Some(_) if allowance == 0 => {}
                    Some(after) => {
                        legal = Some((slot, after));
                        break;
                    }
                }
            }
            let Some((slot, after)) = legal else {
                stuck.sort_unstable();
                let longest = self.order();
                return Linearizability::No { longest, stuck };
            };
            self.frontier.place(slot);
            state = after;
        }
    }

    fn order(&self) -> Vec<usize> {
        let trail = self.frontier.trail.iter();
        trail.map(|&placed| self.frontier.index(placed)).collect()
    }

    fn step(&self, state: &S::State, index: usize) -> Option<S::State> {
        (self.specification).step(state, &self.calls[index].operation)
    }
}
