//! Finds the mistakes in models.

use rustc_hash::FxHashSet;

use crate::document::{Document, Weight};
use crate::error::Error;
use crate::graph::{ElementId, Entries, Options, PLAN_SEED, Tables, build};
use crate::plan::{Reach, Router};
use crate::script::{ScriptId, Variables};
use crate::strategy::{Algorithm, Condition};
use crate::walker::coverage_of_generators;

/// The positions to visit in search of failing scripts.
const PROBED_IN_ALL: usize = 100_000;
const PROBED_PER_SCRIPT: usize = 20_000;

/// What is wrong with some models, a line for each finding: bad names, ids and weights,
/// scripts that fail on some walk, elements that no walk reaches, and traps.
#[must_use]
pub fn check(documents: &[Document], options: &Options) -> Vec<String> {
    let (tables, flaws) = match build(documents, options, Entries::Apart) {
        Ok(built) => built,
        Err(error) => return vec![error.to_string()],
    };
    let mut findings: Vec<_> = flaws.iter().map(Error::to_string).collect();
    findings.extend(labels(&tables));
    findings.extend(generators(&tables));
    let mut blamed = FxHashSet::default();
    for (location, script) in scripts(&tables) {
        if let Err(cause) = tables.scripts.review(script) {
            let fault = tables.fault(location, script, &Variables::default(), &cause);
            blamed.insert(subject(&fault.to_string()));
            findings.push(fault.to_string());
        }
    }
    let walks = match tables.exits(tables.root()).len() {
        0 | 1 => walks(&tables),
        _ => build(documents, options, Entries::InTurn).and_then(|(tables, _)| walks(&tables)),
    };
    let walks = walks.unwrap_or_else(|error| vec![error.to_string()]);
    for finding in walks {
        // A script is blamed only once.
        if blamed.insert(subject(&finding)) {
            findings.push(finding);
        }
    }
    findings.extend(traps(&tables));
    findings
}

/// A finding up to the end of the script that it is about.
fn subject(finding: &str) -> String {
    finding.split("`: ").next().unwrap_or(finding).to_owned()
}

/// The generator strings that are wrong, or else do not fit their models.
fn generators(tables: &Tables) -> Vec<String> {
    let mut findings = Vec::new();
    for (index, model) in tables.models.iter().enumerate() {
        if let Some(Err(error)) = &model.strategy {
            findings.push(format!("{}: {error}", tables.model_location(index)));
        }
    }
    if findings.is_empty()
        && tables.models.iter().all(|model| model.strategy.is_some())
        && let Err(error) = coverage_of_generators(tables)
    {
        findings.push(error.to_string());
    }
    findings
}

fn labels(tables: &Tables) -> Vec<String> {
    let (mut findings, mut model_ids) = (Vec::new(), FxHashSet::default());
    for (index, model) in tables.models.iter().enumerate() {
        if !model.id.is_empty() && !model_ids.insert(&model.id) {
            let (location, id) = (tables.model_location(index), model.id.escape_debug());
            findings.push(format!("{location}: Id of the model is not unique: {id}"));
        }
        let mut edge_ids = FxHashSet::default();
        for element in tables.part(index).elements() {
            let (data, name, id) = (&tables.elements[element.id], element.name(), element.id());
            let mut note = |applies: bool, text: &str| {
                if applies {
                    findings.push(format!("{}: {text}", element.location()));
                }
            };
            let is_spaced = name.contains(char::is_whitespace);
            if element.is_edge() {
                note(is_spaced, "Name of edge cannot have any white spaces.");
                let is_unnamed_loop =
                    name.is_empty() && data.link.is_some() && data.source == data.target;
                note(is_unnamed_loop, "The vertex has an unnamed self loop edge.");
                let is_heavy = matches!(data.weight, Weight::Chance(chance) if chance > 1.0);
                note(is_heavy, "The weight must be a value between 0 and 1.");
                let text = format!("Id of the edge is not unique: {}", id.escape_debug());
                note(!edge_ids.insert(id), &text);
            } else {
                note(is_spaced, "Name of vertex cannot have any white spaces.");
                let is_unnamed = name.is_empty() && data.counts;
                note(is_unnamed, "Name of vertex cannot be null");
            }
        }
    }
    findings
}

/// Every script, with the location where it stands.
fn scripts(tables: &Tables) -> Vec<(String, ScriptId)> {
    let mut scripts = Vec::new();
    for (index, model) in tables.models.iter().enumerate() {
        let own = model.actions.iter();
        scripts.extend(own.map(|&script| (tables.model_location(index), script)));
        for id in model.elements() {
            let data = &tables.elements[id];
            let own = data.guard.iter().chain(&data.actions);
            scripts.extend(own.map(|&script| (tables.location(id), script)));
        }
    }
    scripts
}

/// The script errors that some walk meets, and the elements that none visits.
fn walks(tables: &Tables) -> Result<Vec<String>, Error> {
    let (start, mut router) = (tables.set_up(PLAN_SEED)?, Router::new(tables, 0));
    router.searcher.faults = Some(Vec::new());
    let reach = Reach::new(&mut router, &start)?;
    let is_lost = |&id: &ElementId| {
        tables.elements[id].counts && !tables.elements[id].is_broken && !reach.is_behind_a_fault(id)
    };
    let finding = |id| Some(format!("{}: {}", tables.location(id), reach.obstacle(id)?));
    let lost = (0..tables.elements.len()).filter(is_lost);
    let lost = Vec::from_iter(lost.filter_map(finding));

    let mut scripts = Vec::from_iter(scripts(tables).into_iter().map(|(_, script)| script));
    // Scripts that depend on the same variables need only one probe.
    let mut seen = FxHashSet::default();
    scripts.retain(|&script| seen.insert(Vec::from_iter(tables.scripts.influences(script))));
    for &script in &scripts {
        let positions = (PROBED_IN_ALL / scripts.len()).min(PROBED_PER_SCRIPT);
        router.probe(&start, script, positions)?;
    }
    let faults = router.searcher.faults.into_iter().flatten();
    Ok(faults.map(|fault| fault.to_string()).chain(lost).collect())
}

/// The components that a walk cannot leave, where that matters.
fn traps(tables: &Tables) -> Vec<String> {
    let links = tables.downstream(tables.root());
    let component = |vertex| tables.components[vertex];
    let one_way = links.iter().filter(|&&link| tables.is_one_way(link));
    let leavable = FxHashSet::from_iter(one_way.map(|&link| component(tables.links[link].from)));
    // A trap loses nothing unless a walk had a choice before it.
    let has_choice = |&vertex: &usize| vertex != tables.root() && tables.exits(vertex).len() > 1;
    let sources = links.iter().map(|&link| tables.links[link].from);
    let forks = sources
        .filter(has_choice)
        .filter(|&it| leavable.contains(&component(it)));
    let after_fork = tables.visited_by(tables.downstream_of(forks));

    let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
    let mut dead_ends = vec![0; tables.models.len()];
    for link in links.iter().map(|&link| &tables.links[link]) {
        let entered = component(link.to);
        if after_fork[link.to] && !leavable.contains(&entered) && seen.insert(entered) {
            let is_dead_end = tables.exits(link.to).is_empty();
            let cause = match is_dead_end {
                true => "it is a trap: no edge leaves it",
                false => "it begins a trap: no path leads back out",
            };
            findings.push(format!("{}: {cause}", tables.location(link.to)));
            dead_ends[tables.elements[link.to].model] += usize::from(is_dead_end);
        }
    }
    for (index, model) in tables.models.iter().enumerate() {
        let (count, will) = match dead_ends[index] {
            0 => continue,
            1 => ("one", "might"),
            _ => ("multiple", "will"),
        };
        let mut stages = model.strategy.iter().flatten().flat_map(|it| &it.stages);
        if stages
            .any(|it| it.algorithm == Algorithm::Random && it.until == Condition::EdgeCoverage(100))
        {
            findings.push(format!(
                "{}: The model has {count} cul-de-sacs, and is requested to run using a random \
                 path generator and 100% edge coverage. That {will} not work.",
                tables.model_location(index)
            ));
        }
    }
    findings
}
