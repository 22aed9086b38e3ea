//! Each `Draw` method: what it gives, and what that shrinks to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::ops::Bound;
use std::rc::Rc;

use fugato::{Commands, Draw, Model};
use quickcheck::{Arbitrary, Gen};

use crate::holder::{Held, Holder, Value};
use crate::support::{assert_minimum, assert_minimum_of, failures_of, line};

#[test]
fn ranges_give_exactly_their_values() {
    let signed = Holder::<i8>::new(|draw| draw.range((Bound::Excluded(-20), Bound::Included(20))));
    let top = Holder::<u128>::new(|draw| draw.range(u128::MAX - 11..));
    let gap = Holder::<char>::new(|draw| draw.range('\u{d7fe}'..'\u{e002}'));
    for swarm in [false, true] {
        assert_eq!(
            BTreeSet::from_iter(signed.values(swarm)),
            (-19..=20).collect()
        );
        assert_eq!(
            BTreeSet::from_iter(top.values(swarm)),
            (u128::MAX - 11..=u128::MAX).collect()
        );
        assert_eq!(
            BTreeSet::from_iter(gap.values(swarm)),
            ('\u{d7fe}'..'\u{e002}').collect()
        );
    }
}

#[test]
fn integers_shrink_toward_zero_or_the_nearest_end() {
    let negative = Holder::<i32>::new(|draw| draw.range(-9000..-5));
    negative.shrinks_to("-6", |_| true);
    negative.shrinks_to("-1234", |n| *n <= -1234);
    let wide = Holder::<i128>::new(|draw| draw.any());
    wide.shrinks_to("1000", |n| n.unsigned_abs() >= 1000);
    let unsigned = Holder::<u128>::new(|draw| draw.any());
    unsigned.shrinks_to("77", |n| *n >= 77);
    unsigned.shrinks_to(&(u128::MAX - 5).to_string(), |n| *n >= u128::MAX - 5);
    let word = Holder::<u64>::new(|draw| draw.any());
    word.shrinks_to("4000000001", |n| *n > 4_000_000_000);
    word.shrinks_to("37", |n| n % 256 == 37);
}

#[test]
fn floats_stay_in_range_and_shrink_to_short_decimals() {
    let unit = Holder::<f32>::new(|draw| draw.range(0.25..1.0));
    assert!(unit.values(true).iter().all(|x| (0.25..1.0).contains(x)));
    unit.shrinks_to("0.25", |_| true);
    unit.shrinks_to("0.7", |x| *x > 0.65);
    let whole = Holder::<f64>::new(|draw| draw.range(..));
    assert!(whole.values(true).iter().all(|x| x.is_finite()));
    whole.shrinks_to("101.0", |x| *x > 100.5);
    whole.shrinks_to("2.0", |x| (2.0..1e6).contains(x));
    whole.shrinks_to("1e50", |x| *x >= 1e50);
}

#[test]
fn picks_are_fair() {
    let digit = Holder::<u8>::new(|draw| draw.pick(0..6));
    let mut counts = [0; 6];
    digit
        .values(false)
        .into_iter()
        .for_each(|digit| counts[usize::from(digit)] += 1);
    assert!(
        counts.iter().all(|count| (1850..2150).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn picks_elements_and_weights_shrink_to_the_simplest() {
    let word = Holder::<&'static str>::new(|draw| draw.pick(["three", "one", "eleven", "four"]));
    word.shrinks_to("\"four\"", |word| word.len() > 3);
    let element = Holder::<f32>::new(|draw| *draw.element(&[9.0, 2.0, 1.0]));
    element.shrinks_to("2.0", |x| *x < 5.0);
    let weighted = Holder::<char>::new(|draw| draw.weighted([(0, 'n'), (1, 'b'), (3, 'a')]));
    weighted.shrinks_to("'b'", |_| true);
    let heavy = weighted
        .values(false)
        .into_iter()
        .filter(|&c| c == 'a')
        .count();
    assert!((8800..9200).contains(&heavy), "{heavy}");
    let odds = Holder::<[bool; 3]>::new(|draw| [0.0, 0.1, 1.0].map(|p| draw.chance(p)));
    let odds = odds.values(false);
    let counts = [0, 1, 2].map(|index| odds.iter().filter(|odds| odds[index]).count());
    assert!(matches!(counts, [0, 1080..1320, 12_000]), "{counts:?}");
}

#[test]
fn lists_lose_any_element_and_keep_their_bounds() {
    let list = Holder::<Vec<u8>>::new(|draw| draw.vec(2..12, |draw| draw.range(0..50)));
    assert!(
        list.values(true)
            .iter()
            .all(|list| (2..12).contains(&list.len()))
    );
    list.shrinks_to("[0, 0]", |_| true);
    list.shrinks_to("[41, 7]", |list| {
        list.iter().skip_while(|&&n| n <= 40).any(|&n| n == 7)
    });
    let nested = Holder::<(Vec<Vec<bool>>, Option<u8>, u8)>::new(|draw| {
        (
            draw.vec(..5, |draw| draw.vec(..4, Draw::bool)),
            draw.option(Draw::any),
            draw.range(0..100),
        )
    });
    nested.shrinks_to("([[true]], None, 60)", |(lists, _, last)| {
        lists.concat().contains(&true) && *last >= 60
    });
    let text = Holder::<String>::new(|draw| draw.string(0..8, 'a'..='z'));
    text.shrinks_to("\"x\"", |text| text.contains(['x', 'y', 'z']));
}

#[test]
fn a_branch_that_shrinks_away_leaves_later_draws_alone() {
    let branch = Holder::<(u8, u8)>::new(|draw| {
        let first = if draw.bool() { draw.range(1..9) } else { 0 };
        (first, draw.range(0..200))
    });
    branch.shrinks_to("(0, 150)", |pair| pair.1 >= 150);
}

#[test]
fn arbitrary_values_shrink_by_their_own_shrinker() {
    let map = Holder::<HashMap<u8, bool>>::new(|draw| draw.any());
    map.shrinks_to("{200: false}", |map| map.keys().any(|&key| key >= 200));
}

#[test]
fn equal_keys_meet_and_shrink_together() {
    #[track_caller]
    fn assert_repeat<T: Clone + Ord + Value>(
        holder: Holder<T>,
        minimum: &str,
        long: fn(&T) -> bool,
    ) {
        assert_minimum_of(holder.generator(), minimum, &|commands| {
            let mut seen = BTreeSet::new();
            holder
                .each(commands)
                .any(|value| long(value) && !seen.insert(value))
        });
    }
    let number = Holder::<u64>::new(|draw| draw.any());
    assert_repeat(number, "It(5000) It(5000)", |n| *n >= 5000);
    let text = Holder::<String>::new(|draw| draw.string(0..20, 'a'..='z'));
    assert_repeat(text, "It(\"aaaa\") It(\"aaaa\")", |s| s.len() >= 4);
    let any = Holder::<String>::new(|draw| draw.any());
    let long = |s: &String| s.chars().count() >= 2;
    assert_repeat(any, "It(\"\\0\\0\") It(\"\\0\\0\")", long);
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
    let plain = Holder::<u16>::new(|draw| *draw.any::<Local>().0);

    let fails = |commands: &Commands<Held>| plain.each(commands).any(|n| *n >= 300);
    let mut smallest = failures_of(plain.generator(), 1, &fails).remove(0);
    // Each step of shrinking happens on a new thread.
    let step = |commands: &Commands<Held>| {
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
    let many = Holder::<u16>::new(|draw| draw.pick(0..300));
    many.shrinks_to("110", |n| *n >= 110);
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
    let amounts = Holder::<Vec<u32>>::new(|draw| draw.vec(..9, |draw| draw.range(0..50)));
    amounts.shrinks_to("[2, 49, 49]", |list| list.iter().sum::<u32>() >= 100);
}

#[test]
fn a_long_string_takes_few_executions() {
    let long = Holder::<String>::new(|draw| draw.string(..20_000, 'a'..='z'));
    let commands = long.generator().length(2..=2).generate(1);
    let mut runs = 0;
    let minimal = commands.minimize(|all| {
        runs += 1;
        long.each(all).any(|text| text.len() >= 1500)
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
    let pair = Holder::<(String, Brittle)>::new(|draw| (draw.any(), draw.any()));
    let fails = |all: &Commands<Held>| pair.each(all).any(|(text, _)| text.chars().count() > 2);
    for failure in failures_of(pair.generator(), 10, &fails) {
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
    let offset = Holder::<u64>::new(|draw| draw.range(0..1_000_000_000));
    let values = BTreeSet::from_iter(offset.values(true));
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
    let vast = Holder::<Vec<u8>>::new(|draw| draw.vec(0..1 << 40, Draw::any));
    let error = vast.generator().try_generate(0).unwrap_err();
    crate::support::assert_contains(
        &error.to_string(),
        &["`args` of It", "the limit is 100000000"],
    );
}

#[test]
fn default_text_and_bytes_shrink_as_lists() {
    let text = Holder::<String>::new(|draw| draw.any());
    text.shrinks_to(r#""\0\n\0""#, |text| {
        let inner = Vec::from_iter(text.chars().skip(1));
        inner.iter().rev().skip(1).any(|&c| c == '\n')
    });

    let write = Holder::<Vec<u8>>::new(|draw| draw.any());
    let fails = |writes: &Commands<Held>| write.each(writes).flatten().count() > 256;
    for failure in failures_of(write.generator(), 5, &fails) {
        let writes = failure.minimize(fails);
        assert_eq!(writes.len(), 3);
        assert!(write.each(&writes).flatten().eq(&[0; 257]));
    }
}

#[test]
fn default_floats_and_durations_have_their_usual_edges() {
    use std::time::Duration;

    let real = Holder::<f64>::new(|draw| draw.any());
    let single = Holder::<f32>::new(|draw| draw.any());
    let time = Holder::<Duration>::new(|draw| draw.any());
    let (reals, times) = (real.values(false), time.values(true));
    assert!(reals.iter().any(|real| (0.1..0.9).contains(real)));
    assert!(reals.iter().any(|real| real.is_nan()) && reals.contains(&f64::INFINITY));
    assert!(
        single
            .values(false)
            .iter()
            .any(|real| (-0.9..-0.1).contains(real))
    );
    assert!(times.contains(&Duration::ZERO) && times.iter().any(|time| time.as_secs() > 86_400));
    assert!(
        times
            .iter()
            .any(|time| (1..1000).contains(&time.as_micros()))
    );
    real.shrinks_to("0.1", |x| (0.1..0.9).contains(x));
}

#[test]
fn collections_inside_collections_stay_small() {
    let deep = Holder::<Vec<Vec<Vec<String>>>>::new(|draw| {
        draw.many(|draw| draw.many(|draw| draw.many(Draw::any)))
    });
    let values = deep.values(true);
    let strings = values.iter().flatten().flatten().flatten();
    assert!(strings.clone().any(|text| text.chars().count() > 50));
    let mean = strings.flat_map(|text| text.chars()).count() / values.len();
    assert!((10..200).contains(&mean), "{mean}");
}
