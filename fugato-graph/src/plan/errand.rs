//! What is left to cover.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::goal::{Goal, Tally, Test, WantId};
use crate::graph::{ElementId, Layout, LinkId, VertexId};

#[derive(Clone)]
pub(crate) struct Errand<'g> {
    pub layout: &'g Layout,
    pub goal: Rc<Goal>,
    /// It has no leaves but quotas.
    test: Rc<Test>,
    /// Quotas outside the test miss nothing here.
    pub tally: Tally,
    /// Where the walk must end, if that matters.
    pub end: Option<VertexId>,
    /// The answers of [`Self::is_trap`] since the last progress.
    traps: RefCell<FxHashMap<LinkId, bool>>,
    /// [`Self::essentials`] as of some earlier time. Progress makes no open want needless.
    essential: OnceCell<Vec<bool>>,
}

impl<'g> Errand<'g> {
    /// The unmet quotas of some tests.
    pub fn new<'a>(
        layout: &'g Layout,
        goal: &Rc<Goal>,
        tally: &Tally,
        tests: impl IntoIterator<Item = &'a Test>,
    ) -> Self {
        let mut errand = Self {
            layout,
            goal: Rc::clone(goal),
            test: Rc::new(Test::All(tests.into_iter().cloned().collect())),
            tally: tally.clone(),
            end: None,
            traps: RefCell::default(),
            essential: OnceCell::new(),
        };
        errand.narrow();
        errand
    }

    /// Stops wanting what another branch of an `or` has made needless.
    fn narrow(&mut self) {
        let rest = self.test.remainder(&self.tally);
        self.test = Rc::new(rest.unwrap_or(Test::All(Vec::new())));
        let mut missing = vec![0; self.tally.missing.len()];
        (self.test.quotas()).for_each(|quota| missing[quota] = self.tally.missing[quota]);
        self.tally.missing = missing;
    }

    /// The errand of covering just what was covered on the way to `later`.
    pub fn as_far_as(&self, later: &Self) -> Self {
        let mut tally = self.tally.clone();
        tally.missing.fill(0);
        for want in self.open_wants() {
            match later.tally.met[want] {
                true => tally.missing[self.goal.wants[want].quota] += 1,
                false => tally.met[want] = true,
            }
        }
        let quotas = Vec::from_iter(self.test.quotas().map(Test::Quota));
        Self::new(self.layout, &self.goal, &tally, &quotas)
    }

    /// Whether it holds if each quota misses as much as `missing` says.
    pub fn holds(&self, missing: &[usize]) -> bool {
        self.test.holds_with(missing)
    }

    pub fn is_covered(&self) -> bool {
        self.holds(&self.tally.missing)
    }

    pub fn is_done_at(&self, vertex: VertexId) -> bool {
        self.is_covered() && self.end.is_none_or(|end| end == vertex)
    }

    /// The number of wants that the quotas miss.
    pub fn missing(&self) -> usize {
        self.tally.missing.iter().sum()
    }

    #[inline]
    pub fn is_open(&self, want: WantId) -> bool {
        !self.tally.met[want] && self.tally.missing[self.goal.wants[want].quota] > 0
    }

    pub fn open_wants(&self) -> impl Iterator<Item = WantId> {
        (0..self.goal.wants.len()).filter(|&want| self.is_open(want))
    }

    pub fn wants(&self, link: LinkId) -> bool {
        let is_wanted = |id: ElementId| self.goal.by_element[id].iter().any(|&it| self.is_open(it));
        self.layout.links[link].elements().any(is_wanted)
    }

    /// For each want, whether no walk can do without it.
    pub fn essentials(&self) -> Vec<bool> {
        let mut essential = vec![false; self.goal.wants.len()];
        let mut missing = vec![0; self.tally.missing.len()];
        for quota in self.test.quotas() {
            let open = || (self.goal.quotas[quota].wants.clone()).filter(|&it| self.is_open(it));
            missing[quota] = 1;
            if open().count() <= self.tally.missing[quota] && !self.holds(&missing) {
                open().for_each(|want| essential[want] = true);
            }
            missing[quota] = 0;
        }
        essential
    }

    /// The links of the edges that no walk can do without.
    pub fn required(&self) -> Vec<LinkId> {
        let essential = self.goal.wants.iter().zip(self.essentials());
        let link = |(want, essential): (&crate::goal::Want, bool)| match want.elements[..] {
            [only] if essential => self.layout.elements[only].link,
            _ => None,
        };
        let mut links: Vec<_> = essential.filter_map(link).collect();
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
        let quota = |&want: &WantId| self.goal.wants[want].quota;
        let mut quotas = self.goal.by_element[element].iter().map(quota);
        if quotas.any(|quota| self.tally.missing[quota] == 0) {
            self.narrow();
        }
        true
    }

    pub fn take(&mut self, link: LinkId) {
        (self.layout.links[link].elements()).for_each(|element| _ = self.visit(element));
    }

    /// Whether these links visit enough.
    pub fn can_be_met_by(&self, links: impl IntoIterator<Item = LinkId>) -> bool {
        self.holds(&self.goal.shortfall(self.layout, &self.tally, links))
    }

    /// Whether taking this link now would leave something behind for good.
    #[inline]
    pub fn is_trap(&self, link: LinkId) -> bool {
        self.layout.is_one_way(link)
            && *self.traps.borrow_mut().entry(link).or_insert_with(|| {
                self.is_plainly_a_trap(link).unwrap_or_else(|| {
                    let later = self.layout.downstream(self.layout.links[link].to);
                    !self.can_be_met_by(later.into_iter().chain([link]))
                })
            })
    }

    /// Judges a one-way link by what it leaves behind, if that is enough. On a long chain
    /// that is far less than what lies ahead.
    fn is_plainly_a_trap(&self, link: LinkId) -> Option<bool> {
        let (layout, mut verdict) = (self.layout, Some(false));
        let essential = self.essential.get_or_init(|| self.essentials());
        let (from, to) = (layout.links[link].from, layout.links[link].to);
        // Components in the order of the links between them, each with a vertex of it and
        // whether it can still be reached after the link.
        let mut parts = BTreeMap::from([
            (layout.components[from], (from, false)),
            (layout.components[to], (to, true)),
        ]);
        let (mut lost, mut seen) = (1, FxHashSet::default());
        while lost > 0
            && let Some((part, (root, is_ahead))) = parts.pop_last()
        {
            lost -= usize::from(!is_ahead);
            let mut vertices = vec![root];
            while let Some(vertex) = vertices.pop() {
                if !seen.insert(vertex) {
                    continue;
                }
                let others = layout.exits(vertex).filter(|&it| it != link);
                let edges = others.clone().filter_map(|it| layout.links[it].edge);
                for element in edges.chain([vertex]).filter(|_| !is_ahead) {
                    for &want in self.goal.by_element[element]
                        .iter()
                        .filter(|&&it| self.is_open(it))
                    {
                        if essential[want] && self.goal.wants[want].elements.len() == 1 {
                            return Some(true);
                        }
                        verdict = None;
                    }
                }
                for next in others.map(|it| layout.links[it].to) {
                    if layout.components[next] == part {
                        vertices.push(next);
                        continue;
                    }
                    let known = parts.entry(layout.components[next]).or_insert_with(|| {
                        lost += 1;
                        (next, false)
                    });
                    lost -= usize::from(is_ahead && !known.1);
                    known.1 |= is_ahead;
                }
            }
        }
        verdict
    }
}
