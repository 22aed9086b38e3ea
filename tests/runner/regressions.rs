//! Files of shrunk sequences.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fugato::{Check, FailureKind, Generator, Model};
use rand::RngExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::support::counter::{Counter, Op};
use crate::support::{assert_contains, seeded};

const VERSION_1: &str = r#"{
  "version": 1,
  "sequences": [
    {
      "note": "it wraps",
      "commands": [
        {"Add":{"key":0,"amount":56}},
        {"Add":{"key":0,"amount":200}},
        {"Read":0}
      ]
    }
  ]
}
"#;

fn file(text: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("counter.json");
    fs::write(&path, text).unwrap();
    (folder, path)
}

fn report(path: &Path) -> String {
    let failure = Check::<Op>::new()
        .seed(1)
        .regressions(path)
        .try_sequential(Counter::wrapping);
    failure.unwrap_err().to_string()
}

#[test]
fn a_failure_is_saved_once_and_replayed_first() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/counter.json");
    assert_contains(&report(&path), &["is saved in"]);
    let saved = fs::read_to_string(&path).unwrap();
    let without_note =
        |text: &str| Vec::from_iter(text.lines().filter(|l| !l.contains("note"))).join("\n");
    assert_eq!(without_note(&saved), without_note(VERSION_1));

    assert_contains(&report(&path), &["failed on sequence 1 of"]);
    let summary = Check::<Op>::new()
        .cases(3)
        .seed(1)
        .regressions(&path)
        .sequential(Counter::sound);
    assert_eq!(
        (summary.cases(), fs::read_to_string(&path).unwrap()),
        (4, saved)
    );
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn version_1_opens_however_an_editor_saved_it() {
    for text in [
        VERSION_1.to_owned(),
        format!("\u{feff}\r\n{}\r\n", VERSION_1.replace('\n', "\r\n")),
    ] {
        assert_contains(
            &report(&file(&text).1),
            &["failed on sequence 1 of", "3  Read(0)"],
        );
    }
    assert_contains(&report(&file("\n").1), &["is saved in"]);
}

#[test]
fn sequences_survive_new_variants_and_weights() {
    #[derive(Clone, Debug, Model, Serialize, Deserialize)]
    #[model(state = ())]
    enum Later {
        Reset,
        #[model(freq = 0)]
        Read(u8),
        Add {
            key: u8,
            amount: u32,
        },
    }
    let (_folder, path) = file(VERSION_1);
    let failure = Check::<Later>::new()
        .seed(1)
        .regressions(path)
        .try_property(|_| false);
    assert_contains(
        &failure.unwrap_err().to_string(),
        &["on sequence 1", "3  Read(0)"],
    );
}

#[test]
fn what_cannot_be_used_is_reported_and_left_alone() {
    let cases = [
        (
            r#""Read":0"#,
            r#""Read":3"#,
            "sequence 1: command 3, Read(3), does not fit",
        ),
        (
            "Read",
            "Peek",
            "sequence 1: command 3, {\"Peek\":0}, cannot be read: unknown variant",
        ),
        (": 1,", ": 2,", "format version 2"),
        ("    }\n", "<<<<<<< HEAD\n", "line 11"),
        ("note", "remark", "unknown field `remark`"),
    ];
    for (old, new, message) in cases {
        let text = VERSION_1.replace(old, new);
        let (_folder, path) = file(&text);
        let failure = Check::<Op>::new()
            .regressions(&path)
            .try_sequential(Counter::sound)
            .unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Unusable);
        assert_contains(&failure.to_string(), &["counter.json", message]);
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}

#[derive(Clone, Debug, Model, Serialize, Deserialize)]
#[model(state = Option<u8>, init = |draw| Some(draw.any()))]
enum Number {
    Whole(#[model(args = 0..50)] u8),
    #[model(freq = 0)]
    Float(#[model(args = |_, _| f64::NAN)] f64),
}

#[test]
fn parallel_tests_lose_nothing() {
    let (_folder, path) = file("");
    std::thread::scope(|scope| {
        for number in 0..12 {
            let check = Check::<Number>::new().seed(1).regressions(&path);
            let holds = move |all: &fugato::Commands<Number>| {
                !all.iter()
                    .any(|one| matches!(one, Number::Whole(n) if *n == number))
            };
            scope.spawn(move || check.try_property(holds).unwrap_err());
        }
    });
    assert_eq!(
        fs::read_to_string(path).unwrap().matches("Whole").count(),
        12
    );
}

#[test]
fn a_drawn_initial_state_is_kept() {
    let (_folder, path) = file("");
    let check = Check::<Number>::new().seed(1).regressions(path);
    let fail = || {
        check
            .try_property(|all| *all.initial_state() < Some(77))
            .unwrap_err()
    };
    assert_contains(&fail().to_string(), &["is saved"]);
    assert_contains(&fail().to_string(), &["on sequence 1", "Some(77)"]);
}

#[test]
fn a_value_that_json_cannot_hold_does_not_spoil_the_file() {
    let (_folder, path) = file("");
    let check = Check::<Number>::with(Generator::new().weight("Whole", 0).weight("Float", 1));
    let failure = check
        .seed(1)
        .regressions(&path)
        .try_property(fugato::Commands::is_empty);
    assert_contains(
        &failure.unwrap_err().to_string(),
        &["could not be saved", "Float(NaN)"],
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "");
}

#[test]
fn a_drawn_state_is_kept_even_if_it_is_the_simplest() {
    let (_folder, path) = file("");
    let fail = |least: u8| {
        let generator = Generator::<Number>::new().init(move |draw| Some(draw.range(least..8)));
        let check = Check::with(generator).seed(1).regressions(&path);
        check
            .try_property(|all| *all.initial_state() != Some(1))
            .unwrap_err()
            .to_string()
    };
    assert_contains(&fail(1), &["is saved"]);
    assert_contains(&fail(0), &["on sequence 1", "Some(1)"]);
}

#[test]
fn a_field_that_the_model_has_lost_is_reported() {
    let (_folder, path) = file(&VERSION_1.replace(r#""amount":56"#, r#""amount":56,"ttl":0"#));
    assert_contains(
        &report(&path),
        &["no longer fits", "command 1", "no field", "ttl"],
    );
}

#[test]
fn every_file_is_run() {
    let ((_first, full), (_second, empty)) = (file(VERSION_1), file(""));
    let check = Check::<Op>::new().regressions(&full).regressions(empty);
    let failure = check.try_sequential(Counter::wrapping).unwrap_err();
    assert_contains(
        &failure.to_string(),
        &[&format!("on sequence 1 of {}", full.display())],
    );
}

/// Any value. Its `Debug` hides the value, and differs at each call.
#[derive(Clone, Serialize, Deserialize)]
struct Opaque<T>(T);

impl<T> fmt::Debug for Opaque<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        write!(f, "Opaque({})", CALLS.fetch_add(1, Relaxed))
    }
}

trait Data:
    fmt::Debug + Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T: fmt::Debug + Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static> Data
    for T
{
}

#[derive(Clone, Debug, Model, Serialize, Deserialize)]
#[model(state = Opaque<T>, init = |_| Opaque(T::default()))]
#[serde(bound = "")]
enum Holds<T: Data> {
    Put(#[model(args = |state, _| state.clone())] Opaque<T>),
}

/// Fails a check whose state and one command hold `value`, and returns the report.
fn save<T: Data>(path: &Path, value: T) -> String {
    let generator = Generator::<Holds<T>>::new().init(move |draw| {
        // A state that `init` draws is always stored.
        draw.any::<bool>();
        Opaque(value.clone())
    });
    let check = Check::with(generator).seed(1).regressions(path);
    let failure = check.try_property(fugato::Commands::is_empty);
    failure.unwrap_err().to_string()
}

/// The values in the state and the command of the file's first sequence.
fn load<T: Data>(path: &Path) -> [T; 2] {
    let mut first = None;
    let check = Check::<Holds<T>>::new().seed(1).cases(5).regressions(path);
    check.property(|all| {
        first.get_or_insert_with(|| all.clone());
    });
    let first = first.unwrap();
    let Holds::Put(Opaque(value)) = &first.as_slice()[0];
    [first.initial_state().0.clone(), value.clone()]
}

#[test]
fn debug_text_does_not_decide_what_is_stored() {
    fn report(value: impl Data) -> String {
        save(&file("").1, value)
    }
    for lossy in [
        report(Some(f64::NAN)),
        report(Some(None::<u8>)),
        report(vec![Some(())]),
    ] {
        assert_contains(&lossy, &["could not be saved"]);
    }
    let map = HashMap::<u8, HashSet<u8>>::from_iter((0..20).map(|n| (n, (0..n).collect())));
    for good in [report(map), report(u128::MAX), report(Some(-0.0))] {
        assert_contains(&good, &["is saved"]);
    }
}

#[test]
fn the_usual_start_is_left_out_whatever_its_debug_text() {
    let (_folder, path) = file("");
    let check = Check::<Holds<u8>>::new().seed(1).regressions(&path);
    check.try_property(fugato::Commands::is_empty).unwrap_err();
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains("Put") && !text.contains("initial"), "{text}");
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Floats {
    plain: Vec<(f64, f32)>,
    keys: Vec<BTreeMap<Key, ()>>,
    untagged: Vec<Untagged>,
    #[serde(flatten)]
    flattened: BTreeMap<String, (f64, f32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Pair(f64, f32),
}

/// The bits of a float, written as that float.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
struct Key(u64);

impl From<f64> for Key {
    fn from(float: f64) -> Self {
        Self(float.to_bits())
    }
}

impl From<Key> for f64 {
    fn from(key: Key) -> Self {
        Self::from_bits(key.0)
    }
}

#[test]
fn floats_load_exactly_wherever_they_are() {
    let mut random = seeded(1);
    let drawn = (0..2000).map(|_| {
        (
            f64::from_bits(random.random()),
            f32::from_bits(random.random()),
        )
    });
    let edges = [(-0.0, -0.0), (f64::MAX, f32::MAX), (5e-324, 1e-45)];
    let mut floats = Floats::default();
    for (index, (wide, narrow)) in drawn.chain(edges).enumerate() {
        if wide.is_finite() && narrow.is_finite() {
            floats.plain.push((wide, narrow));
            floats.keys.push([(wide.into(), ())].into());
            floats.untagged.push(Untagged::Pair(wide, narrow));
            floats.flattened.insert(index.to_string(), (wide, narrow));
        }
    }
    let (_folder, path) = file("");
    assert_contains(&save(&path, floats.clone()), &["is saved"]);
    let json = serde_json::to_string(&floats).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains(&json));
    for loaded in load::<Floats>(&path) {
        // Finite floats with different bits are written differently.
        assert!(serde_json::to_string(&loaded).unwrap() == json);
    }
}

#[test]
fn a_sequence_that_would_not_fit_without_a_skipped_field_is_not_saved() {
    #[derive(Clone, Debug, Model, Serialize, Deserialize)]
    #[model(state = ())]
    enum Skips {
        #[model(args = |_, _| 1, valid = |_, amount| *amount > 0)]
        Pay {
            #[serde(skip)]
            amount: u8,
        },
    }
    let (_folder, path) = file("");
    let check = Check::<Skips>::new().seed(1).regressions(&path);
    let failure = check.try_property(fugato::Commands::is_empty).unwrap_err();
    assert_contains(
        &failure.to_string(),
        &["could not be saved", "trip through JSON"],
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "");
}
