//! Cargo unifies features, so those that fugato turns on must not change the system under test.

use std::process::Command;

/// Crates that have features that change what they do, with the features that we may turn on.
const ALLOWED: &[(&str, &str)] = &[
    ("arbitrary", ""),
    ("chrono", ""),
    ("encoding_rs", "alloc default"),
    ("indexmap", "default std"),
    ("jiff", "alloc std"),
    ("log", ""),
    ("proptest", "regex-syntax std"),
    ("quickcheck", ""),
    (
        "rand",
        "alloc default getrandom libc rand_chacha std std_rng sys_rng",
    ),
    ("rquickjs", "std"),
    ("rustc-hash", "default std"),
    ("serde", "alloc default derive serde_derive std"),
    ("serde_core", "alloc default result std"),
    ("serde_json", "default std"),
    ("shuttle", "default"),
    ("smallvec", "const_generics const_new"),
    ("time", ""),
    ("tokio", ""),
    ("tracing", "std"),
];

#[test]
fn no_feature_of_ours_changes_a_shared_crate() {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--package=fugato", "--all-features"])
        .args(["--edges=normal", "--prefix=none", "--format={p}|{f}|"])
        .output()
        .unwrap();
    let tree = String::from_utf8(output.stdout).unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(tree.contains("\nserde_json "), "{errors}");

    for line in tree.lines() {
        let (name, _) = line.split_once(' ').unwrap();
        let allowed = ALLOWED.iter().find(|(known, _)| *known == name);
        for feature in line.split('|').nth(1).unwrap().split_terminator(',') {
            let is_harmless = match allowed {
                Some((_, allowed)) => allowed.split(' ').any(|known| known == feature),
                None => (name, feature) != ("regex-automata", "dfa-build"),
            };
            assert!(is_harmless, "check what `{feature}` changes in {name}");
        }
    }
}

#[test]
fn serde_json_still_rounds_floats() {
    let changes = |x: f64| serde_json::from_str::<f64>(&x.to_string()).unwrap() != x;
    let mut fractions = (1..1000).map(|n| 1.0 / f64::from(n));
    assert!(fractions.any(changes), "`float_roundtrip` is on");
}
