//! Guards and actions.
//!
//! Planning and shrinking try many futures of one state, so the variables live in Rust
//! as [`Variables`], and a script is a pure function of those that it names.

mod clock;
mod dialect;
mod engine;
mod memo;
mod meter;
mod outline;
mod resident;
mod runner;
mod usage;
mod value;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fugato_core::runner::chain;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use memo::{Effect, Memo};
pub(crate) use meter::SECOND;
use outline::{Outline, SHARED};
pub(crate) use resident::Resident;
pub use value::Variable;
pub(crate) use value::{Value, Variables};

/// The index of a variable.
pub(crate) type Slot = usize;
pub(crate) type ScriptId = usize;

/// The slot for all arrays, objects and functions, as one text that keeps their aliasing.
const HEAP: Slot = 0;
/// The slot that seeds `Math.random`. It changes with every step.
pub(crate) const LUCK: Slot = 1;

/// The scope of a script that runs among the shared variables, as in GraphWalker.
const SHARED_SCOPE: usize = usize::MAX;

#[derive(Clone)]
pub(crate) struct Script {
    /// As it was written.
    pub text: String,
    /// As it is run.
    source: String,
    /// The index of its model, or [`SHARED_SCOPE`].
    scope: usize,
    pub is_test: bool,
    declares: bool,
    /// Whether it can reach variables that it does not name.
    pub is_reflective: bool,
    /// Whether its text shows that it is quick on anything but objects.
    is_plain: bool,
    loops: bool,
    /// Whether it is a guard whose text shows that it changes no object.
    only_reads: bool,
    names: Vec<String>,
    /// The slot of each name, and then [`LUCK`] if it needs that.
    pub slots: Vec<Slot>,
    /// For a guard, the conditions that must all be true.
    pub clauses: Vec<ScriptId>,
    /// For a comparison, the difference of its sides.
    gap: Option<ScriptId>,
}

/// Each variable's key: `global.x`, or its model's index and its name, as in `0.x`.
#[derive(Default)]
struct Keys {
    by_slot: Vec<String>,
    slots: FxHashMap<String, Slot>,
}

/// The scripts of a graph.
#[derive(Default)]
pub(crate) struct Scripts {
    scripts: Vec<Script>,
    ids: FxHashMap<(usize, bool, String), ScriptId>,
    /// It grows when a script makes up a name at run time.
    keys: Mutex<Keys>,
    /// For each slot, one of the set of those whose values can affect each other.
    families: Vec<Slot>,
    /// For each family, the largest number that its scripts seem to care about.
    horizons: Vec<f64>,
    is_random: bool,
    may_print: bool,
    /// Whether a method with the name of a built-in one may change objects.
    redefines_readers: bool,
    /// Whether `global.` has GraphWalker's meaning.
    has_shared_scope: bool,
    /// What each thread files its engine under.
    identity: Arc<()>,
}

/// The scripts, and their meter's reading at the start.
pub(crate) struct Gauge<'a>(&'a Scripts, usize);

impl Gauge<'_> {
    pub fn work(&self) -> usize {
        let now = Memo::with(&self.0.identity, |memo| Ok(memo.meter.work));
        now.unwrap_or(0).wrapping_sub(self.1)
    }
}

impl std::ops::Index<ScriptId> for Scripts {
    type Output = Script;

    fn index(&self, id: ScriptId) -> &Script {
        &self.scripts[id]
    }
}

impl Scripts {
    pub fn add_actions(&mut self, scope: usize, texts: &[String]) -> Vec<ScriptId> {
        let texts = texts.iter().filter(|text| !text.trim().is_empty());
        texts.map(|text| self.add(scope, false, text)).collect()
    }

    pub fn add_guard(&mut self, scope: usize, text: &str) -> Option<ScriptId> {
        (!text.trim().is_empty()).then(|| {
            let id = self.add(scope, true, text);
            self.add_clauses(id);
            id
        })
    }

    fn add_clauses(&mut self, guard: ScriptId) {
        let (scope, source) = (self[guard].scope, self[guard].source.clone());
        let clauses = Outline::new(&source).clauses().into_iter();
        self.scripts[guard].clauses = clauses.map(|it| self.add(scope, true, it)).collect();
    }

    /// A script as GraphWalker runs one that has `global.`.
    fn shared_script(&self, is_test: bool, text: &str) -> Script {
        Script {
            text: text.to_owned(),
            ..self.script(SHARED_SCOPE, is_test, &text.replace(SHARED, ""))
        }
    }

    /// Gives `global.` GraphWalker's meaning, if the scripts need it.
    fn choose_dialect(&mut self) {
        self.has_shared_scope = dialect::needs_shared_scope(&self.scripts);
        for id in 0..self.scripts.len() {
            if self.has_shared_scope && self[id].text.contains(SHARED) {
                let has_clauses = !self[id].clauses.is_empty();
                self.scripts[id] = self.shared_script(self[id].is_test, &self[id].text);
                if has_clauses {
                    self.add_clauses(id);
                }
            }
        }
    }

    fn add(&mut self, scope: usize, is_test: bool, text: &str) -> ScriptId {
        let key = (scope, is_test, text.trim().to_owned());
        self.ids.get(&key).copied().unwrap_or_else(|| {
            self.scripts.push(self.script(scope, is_test, text.trim()));
            self.ids.insert(key, self.scripts.len() - 1);
            self.scripts.len() - 1
        })
    }

    fn script(&self, scope: usize, is_test: bool, text: &str) -> Script {
        let outline = Outline::new(text);
        Script {
            text: text.to_owned(),
            source: text.to_owned(),
            only_reads: is_test && usage::only_reads(text),
            scope,
            is_test,
            declares: outline.declares(),
            is_reflective: outline.is_reflective(),
            is_plain: outline.is_plain(),
            loops: outline.loops(),
            names: outline.names().into_iter().map(str::to_owned).collect(),
            slots: self.slots_in(scope, text),
            clauses: Vec::new(),
            gap: None,
        }
    }

    fn slots_in(&self, scope: usize, text: &str) -> Vec<Slot> {
        let outline = Outline::new(text);
        let names = outline.names().into_iter();
        let slots = names.map(|name| self.slot(key(scope, name)));
        let is_random = text.contains("random") && outline.has(&["Math"]);
        slots.chain(is_random.then_some(LUCK)).collect()
    }

    fn keys(&self) -> MutexGuard<'_, Keys> {
        let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        if keys.by_slot.is_empty() {
            keys.by_slot.resize(LUCK + 1, String::new());
        }
        keys
    }

    fn slot(&self, key: String) -> Slot {
        let Keys { by_slot, slots } = &mut *self.keys();
        *slots.entry(key).or_insert_with_key(|key| {
            by_slot.push(key.clone());
            by_slot.len() - 1
        })
    }

    pub fn find(&self, scope: usize, name: &str) -> Option<Slot> {
        self.keys().slots.get(&key(scope, name)).copied()
    }

    /// The names and slots of a model's variables, then of the shared ones.
    fn scope(&self, scope: usize) -> Vec<(String, Slot)> {
        let (keys, prefix) = (self.keys(), key(scope, ""));
        let all = || keys.by_slot.iter().zip(0..);
        let own = all().filter_map(|(key, slot)| Some((key.strip_prefix(&prefix)?.into(), slot)));
        let shared = all().filter(|(key, _)| scope != SHARED_SCOPE && key.starts_with(SHARED));
        own.chain(shared.map(|(key, slot)| (key.clone(), slot)))
            .collect()
    }

    /// Works out the families, once every script has been added.
    pub fn finish(&mut self) {
        self.choose_dialect();
        let texts = || self.scripts.iter().map(|script| script.text.as_str());
        self.may_print = texts().any(Self::mentions_printing);
        self.redefines_readers = texts().any(usage::redefines_readers);
        let mut ties: Vec<(Vec<Slot>, f64)> = Vec::new();
        let mut bounds = Vec::new();
        for script in &self.scripts {
            let outline = Outline::new(&script.source);
            if script.is_test {
                // `n > 10 * 10` cares about more than 10.
                let arithmetic = script.text.contains(['*', '/', '+', '-']);
                let join = |a: f64, b: f64| if arithmetic { a * (b + 1.0) } else { a.max(b) };
                bounds.push((script.slots.clone(), outline.numbers().fold(1.0, join)));
                continue;
            }
            let mut statements = outline.statements();
            statements.retain(|text| !Outline::new(text).only_prints());
            ties.extend(statements.into_iter().map(|text| {
                let largest = Outline::new(text).numbers().fold(0.0, f64::max);
                (self.slots_in(script.scope, text), largest)
            }));
        }
        let count = self.keys().by_slot.len();
        let mut families = UnionFind::new(count);
        let everything = self.scripts.iter().any(|script| script.is_reflective);
        let everything = Vec::from_iter((LUCK + 1..count).filter(|_| everything));
        for slots in ties.iter().map(|tie| &tie.0).chain([&everything]) {
            for pair in slots.windows(2) {
                families.union(pair[0], pair[1]);
            }
        }
        self.families = families.into_labeling();
        self.horizons = vec![0.0; count];
        for (slots, largest) in ties.iter().chain(&bounds) {
            for &slot in slots {
                let horizon = &mut self.horizons[self.families[slot]];
                *horizon = horizon.max(*largest);
            }
        }
        self.is_random = self.scripts.iter().any(|it| it.slots.contains(&LUCK));
        // These come last, so that their arithmetic widens no horizon.
        for id in 0..self.scripts.len() {
            let script = &self[id];
            let sides = script.is_test.then(|| Outline::new(&script.source).sides());
            if let Some([left, right]) = sides.flatten() {
                let (scope, text) = (script.scope, format!("({left}) - ({right})"));
                self.scripts[id].gap = Some(self.add(scope, true, &text));
            }
        }
    }

    /// Every slot that can affect the value of a script, now or after later steps.
    pub fn influences(&self, id: ScriptId) -> impl Iterator<Item = Slot> {
        let Script {
            slots,
            is_reflective,
            ..
        } = &self[id];
        let related = move |&slot: &Slot| {
            let family = self.families[slot];
            *is_reflective || slots.iter().any(|&own| self.families[own] == family)
        };
        (0..self.families.len()).filter(related)
    }

    pub fn depends_on_shared(&self, id: ScriptId) -> bool {
        let keys = self.keys();
        (self.influences(id)).any(|slot| keys.by_slot[slot].starts_with(SHARED))
    }

    pub fn horizon(&self, slot: Slot) -> f64 {
        self.horizons[self.families[slot]]
    }

    pub fn is_random(&self) -> bool {
        self.is_random
    }

    pub fn mentions_printing(text: &str) -> bool {
        text.contains("print") || text.contains("console")
    }

    /// Whether some script of the graph mentions a way to print.
    pub fn may_print(&self) -> bool {
        self.may_print
    }

    /// Whether a guard is sure to change no object.
    fn only_reads(&self, guard: ScriptId) -> bool {
        self[guard].only_reads && !self.redefines_readers
    }

    /// What a script prints when it runs on these variables.
    pub fn printed(&self, id: ScriptId, variables: &Variables) -> String {
        let read = |memo: &mut Memo| Ok(memo.printed(self, (id, &self[id]), variables).to_owned());
        Memo::with(&self.identity, read).unwrap_or_default()
    }

    /// Moves the seed of `Math.random` on, if any script calls it.
    #[inline]
    pub fn stir(&self, variables: &mut Variables, word: u64) {
        if self.is_random {
            let luck = chain(variables.get(LUCK).digest(0), word);
            variables.set(LUCK, Value::Number(luck));
        }
    }

    /// Makes the work from here on independent of what ran before.
    pub fn open_account(&self) {
        _ = Memo::with(&self.identity, |memo| {
            memo.meter.open_account();
            Ok(())
        });
    }

    /// A gauge of the work that scripts do on this thread from now on.
    pub fn gauge(&self) -> Gauge<'_> {
        let mut gauge = Gauge(self, 0);
        gauge.1 = gauge.work();
        gauge
    }

    fn value(&self, id: ScriptId, variables: &Variables) -> Result<Value, String> {
        Memo::with(&self.identity, |memo| {
            match memo.effect(self, (id, &self[id]), variables) {
                Effect::Gives(value) => Ok(value.clone()),
                Effect::Fails(cause) => Err(cause.clone()),
                Effect::Writes(_) | Effect::NeedsHeap => Ok(Value::Undefined),
            }
        })
    }

    /// The value of a guard. What it assigns is dropped.
    pub fn test(&self, id: ScriptId, variables: &Variables) -> Result<bool, String> {
        self.value(id, variables)?.truth()
    }

    /// Whether one clause of a guard lets the guard be true.
    pub fn allows(&self, clause: ScriptId, variables: &Variables) -> bool {
        match self.value(clause, variables) {
            Ok(Value::Bool(truth)) => truth,
            Ok(Value::Text(text)) => !text.is_empty(),
            Ok(Value::Object(_)) => true,
            Ok(value) => value.number().is_some_and(|number| number.abs() > 0.0),
            Err(_) => false,
        }
    }

    /// How far apart the sides of a clause are, if it compares numbers.
    pub fn gap(&self, clause: ScriptId, variables: &Variables) -> Option<f64> {
        let gap = self.value(self[clause].gap?, variables).ok()?.number()?;
        gap.is_finite().then(|| gap.abs())
    }

    /// Runs an action. If it fails, the variables stay as they were.
    pub fn act(&self, id: ScriptId, variables: &mut Variables) -> Result<(), String> {
        Memo::with(&self.identity, |memo| {
            apply(memo.effect(self, (id, &self[id]), variables), variables)
        })
    }

    /// Runs an action that is not part of the graph, and gives what it prints.
    pub fn act_once(
        &self,
        scope: usize,
        text: &str,
        variables: &mut Variables,
    ) -> Result<String, String> {
        let is_shared = self.has_shared_scope || usage::Usage::of(text).declares_shared;
        let script = match is_shared && text.contains(SHARED) {
            true => self.shared_script(false, text),
            false => self.script(scope, false, text),
        };
        let id = self.scripts.len();
        Memo::with(&self.identity, |memo| {
            let printed = memo.printed(self, (id, &script), variables).to_owned();
            let result = apply(memo.effect(self, (id, &script), variables), variables);
            memo.forget(id);
            result.map(|()| printed)
        })
    }

    /// What is wrong with a script, as far as shows without running it.
    pub fn review(&self, id: ScriptId) -> Result<(), String> {
        let script = &self[id];
        Memo::with(&self.identity, |memo| memo.runner.run(id, script, None))?;
        if script.is_test && Outline::new(&script.text).assigns() {
            return Err("it assigns to a variable, which has no effect in a guard".into());
        }
        self.never_set(id).map_or(Ok(()), Err)
    }

    /// Says which shared variable a script names, though no action sets it. Reading a
    /// missing property is no error in JavaScript, so no run would show it.
    pub fn never_set(&self, id: ScriptId) -> Option<String> {
        let mut actions = self.scripts.iter().filter(|other| !other.is_test);
        let mut shared = self[id]
            .names
            .iter()
            .filter(|name| name.starts_with(SHARED));
        let is_set = |name: &&String| {
            let sets = |statement: &str| {
                let rest = statement.split(name.as_str()).skip(1).map(str::trim_start);
                let mut rest = rest.map(|rest| rest.trim_start_matches(['|', '?']));
                rest.any(|rest| rest.starts_with('=') && !rest.starts_with("=="))
            };
            actions.clone().any(|action| sets(&action.text))
        };
        let name = shared.find(|name| !is_set(name))?;
        (!actions.any(|action| action.is_reflective)).then(|| format!("{name} is never set"))
    }

    /// The variables that a model sees and that are set: its own, then shared ones.
    pub fn visible<'a>(&self, scope: usize, variables: &'a Variables) -> Vec<(String, &'a Value)> {
        let all = self.scope(scope).into_iter();
        let all = all.map(|(name, slot)| (name, variables.get(slot)));
        all.filter(|(_, value)| **value != Value::Unset).collect()
    }

    /// Such as ` (n = 6, open = true)`, for the variables that a script names.
    pub fn inputs(&self, id: ScriptId, variables: &Variables) -> String {
        let script = &self[id];
        let pairs = script.names.iter().zip(&script.slots);
        let set = pairs.filter(|(_, slot)| *variables.get(**slot) != Value::Unset);
        let shown = set.map(|(name, &slot)| format!("{name} = {:#}", variables.get(slot)));
        match Vec::from_iter(shown.map(|text| crate::error::clip(&text))).join(", ") {
            list if list.is_empty() => list,
            list => format!(" ({list})"),
        }
    }
}

fn key(scope: usize, name: &str) -> String {
    match name.starts_with(SHARED) {
        true => name.to_owned(),
        false if scope == SHARED_SCOPE => format!("{SHARED}{name}"),
        false => format!("{scope}.{name}"),
    }
}

fn apply(effect: &Effect, variables: &mut Variables) -> Result<(), String> {
    match effect {
        Effect::Writes(writes) => {
            for (slot, value) in writes {
                variables.set(*slot, value.clone());
            }
            Ok(())
        }
        Effect::Fails(cause) => Err(cause.clone()),
        Effect::Gives(_) | Effect::NeedsHeap => Ok(()),
    }
}
