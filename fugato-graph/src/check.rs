//! Finds the mistakes in models.

use rustc_hash::FxHashSet;

use crate::document::Weight;
use crate::graph::{ElementId, Entries, Layout, build};
use crate::plan::{Reach, Router};
use crate::script::{ScriptId, Variables};
use crate::strategy::{Condition, Method};
use crate::walker::own_errand;
use crate::{Document, Error, Options};

/// The positions to visit in search of failing scripts: in all, and for one script.
const PROBE_BUDGET: (usize, usize) = (100_000, 20_000);

/// What is wrong with some models, a line for each finding: bad names, ids and weights,
/// scripts that fail on some walk, elements that no walk reaches, and traps.
#[must_use]
pub fn check(documents: &[Document], options: &Options) -> Vec<String> {
    let (layout, flaws) = match build(documents, options, Entries::Apart) {
        Ok(built) => built,
        Err(error) => return vec![error.to_string()],
    };
    let mut findings: Vec<_> = flaws.iter().map(Error::to_string).collect();
    findings.extend(labels(&layout));
    findings.extend(generators(&layout));
    let mut blamed = FxHashSet::default();
    for (place, script) in scripts(&layout) {
        if let Err(cause) = layout.scripts.review(script) {
            let fault = layout
                .fault(place, script, &Variables::default(), &cause)
                .to_string();
            blamed.insert(subject(&fault).to_owned());
            findings.push(fault);
        }
    }
    let walks = match layout.exits(layout.origin()).len() {
        0 | 1 => walks(&layout),
        _ => build(documents, options, Entries::InTurn).and_then(|built| walks(&built.0)),
    };
    let walks = walks.unwrap_or_else(|error| vec![error.to_string()]);
    findings.extend((walks.into_iter()).filter(|it| blamed.insert(subject(it).to_owned())));
    findings.extend(traps(&layout));
    findings
}

/// A finding up to the end of the script that it is about.
fn subject(finding: &str) -> &str {
    finding.split_once("`: ").map_or(finding, |parts| parts.0)
}

/// The generator strings that are wrong, or else do not fit their models.
fn generators(layout: &Layout) -> Vec<String> {
    let mut findings = Vec::new();
    for (index, model) in layout.models.iter().enumerate() {
        if let Some(Err(error)) = &model.strategy {
            findings.push(format!("{}: {error}", layout.part(index).place()));
        }
    }
    if findings.is_empty() && layout.models.iter().all(|model| model.strategy.is_some()) {
        findings.extend(own_errand(layout).err().map(|error| error.to_string()));
    }
    findings
}

fn labels(layout: &Layout) -> Vec<String> {
    let (mut findings, mut model_ids) = (Vec::new(), FxHashSet::default());
    for (index, model) in layout.models.iter().enumerate() {
        if !model.id.is_empty() && !model_ids.insert(&model.id) {
            let (place, id) = (layout.part(index).place(), model.id.escape_debug());
            findings.push(format!("{place}: Id of the model is not unique: {id}"));
        }
        let mut edge_ids = FxHashSet::default();
        for element in layout.part(index).elements() {
            let (data, name) = (&layout.elements[element.id], element.name());
            let is_loop = data
                .link
                .is_some_and(|it| layout.links[it].from == layout.links[it].to);
            let mut note = |applies: bool, text: &str| {
                findings.extend(applies.then(|| format!("{}: {text}", element.place())));
            };
            let is_spaced = name.contains(char::is_whitespace);
            if element.is_edge() {
                note(is_spaced, "Name of edge cannot have any white spaces.");
                note(
                    is_loop && name.is_empty(),
                    "The vertex has an unnamed self loop edge.",
                );
                let is_heavy = matches!(data.weight, Weight::Chance(chance) if chance > 1.0);
                note(is_heavy, "The weight must be a value between 0 and 1.");
                let text = format!(
                    "Id of the edge is not unique: {}",
                    element.id().escape_debug()
                );
                note(!edge_ids.insert(element.id()), &text);
            } else {
                note(is_spaced, "Name of vertex cannot have any white spaces.");
                note(
                    name.is_empty() && data.counts,
                    "Name of vertex cannot be null",
                );
            }
        }
    }
    findings
}

/// Every script, with the place where it stands.
fn scripts(layout: &Layout) -> Vec<(String, ScriptId)> {
    let mut scripts = Vec::new();
    for (index, model) in layout.models.iter().enumerate() {
        scripts.extend(
            model
                .actions
                .iter()
                .map(|&it| (layout.part(index).place(), it)),
        );
        for id in model.elements() {
            let own = layout.elements[id]
                .guard
                .iter()
                .chain(&layout.elements[id].actions);
            scripts.extend(own.map(|&script| (layout.element(id).place(), script)));
        }
    }
    scripts
}

/// The script errors that some walk meets, and the elements that none visits.
fn walks(layout: &Layout) -> Result<Vec<String>, Error> {
    let (origin, mut router) = (layout.set_up(0)?, Router::new(layout, 0));
    router.faults = Some(Vec::new());
    let reach = Reach::new(&mut router, &origin)?;
    let is_lost = |&id: &ElementId| {
        layout.elements[id].counts && !layout.elements[id].is_broken && !reach.is_behind_a_fault(id)
    };
    let finding = |id| {
        Some(format!(
            "{}: {}",
            layout.element(id).place(),
            reach.obstacle(id)?
        ))
    };
    let lost = Vec::from_iter(
        (0..layout.elements.len())
            .filter(is_lost)
            .filter_map(finding),
    );

    let mut scripts = Vec::from_iter(scripts(layout).into_iter().map(|(_, script)| script));
    let mut seen = FxHashSet::default();
    scripts.retain(|&script| seen.insert(Vec::from_iter(layout.scripts.influences(script))));
    for &script in &scripts {
        let budget = (PROBE_BUDGET.0 / scripts.len()).min(PROBE_BUDGET.1);
        router.probe(&origin, script, budget)?;
    }
    let faults = router.faults.into_iter().flatten();
    Ok(faults.map(|fault| fault.to_string()).chain(lost).collect())
}

/// The parts that a walk cannot leave, where that matters.
fn traps(layout: &Layout) -> Vec<String> {
    let links = layout.downstream(layout.origin());
    let component = |vertex| layout.components[vertex];
    let one_way = links.iter().filter(|&&link| layout.is_one_way(link));
    let leavable = FxHashSet::from_iter(one_way.map(|&link| component(layout.links[link].from)));
    // A lead-in with no choices is no loss.
    let has_choice = |&vertex: &usize| vertex != layout.origin() && layout.exits(vertex).len() > 1;
    let sources = links.iter().map(|&link| layout.links[link].from);
    let forks = sources
        .filter(has_choice)
        .filter(|&it| leavable.contains(&component(it)));
    let after_fork = layout.visited_by(layout.downstream_of(forks));

    let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
    let mut dead_ends = vec![0; layout.models.len()];
    for link in links.iter().map(|&link| &layout.links[link]) {
        let part = component(link.to);
        if after_fork[link.to] && !leavable.contains(&part) && seen.insert(part) {
            let vertex = layout.element(link.to);
            findings.push(match layout.exits(link.to).is_empty() {
                true => format!("{}: it is a trap: no edge leaves it", vertex.place()),
                false => format!(
                    "{}: it begins a trap: no path leads back out",
                    vertex.place()
                ),
            });
            dead_ends[vertex.model().index()] += usize::from(layout.exits(link.to).is_empty());
        }
    }
    for (index, count) in dead_ends.into_iter().enumerate().filter(|it| it.1 > 0) {
        let stages = layout.models[index]
            .strategy
            .iter()
            .flatten()
            .flat_map(|it| &it.stages);
        let mut stages = stages.map(|stage| (stage.method, &stage.until));
        if stages.any(|stage| stage == (Method::Random, &Condition::EdgeCoverage(100))) {
            let (count, will) = if count == 1 {
                ("one", "might")
            } else {
                ("multiple", "will")
            };
            findings.push(format!(
                "{}: The model has {count} cul-de-sacs, and is requested to run using a random \
                 path generator and 100% edge coverage. That {will} not work.",
                layout.part(index).place()
            ));
        }
    }
    findings
}
