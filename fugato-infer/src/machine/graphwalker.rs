//! A machine as a GraphWalker model, and back.

use std::collections::{BTreeMap, BTreeSet};

use fugato_graph::document::{self, Label, Model, Properties, Vertex, Weight};
use indexmap::IndexSet;

use super::automaton::{Edge, Machine};
use crate::log::Symbol;

/// The name of the edges from where a trace may end back to the start.
const RESTART: &str = "Restart";
/// A name keeps this many characters of its event.
const NAME_LENGTH: usize = 60;

/// For each type, a distinct word that any language takes as part of a method's name.
fn words(types: &[String]) -> Vec<String> {
    // Case is ignored where names are bound to variants, and so are underscores.
    let stem = |word: &str| word.replace('_', "").to_lowercase();
    let mut taken = BTreeSet::from([stem(RESTART)]);
    let word = |event: &String| {
        let event = event.replace('!', " send ").replace('?', " receive ");
        let parts = event.split(|c: char| !c.is_ascii_alphanumeric());
        let mut plain = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("_");
        plain.truncate(NAME_LENGTH);
        if plain.is_empty() {
            plain = "event".into();
        }
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        let mut words = [plain.clone()].into_iter().chain(numbered);
        let word = words.find(|word| !taken.contains(&stem(word)));
        let word = word.expect("the numbers do not run out");
        taken.insert(stem(&word));
        word
    };
    types.iter().map(word).collect()
}

/// The machine's edges come first, in order, and then those back to the start.
pub(crate) fn write(machine: &Machine, types: &[String]) -> Model {
    let words = words(types);
    let label = |id, name, property: Option<(&str, serde_json::Value)>| Label {
        id,
        name,
        properties: Properties::from_iter(property.map(|(key, value)| (key.into(), value))),
        ..Label::default()
    };
    let mut names = vec!["Start"; machine.endings.len()];
    (machine.edges.iter()).for_each(|edge| names[edge.to] = &words[edge.symbol as usize]);
    let vertex = |(index, name)| {
        let mark = machine.is_final(index).then(|| ("final", true.into()));
        let name = match index {
            0 => "v_Start".into(),
            _ => format!("v_{name}_{index}"),
        };
        Vertex {
            label: label(format!("n{index}"), name, mark),
            shared_state: String::new(),
        }
    };
    let edge = |label, from: usize, to: usize, chance| document::Edge {
        label,
        source: format!("n{from}"),
        target: format!("n{to}"),
        weight: Weight::Chance(chance),
        ..document::Edge::default()
    };
    let events = machine.edges.iter().enumerate().map(|(index, it)| {
        let (name, event) = (&words[it.symbol as usize], &*types[it.symbol as usize]);
        let property = Some(("event", event.into()));
        let label = label(format!("e{index}"), format!("e_{name}"), property);
        edge(label, it.from, it.to, it.chance)
    });
    let finals = (0..names.len()).filter(|&it| machine.is_final(it));
    let restarts = finals.map(|from| {
        let label = label(format!("r{from}"), format!("e_{RESTART}"), None);
        edge(label, from, 0, machine.endings[from])
    });
    Model {
        generator: "weighted_random(edge_coverage(100))".into(),
        start: "n0".into(),
        edges: events.chain(restarts).collect(),
        vertices: names.iter().enumerate().map(vertex).collect(),
        ..Model::default()
    }
}

fn event(edge: &document::Edge) -> Option<&str> {
    edge.label.properties.get("event")?.as_str()
}

/// The event types of a model, sorted.
pub(crate) fn events(model: &Model) -> Vec<String> {
    let events = BTreeSet::from_iter(model.edges.iter().filter_map(event));
    events.into_iter().map(str::to_owned).collect()
}

/// A machine that was read from a model, with the labels that may hold its data invariants.
pub(crate) struct Labelled<'a> {
    pub machine: Machine,
    /// For each edge of the machine, its label.
    pub edges: Vec<&'a Label>,
    pub start: &'a Label,
}

/// The part of a model that its start leads to.
pub(crate) fn read<'a>(model: &'a Model, types: &[String]) -> Result<Labelled<'a>, String> {
    let vertices = BTreeMap::from_iter(model.vertices.iter().map(|it| (&it.label.id, &it.label)));
    let find = |id| {
        let vertex = vertices.get(id).copied();
        vertex.ok_or_else(|| format!("{id:?} is the id of no vertex"))
    };
    let mut exits = BTreeMap::<_, Vec<_>>::new();
    for edge in model.edges.iter().filter(|it| it.weight != Weight::Never) {
        exits.entry(&edge.source).or_default().push(edge);
    }
    let (mut machine, mut edges) = (Machine::default(), Vec::new());
    let mut order = IndexSet::from([&model.start]);
    while let Some(&id) = order.get_index(machine.endings.len()) {
        let mut own = exits.remove(id).unwrap_or_default();
        own.sort_by_key(|edge| event(edge));
        let (from, mut ending) = (machine.endings.len(), f64::MIN_POSITIVE);
        let chances = Weight::shares(own.iter().map(|edge| edge.weight));
        for (edge, chance) in own.iter().zip(chances) {
            let refuse = |cause| Err(format!("edge {}: {cause}", edge.label.id));
            let Some(event) = event(edge) else {
                if edge.target != model.start {
                    return refuse("it has no event, and does not lead to the start");
                }
                ending = ending.max(chance);
                continue;
            };
            let symbol = types.partition_point(|other| other.as_str() < event) as Symbol;
            let to = order.insert_full(&edge.target).0;
            machine.edges.push(Edge {
                from,
                symbol,
                to,
                chance,
            });
            edges.push(&edge.label);
        }
        let is_final = find(id)?.properties.get("final") == Some(&true.into());
        machine.endings.push(if is_final { ending } else { 0.0 });
    }
    if let Some(vertex) = machine.can_end().iter().position(|can_end| !can_end) {
        let id = order[vertex];
        return Err(format!("vertex {id}: no final vertex can follow it"));
    }
    Ok(Labelled {
        machine,
        edges,
        start: find(&model.start)?,
    })
}

/// The id of the first element that has a guard or an action.
pub(crate) fn scripted(model: &Model) -> Option<&str> {
    let is_script = |text: &String| !text.trim().is_empty();
    let guarded = model.edges.iter().filter(|edge| is_script(&edge.guard));
    let acting = model.labels().filter(|it| it.actions.iter().any(is_script));
    let first = guarded.map(|edge| &edge.label).chain(acting).next();
    first.map(|label| label.id.as_str())
}

/// The id of the first element with invariants that nothing would check.
pub(crate) fn with_unchecked_invariants(model: &Model) -> Option<&str> {
    let vertices = model.vertices.iter().map(|it| &it.label);
    let restarts = model.edges.iter().filter(|edge| event(edge).is_none());
    let mut unchecked =
        (vertices.filter(|it| it.id != model.start)).chain(restarts.map(|it| &it.label));
    let is_some = |list: &serde_json::Value| list.as_array().is_none_or(|it| !it.is_empty());
    let found = unchecked.find(|it| it.properties.get("invariants").is_some_and(is_some));
    found.map(|label| label.id.as_str())
}
