//! Stop conditions, resolved against a graph.
//!
//! Every kind of coverage is a *quota*: so many of some coverage *items*, each of which
//! is covered by a visit to any of its elements.

use std::ops::Range;
use std::time::Duration;

use crate::error::Error;
use crate::graph::{ElementId, LinkId, Tables};
use crate::strategy::Condition;

pub(crate) type QuotaId = usize;
pub(crate) type ItemId = usize;

/// A stop condition whose coverage conditions have become quotas.
#[derive(Clone, PartialEq)]
pub(crate) enum Predicate {
    Quota(QuotaId),
    Steps(u64),
    Time(Duration),
    /// The generator has walked its path to the end.
    PathEnd,
    Never,
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Predicate {
    pub fn holds(&self, leaf: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::All(predicates) => predicates.iter().all(|predicate| predicate.holds(leaf)),
            Self::Any(predicates) => predicates.iter().any(|predicate| predicate.holds(leaf)),
            _ => leaf(self),
        }
    }

    /// Whether it holds if each quota misses this much, and nothing else holds.
    pub fn holds_with(&self, missing: &[usize]) -> bool {
        self.holds(&|leaf| matches!(leaf, Self::Quota(quota) if missing[*quota] == 0))
    }

    /// The first step after `steps` at which it may change with no new visit.
    pub fn next_change(&self, steps: u64) -> u64 {
        match self {
            Self::Steps(least) if *least > steps => *least,
            Self::Time(_) => steps + 1,
            Self::All(parts) | Self::Any(parts) => {
                let changes = parts.iter().map(|it| it.next_change(steps));
                changes.fold(u64::MAX, u64::min)
            }
            _ => u64::MAX,
        }
    }

    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    pub fn quotas(&self) -> impl Iterator<Item = QuotaId> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Self::Quota(quota) => Some(*quota),
            _ => None,
        })
    }

    /// Whether it comes to hold by itself, if the walk only goes on.
    pub fn is_bounded(&self) -> bool {
        self.holds(&|leaf| matches!(leaf, Self::Steps(_) | Self::Time(_) | Self::PathEnd))
    }

    /// The quotas that are still to be met, if any are.
    pub fn remainder(&self, tally: &Tally) -> Option<Self> {
        let rest = |predicates: &[Self]| {
            let rest = Vec::from_iter(predicates.iter().filter_map(|it| it.remainder(tally)));
            (!rest.is_empty()).then_some(rest)
        };
        let is_met = |predicate: &Self| {
            predicate.quotas().next().is_some() && predicate.remainder(tally).is_none()
        };
        match self {
            Self::Quota(quota) if tally.missing[*quota] > 0 => Some(self.clone()),
            Self::All(parts) => rest(parts).map(Self::All),
            Self::Any(parts) if !parts.iter().any(is_met) => rest(parts).map(Self::Any),
            _ => None,
        }
    }
}

pub(crate) struct Quota {
    pub items: Range<ItemId>,
    /// How many of its items must be covered.
    pub need: usize,
    /// Whether it is a `reached_*`, which counts only visits within its stage.
    pub is_arrival: bool,
    /// Whether it can hold while the walk stands on an edge.
    pub holds_on_edges: bool,
    pub model: usize,
    pub text: String,
}

pub(crate) struct Item {
    pub quota: QuotaId,
    pub elements: Vec<ElementId>,
}

/// The quotas of any number of conditions.
pub(crate) struct Goal {
    pub quotas: Vec<Quota>,
    pub items: Vec<Item>,
    /// For each element, the items that a visit to it covers.
    pub by_element: Vec<Vec<ItemId>>,
}

/// How far a walk has come toward a goal.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// For each item, whether it is covered.
    pub met: Vec<bool>,
    /// For each quota, how many more items it needs.
    pub missing: Vec<usize>,
}

impl Goal {
    pub fn new(tables: &Tables) -> Self {
        Self {
            quotas: Vec::new(),
            items: Vec::new(),
            by_element: vec![Vec::new(); tables.elements.len()],
        }
    }

    /// Adds a model's condition. `peers` are the models that were given it together,
    /// this one among them: a name need only be found in one of those.
    pub fn add(
        &mut self,
        tables: &Tables,
        condition: &Condition,
        model: usize,
        peers: &[usize],
    ) -> Result<Predicate, Error> {
        let mut each = |conditions: &[Condition]| {
            let predicates = conditions.iter();
            (predicates.map(|it| self.add(tables, it, model, peers))).collect::<Result<_, _>>()
        };
        let counted = |ids: &Range<ElementId>| {
            let ids = ids.clone().filter(|&id| tables.elements[id].counts);
            Vec::from_iter(ids.map(|id| vec![id]))
        };
        let named = |kind: &str, name: &str, matches: &dyn Fn(ElementId) -> bool| {
            let all = Vec::from_iter((0..tables.elements.len()).filter(|&id| matches(id)));
            let mut near = all.clone();
            near.retain(|&id| peers.contains(&tables.elements[id].model));
            let found = [near, all].into_iter().find(|ids| !ids.is_empty());
            found.map(|ids| (vec![ids], 100)).ok_or_else(|| {
                let location = tables.model_location(model);
                Error::Generator(format!(
                    "{location}: {condition}: there is no {kind} {name:?}"
                ))
            })
        };
        let data = &tables.models[model];
        let is_named = |id: ElementId, name: &str| tables.elements[id].label.name == name;
        let (items, percent) = match condition {
            Condition::All(conditions) => return each(conditions).map(Predicate::All),
            Condition::Any(conditions) => return each(conditions).map(Predicate::Any),
            Condition::Length(steps) => return Ok(Predicate::Steps(*steps)),
            Condition::Time(time) => return Ok(Predicate::Time(*time)),
            Condition::PredefinedPath => return Ok(Predicate::PathEnd),
            Condition::Never => return Ok(Predicate::Never),
            Condition::EdgeCoverage(percent) => (counted(&data.edges), *percent),
            Condition::VertexCoverage(percent) => (counted(&data.vertices), *percent),
            Condition::RequirementCoverage(percent) => {
                let tags = tables.part(model).requirements().into_iter();
                let items = tags.map(|(_, elements)| elements.iter().map(|it| it.id).collect());
                (items.collect(), *percent)
            }
            Condition::DependencyEdgeCoverage(least) => {
                let is_high = |id: ElementId| {
                    id >= tables.vertex_count && tables.elements[id].dependency >= *least
                };
                let name = format!("{least} or more");
                named("edge with a dependency of", &name, &is_high)?;
                let mut items = counted(&data.edges);
                items.retain(|item| is_high(item[0]));
                (items, 100)
            }
            Condition::ReachedVertex(name) => named("vertex named", name, &|id| {
                id < tables.vertex_count && is_named(id, name)
            })?,
            Condition::ReachedEdge(name) => named("edge named", name, &|id| {
                id >= tables.vertex_count && is_named(id, name)
            })?,
            Condition::ReachedSharedState(name) => named("shared state", name, &|id| {
                tables.elements[id].shared_state == *name
            })?,
        };
        Ok(self.add_quota(condition, model, items, percent))
    }

    fn add_quota(
        &mut self,
        condition: &Condition,
        model: usize,
        items: Vec<Vec<ElementId>>,
        percent: u32,
    ) -> Predicate {
        use Condition::{ReachedEdge, ReachedSharedState, ReachedVertex};
        let (quota, first, count) = (self.quotas.len(), self.items.len(), items.len());
        for elements in items {
            for &id in &elements {
                self.by_element[id].push(self.items.len());
            }
            self.items.push(Item { quota, elements });
        }
        self.quotas.push(Quota {
            items: first..first + count,
            // As in GraphWalker, 0% still needs one visit.
            need: (count * percent as usize).div_ceil(100).max(1).min(count),
            is_arrival: matches!(
                condition,
                ReachedVertex(_) | ReachedEdge(_) | ReachedSharedState(_)
            ),
            holds_on_edges: matches!(condition, ReachedEdge(_)),
            model,
            text: condition.to_string(),
        });
        Predicate::Quota(quota)
    }

    pub fn tally(&self) -> Tally {
        Tally {
            met: vec![false; self.items.len()],
            missing: self.quotas.iter().map(|quota| quota.need).collect(),
        }
    }

    /// What each quota would still miss after these links.
    pub fn shortfall(
        &self,
        tables: &Tables,
        tally: &Tally,
        links: impl IntoIterator<Item = LinkId>,
    ) -> Vec<usize> {
        let mut tally = tally.clone();
        let elements = (links.into_iter()).flat_map(|link| tables.links[link].elements());
        for element in elements {
            self.count(&mut tally, element);
        }
        tally.missing
    }

    /// Counts a visit. Returns whether that brought a quota nearer.
    #[inline]
    pub fn count(&self, tally: &mut Tally, element: ElementId) -> bool {
        let mut progress = false;
        // An iterator would be slow in the unoptimised builds of users' tests.
        let mut items = self.by_element[element].as_slice();
        while let &[item, ref others @ ..] = items {
            items = others;
            if !tally.met[item] {
                tally.met[item] = true;
                let missing = &mut tally.missing[self.items[item].quota];
                progress |= *missing > 0;
                *missing = missing.saturating_sub(1);
            }
        }
        progress
    }
}
