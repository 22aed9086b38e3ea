//! The text of invariants, and what they mean.

use fugato_infer::{Error, Invariant, State};
use rand::{RngExt, SeedableRng};

use crate::support::RandomSource;

/// An invariant, an old state, a new state that meets it, and one that does not.
const CASES: &[[&str; 4]] = &[
    ["x == 1", "", "x=1.0", "x=2"],
    ["x != 0", "", "x=-1", "x=zero"],
    ["x >= -2.5", "", "x=-2", "x=true"],
    ["x < 1e21", "", "x=1e20", "x=1e21"],
    [
        "x == -9223372036854775808",
        "",
        "x=-9223372036854775808",
        "x=0",
    ],
    ["x != null", "", "x=1", "x=null"],
    ["x == \"a) \\\"b\"", "", "x='a) \"b'", "x=a"],
    ["x == [1, [\"a\"]]", "", "x=[1,[a]]", "x=[1]"],
    ["x in {null, 1, \"a, b\"}", "", "x='a, b'", "x=2"],
    ["x is text", "", "x=a", "x=1"],
    ["x <= y + 1", "", "x=3, y=2", "x=4, y=2"],
    ["x == -y + 8", "", "x=3, y=5", "x=3, y=4"],
    [
        "x == -2 * y - 3 * z - 1",
        "",
        "x=-6, y=1, z=1",
        "x=-5, y=1, z=1",
    ],
    ["f == 1.8 * c + 32", "", "f=98.6, c=37", "f=98.6001, c=37"],
    ["x == old x + y", "x=0.1", "x=0.3, y=0.2", "x=0.3, y=text"],
    [
        "x == old x + 1",
        "x=9223372036854775806",
        "x=9223372036854775807",
        "x=9223372036854775806",
    ],
    [
        "x < 9223372036854775807 * y",
        "",
        "x=1, y=9223372036854775807",
        "x=1, y=-9223372036854775808",
    ],
    ["x == 2 * y", "", "x=2e307, y=1e307", "x=1e308, y=1.7e308"],
    [
        "on == (role != \"none\")",
        "",
        "on=false, role=none",
        "on=true, role=none",
    ],
    ["ok == (x <= old y)", "y=2", "ok=false, x=3", "ok=0, x=3"],
    ["size(a) == old size(a) - 1", "a=[1]", "a=[]", "a=0"],
    ["first(a) < last(a)", "", "a=[]", "a=[2,1]"],
    ["each(a) > 0", "", "a=[1,2]", "a=[1,0]"],
    ["a == old tail(a)", "a=[1,2]", "a=[2]", "a=[1]"],
    ["front(a) == old a", "a=[1]", "a=[1,2]", "a=[2,1]"],
    ["a is ascending", "", "a=[1,1,2]", "a=[2,1]"],
    ["x in old a", "a=[1,2]", "x=2", "x=3"],
    ["size == old size", "size=1", "size=1", "size=2"],
    ["`old` == old `true`", "true=1", "old=1", "old=2"],
    ["in in is", "", "in=1, is=[1]", "in=1, is=[]"],
    ["`a ``b` > `1`", "", "'a `b'=2, 1=1", "'a `b'=1, 1=1"],
    ["`size(a)` == ``", "", "size(a)=1, ''=1", "size(a)=1, ''=2"],
    ["größe.max > e", "", "größe.max=1, e=0", "größe.max=0, e=0"],
];

#[test]
fn each_kind_reads_back_and_means_what_it_says() {
    for [text, states @ ..] in CASES {
        let invariant: Invariant = text.parse().unwrap();
        assert_eq!(invariant.to_string(), *text);
        let [old, good, bad] = states.map(|it| it.parse::<State>().unwrap());
        assert!(invariant.holds(Some(&old), &good), "{text} of {good}");
        assert!(!invariant.holds(Some(&old), &bad), "{text} of {bad}");
        assert!(
            invariant.holds(Some(&old), &State::default()),
            "{text} of nothing"
        );
        assert_eq!(
            invariant.holds(None, &bad),
            !old.is_empty(),
            "{text} with no past"
        );
    }
}

#[test]
fn nonsense_is_refused() {
    let texts = [
        "",
        "x",
        "x ==",
        "x == 1 1",
        "x = 1",
        "1 == x",
        "x in {}",
        "x in {1",
        "x is big",
        "`x > 1",
        "size(x > 1",
        "x > each(a)",
        "x == y +",
        "x == (y == (z == 1))",
        "x > 1e999",
        "old old x > 1",
    ];
    for text in texts {
        assert!(
            matches!(text.parse::<Invariant>(), Err(Error::Model(_))),
            "{text}"
        );
    }
}

#[test]
fn whatever_is_read_is_written_as_text_that_reads_the_same() {
    let pieces = [
        "x", "old y", "size(a)", "`", "-", "+", "*", "2", "0", "1.0", "1e-7", "(", ")", "==",
        "\"é\"",
    ];
    let (mut random, mut read) = (RandomSource::seed_from_u64(1), 0);
    for _ in 0..50_000 {
        let side =
            (0..random.random_range(1..7)).map(|_| pieces[random.random_range(..pieces.len())]);
        if let Ok(invariant) =
            format!("x == {}", Vec::from_iter(side).join(" ")).parse::<Invariant>()
        {
            assert_eq!(invariant.to_string().parse(), Ok(invariant));
            read += 1;
        }
    }
    assert!(read > 1000, "{read}");
}
