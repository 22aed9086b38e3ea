//! The generator: lengths, frequencies, seeds and errors.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use fugato::{Commands, Draw, Error, Generator, Key, Model, Var};

use crate::support::{assert_contains, line, panic_of};

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = ())]
enum Weighted {
    #[model(freq = 6)]
    Often,
    #[model(freq = 3, valid = |_, n| *n == 7)]
    Picky(#[model(args = 0..50)] u8),
    Seldom,
    #[model(freq = 0)]
    Never,
    #[model(freq = 90, run = |_| false)]
    Blocked,
}

#[track_caller]
fn assert_shares<C: Model>(generator: Generator<C>, expected: &[f64]) {
    let commands = generator.length(20_000..=20_000).generate(1);
    for (kind, &expected) in expected.iter().enumerate() {
        let share = commands.iter().filter(|c| c.kind() == kind).count() as f64 / 20_000.0;
        let tolerance = if expected == 0.0 { 0.0 } else { 0.012 };
        assert!(
            (share - expected).abs() <= tolerance,
            "kind {kind}: {share}"
        );
    }
}

#[test]
fn frequencies_follow_freq_even_when_valid_is_rare() {
    assert_shares(Generator::<Weighted>::new(), &[0.6, 0.3, 0.1, 0.0, 0.0]);
}

#[test]
fn weight_overrides_freq() {
    let generator = Generator::<Weighted>::new()
        .weight("Often", 0)
        .weight("Never", 4);
    assert_shares(generator, &[0.0, 0.375, 0.125, 0.5, 0.0]);
}

#[test]
fn freq_may_depend_on_the_state() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum Biased {
        #[model(freq = |state| *state)]
        Heads,
        Tails,
    }
    assert_shares(Generator::<Biased>::new().starting_from(3), &[0.75, 0.25]);
}

#[test]
fn swarm_varies_the_mix_but_not_what_is_possible() {
    let generator = Generator::<Weighted>::new().length(100..=100).swarm(true);
    let mut seldom = BTreeSet::new();
    for commands in (0..200).map(|seed| generator.generate(seed)) {
        assert!(commands.iter().all(|command| command.kind() < 3));
        seldom.insert(commands.iter().filter(|c| **c == Weighted::Seldom).count());
    }
    assert!(
        seldom.contains(&0) && seldom.last() > Some(&50),
        "{seldom:?}"
    );
}

#[test]
fn lengths_cover_their_range() {
    for swarm in [false, true] {
        let generator = Generator::<Weighted>::new().length(3..7).swarm(swarm);
        let lengths: BTreeSet<_> = (0..300)
            .map(|seed| generator.generate(seed).len())
            .collect();
        assert_eq!(lengths, (3..7).collect());
    }
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "the mistake under test")]
fn senseless_settings_are_errors() {
    let error = |generator: Generator<Weighted>| generator.try_generate(0).unwrap_err().to_string();
    assert_contains(
        &error(Generator::new().weight("often", 1)),
        &["`often`", "Often, Picky"],
    );
    assert_contains(&error(Generator::new().length(5..2)), &["empty range"]);
    assert_contains(&error(Generator::new().length(0..usize::MAX)), &["limit"]);
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = u8)]
enum Countdown {
    #[model(run = |left| *left > 0, next_state = |left| *left -= 1)]
    Tick,
    #[model(freq = 0)]
    Off,
    #[model(valid = |_, _| false)]
    Invalid(u8),
    #[model(args = |_, draw| draw.range(0..0))]
    Empty(u8),
}

#[test]
fn a_sequence_ends_where_nothing_can_run() {
    let generator = Generator::<Countdown>::new().length(50..).starting_from(4);
    assert_eq!(line(&generator.generate(0)), "Tick Tick Tick Tick");
}

#[test]
fn a_model_with_no_first_command_says_why() {
    let message =
        panic_of(|| quickcheck::quickcheck((|_| true) as fn(Commands<Countdown>) -> bool));
    let reasons = [
        "first command from 0",
        "Tick: `run` is false",
        "Off: `freq` is 0",
        "Invalid: `valid` was false",
        "Empty: `args` drew from an empty",
    ];
    assert_contains(&message, &reasons);
}

#[test]
fn a_dead_initial_state_is_drawn_again() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u8, init = |draw| draw.range(0..10))]
    enum Rare {
        #[model(run = |state| *state == 3)]
        Go,
    }
    assert!((0..50).all(|seed| *Generator::<Rare>::new().generate(seed).initial_state() == 3));
}

#[test]
fn a_very_rare_valid_is_found_when_nothing_else_can_run() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Needle {
        #[model(valid = |_, n| *n == 777)]
        Find(#[model(args = 0..1000)] u16),
    }
    let generator = Generator::<Needle>::new().length(20..=20).swarm(true);
    assert!((0..5).all(|seed| generator.generate(seed).len() == 20));
}

#[test]
fn a_panic_names_the_variant_and_a_seed_that_repeats_it() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u8>)]
    enum Careless {
        #[model(next_state = |stack| stack.push(0))]
        Push,
        #[model(next_state = |stack| stack.pop().expect("nothing to pop"))]
        Pop,
    }
    let generator = Generator::<Careless>::new().swarm(true);
    let error = (40..)
        .find_map(|seed| generator.try_generate(seed).err())
        .unwrap();
    let Error::Model { seed, .. } = error else {
        panic!("{error}");
    };
    let message = panic_of(|| generator.generate(seed));
    let repeat = format!(".swarm(true).generate({seed})");
    assert_contains(
        &message,
        &["`next_state` of Pop", "nothing to pop", &repeat],
    );
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = HashMap<String, Var>)]
enum Store {
    #[model(freq = 2, next_state = |map, key, var| map.insert(key.clone(), *var))]
    Put(String, Var),
    #[model(args = |map, draw| draw.pick(map.keys()).clone())]
    #[model(next_state = |map, key| map.remove(key))]
    Remove(String),
}

#[test]
fn equal_seeds_give_equal_sequences_and_minima_with_a_hash_map() {
    let generator = Generator::<Store>::new().length(40..=40).swarm(true);
    for seed in 0..20 {
        let [a, b] = [(); 2].map(|()| generator.generate(seed));
        assert_eq!(a, b);
        assert_ne!(a, generator.generate(seed + 1));
        let [a, b] = [a, b].map(|commands| {
            let mut offered = Vec::new();
            _ = commands.minimize(|candidate| {
                offered.push(line(candidate));
                candidate.final_state().len() >= 2
            });
            offered
        });
        assert_eq!(a, b);
    }
}

#[test]
fn fresh_vars_avoid_those_of_the_starting_state() {
    let start = HashMap::from([("old".to_owned(), Var(41))]);
    let commands = Generator::<Store>::new()
        .length(30..)
        .starting_from(start)
        .generate(0);
    let made = commands.iter().find_map(|command| match command {
        Store::Put(_, var) => Some(*var),
        Store::Remove(_) => None,
    });
    assert_eq!(made, Some(Var(42)));
}

#[test]
fn steps_show_both_states_without_cloning_each_time() {
    thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });
    #[derive(Debug, Default)]
    struct Total(usize);
    impl Clone for Total {
        fn clone(&self) -> Self {
            CLONES.set(CLONES.get() + 1);
            Self(self.0)
        }
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Total)]
    enum Count {
        #[model(next_state = |total| total.0 += 1)]
        Up,
    }

    let commands = Generator::<Count>::new().length(500..=500).generate(0);
    CLONES.set(0);
    let states = |step: &fugato::Step<Count>| (step.before.0, step.after.0);
    assert!(
        commands
            .steps()
            .map(|step| states(&step))
            .eq((0..500).zip(1..))
    );
    assert_eq!(CLONES.get(), 2);
    let held: Vec<_> = commands.steps().collect();
    assert!(held.iter().map(states).eq((0..500).zip(1..)));
    assert_eq!(commands.final_state().0, 500);
}

#[test]
fn a_written_sequence_is_checked() {
    let error = Commands::new(1, [Countdown::Tick, Countdown::Tick]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "command 2, Tick, does not fit the state 0: `run` is false"
    );
    let error = Commands::new(1, [Countdown::Invalid(0)]).unwrap_err();
    assert_contains(&error.to_string(), &["`valid` is false"]);
    assert_eq!(
        *Commands::new(1, [Countdown::Tick]).unwrap().final_state(),
        0
    );
}

/// A walk on a graph that is known only at run time.
#[derive(Clone, Debug)]
struct Edge {
    from: usize,
    index: usize,
}

#[derive(Clone, Debug)]
struct Place {
    exits: Vec<Vec<(&'static str, usize)>>,
    at: usize,
}

impl Model for Edge {
    type State = Place;
    const NAMES: &[&str] = &[];

    fn init(_: &mut Draw) -> Place {
        fugato::fail("load a graph first")
    }

    fn kinds(place: &Place) -> usize {
        place.exits[place.at].len()
    }

    fn name(place: &Place, kind: usize) -> &str {
        place.exits[place.at][kind].0
    }

    fn kind(&self) -> usize {
        self.index
    }

    fn args(place: &Place, index: usize, _: &mut Draw) -> Self {
        Self {
            from: place.at,
            index,
        }
    }

    fn valid(&self, place: &Place) -> bool {
        self.from == place.at
    }

    fn next_state(&self, place: &mut Place) {
        place.at = place.exits[self.from][self.index].1;
    }

    fn key(place: &Place) -> Option<Key> {
        Some(Key::new(place.at))
    }
}

#[test]
fn a_model_loaded_at_run_time_generates_and_shrinks() {
    let error = Generator::<Edge>::new().try_generate(0).unwrap_err();
    assert_contains(&error.to_string(), &["`init`", "load a graph first"]);

    let exits = vec![
        vec![("long", 1), ("trap", 5), ("short", 3)],
        vec![("on", 2), ("back", 0)],
        vec![("on", 3)],
        vec![("home", 0), ("goal", 4)],
        vec![],
        vec![],
    ];
    let generator = Generator::<Edge>::new()
        .starting_from(Place { exits, at: 0 })
        .weight("trap", 0);
    let arrives = |walk: &Commands<Edge>| walk.final_state().at == 4;
    for walk in (0..30).map(|seed| generator.clone().length(200..).generate(seed)) {
        assert!(arrives(&walk));
        assert_eq!(walk.minimize(arrives).len(), 2);
    }
}

#[test]
fn keys_compare_by_type_and_value() {
    let keys = [Key::new(1u8), Key::new(1u8), Key::new(2u8), Key::new(1u16)];
    assert_eq!(std::collections::HashSet::from(keys).len(), 3);
}

#[test]
fn guidance_reaches_states_that_chance_does_not() {
    #[derive(Clone, Debug, Default)]
    struct Unhashed(u32);
    #[derive(Clone, Debug, Model)]
    #[model(state = Unhashed)]
    enum ByText {
        #[model(next_state = |height| height.0 += 1)]
        Climb,
        #[model(next_state = |height| height.0 = 0)]
        Fall,
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum ByHash {
        #[model(next_state = |height| *height += 1)]
        Climb,
        #[model(next_state = |height| *height = 0)]
        Fall,
    }

    let summits = |guided| {
        let generator = Generator::<ByText>::new().length(100..=100).guided(guided);
        let reaches = |&seed: &u64| {
            generator
                .generate(seed)
                .steps()
                .any(|step| step.after.0 == 25)
        };
        (0..100).filter(reaches).count()
    };
    assert!(
        summits(false) == 0 && summits(true) > 40,
        "{}",
        summits(true)
    );
    // `Check` guides by default where that needs no formatting.
    let check = fugato::Check::<ByHash>::with(Generator::new().length(100..=100)).cases(1);
    let low = |climb: &Commands<ByHash>| climb.steps().all(|step| *step.after < 8);
    let found = (0..20).filter(|&seed| check.clone().seed(seed).try_property(low).is_err());
    assert!(found.count() >= 15);
}

#[test]
fn guidance_leaves_a_large_state_alone() {
    thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });
    #[derive(Debug)]
    struct Large(Vec<u8>);
    impl Clone for Large {
        fn clone(&self) -> Self {
            CLONES.set(CLONES.get() + 1);
            Self(self.0.clone())
        }
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Large, init = |_| Large(vec![0; 5000]))]
    enum Grow {
        #[model(next_state = |large| large.0.push(0))]
        Push,
    }
    let generator = Generator::<Grow>::new().length(1000..).guided(true);
    (0..10).for_each(|seed| _ = generator.generate(seed));
    assert_eq!(CLONES.get(), 10);
}

#[test]
fn a_bug_behind_65_distinct_keys_shows_once_in_1000_cases_of_size_200() {
    #[derive(Clone, Debug, Model)]
    #[model(state = BTreeSet<u8>)]
    enum Tree {
        #[model(next_state = |keys, key| keys.insert(*key))]
        Insert(#[model(args = 0..100)] u8),
        #[model(args = |keys, draw| *draw.pick(keys), next_state = |keys, key| keys.remove(key))]
        Remove(u8),
        Get,
        Range,
        #[model(next_state = BTreeSet::clear)]
        Clear,
    }
    let fails = |tree: Commands<Tree>| {
        tree.steps()
            .any(|step| matches!(step.command, Tree::Range) && step.before.len() >= 65)
    };
    let mut source = quickcheck::Gen::from_size_and_seed(200, 0);
    let found = (0..5000).filter(|_| fails(quickcheck::Arbitrary::arbitrary(&mut source)));
    assert_eq!(found.take(5).count(), 5);
}

#[test]
fn a_written_sequence_starts_from_a_large_drawn_state() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u8>, init = |draw| draw.vec(5000..=5000, |draw| draw.range(1..9)))]
    enum Table {
        Scan,
    }
    let written = Generator::new().written([Table::Scan]).unwrap();
    assert_eq!(*written.initial_state(), [1; 5000]);
}
