//! Stop conditions, resolved against a graph.
//!
//! Every kind of coverage is a *quota*: so many of some *wants*, each of which is met
//! by a visit to any of its elements.

use std::ops::Range;
use std::time::Duration;

use crate::Error;
use crate::graph::{ElementId, Layout, LinkId};
use crate::strategy::Condition;

pub(crate) type QuotaId = usize;
pub(crate) type WantId = usize;

#[derive(Clone, PartialEq)]
pub(crate) enum Test {
    Quota(QuotaId),
    Steps(u64),
    Time(Duration),
    /// The generator has walked its path to the end.
    PathEnd,
    Never,
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Test {
    pub fn holds(&self, leaf: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::All(tests) => tests.iter().all(|test| test.holds(leaf)),
            Self::Any(tests) => tests.iter().any(|test| test.holds(leaf)),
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
            Self::All(tests) | Self::Any(tests) => {
                (tests.iter()).fold(u64::MAX, |first, test| first.min(test.next_change(steps)))
            }
            _ => u64::MAX,
        }
    }

    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::leaves).collect(),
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
        let rest =
            |tests: &[Self]| Vec::from_iter(tests.iter().filter_map(|it| it.remainder(tally)));
        let is_met =
            |test: &Self| test.quotas().next().is_some() && test.remainder(tally).is_none();
        match self {
            Self::Quota(quota) if tally.missing[*quota] > 0 => Some(self.clone()),
            Self::All(tests) => Some(rest(tests)).filter(|it| !it.is_empty()).map(Self::All),
            Self::Any(tests) if !tests.iter().any(is_met) => {
                Some(rest(tests)).filter(|it| !it.is_empty()).map(Self::Any)
            }
            _ => None,
        }
    }
}

pub(crate) struct Quota {
    pub wants: Range<WantId>,
    pub need: usize,
    /// Whether it is a `reached_*`, which counts only visits within its stage.
    pub is_arrival: bool,
    /// Whether it can hold while the walk stands on an edge.
    pub holds_on_edges: bool,
    pub model: usize,
    pub text: String,
}

pub(crate) struct Want {
    pub quota: QuotaId,
    pub elements: Vec<ElementId>,
}

/// The quotas of any number of conditions.
pub(crate) struct Goal {
    pub quotas: Vec<Quota>,
    pub wants: Vec<Want>,
    pub by_element: Vec<Vec<WantId>>,
}

/// How far a walk has come toward a goal.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub met: Vec<bool>,
    /// For each quota, how many more wants it needs.
    pub missing: Vec<usize>,
}

impl Goal {
    pub fn new(layout: &Layout) -> Self {
        Self {
            quotas: Vec::new(),
            wants: Vec::new(),
            by_element: vec![Vec::new(); layout.elements.len()],
        }
    }

    /// Adds a model's condition. `peers` are the models that were given it together,
    /// this one among them: a name need only be found in one of those.
    pub fn add(
        &mut self,
        layout: &Layout,
        condition: &Condition,
        model: usize,
        peers: &[usize],
    ) -> Result<Test, Error> {
        let mut each = |conditions: &[Condition]| {
            let tests = conditions.iter();
            (tests.map(|it| self.add(layout, it, model, peers))).collect::<Result<_, _>>()
        };
        let counted = |ids: &Range<ElementId>| {
            let ids = ids.clone().filter(|&id| layout.elements[id].counts);
            Vec::from_iter(ids.map(|id| vec![id]))
        };
        let named = |kind: &str, name: &str, matches: &dyn Fn(ElementId) -> bool| {
            let all = Vec::from_iter((0..layout.elements.len()).filter(|&id| matches(id)));
            let mut near = all.clone();
            near.retain(|&id| peers.contains(&layout.elements[id].model));
            let found = [near, all].into_iter().find(|ids| !ids.is_empty());
            found.map(|ids| (vec![ids], 100)).ok_or_else(|| {
                let place = layout.part(model).place();
                Error::Generator(format!("{place}: {condition}: there is no {kind} {name:?}"))
            })
        };
        let data = &layout.models[model];
        let is_named = |id: ElementId, name: &str| layout.elements[id].label.name == name;
        let (wants, percent) = match condition {
            Condition::All(conditions) => return each(conditions).map(Test::All),
            Condition::Any(conditions) => return each(conditions).map(Test::Any),
            Condition::Length(steps) => return Ok(Test::Steps(*steps)),
            Condition::Time(time) => return Ok(Test::Time(*time)),
            Condition::PredefinedPath => return Ok(Test::PathEnd),
            Condition::Never => return Ok(Test::Never),
            Condition::EdgeCoverage(percent) => (counted(&data.edges), *percent),
            Condition::VertexCoverage(percent) => (counted(&data.vertices), *percent),
            Condition::RequirementCoverage(percent) => {
                let tags = layout.part(model).requirements().into_iter();
                let wants = tags.map(|(_, elements)| elements.iter().map(|it| it.id).collect());
                (wants.collect(), *percent)
            }
            Condition::DependencyEdgeCoverage(least) => {
                let is_high = |id: ElementId| {
                    id >= layout.vertex_count && layout.elements[id].dependency >= *least
                };
                named(
                    "edge with a dependency of",
                    &format!("{least} or more"),
                    &is_high,
                )?;
                let mut wants = counted(&data.edges);
                wants.retain(|want| is_high(want[0]));
                (wants, 100)
            }
            Condition::ReachedVertex(name) => named("vertex named", name, &|id| {
                id < layout.vertex_count && is_named(id, name)
            })?,
            Condition::ReachedEdge(name) => named("edge named", name, &|id| {
                id >= layout.vertex_count && is_named(id, name)
            })?,
            Condition::ReachedSharedState(name) => named("shared state", name, &|id| {
                layout.elements[id].shared_state == *name
            })?,
        };
        Ok(self.add_quota(condition, model, wants, percent))
    }

    fn add_quota(
        &mut self,
        condition: &Condition,
        model: usize,
        wants: Vec<Vec<ElementId>>,
        percent: u32,
    ) -> Test {
        use Condition::{ReachedEdge, ReachedSharedState, ReachedVertex};
        let (quota, first, count) = (self.quotas.len(), self.wants.len(), wants.len());
        for elements in wants {
            (elements.iter()).for_each(|&id| self.by_element[id].push(self.wants.len()));
            self.wants.push(Want { quota, elements });
        }
        self.quotas.push(Quota {
            wants: first..first + count,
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
        Test::Quota(quota)
    }

    pub fn tally(&self) -> Tally {
        Tally {
            met: vec![false; self.wants.len()],
            missing: self.quotas.iter().map(|quota| quota.need).collect(),
        }
    }

    /// What each quota would still miss after these links.
    pub fn shortfall(
        &self,
        layout: &Layout,
        tally: &Tally,
        links: impl IntoIterator<Item = LinkId>,
    ) -> Vec<usize> {
        let mut tally = tally.clone();
        let elements = (links.into_iter()).flat_map(|link| layout.links[link].elements());
        elements.for_each(|element| _ = self.count(&mut tally, element));
        tally.missing
    }

    /// Counts a visit. Returns whether that brought a quota nearer.
    #[inline]
    pub fn count(&self, tally: &mut Tally, element: ElementId) -> bool {
        let mut progress = false;
        for &want in &self.by_element[element] {
            if !std::mem::replace(&mut tally.met[want], true) {
                let missing = &mut tally.missing[self.wants[want].quota];
                progress |= *missing > 0;
                *missing = missing.saturating_sub(1);
            }
        }
        progress
    }
}
