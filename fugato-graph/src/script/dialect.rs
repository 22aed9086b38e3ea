//! Tells which meaning of `global.` a graph's scripts are written for.
//!
//! Here `global` is an ordinary object. GraphWalker instead deletes the text `global.` and
//! runs the whole script among the shared variables. A graph gets that meaning only if its
//! scripts need it and can all work with it.

use rustc_hash::FxHashSet;

use super::outline::Outline;
use super::source::Script;
use super::tokens::SHARED;
use super::usage::Usage;

pub(super) fn needs_shared_scope(scripts: &[Script]) -> bool {
    let is_shared = |script: &Script| script.text.contains(SHARED);
    if !scripts.iter().any(is_shared) {
        return false;
    }
    let usages = Vec::from_iter(scripts.iter().map(|it| (it, Usage::of(&it.text))));

    // The variables that are set under each meaning, by model. `None` is the shared scope.
    let (mut ours, mut theirs) = (FxHashSet::default(), FxHashSet::default());
    let our_variable = |script: &Script, name| match str::strip_prefix(name, SHARED) {
        Some(name) => (None, name),
        None => (Some(script.scope), name),
    };
    let their_variable = |script: &Script, name| {
        let scope = (!is_shared(script)).then_some(script.scope);
        let (_, name) = our_variable(script, name);
        (scope, name)
    };
    for (script, usage) in usages.iter().filter(|(script, _)| !script.is_guard) {
        ours.extend(usage.sets.iter().map(|name| our_variable(script, name)));
        theirs.extend(usage.sets.iter().map(|name| their_variable(script, name)));
    }

    // The scopes in which a script may set variables without naming them.
    let mut made_up = FxHashSet::default();
    for script in scripts.iter().filter(|it| it.is_reflective) {
        let text = &script.text;
        let signs = ["this[", "globalThis", "eval("];
        if signs.iter().any(|it| text.contains(it)) {
            made_up.insert(Some(script.scope));
        }
        if Outline::new(text).has(&["global"]) {
            made_up.insert(None);
        }
    }

    let mut is_needed = false;
    for (script, usage) in &usages {
        if usage.declares_shared {
            return true;
        }
        for name in &usage.reads {
            let works_here = ours.contains(&our_variable(script, name));
            let works_there = theirs.contains(&their_variable(script, name));
            if works_here && !works_there {
                return false;
            }
            let (scope, _) = our_variable(script, name);
            let may_be_set = made_up.contains(&scope);
            is_needed |= works_there && !works_here && !may_be_set;
        }
    }
    is_needed
}
