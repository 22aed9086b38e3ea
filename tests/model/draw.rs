//! Each `Draw` method: what it gives, and what that shrinks to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::ops::Bound;
use std::rc::Rc;

use fugato::{Commands, Draw, Generator, Model};
use quickcheck::{Arbitrary, Gen};

use crate::holder::{Holder, model};
use crate::support::{assert_minimum, failures, line};

#[test]
fn ranges_give_exactly_their_values() {
    model!(Signed, i8, |draw| draw
        .range((Bound::Excluded(-20), Bound::Included(20))));
    model!(Top, u128, |draw| draw.range(u128::MAX - 11..));
    model!(Gap, char, |draw| draw.range('\u{d7fe}'..'\u{e002}'));
    for swarm in [false, true] {
        assert_eq!(
            BTreeSet::from_iter(Signed::values(swarm)),
            (-19..=20).collect()
        );
        assert_eq!(
            BTreeSet::from_iter(Top::values(swarm)),
            (u128::MAX - 11..=u128::MAX).collect()
        );
        assert_eq!(
            BTreeSet::from_iter(Gap::values(swarm)),
            ('\u{d7fe}'..'\u{e002}').collect()
        );
    }
}

#[test]
fn integers_shrink_toward_zero_or_the_nearest_end() {
    model!(Negative, i32, |draw| draw.range(-9000..-5));
    Negative::shrinks_to("-6", |_| true);
    Negative::shrinks_to("-1234", |n| *n <= -1234);
    model!(Wide, i128, |draw| draw.any());
    Wide::shrinks_to("1000", |n| n.unsigned_abs() >= 1000);
    model!(Unsigned, u128, |draw| draw.any());
    Unsigned::shrinks_to("77", |n| *n >= 77);
    Unsigned::shrinks_to(&(u128::MAX - 5).to_string(), |n| *n >= u128::MAX - 5);
    model!(Word, u64, |draw| draw.any());
    Word::shrinks_to("4000000001", |n| *n > 4_000_000_000);
    Word::shrinks_to("37", |n| n % 256 == 37);
}

#[test]
fn floats_stay_in_range_and_shrink_to_short_decimals() {
    model!(Unit, f32, |draw| draw.range(0.25..1.0));
    assert!(Unit::values(true).iter().all(|x| (0.25..1.0).contains(x)));
    Unit::shrinks_to("0.25", |_| true);
    Unit::shrinks_to("0.7", |x| *x > 0.65);
    model!(Whole, f64, |draw| draw.range(..));
    assert!(Whole::values(true).iter().all(|x| x.is_finite()));
    Whole::shrinks_to("101.0", |x| *x > 100.5);
    Whole::shrinks_to("2.0", |x| (2.0..1e6).contains(x));
    Whole::shrinks_to("1e50", |x| *x >= 1e50);
}

#[test]
fn picks_are_fair() {
    model!(Digit, u8, |draw| draw.pick(0..6));
    let mut counts = [0; 6];
    Digit::values(false)
        .into_iter()
        .for_each(|digit| counts[usize::from(digit)] += 1);
    assert!(
        counts.iter().all(|count| (1850..2150).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn picks_elements_and_weights_shrink_to_the_simplest() {
    model!(Word, &'static str, |draw| draw
        .pick(["three", "one", "eleven", "four"]));
    Word::shrinks_to("\"four\"", |word| word.len() > 3);
    model!(Element, f32, |draw| *draw.element(&[9.0, 2.0, 1.0]));
    Element::shrinks_to("2.0", |x| *x < 5.0);
    model!(Weighted, char, |draw| draw.weighted([
        (0, 'n'),
        (1, 'b'),
        (3, 'a')
    ]));
    Weighted::shrinks_to("'b'", |_| true);
    let heavy = Weighted::values(false)
        .into_iter()
        .filter(|&c| c == 'a')
        .count();
    assert!((8800..9200).contains(&heavy), "{heavy}");
    model!(Odds, [bool; 3], |draw| [0.0, 0.1, 1.0]
        .map(|p| draw.chance(p)));
    let odds = Odds::values(false);
    let counts = [0, 1, 2].map(|index| odds.iter().filter(|odds| odds[index]).count());
    assert!(matches!(counts, [0, 1080..1320, 12_000]), "{counts:?}");
}

#[test]
fn lists_lose_any_element_and_keep_their_bounds() {
    model!(List, Vec<u8>, |draw| draw
        .vec(2..12, |draw| draw.range(0..50)));
    assert!(
        List::values(true)
            .iter()
            .all(|list| (2..12).contains(&list.len()))
    );
    List::shrinks_to("[0, 0]", |_| true);
    List::shrinks_to("[41, 7]", |list| {
        list.iter().skip_while(|&&n| n <= 40).any(|&n| n == 7)
    });
    model!(Nested, (Vec<Vec<bool>>, Option<u8>, u8), |draw| (
        draw.vec(..5, |draw| draw.vec(..4, Draw::bool)),
        draw.option(Draw::any),
        draw.range(0..100),
    ));
    Nested::shrinks_to("([[true]], None, 60)", |(lists, _, last)| {
        lists.concat().contains(&true) && *last >= 60
    });
    model!(Text, String, |draw| draw.string(0..8, 'a'..='z'));
    Text::shrinks_to("\"x\"", |text| text.contains(['x', 'y', 'z']));
}

#[test]
fn a_branch_that_shrinks_away_leaves_later_draws_alone() {
    model!(Branch, (u8, u8), |draw| {
        let first = if draw.bool() { draw.range(1..9) } else { 0 };
        (first, draw.range(0..200))
    });
    Branch::shrinks_to("(0, 150)", |pair| pair.1 >= 150);
}

#[test]
fn arbitrary_values_shrink_by_their_own_shrinker() {
    model!(Map, HashMap<u8, bool>, |draw| draw.any());
    Map::shrinks_to("{200: false}", |map| map.keys().any(|&key| key >= 200));
}

#[test]
fn equal_keys_meet_and_shrink_together() {
    fn repeats<C: Holder<Value: Ord>>(
        long: fn(&C::Value) -> bool,
    ) -> impl Fn(&Commands<C>) -> bool {
        move |commands| {
            let mut seen = BTreeSet::new();
            commands
                .iter()
                .map(C::value)
                .any(|value| long(value) && !seen.insert(value))
        }
    }
    model!(Number, u64, |draw| draw.any());
    assert_minimum::<Number>("It(5000) It(5000)", repeats(|n| *n >= 5000));
    model!(Text, String, |draw| draw.string(0..20, 'a'..='z'));
    assert_minimum::<Text>(
        "It(\"aaaa\") It(\"aaaa\")",
        repeats(|s: &String| s.len() >= 4),
    );
    model!(Any, String, |draw| draw.any());
    let long = |s: &String| s.chars().count() >= 2;
    assert_minimum::<Any>("It(\"\\0\\0\") It(\"\\0\\0\")", repeats(long));
}

#[test]
fn a_value_that_is_not_send_leaves_the_sequence_send() {
    #[derive(Clone)]
    struct Local(Rc<u16>);
    impl Arbitrary for Local {
        fn arbitrary(g: &mut Gen) -> Self {
            Self(Rc::new(u16::arbitrary(g)))
        }

        fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
            Box::new(u16::shrink(&self.0).map(|n| Self(Rc::new(n))))
        }
    }
    model!(Plain, u16, |draw| *draw.any::<Local>().0);

    let fails = |commands: &Commands<Plain>| commands.iter().any(|it| *it.value() >= 300);
    let mut smallest = failures(1, fails).next().unwrap();
    // Each step of shrinking happens on a new thread.
    let step = |commands: &Commands<Plain>| {
        std::thread::scope(|scope| {
            scope
                .spawn(|| commands.candidates().find(fails))
                .join()
                .unwrap()
        })
    };
    while let Some(smaller) = step(&smallest) {
        smallest = smaller;
    }
    assert_eq!(line(&smallest), "It(300)");
}

#[test]
fn elements_are_replayed_by_value() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u16>)]
    enum Shelf {
        #[model(next_state = |shelf, book| shelf.push(*book))]
        Add(#[model(args = 0..1000)] u16),
        Read(#[model(args = |shelf, draw| *draw.element(shelf))] u16),
    }
    assert_minimum("Add(900) Read(900)", |commands: &Commands<Shelf>| {
        commands
            .iter()
            .any(|command| matches!(command, Shelf::Read(900..)))
    });
}

#[test]
fn models_compose() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u8>)]
    enum Stack {
        #[model(valid = |_, n| n % 2 == 1, next_state = |stack, n| stack.push(*n))]
        Push(u8),
        #[model(run = |stack| !stack.is_empty(), next_state = |stack| stack.pop().unwrap())]
        Pop,
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = BTreeMap<u8, Vec<u8>>)]
    enum Stacks {
        #[model(next_state = |stacks, id| stacks.insert(*id, Vec::new()))]
        Make(#[model(args = 0..5)] u8),
        #[model(args = on_any_stack)]
        #[model(next_state = |stacks, id, inner| inner.next_state(stacks.get_mut(id).unwrap()))]
        On(u8, Stack),
    }
    fn on_any_stack(stacks: &BTreeMap<u8, Vec<u8>>, draw: &mut Draw) -> (u8, Stack) {
        let id = *draw.pick(stacks.keys());
        (id, draw.command(&stacks[&id]))
    }
    assert_minimum(
        "Make(0) On(0, Push(1)) On(0, Pop)",
        |commands: &Commands<Stacks>| {
            commands
                .iter()
                .any(|command| matches!(command, Stacks::On(_, Stack::Pop)))
        },
    );
}

#[test]
fn a_pick_among_many_finds_the_boundary() {
    model!(Many, u16, |draw| draw.pick(0..300));
    Many::shrinks_to("110", |n| *n >= 110);
}

#[test]
fn numbers_shrink_across_the_gaps_that_valid_leaves() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Sparse {
        #[model(valid = |_, n| n % 10 == 3)]
        It(#[model(args = 0..100_000)] u32),
    }
    assert_minimum("It(503)", |all: &Commands<Sparse>| {
        all.iter().any(|Sparse::It(n)| *n > 500)
    });
}

#[test]
fn amounts_within_a_list_are_gathered() {
    model!(Amounts, Vec<u32>, |draw| draw
        .vec(..9, |draw| draw.range(0..50)));
    Amounts::shrinks_to("[2, 49, 49]", |list| list.iter().sum::<u32>() >= 100);
}

#[test]
fn a_long_string_takes_few_executions() {
    model!(Long, String, |draw| draw.string(..20_000, 'a'..='z'));
    let commands = Generator::<Long>::new().length(2..=2).generate(1);
    let mut runs = 0;
    let minimal = commands.minimize(|all| {
        runs += 1;
        all.iter().any(|it| it.value().len() >= 1500)
    });
    assert_eq!(line(&minimal), format!("It({:?})", "a".repeat(1500)));
    assert!(runs < 300, "{runs}");
}

#[test]
fn equal_arbitrary_values_are_offered_once_and_a_panicking_shrinker_is_survived() {
    #[derive(Clone, Debug)]
    struct Brittle;
    impl Arbitrary for Brittle {
        fn arbitrary(_: &mut Gen) -> Self {
            Self
        }

        fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
            fugato::fail("cannot shrink")
        }
    }
    model!(Pair, (String, Brittle), |draw| (draw.any(), draw.any()));
    let fails = |all: &Commands<Pair>| all.iter().any(|it| it.value().0.chars().count() > 2);
    for failure in failures(10, fails) {
        let mut seen = BTreeSet::new();
        let minimal = failure.minimize(|all| {
            assert!(seen.insert(line(all)), "twice: {all}");
            fails(all)
        });
        assert_eq!(line(&minimal), r#"It(("\0\0\0", Brittle))"#);
    }
}

#[test]
fn neighbours_meet_in_the_middle_of_a_wide_range() {
    model!(Offset, u64, |draw| draw.range(0..1_000_000_000));
    let values = BTreeSet::from_iter(Offset::values(true));
    let middle = values.range(600_000_000..900_000_000);
    assert!(
        middle
            .filter(|&value| values.contains(&(value + 1)))
            .count()
            >= 5
    );
}

#[test]
fn a_list_too_long_to_allocate_is_an_error() {
    model!(Vast, Vec<u8>, |draw| draw.vec(0..1 << 40, Draw::any));
    let error = Generator::<Vast>::new().try_generate(0).unwrap_err();
    crate::support::assert_contains(
        &error.to_string(),
        &["`args` of It", "the limit is 100000000"],
    );
}

#[test]
fn default_text_and_bytes_shrink_as_lists() {
    model!(Text, String, |draw| draw.any());
    assert_minimum(r#"It("\0\n\0")"#, |texts: &Commands<Text>| {
        let inner = |text: &Text| Vec::from_iter(text.value().chars().skip(1));
        (texts.iter()).any(|text| inner(text).iter().rev().skip(1).any(|&c| c == '\n'))
    });

    model!(Write, Vec<u8>, |draw| draw.any());
    let fails = |writes: &Commands<Write>| writes.iter().flat_map(Write::value).count() > 256;
    for failure in failures(5, fails) {
        let writes = failure.minimize(fails);
        assert_eq!(writes.len(), 3);
        assert!(writes.iter().flat_map(Write::value).eq(&[0; 257]));
    }
}

#[test]
fn default_floats_and_durations_have_their_usual_edges() {
    use std::time::Duration;

    model!(Real, f64, |draw| draw.any());
    model!(Single, f32, |draw| draw.any());
    model!(Time, Duration, |draw| draw.any());
    let (reals, times) = (Real::values(false), Time::values(true));
    assert!(reals.iter().any(|real| (0.1..0.9).contains(real)));
    assert!(reals.iter().any(|real| real.is_nan()) && reals.contains(&f64::INFINITY));
    assert!(
        Single::values(false)
            .iter()
            .any(|real| (-0.9..-0.1).contains(real))
    );
    assert!(times.contains(&Duration::ZERO) && times.iter().any(|time| time.as_secs() > 86_400));
    assert!(
        times
            .iter()
            .any(|time| (1..1000).contains(&time.as_micros()))
    );
    assert_minimum("It(0.1)", |reals: &Commands<Real>| {
        reals.iter().any(|real| (0.1..0.9).contains(real.value()))
    });
}

#[test]
fn collections_inside_collections_stay_small() {
    model!(Deep, Vec<Vec<Vec<String>>>, |draw| draw
        .many(|draw| draw.many(|draw| draw.many(Draw::any))));
    let values = Deep::values(true);
    let strings = values.iter().flatten().flatten().flatten();
    assert!(strings.clone().any(|text| text.chars().count() > 50));
    let mean = strings.flat_map(|text| text.chars()).count() / values.len();
    assert!((10..200).contains(&mean), "{mean}");
}
