//! The remaining coverage: what a walk still has to visit.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::goal::{Goal, ItemId, Predicate, Tally};
use crate::graph::{ElementId, LinkId, Tables, VertexId};

#[derive(Clone)]
pub(crate) struct Remaining<'g> {
    pub tables: &'g Tables,
    pub goal: Rc<Goal>,
    /// It has no leaves but quotas.
    predicate: Rc<Predicate>,
    /// Quotas outside the predicate miss nothing here.
    pub tally: Tally,
    /// Where the walk must end, if that matters.
    pub end: Option<VertexId>,
    /// The answers of [`Self::is_trap`] since the last progress.
    traps: RefCell<FxHashMap<LinkId, bool>>,
    /// [`Self::essentials`] as of some earlier time. An item that was essential stays so
    /// until it is covered.
    essential: OnceCell<Vec<bool>>,
}

impl<'g> Remaining<'g> {
    /// The unmet quotas of some predicates.
    pub fn new<'a>(
        tables: &'g Tables,
        goal: &Rc<Goal>,
        tally: &Tally,
        predicates: impl IntoIterator<Item = &'a Predicate>,
    ) -> Self {
        let mut remaining = Self {
            tables,
            goal: Rc::clone(goal),
            predicate: Rc::new(Predicate::All(predicates.into_iter().cloned().collect())),
            tally: tally.clone(),
            end: None,
            traps: RefCell::default(),
            essential: OnceCell::new(),
        };
        remaining.narrow();
        remaining
    }

    /// Drops what another side of an `or` has made needless.
    fn narrow(&mut self) {
        let rest = self.predicate.remainder(&self.tally);
        self.predicate = Rc::new(rest.unwrap_or(Predicate::All(Vec::new())));
        let mut missing = vec![0; self.tally.missing.len()];
        for quota in self.predicate.quotas() {
            missing[quota] = self.tally.missing[quota];
        }
        self.tally.missing = missing;
    }

    /// Just the items that were covered on the way to `later`.
    pub fn covered_before(&self, later: &Self) -> Self {
        let mut tally = self.tally.clone();
        tally.missing.fill(0);
        for item in self.pending_items() {
            match later.tally.met[item] {
                true => tally.missing[self.goal.items[item].quota] += 1,
                false => tally.met[item] = true,
            }
        }
        let quotas = Vec::from_iter(self.predicate.quotas().map(Predicate::Quota));
        Self::new(self.tables, &self.goal, &tally, &quotas)
    }

    /// Whether it holds if each quota misses as much as `missing` says.
    pub fn holds(&self, missing: &[usize]) -> bool {
        self.predicate.holds_with(missing)
    }

    pub fn is_covered(&self) -> bool {
        self.holds(&self.tally.missing)
    }

    pub fn is_done_at(&self, vertex: VertexId) -> bool {
        self.is_covered() && self.may_end_at(vertex)
    }

    pub fn may_end_at(&self, vertex: VertexId) -> bool {
        self.end.is_none_or(|end| end == vertex)
    }

    /// The number of items that the quotas miss.
    pub fn missing(&self) -> usize {
        self.tally.missing.iter().sum()
    }

    /// Whether an item is uncovered, and its quota unmet.
    #[inline]
    pub fn is_pending(&self, item: ItemId) -> bool {
        !self.tally.met[item] && self.tally.missing[self.goal.items[item].quota] > 0
    }

    pub fn pending_items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.goal.items.len()).filter(|&item| self.is_pending(item))
    }

    /// Whether a link covers a pending item.
    pub fn needs(&self, link: LinkId) -> bool {
        let is_wanted = |id: ElementId| {
            let items = &self.goal.by_element[id];
            items.iter().any(|&it| self.is_pending(it))
        };
        self.tables.links[link].elements().any(is_wanted)
    }

    /// For each item, whether no walk can do without it.
    pub fn essentials(&self) -> Vec<bool> {
        let mut essential = vec![false; self.goal.items.len()];
        let mut missing = vec![0; self.tally.missing.len()];
        for quota in self.predicate.quotas() {
            let pending =
                || (self.goal.quotas[quota].items.clone()).filter(|&it| self.is_pending(it));
            missing[quota] = 1;
            if pending().count() <= self.tally.missing[quota] && !self.holds(&missing) {
                pending().for_each(|item| essential[item] = true);
            }
            missing[quota] = 0;
        }
        essential
    }

    /// The links of the edges that no walk can do without.
    pub fn required_links(&self) -> Vec<LinkId> {
        let mut links = Vec::new();
        for (item, is_essential) in self.goal.items.iter().zip(self.essentials()) {
            if is_essential && let [only] = item.elements[..] {
                links.extend(self.tables.elements[only].link);
            }
        }
        links.sort_unstable();
        links.dedup();
        links
    }

    /// Counts a visit. Returns whether that was progress.
    #[inline]
    pub fn visit(&mut self, element: ElementId) -> bool {
        if !self.goal.count(&mut self.tally, element) {
            return false;
        }
        self.traps.get_mut().clear();
        let quota = |&item: &ItemId| self.goal.items[item].quota;
        let mut quotas = self.goal.by_element[element].iter().map(quota);
        if quotas.any(|quota| self.tally.missing[quota] == 0) {
            self.narrow();
        }
        true
    }

    /// Counts the visits that these links make.
    pub fn take(&mut self, links: &[LinkId]) {
        for &link in links {
            for element in self.tables.links[link].elements() {
                self.visit(element);
            }
        }
    }

    /// Whether these links visit enough.
    pub fn can_be_met_by(&self, links: impl IntoIterator<Item = LinkId>) -> bool {
        self.holds(&self.goal.shortfall(self.tables, &self.tally, links))
    }

    /// Whether taking this link now would leave something behind for good.
    #[inline]
    pub fn is_trap(&self, link: LinkId) -> bool {
        if !self.tables.is_one_way(link) {
            return false;
        }
        let decide = || {
            self.loses_an_item(link).unwrap_or_else(|| {
                let later = self.tables.downstream(self.tables.links[link].to);
                !self.can_be_met_by(later.into_iter().chain([link]))
            })
        };
        *self.traps.borrow_mut().entry(link).or_insert_with(decide)
    }

    /// Whether a one-way link puts an essential item out of reach. `None` if it loses only
    /// items that others may replace.
    ///
    /// This looks only at what the link leaves behind. On a long chain that is far less
    /// than what lies ahead.
    fn loses_an_item(&self, link: LinkId) -> Option<bool> {
        let (tables, mut answer) = (self.tables, Some(false));
        let essential = self.essential.get_or_init(|| self.essentials());
        let (from, to) = (tables.links[link].from, tables.links[link].to);
        // Components are visited in topological order. Each has one of its vertices, and
        // whether it can still be reached after the link.
        let mut queue = BTreeMap::from([
            (tables.components[from], (from, false)),
            (tables.components[to], (to, true)),
        ]);
        let (mut lost_in_queue, mut seen) = (1, FxHashSet::default());
        while lost_in_queue > 0
            && let Some((component, (first, is_ahead))) = queue.pop_last()
        {
            lost_in_queue -= usize::from(!is_ahead);
            let mut vertices = vec![first];
            while let Some(vertex) = vertices.pop() {
                if !seen.insert(vertex) {
                    continue;
                }
                let others = tables.exits(vertex).filter(|&it| it != link);
                if !is_ahead {
                    let edges = others.clone().filter_map(|it| tables.links[it].edge);
                    let items = edges
                        .chain([vertex])
                        .flat_map(|it| &self.goal.by_element[it]);
                    for &item in items.filter(|&&it| self.is_pending(it)) {
                        if essential[item] && self.goal.items[item].elements.len() == 1 {
                            return Some(true);
                        }
                        answer = None;
                    }
                }
                for next in others.map(|it| tables.links[it].to) {
                    if tables.components[next] == component {
                        vertices.push(next);
                        continue;
                    }
                    let entry = queue.entry(tables.components[next]);
                    let (_, was_ahead) = entry.or_insert_with(|| {
                        lost_in_queue += 1;
                        (next, false)
                    });
                    if is_ahead && !*was_ahead {
                        *was_ahead = true;
                        lost_in_queue -= 1;
                    }
                }
            }
        }
        answer
    }
}
