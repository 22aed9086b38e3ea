//! The value bias of swarm testing makes values collide, and never keeps a command from ending.

use std::collections::BTreeSet;

use fugato::{Commands, Draw, Generator, Model};

use crate::holder::{Held, Holder, Value};
use crate::support::line;

#[test]
fn a_loop_that_draws_until_it_is_satisfied_ends() {
    let apart = Holder::<(u8, u8)>::new(|draw| {
        let from = draw.range(0..100);
        loop {
            let to = draw.range(0..100);
            if to > 40 && to != from {
                break (from, to);
            }
        }
    });
    assert!(apart.values(true).iter().all(|(from, to)| from != to));
    apart.shrinks_to("(0, 41)", |_| true);
}

#[derive(Clone, Debug)]
enum Tree {
    Leaf(u8),
    Node(Vec<Tree>),
}

impl Tree {
    fn new(draw: &mut Draw, is_leaf: fn(&mut Draw) -> bool, in_list: bool) -> Self {
        let child = |draw: &mut Draw| Self::new(draw, is_leaf, in_list);
        match (is_leaf(draw), in_list) {
            (true, _) => Self::Leaf(draw.range(0..10)),
            (false, true) => Self::Node(draw.vec(1..=3, child)),
            (false, false) => Self::Node(vec![child(draw), child(draw)]),
        }
    }

    /// How deep the shallowest 7 lies.
    fn seven(&self) -> Option<usize> {
        match self {
            Self::Leaf(leaf) => (*leaf == 7).then_some(0),
            Self::Node(children) => Some(1 + children.iter().filter_map(Self::seven).min()?),
        }
    }
}

#[test]
fn a_recursion_with_no_limit_ends_and_shrinks_to_the_part_that_matters() {
    fn check(holder: &Holder<Tree>) {
        let holds_seven = |depth| {
            move |trees: &Commands<Held>| holder.each(trees).any(|tree| tree.seven() >= Some(depth))
        };
        assert!(
            holder
                .values(true)
                .iter()
                .any(|tree| tree.seven() > Some(2))
        );
        let generator = holder.generator().length(1..=1).swarm(true);
        let nested = (0..).map(|seed| generator.generate(seed));
        for failure in nested.filter(holds_seven(2)).take(10) {
            assert_eq!(line(&failure.minimize(holds_seven(0))), "It(Leaf(7))");
        }
    }
    // With `chance` the simplest draw gives a node. With `tenths` a biased value often does.
    let chance = Holder::<Tree>::new(|draw| Tree::new(draw, |draw| draw.chance(0.6), false));
    let tenths = Holder::<Tree>::new(|draw| Tree::new(draw, |draw| draw.range(0..10) < 6, false));
    let listed = Holder::<Tree>::new(|draw| Tree::new(draw, |draw| draw.chance(0.6), true));
    check(&chance);
    check(&tenths);
    check(&listed);
}

#[test]
fn a_model_that_nests_itself_ends_under_swarm_testing() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Term {
        #[model(freq = 3)]
        Zero,
        #[model(freq = 2, args = |_, draw| [(); 2].map(|()| draw.command(&())).into())]
        Sum(Vec<Term>),
    }
    let generator = Generator::<Term>::new().length(20..=20).swarm(true);
    for seed in 0..200 {
        let terms = generator.generate(seed);
        let is_whole = |term: &Term| !matches!(term, Term::Sum(parts) if parts.len() != 2);
        assert!(terms.len() == 20 && terms.iter().all(is_whole));
    }
}

#[test]
fn a_string_inside_an_option_meets_one_outside() {
    fn word(draw: &mut Draw) -> String {
        draw.string(8..=12, 'a'..='z')
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Name {
        Add(#[model(args = |_, draw| word(draw))] String),
        Find(#[model(args = |_, draw| draw.option(word))] Option<String>),
    }
    let meets = |names: &Commands<Name>| {
        let mut added = BTreeSet::new();
        names.iter().any(|name| match name {
            Name::Add(name) => {
                added.insert(name);
                false
            }
            Name::Find(name) => name.as_ref().is_some_and(|name| added.contains(name)),
        })
    };
    let generator = Generator::<Name>::new().length(100..=100).swarm(true);
    assert!(
        (0..20)
            .filter(|&seed| meets(&generator.generate(seed)))
            .count()
            >= 15
    );
}

#[test]
fn the_branches_of_a_concurrent_case_meet_on_wide_keys() {
    fn share<T: Clone + PartialEq + Value>(holder: &Holder<T>) -> usize {
        let generator =
            fugato::runner::Series::new(&holder.generator(), 8..=8, false).branched(2, 3);
        let meets = |&seed: &u64| {
            let case = generator.generate(seed).unwrap();
            let keys = Vec::from_iter(case.branches().into_iter().zip(holder.each(&case)));
            let in_branch = |branch| keys.iter().filter(move |it| it.0 == branch).map(|it| it.1);
            // A third use of the key, as a race between a read and a removal needs.
            in_branch(0)
                .any(|key| in_branch(1).any(|it| it == key) && in_branch(2).any(|it| it == key))
        };
        (0..200).filter(meets).count()
    }
    let number = Holder::<u64>::new(|draw| draw.any());
    let text = Holder::<String>::new(|draw| draw.any());
    let shares = [share(&number), share(&text)];
    assert!(shares.iter().all(|&share| share >= 50), "{shares:?}");
}

#[test]
fn indexes_that_only_valid_bounds_are_soon_found() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Row {
        #[model(valid = |_, start, end| start < end && *end <= 20)]
        Slice(usize, usize),
    }
    let generator = Generator::<Row>::new().length(100..=100).swarm(true);
    let rejections = |seed| {
        generator
            .generate(seed)
            .rejections()
            .iter()
            .map(|it| it.1)
            .sum::<u64>()
    };
    let each = (0..20).map(rejections).sum::<u64>() / 2000;
    assert!(each < 50, "{each}");
}
