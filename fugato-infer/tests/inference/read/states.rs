use fugato_infer::{State, Value};
use rand::{RngExt, SeedableRng};

use super::jumble;
use crate::support::RandomSource;
use crate::support::assert_refused;

#[test]
fn a_line_has_every_kind_of_value() {
    let line = "x = 1, connected = true, msg = ['a','b,c'], obj.size=-2.5e1, w = not yet, n=null";
    let state: State = line.parse().unwrap();
    let json =
        r#"{"connected":true,"msg":["a","b,c"],"n":null,"obj.size":-25.0,"w":"not yet","x":1}"#;
    assert_eq!(serde_json::to_string(&state).unwrap(), json);
    assert_eq!(format!(" {{ {line}, }} ").parse(), Ok(state));
    assert_eq!("{}".parse(), Ok(State::default()));
}

#[test]
fn what_is_not_quite_a_number_is_text() {
    let words = "9223372036854775808 0x1F 1.2.3 007 -01 1e999 NaN inf - 1_000 Some((1,2)) a?b=c";
    for word in words.split(' ') {
        assert_eq!(word.parse(), Ok(Value::from(word)));
    }
    assert_eq!("-9223372036854775808".parse(), Ok(Value::Int(i64::MIN)));
    assert_eq!("0.5".parse(), Ok(Value::Float(0.5)));
    assert_eq!(Value::from(u64::MAX).as_str(), Some("18446744073709551615"));
    assert_eq!(Value::from(f64::NAN).as_str(), Some("NaN"));
}

#[test]
fn escapes_are_read_unless_they_are_a_path() {
    for (written, meant) in [
        (r#""a\n\"\u00e9\ud83d\ude00""#, "a\n\"é😀"),
        (r#"'it\'s "so"'"#, r#"it's "so""#),
        (r#""C:\dir\new""#, r"C:\dir\new"),
        (r#""12""#, "12"),
    ] {
        assert_eq!(written.parse(), Ok(Value::from(meant)));
    }
}

#[test]
fn mistakes_are_named() {
    for (line, cause) in [
        ("a=1, b=2, a=1", "has `a` twice"),
        ("a=1 b=2", "a comma between"),
        ("a=1;b=2", "a comma between"),
        ("a=1,5", "`name = value` at `5`"),
        ("a=", "a value at the end"),
        ("a='x", "quote of `'x` is not closed"),
        ("a='x' y", "a comma at `y`"),
        ("a=[1", "a comma or `]`"),
        ("a=f(, b=1", "bracket"),
        ("{a=1", "`{` is not closed"),
        (&format!("a={}", "[".repeat(100_000)), "more than 32 deep"),
    ] {
        assert_refused(line.parse::<State>(), cause);
    }
    assert_refused("1, 2".parse::<Value>(), "one value");
    assert_refused(
        serde_json::from_str::<State>(r#"{"a.b":1,"a":{"b":2}}"#),
        "twice",
    );
}

const PIECES: &[&str] = &[
    "a", "é", "1", "0", ".", "e", "-", " ", ",", "=", "'", "\"", "\\", "[", "]", "{", "}", "(",
    "\n", "true", "u",
];

fn any_value(random: &mut RandomSource, depth: usize) -> Value {
    match random.random_range(0..if depth < 3 { 6 } else { 5 }) {
        0 => Value::Null,
        1 => random.random::<bool>().into(),
        2 => (random.random::<i64>() >> random.random_range(0..64)).into(),
        3 => f64::from_bits(random.random()).into(),
        4 => jumble(random, PIECES, 6).into(),
        _ => Vec::from_iter((0..random.random_range(0..4)).map(|_| any_value(random, depth + 1)))
            .into(),
    }
}

#[test]
fn any_state_comes_back_from_its_line_and_its_json() {
    let random = &mut RandomSource::seed_from_u64(1);
    for _ in 0..5000 {
        let pairs = (0..random.random_range(0..5))
            .map(|_| (jumble(random, PIECES, 3), any_value(random, 0)));
        let state = State::from_iter(pairs);
        assert_eq!(state.to_string().parse().as_ref(), Ok(&state));
        let json = serde_json::to_string(&state).unwrap();
        assert_eq!(serde_json_lenient::from_str::<State>(&json).unwrap(), state);
    }
}

#[test]
fn whatever_is_read_from_noise_is_written_faithfully() {
    let (random, mut accepted) = (&mut RandomSource::seed_from_u64(2), 0);
    for _ in 0..20_000 {
        if let Ok(state) = format!("a={}", jumble(random, PIECES, 8)).parse::<State>() {
            assert_eq!(state.to_string().parse(), Ok(state));
            accepted += 1;
        }
    }
    assert!(accepted > 2000, "{accepted}");
}
