//! Remembers what each script did with each input, so that most calls skip the engine.
//!
//! Look-ups avoid iterators, which are slow in the unoptimised builds of users' tests.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::engine::{Input, Output};
use super::meter::{Cost, MEMO_BYTES, Meter};
use super::source::{Script, ScriptId};
use super::supervisor::Supervisor;
use super::symbols::Symbols;
use super::value::{HEAP, RANDOM, Slot, Value, Variables};

/// How many evaluations can be found without the hash map, which is slow in a debug build.
const RECENT: usize = 1 << 10;

thread_local! {
    /// An engine is not `Send`, so each thread has its own for each graph in use.
    static MEMOS: RefCell<Vec<(Weak<()>, Memo)>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Memo {
    pub supervisor: Supervisor,
    pub meter: Meter,
    evaluations: Vec<Evaluation>,
    by_hash: FxHashMap<u64, usize>,
    /// By the low bits of a hash, the evaluation that is likely to be meant.
    recent: Box<[usize; RECENT]>,
    bytes: usize,
}

/// A script, and the variables to evaluate it on.
pub(super) struct Call<'a> {
    pub symbols: &'a Symbols,
    pub id: ScriptId,
    pub script: &'a Script,
    pub variables: &'a Variables,
}

/// What a script did with some inputs.
pub(super) struct Evaluation {
    script: ScriptId,
    inputs: Box<[Value]>,
    pub effect: Effect,
    pub printed: String,
    cost: Cost,
}

impl Evaluation {
    #[inline]
    fn answers(&self, call: &Call<'_>, slots: &[Slot]) -> bool {
        let (inputs, mut same) = (&*self.inputs, 0);
        if self.script != call.id || inputs.len() != slots.len() {
            return false;
        }
        while same < slots.len() && inputs[same] == *call.variables.get(slots[same]) {
            same += 1;
        }
        same == slots.len()
    }
}

pub(super) enum Effect {
    Gives(Value),
    Writes(Box<[(Slot, Value)]>),
    Fails(String),
    /// The script made an object, and has to be evaluated again with the heap.
    NeedsHeap,
}

impl Effect {
    pub fn apply(&self, variables: &mut Variables) -> Result<(), String> {
        match self {
            Self::Writes(writes) => {
                for (slot, value) in writes {
                    variables.set(*slot, value.clone());
                }
                Ok(())
            }
            Self::Fails(cause) => Err(cause.clone()),
            Self::Gives(_) | Self::NeedsHeap => Ok(()),
        }
    }
}

impl Memo {
    /// Runs a task on this thread's memo for `owner`.
    #[inline]
    pub fn with<T>(owner: &Arc<()>, task: impl FnOnce(&mut Self) -> T) -> T {
        MEMOS.with_borrow_mut(|memos| {
            let is_ours = |known: &Weak<()>| known.as_ptr() == Arc::as_ptr(owner);
            if let [.., (known, memo)] = memos.as_mut_slice()
                && is_ours(known)
            {
                return task(memo);
            }
            let index = memos.iter().position(|(known, _)| is_ours(known));
            let index = index.unwrap_or_else(|| Self::add(memos, owner));
            let (_, memo) = &mut memos[index];
            task(memo)
        })
    }

    #[cold]
    fn add(memos: &mut Vec<(Weak<()>, Self)>, owner: &Arc<()>) -> usize {
        memos.retain(|(known, _)| known.strong_count() > 0);
        let memo = Self {
            supervisor: Supervisor::default(),
            meter: Meter::default(),
            evaluations: Vec::new(),
            by_hash: FxHashMap::default(),
            recent: Box::new([0; RECENT]),
            bytes: 0,
        };
        memos.push((Arc::downgrade(owner), memo));
        memos.len() - 1
    }

    /// Lets a script's number be used for another.
    pub fn forget(&mut self, id: ScriptId) {
        self.supervisor.forget(id);
        // Its evaluations are the latest, since it is forgotten as soon as it has run.
        while self.evaluations.last().is_some_and(|it| it.script == id) {
            self.evaluations.pop();
        }
    }

    #[inline]
    pub fn evaluate(&mut self, call: &Call<'_>) -> &Evaluation {
        let (script, variables) = (call.script, call.variables);
        let (slots, mut primitives) = (script.slots.as_slice(), 0);
        while primitives < slots.len()
            && !matches!(variables.get(slots[primitives]), Value::Object(_))
        {
            primitives += 1;
        }
        if !script.is_reflective && primitives == slots.len() {
            let index = self.find_or_run(call, slots, None);
            if !matches!(self.evaluations[index].effect, Effect::NeedsHeap) {
                return &self.evaluations[index];
            }
        }
        // A function may use any variable. The host marks a heap that has one with an `f`.
        let has_functions =
            matches!(variables.get(HEAP), Value::Text(heap) if heap.starts_with('f'));
        let (names, mut slots) = if script.is_reflective || has_functions {
            let (names, slots): (Vec<_>, _) =
                call.symbols.visible(script.scope).into_iter().unzip();
            (Some(names), slots)
        } else {
            (None, script.slots[..script.names.len()].to_vec())
        };
        // The random state never repeats, so it is an input only where it may be used.
        if names.is_some() || script.slots.contains(&RANDOM) {
            slots.push(RANDOM);
        }
        slots.push(HEAP);
        let index = self.find_or_run(call, &slots, names.as_deref());
        &self.evaluations[index]
    }

    /// The index of the evaluation whose inputs are `slots`. `names` names those, if they
    /// are more than the script does.
    #[inline]
    fn find_or_run(&mut self, call: &Call<'_>, slots: &[Slot], names: Option<&[String]>) -> usize {
        let (mut hash, mut rest) = (call.id as u64, slots);
        while let [slot, others @ ..] = rest {
            hash = call.variables.get(*slot).digest(hash);
            rest = others;
        }
        let known = self.evaluations.as_slice();
        let recent = &mut self.recent[hash as usize % RECENT];
        let is_meant = |index: usize| index < known.len() && known[index].answers(call, slots);
        let index = if is_meant(*recent) {
            *recent
        } else if let Some(&index) = self.by_hash.get(&hash).filter(|&&it| is_meant(it)) {
            *recent = index;
            index
        } else {
            let evaluation = self.run(call, slots, names);
            self.remember(hash, evaluation)
        };
        self.meter.charge(hash, &mut self.evaluations[index].cost);
        index
    }

    fn run(&mut self, call: &Call<'_>, slots: &[Slot], names: Option<&[String]>) -> Evaluation {
        let (id, script, variables) = (call.id, call.script, call.variables);
        let inputs: Box<[Value]> = slots.iter().map(|&it| variables.get(it).clone()).collect();
        let heap = (slots.last() == Some(&HEAP)).then(|| variables.get(HEAP).heap_text());
        let mut heap_bytes = heap.as_ref().map_or(0, |heap| 1 + heap.len());
        // With more names, the host's own work depends on what ran before, so none is counted.
        let polls: Option<Arc<AtomicUsize>> = (script.loops && names.is_none()).then(Arc::default);
        let input = Input {
            values: inputs[..names.unwrap_or(&script.names).len()].to_vec(),
            seed: variables.seed(id),
            is_resident: false,
            heap,
            names: names.map(Vec::from),
            polls: polls.clone(),
        };
        let outcome = self.supervisor.run(id, script, Some(input));
        if let Ok((Output::Action { heap, .. }, _)) = &outcome {
            heap_bytes += heap.as_ref().map_or(0, String::len);
        }
        let (effect, printed) = match outcome {
            Ok((output, printed)) => (effect_of(output, call, slots), printed),
            Err(cause) => (Effect::Fails(cause), String::new()),
        };
        let size = |value: &Value| match value {
            Value::Text(text) | Value::Object(text) => 64 + text.len(),
            _ => 24,
        };
        let written = match &effect {
            Effect::Writes(writes) => writes.iter().map(|(_, value)| size(value)).sum(),
            Effect::Gives(value) => size(value),
            Effect::Fails(cause) => cause.len(),
            Effect::NeedsHeap => 0,
        };
        let polls = polls.map_or(0, |it| it.load(Ordering::Relaxed));
        let bytes = 128 + printed.len() + written + inputs.iter().map(size).sum::<usize>();
        let cost = Cost::new(script.is_plain, heap_bytes, bytes, polls);
        Evaluation {
            script: id,
            inputs,
            effect,
            printed,
            cost,
        }
    }

    fn remember(&mut self, hash: u64, evaluation: Evaluation) -> usize {
        self.bytes += evaluation.cost.bytes;
        if self.bytes > MEMO_BYTES {
            self.evaluations.clear();
            self.by_hash.clear();
            self.bytes = 0;
        }
        self.by_hash.insert(hash, self.evaluations.len());
        self.evaluations.push(evaluation);
        self.evaluations.len() - 1
    }
}

fn effect_of(output: Output, call: &Call<'_>, slots: &[Slot]) -> Effect {
    let (values, heap, others) = match output {
        Output::Guard(value) => return Effect::Gives(value),
        Output::Nothing => return Effect::NeedsHeap,
        Output::Action {
            values,
            heap,
            others,
        } => (values, heap, others),
    };
    let is_changed = |(slot, value): &(Slot, Value)| call.variables.get(*slot) != value;
    let own = slots.iter().copied().zip(values).filter(is_changed);
    let heap = heap.map(|heap| (HEAP, Value::heap(heap)));
    let others = (others.into_iter()).map(|(name, value)| (call.symbols.slot(name), value));
    Effect::Writes(own.chain(heap).chain(others).collect())
}
