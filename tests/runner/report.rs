//! The text of a report.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::num::{NonZeroU32, Wrapping};
use std::time::Duration;

use fugato::{Check, Generator, Model, Var, Verdict, ensure_eq};
use indexmap::IndexSet;

use crate::support::assert_contains;
use crate::support::counter::{Counter, Op};

#[test]
fn a_whole_report() {
    let failure = || {
        Check::<Op>::new()
            .seed(0xabc)
            .try_sequential(Counter::wrapping)
            .unwrap_err()
    };
    let report = failure().to_string();
    let (headline, rest) = report.split_once('\n').unwrap();
    assert_contains(
        headline,
        &[
            "a_whole_report failed after ",
            "; shrunk from ",
            " to 3 in ",
        ],
    );
    let place = failure().fault().unwrap().location().unwrap().to_owned();
    // The command depends on how this test was built. tests/project/repeat.rs runs such commands.
    let (_, command) = rest.split_once("0abc ").unwrap();
    let command = command.lines().next().unwrap();
    assert_contains(
        command,
        &["test report::a_whole_report --test runner", "-- --exact"],
    );
    let expected = format!(
        "
     Totals {{ by_key: {{}} }}
  1  Add {{ key: 0, amount: 56 }}    -> None      by_key: {{0: 56}}
  2  Add {{ key: 0, amount: 200 }}   -> None      by_key: {{0: 256}}
  3  Read(0)                       -> Some(0)
     postcondition failed at {place}: Some(0) != Some(256)

repeat:  FUGATO_SEED=0000000000000abc {command}
keep:    Check::<Op>::new().replay([
             Op::Add {{ key: 0, amount: 56 }},
             Op::Add {{ key: 0, amount: 200 }},
             Op::Read(0),
         ]).sequential(set_up);"
    );
    assert_eq!(rest, expected);
    assert!(place.starts_with("tests/runner/../support/counter.rs:"));
    assert_contains(
        &format!("{:#}", failure()),
        &["\x1b[31mpostcondition failed"],
    );
}

#[test]
fn the_same_seed_gives_the_same_report_with_a_hash_map() {
    let report = || {
        let failure = Check::<Op>::new()
            .seed(5)
            .try_property(|ops| ops.final_state().by_key.len() < 4);
        failure.unwrap_err().to_string()
    };
    assert_contains(&report(), &["{0: 1, 1: 1, 2: 1, 3: 1}"]);
    assert!((0..5).all(|_| report() == report()));
}

#[test]
fn long_states_and_sequences_stay_short() {
    #[derive(Clone, Debug)]
    struct Big {
        map: HashMap<u32, u32>,
        log: Vec<u32>,
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Big)]
    #[model(init = |_| Big { map: (0..500).map(|key| (key, 0)).collect(), log: vec![0; 500] })]
    enum Grow {
        #[model(next_state = |big| {
            let count = big.log.len() as u32;
            big.map.remove(&(count - 500));
            big.map.extend([(499, count), (count, 1)]);
            big.log.push(7);
        })]
        Step,
    }
    let failure = Check::new()
        .replay(vec![Grow::Step; 300])
        .try_property(|_| false);
    let report = failure.unwrap_err().to_string();
    let last = "  300  Step   map: {-299, 499: 799, +799: 1, ..}, log: [at 799: +7]\n";
    assert_contains(&report, &["… 240 commands …", last]);
    assert!(
        report.lines().count() < 120 && report.lines().all(|line| line.len() < 320),
        "{report}"
    );
}

#[test]
fn long_unequal_values_show_their_difference() {
    let compare = || -> Verdict {
        let left: BTreeMap<_, _> = (0..300).map(|key| (key, "a, {b")).collect();
        let mut right = left.clone();
        right.insert(150, "c");
        ensure_eq!(left, right, "after {} keys", 300);
        Ok(())
    };
    let message = compare().unwrap_err().to_string();
    assert_contains(
        &message,
        &[
            "after 300 keys: ",
            "left:  {0: \"a, {b\"",
            "left to right: {150: \"c\", ..}",
        ],
    );
}

#[derive(Clone, Debug, PartialEq)]
enum Side {
    Left,
    Both(u8),
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = Vec<String>)]
enum Rich {
    #[model(args = |_, _| unreachable!())]
    Many {
        text: String,
        bytes: Vec<u8>,
        sides: Vec<Option<Side>>,
        map: BTreeMap<String, (f64,)>,
    },
    #[model(args = |_, _| unreachable!())]
    Few(Box<Side>, Var, Duration, char),
    #[model(args = |_, _| unreachable!())]
    Numbers(Option<NonZeroU32>, Wrapping<i8>),
    Shared(std::sync::Arc<String>),
}

/// Gives the value of some Rust, and its text without spaces.
macro_rules! pasted {
    ($($source:tt)*) => {
        ($($source)*, stringify!($($source)*).replace(char::is_whitespace, ""))
    };
}

#[test]
fn the_kept_sequence_is_rust_for_the_same_values() {
    let (commands, source) = pasted!([
        Rich::Many {
            text: "a \"b\", {c}\n".into(),
            bytes: [1, 2].into(),
            sides: [Some(Side::Left), None].into(),
            map: [("k".into(), (1.0 / 0.0,))].into()
        },
        Rich::Few(
            Side::Both(3).into(),
            Var(2),
            std::time::Duration::from_nanos(1500000),
            '\''
        ),
        Rich::Numbers(Some("7".parse().unwrap()), Wrapping(-1)),
        Rich::Shared(String::from("s").into()),
    ]);
    let kept = |generator: Generator<Rich>| {
        Check::with(generator)
            .replay(commands.clone())
            .try_property(|_| false)
            .unwrap_err()
            .to_string()
    };
    let report = kept(Generator::new().starting_from(vec!["x".to_owned()]));
    assert_contains(
        &report,
        &[r#"Check::<Rich>::with(Generator::new().starting_from(["x".into()].into()))"#],
    );
    assert_contains(&report.replace(char::is_whitespace, ""), &[&source]);
}

#[derive(Clone, Debug)]
#[expect(dead_code, reason = "the fields are only printed")]
struct Mixed {
    hashed: HashSet<u8>,
    ordered: IndexSet<u8>,
}

impl Mixed {
    fn of(keys: impl IntoIterator<Item = u8> + Clone) -> Self {
        Self {
            hashed: keys.clone().into_iter().collect(),
            ordered: keys.into_iter().collect(),
        }
    }
}

#[test]
fn only_hash_containers_are_sorted() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Mixed, init = |draw| Mixed::of([draw.range(7..=9), 3, 2, 1]))]
    enum Load {
        #[model(args = |_, _| (Mixed::of([6, 5, 4]), [3, 2, 1].into(), [3, 2, 1].into()))]
        Load(Mixed, HashSet<u8>, IndexSet<u8>),
    }
    let report = |generator| {
        let check = Check::<Load>::with(generator).seed(1);
        check
            .try_property(|loads| loads.is_empty())
            .unwrap_err()
            .to_string()
    };
    let command = "Load(Mixed { hashed: {4, 5, 6}, ordered: {6, 5, 4} }, {1, 2, 3}, {3, 2, 1})";
    let drawn = || report(Generator::new());
    assert_contains(
        &drawn(),
        &[
            command,
            "Mixed { hashed: {1, 2, 3, 7}, ordered: {7, 3, 2, 1} }",
        ],
    );
    let given = || report(Generator::new().starting_from(Mixed::of([5, 9, 0, 8])));
    assert_contains(
        &given(),
        &["Mixed { hashed: {0, 5, 8, 9}, ordered: {5, 9, 0, 8} }"],
    );
    assert!((0..5).all(|_| drawn() == drawn() && given() == given()));
}

#[test]
fn a_change_of_order_alone_is_shown() {
    #[derive(Clone, Debug, Model)]
    #[model(state = IndexSet<u8>)]
    enum Touch {
        #[model(next_state = |set| set.swap_indices(set.len() - 2, set.len() - 1))]
        Swap,
    }
    let report = |length| {
        let generator = Generator::new().starting_from((0..length).collect());
        let check = Check::with(generator).replay([Touch::Swap]);
        check.try_property(|_| false).unwrap_err().to_string()
    };
    assert_contains(&report(3), &["Swap   {0, 2, 1}"]);
    assert_contains(&report(40), &["Swap   {order from 38: [39, 38], ..}"]);
}

#[test]
fn unequal_sets_keep_an_order_that_matters() {
    #[derive(Debug)]
    struct Queue(IndexSet<u8>);
    impl PartialEq for Queue {
        fn eq(&self, other: &Self) -> bool {
            self.0.iter().eq(&other.0)
        }
    }
    fn message<T: Debug + PartialEq>(left: T, right: T) -> String {
        let compare = || -> Verdict {
            ensure_eq!(left, right);
            Ok(())
        };
        compare().unwrap_err().message().to_owned()
    }
    assert_eq!(
        message(Queue([1, 0].into()), Queue([0, 1].into())),
        "Queue({1, 0}) != Queue({0, 1})"
    );
    assert_eq!(
        message(Some(HashSet::from([4, 3, 2, 1])), None),
        "Some({1, 2, 3, 4}) != None"
    );
    assert_eq!(
        message(f64::NAN, f64::NAN),
        "the values differ, though both print as NaN"
    );
}

#[test]
#[cfg_attr(
    not(debug_assertions),
    ignore = "an optimized build cannot tell the type of a field"
)]
fn a_hash_set_in_a_struct_that_cannot_be_made_again_is_sorted() {
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Keys {
        keys: HashSet<u8>,
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Keys)]
    enum Look {
        Look,
    }
    let generator = Generator::new().starting_from(Keys {
        keys: (0..6).collect(),
    });
    let failure = Check::with(generator)
        .replay([Look::Look])
        .try_property(|looks| -> Verdict {
            ensure_eq!(*looks.initial_state(), Keys::default());
            Ok(())
        });
    let sorted = "Keys { keys: {0, 1, 2, 3, 4, 5} }";
    assert_contains(
        &failure.unwrap_err().to_string(),
        &[&format!("  {sorted}\n"), &format!("{sorted} != ")],
    );
}
