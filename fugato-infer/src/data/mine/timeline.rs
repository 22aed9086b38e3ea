//! The traces laid end to end, with their variables numbered.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::data::domains::{Domain, Domains};
use crate::data::formula::Formula;
use crate::data::term::{Cell, Term};
use crate::log::Log;
use crate::secrets::Secrets;
use crate::state::{Names, State, Value};

/// The most variables that are followed. Those in the most distinct states are preferred.
const MAX_VARIABLES: usize = 512;

/// An index into the timeline. Each trace has one for its start and one for each event.
pub(super) type Moment = usize;

/// For a state's names, the variable that each one is.
type Layout = Vec<Option<usize>>;

pub(super) struct Timeline<'a> {
    log: &'a Log,
    secrets: Secrets<'a>,
    /// Sorted by name.
    pub variables: Vec<Variable<'a>>,
    /// For each moment, the index of its state.
    states: Vec<Option<u32>>,
    starts: FixedBitSet,
    /// For each state, an index into `layouts`.
    layout_of: Vec<u32>,
    layouts: Vec<Layout>,
}

pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub domain: Domain,
    /// The moments at which it is not as in the trace's previous state.
    pub changes: FixedBitSet,
}

/// The values of all variables, indexed by whether they are from before the event.
pub(super) struct Row<'a>([Vec<Option<&'a Value>>; 2]);

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn cell(&self, term: Term) -> Cell<'a> {
        Cell::viewing(self.0[usize::from(term.old)][term.variable], term.view)
    }
}

impl<'a> Timeline<'a> {
    pub fn new(log: &'a Log) -> Self {
        let secrets = Secrets::of(log, log.kept());
        let (layout_of, layouts, names) = lay_out(&log.states, &secrets);
        let (mut states, mut starts) = (Vec::new(), FixedBitSet::new());
        for trace in &log.traces {
            starts.grow_and_insert(states.len());
            states.push(trace.initial.map(|it| it.state));
            states.extend((trace.events.iter()).map(|event| event.after.map(|it| it.state)));
        }
        starts.grow(states.len());
        let variables = names.into_iter().map(|name| Variable {
            name,
            domain: Domain::default(),
            changes: starts.clone(),
        });
        let mut timeline = Self {
            log,
            secrets,
            variables: variables.collect(),
            states,
            starts,
            layout_of,
            layouts,
        };
        timeline.survey();
        timeline
    }

    /// Finds each variable's domain, and the moments at which it changes.
    fn survey(&mut self) {
        let Row([mut current, mut previous]) = self.row();
        for moment in 0..self.states.len() {
            if self.starts[moment] {
                previous.fill(None);
            }
            if !self.has_state(moment) {
                continue;
            }
            self.unpack(self.states[moment], &mut current);
            for (variable, (now, then)) in
                (self.variables.iter_mut()).zip(current.iter().zip(&previous))
            {
                if now != then {
                    variable.changes.insert(moment);
                    now.iter().for_each(|value| variable.domain.add(value));
                }
            }
            std::mem::swap(&mut current, &mut previous);
        }
        (self.variables.iter_mut()).for_each(|variable| variable.domain.finish());
    }

    /// Whether an invariant may go into a model.
    pub fn is_public(&self, formula: &Formula) -> bool {
        formula.is_public(&self.secrets, &|term| self.variables[term.variable].name)
    }

    /// The domains, without what is secret.
    pub fn domains(&self) -> Domains {
        let entry = |Variable { name, domain, .. }: &Variable<'_>| {
            let mut domain = domain.clone();
            domain.kept = self.log.kept.contains(*name);
            domain.redact(name, &self.secrets, false);
            (name.to_string(), domain)
        };
        Domains(self.variables.iter().map(entry).collect())
    }

    /// Every term that the states have: first those after an event, then those before.
    pub fn terms(&self) -> Vec<Term> {
        let types = self.variables.iter().map(|it| &it.domain.types);
        let new = (types.enumerate()).flat_map(|(variable, types)| Term::all_of(variable, types));
        new.clone().chain(new.map(Term::to_old)).collect()
    }

    pub fn starts(&self) -> impl Iterator<Item = Moment> {
        self.starts.ones()
    }

    pub fn moments_with_state(&self) -> impl Iterator<Item = Moment> {
        (0..self.states.len()).filter(|&moment| self.has_state(moment))
    }

    pub fn share_trace(&self, earlier: Moment, later: Moment) -> bool {
        !self.starts.contains_any_in_range(earlier + 1..later + 1)
    }

    pub fn has_state(&self, moment: Moment) -> bool {
        self.states[moment].is_some()
    }

    pub fn value(&self, moment: Moment, variable: usize) -> Option<&'a Value> {
        self.log.states[self.states[moment]? as usize].get(self.variables[variable].name)
    }

    /// A row to [`load`](Self::load).
    pub fn row(&self) -> Row<'a> {
        Row(std::array::from_fn(|_| vec![None; self.variables.len()]))
    }

    pub fn load(&self, moment: Moment, row: &mut Row<'a>) {
        let before = (!self.starts[moment]).then(|| self.states[moment - 1]);
        self.unpack(self.states[moment], &mut row.0[0]);
        self.unpack(before.flatten(), &mut row.0[1]);
    }

    fn unpack(&self, state: Option<u32>, values: &mut [Option<&'a Value>]) {
        values.fill(None);
        let Some(state) = state else { return };
        let layout = &self.layouts[self.layout_of[state as usize] as usize];
        for (variable, value) in layout.iter().zip(&*self.log.states[state as usize].values) {
            if let Some(variable) = *variable {
                values[variable] = Some(value);
            }
        }
    }

    /// Whether a term had a chance to differ between two moments at which it is present:
    /// its variable changed, or a new trace began.
    pub fn could_differ(&self, term: Term, earlier: Moment, later: Moment) -> bool {
        let shift = usize::from(!term.old);
        (self.variables[term.variable].changes)
            .contains_any_in_range(earlier + shift..later + shift)
    }
}

/// Each state's layout, the layouts, and the names of the variables that they refer to.
fn lay_out<'a>(
    states: &'a [State],
    secrets: &Secrets<'_>,
) -> (Vec<u32>, Vec<Layout>, Vec<&'a str>) {
    let mut layouts = IndexMap::<&Names, usize, FxBuildHasher>::default();
    let mut latest = 0;
    let layout_of = Vec::from_iter(states.iter().map(|State { names, .. }| {
        if !(layouts.get_index(latest)).is_some_and(|(it, _)| Arc::ptr_eq(it, names)) {
            let entry = layouts.entry(names);
            latest = entry.index();
            entry.or_default();
        }
        layouts[latest] += 1;
        latest as u32
    }));
    let mut uses = IndexMap::<&str, usize, FxBuildHasher>::default();
    for (names, count) in &layouts {
        (names.iter()).for_each(|name| *uses.entry(name).or_default() += count);
    }
    uses.sort_unstable_by(|a, a_uses, b, b_uses| (b_uses, a).cmp(&(a_uses, b)));
    let public = uses.into_keys().filter(|name| secrets.shows_name(name));
    let mut kept = IndexSet::<_, FxBuildHasher>::from_iter(public.take(MAX_VARIABLES));
    kept.sort_unstable();
    let numbered = |names: &&Names| names.iter().map(|it| kept.get_index_of(&**it)).collect();
    let layouts = layouts.keys().map(numbered).collect();
    (layout_of, layouts, kept.into_iter().collect())
}
