//! All the scripts of a graph, and running them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::dependencies::Dependencies;
use super::memo::{Call, Effect, Memo};
use super::outline::Outline;
use super::source::{Script, ScriptId};
use super::symbols::Symbols;
use super::tokens::SHARED;
use super::value::{RANDOM, Slot, Value, Variables};
use super::{dialect, usage};
use crate::error::clip;

#[derive(Default)]
pub(crate) struct Scripts {
    scripts: Vec<Script>,
    /// By scope, whether it is a guard, and text.
    ids: FxHashMap<(usize, bool, String), ScriptId>,
    pub symbols: Symbols,
    pub dependencies: Dependencies,
    pub is_random: bool,
    /// Whether some script mentions a way to print.
    pub may_print: bool,
    /// Whether a method with the name of a built-in one may change objects.
    redefines_readers: bool,
    /// Whether `global.` has GraphWalker's meaning.
    has_shared_scope: bool,
    /// Each thread finds its memo for these scripts by this address.
    identity: Arc<()>,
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
        if text.trim().is_empty() {
            return None;
        }
        let id = self.add(scope, true, text);
        self.add_clauses(id);
        Some(id)
    }

    fn add_clauses(&mut self, guard: ScriptId) {
        let (scope, source) = (self[guard].scope, self[guard].source.clone());
        let clauses = Outline::new(&source).clauses().into_iter();
        self.scripts[guard].clauses = clauses.map(|it| self.add(scope, true, it)).collect();
    }

    /// Gives `global.` GraphWalker's meaning, if the scripts need it.
    fn choose_dialect(&mut self) {
        self.has_shared_scope = dialect::needs_shared_scope(&self.scripts);
        for id in 0..self.scripts.len() {
            if self.has_shared_scope && self[id].text.contains(SHARED) {
                let has_clauses = !self[id].clauses.is_empty();
                self.scripts[id] = Script::shared(&self.symbols, self[id].is_guard, &self[id].text);
                if has_clauses {
                    self.add_clauses(id);
                }
            }
        }
    }

    fn add(&mut self, scope: usize, is_guard: bool, text: &str) -> ScriptId {
        let key = (scope, is_guard, text.trim().to_owned());
        *self.ids.entry(key).or_insert_with(|| {
            self.scripts
                .push(Script::new(&self.symbols, scope, is_guard, text.trim()));
            self.scripts.len() - 1
        })
    }

    /// Analyses the scripts, once all have been added.
    pub fn finish(&mut self) {
        self.choose_dialect();
        let texts = || self.scripts.iter().map(|script| script.text.as_str());
        self.may_print = texts().any(Self::mentions_printing);
        self.redefines_readers = texts().any(usage::redefines_readers);
        self.dependencies = Dependencies::new(&self.scripts, &self.symbols);
        self.is_random = self.scripts.iter().any(|it| it.slots.contains(&RANDOM));
        // These come last, so that their arithmetic adds to no largest constant.
        for id in 0..self.scripts.len() {
            let script = &self[id];
            if script.is_guard
                && let Some([left, right]) = Outline::new(&script.source).sides()
            {
                let (scope, text) = (script.scope, format!("({left}) - ({right})"));
                self.scripts[id].difference = Some(self.add(scope, true, &text));
            }
        }
    }

    /// Every slot that can affect the value of a script, now or after later steps.
    pub fn influences(&self, id: ScriptId) -> impl Iterator<Item = Slot> {
        self.dependencies.influences(&self[id])
    }

    pub fn depends_on_shared(&self, id: ScriptId) -> bool {
        self.influences(id).any(|slot| self.symbols.is_shared(slot))
    }

    pub fn mentions_printing(text: &str) -> bool {
        text.contains("print") || text.contains("console")
    }

    /// Whether a guard is sure to change no object.
    pub(super) fn only_reads(&self, guard: ScriptId) -> bool {
        self[guard].only_reads && !self.redefines_readers
    }

    /// What a script prints when it runs on these variables.
    pub fn printed(&self, id: ScriptId, variables: &Variables) -> String {
        let call = self.call(id, variables);
        Memo::with(&self.identity, |memo| memo.evaluate(&call).printed.clone())
    }

    #[inline]
    fn call<'a>(&'a self, id: ScriptId, variables: &'a Variables) -> Call<'a> {
        Call {
            symbols: &self.symbols,
            id,
            script: &self[id],
            variables,
        }
    }

    /// Moves the seed of `Math.random` on, if any script calls it.
    #[inline]
    pub fn advance_random(&self, variables: &mut Variables, word: u64) {
        if self.is_random {
            let state = variables.get(RANDOM).digest(word);
            variables.set(RANDOM, Value::Number(state));
        }
    }

    /// Makes the work from here on independent of what ran before.
    pub fn begin_epoch(&self) {
        Memo::with(&self.identity, |memo| memo.meter.begin_epoch());
    }

    /// The work that scripts have done on this thread. It wraps, so only differences have a meaning.
    pub fn work(&self) -> usize {
        Memo::with(&self.identity, |memo| memo.meter.work)
    }

    fn value(&self, id: ScriptId, variables: &Variables) -> Result<Value, String> {
        Memo::with(&self.identity, |memo| {
            match &memo.evaluate(&self.call(id, variables)).effect {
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
    pub fn distance(&self, clause: ScriptId, variables: &Variables) -> Option<f64> {
        let difference = self.value(self[clause].difference?, variables);
        let difference = difference.ok()?.number()?;
        difference.is_finite().then(|| difference.abs())
    }

    /// Runs an action. If it fails, the variables stay as they were.
    pub fn act(&self, id: ScriptId, variables: &mut Variables) -> Result<(), String> {
        Memo::with(&self.identity, |memo| {
            let evaluation = memo.evaluate(&self.call(id, variables));
            evaluation.effect.apply(variables)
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
            true => Script::shared(&self.symbols, false, text),
            false => Script::new(&self.symbols, scope, false, text),
        };
        let id = self.scripts.len();
        Memo::with(&self.identity, |memo| {
            let evaluation = memo.evaluate(&Call {
                symbols: &self.symbols,
                id,
                script: &script,
                variables,
            });
            let result = evaluation.effect.apply(variables);
            let printed = evaluation.printed.clone();
            memo.forget(id);
            result.map(|()| printed)
        })
    }

    /// What is wrong with a script, as far as shows without running it.
    pub fn review(&self, id: ScriptId) -> Result<(), String> {
        let script = &self[id];
        Memo::with(&self.identity, |memo| memo.supervisor.run(id, script, None))?;
        if script.is_guard && Outline::new(&script.text).assigns() {
            return Err("it assigns to a variable, which has no effect in a guard".into());
        }
        self.never_set(id).map_or(Ok(()), Err)
    }

    /// Says which shared variable a script names, though no action sets it. Reading a
    /// missing property is no error in JavaScript, so no run would show it.
    pub fn never_set(&self, id: ScriptId) -> Option<String> {
        let mut actions = self.scripts.iter().filter(|other| !other.is_guard);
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
        let all = self.symbols.visible(scope).into_iter();
        let all = all.map(|(name, slot)| (name, variables.get(slot)));
        all.filter(|(_, value)| **value != Value::Unset).collect()
    }

    /// Such as ` (n = 6, open = true)`, for the variables that a script names.
    pub fn inputs(&self, id: ScriptId, variables: &Variables) -> String {
        let script = &self[id];
        let pairs = script.names.iter().zip(&script.slots);
        let set = pairs.filter(|(_, slot)| *variables.get(**slot) != Value::Unset);
        let shown = set.map(|(name, &slot)| format!("{name} = {:#}", variables.get(slot)));
        match Vec::from_iter(shown.map(|text| clip(&text))).join(", ") {
            list if list.is_empty() => list,
            list => format!(" ({list})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The work of running an action five times in each of three epochs.
    fn work(set_up: &str, action: &str) -> [usize; 3] {
        let mut scripts = Scripts::default();
        let ids = scripts.add_actions(0, &[set_up.into(), action.into()]);
        scripts.finish();
        let mut start = Variables::default();
        scripts.act(ids[0], &mut start).unwrap();
        let epoch = || {
            scripts.begin_epoch();
            let (before, mut variables) = (scripts.work(), start.clone());
            (0..5).for_each(|_| scripts.act(ids[1], &mut variables).unwrap());
            scripts.work() - before
        };
        // The second finds every run remembered, and the third has a new engine.
        let elsewhere = || std::thread::scope(|it| it.spawn(epoch).join().unwrap());
        [epoch(), epoch(), elsewhere()]
    }

    #[test]
    fn work_grows_with_data_and_loops_and_is_the_same_whatever_ran_before() {
        let [least, ..] = work("n = 0", "n++");
        for (set_up, action) in [
            ("a = Array(500).fill(0)", "a.push(1)"),
            ("s = 'a'.repeat(1e5)", "s += 'a'"),
            ("n = 0", "for (let i = 0; i < 33333; i++) n++"),
        ] {
            let work = work(set_up, action);
            assert!(work[0] > 50 * least, "{action}: {work:?}");
            assert_eq!(work, [work[0]; 3], "{action}");
        }
    }
}
