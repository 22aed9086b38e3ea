//! Remembers what each script did with each input, so that most runs skip the engine.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use fugato_core::runner::chain;
use rustc_hash::FxHashMap;

use super::engine::{Input, Output};
use super::meter::{Bill, Meter};
use super::runner::Runner;
use super::{HEAP, LUCK, Script, ScriptId, Scripts, Slot, Value, Variables};

/// Roughly how many bytes of runs to remember for one graph on one thread.
pub(super) const CAPACITY: usize = 32 << 20;
/// How many runs can be found without the hash map, which is slow in a debug build.
const RECENT: usize = 1 << 10;

thread_local! {
    /// An engine is not `Send`, so each thread has its own for each graph in use.
    static MEMOS: RefCell<Vec<(Weak<()>, Memo)>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Memo {
    pub runner: Runner,
    pub meter: Meter,
    runs: Vec<Run>,
    by_key: FxHashMap<u64, usize>,
    /// By the low bits of a key, the run that is likely to be meant.
    recent: Box<[usize; RECENT]>,
    bytes: usize,
}

struct Run {
    script: ScriptId,
    inputs: Box<[Value]>,
    effect: Effect,
    printed: String,
    bill: Bill,
}

impl Run {
    #[inline]
    fn is_of(&self, script: ScriptId, slots: &[Slot], variables: &Variables) -> bool {
        let (inputs, mut same) = (&*self.inputs, 0);
        if self.script != script || inputs.len() != slots.len() {
            return false;
        }
        while same < slots.len() && inputs[same] == *variables.get(slots[same]) {
            same += 1;
        }
        same == slots.len()
    }
}

pub(super) enum Effect {
    Gives(Value),
    Writes(Box<[(Slot, Value)]>),
    Fails(String),
    NeedsHeap,
}

impl Memo {
    #[inline]
    pub fn with<T>(
        owner: &Arc<()>,
        task: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        MEMOS.with_borrow_mut(|memos| {
            let is_ours = |(key, _): &(Weak<()>, _)| key.as_ptr() == Arc::as_ptr(owner);
            if let [.., last] = memos.as_mut_slice()
                && is_ours(last)
            {
                return task(&mut last.1);
            }
            let index =
                (memos.iter().position(is_ours)).unwrap_or_else(|| Self::open(memos, owner));
            task(&mut memos[index].1)
        })
    }

    #[cold]
    fn open(memos: &mut Vec<(Weak<()>, Self)>, owner: &Arc<()>) -> usize {
        memos.retain(|(key, _)| key.strong_count() > 0);
        let memo = Self {
            runner: Runner::default(),
            meter: Meter::default(),
            runs: Vec::new(),
            by_key: FxHashMap::default(),
            recent: Box::new([0; RECENT]),
            bytes: 0,
        };
        memos.push((Arc::downgrade(owner), memo));
        memos.len() - 1
    }

    /// Lets a script's number be used for another.
    pub fn forget(&mut self, id: ScriptId) {
        self.runner.forget(id);
        // Its runs are the latest, since it is forgotten as soon as it has run.
        while self.runs.pop_if(|run| run.script == id).is_some() {}
    }

    /// What a script does to these variables.
    #[inline]
    pub fn effect(
        &mut self,
        scripts: &Scripts,
        (id, script): (ScriptId, &Script),
        variables: &Variables,
    ) -> &Effect {
        let run = self.find(scripts, (id, script), variables);
        &self.runs[run].effect
    }

    /// What a script prints when it runs on these variables.
    pub fn printed(
        &mut self,
        scripts: &Scripts,
        (id, script): (ScriptId, &Script),
        variables: &Variables,
    ) -> &str {
        let run = self.find(scripts, (id, script), variables);
        &self.runs[run].printed
    }

    /// The index of a script's run on these variables.
    #[inline]
    fn find(
        &mut self,
        scripts: &Scripts,
        (id, script): (ScriptId, &Script),
        variables: &Variables,
    ) -> usize {
        let (slots, mut primitives) = (script.slots.as_slice(), 0);
        while primitives < slots.len()
            && !matches!(variables.get(slots[primitives]), Value::Object(_))
        {
            primitives += 1;
        }
        if !script.is_reflective && primitives == slots.len() {
            let run = self.recall(scripts, (id, script), variables, slots, None);
            if !matches!(self.runs[run].effect, Effect::NeedsHeap) {
                return run;
            }
        }
        // A function may use any variable.
        let functions = matches!(variables.get(HEAP), Value::Text(heap) if heap.starts_with('f'));
        let scope = (script.is_reflective || functions).then(|| scripts.scope(script.scope));
        let (names, mut slots): (Option<Vec<_>>, Vec<_>) = match scope {
            Some(scope) => {
                let (names, slots) = scope.into_iter().unzip();
                (Some(names), slots)
            }
            None => (None, script.slots[..script.names.len()].to_vec()),
        };
        // Luck never repeats, so a run that depends on it is seldom of use again.
        slots.extend((names.is_some() || script.slots.contains(&LUCK)).then_some(LUCK));
        slots.push(HEAP);
        self.recall(scripts, (id, script), variables, &slots, names.as_deref())
    }

    /// The index of the run on `slots`, which is made if it is not known.
    #[inline]
    fn recall(
        &mut self,
        scripts: &Scripts,
        (id, script): (ScriptId, &Script),
        variables: &Variables,
        slots: &[Slot],
        names: Option<&[String]>,
    ) -> usize {
        let mut key = chain(id as u64, 0);
        for &slot in slots {
            key = variables.get(slot).digest(key);
        }
        let (runs, recent) = (
            self.runs.as_slice(),
            &mut self.recent[key as usize % RECENT],
        );
        let is_meant = |run: usize| run < runs.len() && runs[run].is_of(id, slots, variables);
        let run = if is_meant(*recent) {
            *recent
        } else if let Some(&run) = self.by_key.get(&key).filter(|&&run| is_meant(run)) {
            *recent = run;
            run
        } else {
            let run = self.make(scripts, (id, script), variables, slots, names);
            self.keep(key, run)
        };
        self.meter.charge(key, &mut self.runs[run].bill);
        run
    }

    fn make(
        &mut self,
        scripts: &Scripts,
        (id, script): (ScriptId, &Script),
        variables: &Variables,
        slots: &[Slot],
        names: Option<&[String]>,
    ) -> Run {
        let inputs: Box<[Value]> = slots.iter().map(|&it| variables.get(it).clone()).collect();
        let heap = (slots.last() == Some(&HEAP)).then(|| match variables.get(HEAP) {
            Value::Text(heap) => Arc::clone(heap),
            _ => Arc::default(),
        });
        let mut objects = heap.as_ref().map_or(0, |heap| 1 + heap.len());
        // With more names, the host's own work depends on what ran before.
        let beats: Option<Arc<AtomicUsize>> = (script.loops && names.is_none()).then(Arc::default);
        let input = Input {
            values: inputs[..names.unwrap_or(&script.names).len()].to_vec(),
            luck: variables.seed(id),
            is_resident: false,
            heap,
            names: names.map(Vec::from),
            beats: beats.clone(),
        };
        let mut output = self.runner.run(id, script, Some(input));
        if let Ok(Output::Action { heap, .. }) = &output {
            objects += heap.as_ref().map_or(0, String::len);
        }
        let printed = output.as_mut().map_or(String::new(), Output::take_printed);
        let effect = output.map_or_else(Effect::Fails, |output| {
            interpret(scripts, output, slots, variables)
        });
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
        let beats = beats.map_or(0, |it| it.load(Ordering::Relaxed));
        let bytes = 128 + printed.len() + written + inputs.iter().map(size).sum::<usize>();
        Run {
            script: id,
            inputs,
            effect,
            printed,
            bill: Bill::new(script.is_plain, objects, bytes, beats),
        }
    }

    fn keep(&mut self, key: u64, run: Run) -> usize {
        self.bytes += run.bill.bytes;
        if self.bytes > CAPACITY {
            self.runs.clear();
            self.by_key.clear();
            self.bytes = 0;
        }
        self.by_key.insert(key, self.runs.len());
        self.runs.push(run);
        self.runs.len() - 1
    }
}

fn interpret(scripts: &Scripts, output: Output, slots: &[Slot], before: &Variables) -> Effect {
    let (values, heap, others) = match output {
        Output::Test(value, _) => return Effect::Gives(value),
        Output::Nothing => return Effect::NeedsHeap,
        Output::Action {
            values,
            heap,
            others,
            ..
        } => (values, heap, others),
    };
    let changed = |(slot, value): &(Slot, Value)| before.get(*slot) != value;
    let own = slots.iter().copied().zip(values).filter(changed);
    let heap = heap.map(|heap| (HEAP, Value::heap(heap)));
    let others = (others.into_iter()).map(|(key, value)| (scripts.slot(key), value));
    Effect::Writes(own.chain(heap).chain(others).collect())
}
