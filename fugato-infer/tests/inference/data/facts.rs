//! Which invariants are found, and which are not.

use fugato_infer::{Inferred, Invariant, Log};
use rand::{RngExt, SeedableRng};

use super::systems::{self, Trace, log, log_of};
use crate::support::RandomSource;

pub fn texts(invariants: &[Invariant]) -> Vec<String> {
    invariants.iter().map(Invariant::to_string).collect()
}

fn infer(log: &Log) -> Inferred {
    let model = Inferred::new(log).unwrap();
    model.check(log).unwrap();
    model
}

fn model_of(system: &'static str) -> Inferred {
    let (log, model) = systems::inferred(system, 3000);
    model.check(&log).unwrap();
    model
}

#[track_caller]
fn assert_has(invariants: &[Invariant], facts: &[&str]) {
    let found = texts(invariants);
    for fact in facts {
        assert!(found.iter().any(|it| it == fact), "no {fact} in {found:#?}");
    }
}

/// Checks the edge from an event to itself, which has the least that is special about it.
#[track_caller]
fn assert_after(model: &Inferred, event: &str, facts: &[&str]) {
    let edges = model.edges().filter(|it| it.event() == event);
    let edge = edges.max_by_key(|it| it.source() == it.target()).unwrap();
    assert_has(edge.constraints(), facts);
}

#[test]
fn a_bank() {
    let model = model_of("bank");
    assert_has(
        model.invariants(),
        &[
            "balance >= 0",
            "empty == (balance == 0)",
            "owner == old owner",
        ],
    );
    assert_after(
        &model,
        "deposit",
        &["balance == old balance + amount", "moves == old moves + 1"],
    );
    assert_after(
        &model,
        "withdraw",
        &[
            "balance == old balance - amount",
            "balance >= 0",
            "amount > 0",
        ],
    );
    assert_after(&model, "decline", &["balance == old balance"]);
}

#[test]
fn a_queue() {
    let model = model_of("queue");
    let always = [
        "jobs is ascending",
        "size(jobs) <= capacity",
        "full == (capacity == size(jobs))",
    ];
    assert_has(model.invariants(), &always);
    assert_after(
        &model,
        "push",
        &["front(jobs) == old jobs", "last(jobs) == job"],
    );
    assert_after(
        &model,
        "pop",
        &[
            "size(jobs) == old size(jobs) - 1",
            "jobs == old tail(jobs)",
            "old size(jobs) > 0",
        ],
    );
    assert_after(&model, "find", &["job in jobs", "jobs == old jobs"]);
}

#[test]
fn a_sensor() {
    let model = model_of("sensor");
    let always = [
        "fahrenheit == 1.8 * celsius + 32",
        "time == old time + wait",
        "mode in {\"boost\", \"eco\", \"idle\"}",
    ];
    assert_has(model.invariants(), &always);
    assert_after(
        &model,
        "heat",
        &[
            "energy == old energy + joules",
            "mode in {\"boost\", \"eco\"}",
        ],
    );
}

fn turnstile(random: &mut RandomSource) -> Trace {
    let (mut coins, mut entries, mut locked) = (0, 0, true);
    let step = |_| {
        let is_coin = random.random::<bool>();
        coins += u32::from(is_coin);
        entries += u32::from(!is_coin && !locked);
        locked = !is_coin;
        let state = format!("coins={coins}, entries={entries}, locked={locked}");
        (if is_coin { "coin" } else { "push" }, state)
    };
    (0..60).map(step).collect()
}

#[test]
fn one_short_trace_gives_the_obvious() {
    // Seed 0 pushes 44 times in 60, which leaves too little evidence for `locked == true`.
    for seed in 1..=10 {
        let model = infer(&log(turnstile, 60, seed));
        assert_after(
            &model,
            "coin",
            &[
                "locked == false",
                "coins == old coins + 1",
                "entries == old entries",
            ],
        );
        assert_after(&model, "push", &["locked == true", "coins == old coins"]);
    }
    let counter = (0..50).map(|count| ("tick", format!("count={count}, version=3")));
    let model = infer(&log_of([counter.collect()]));
    assert_eq!(
        texts(model.invariants()),
        ["version == 3", "count == old count + 1"]
    );
}

#[test]
fn one_sample_proves_nothing() {
    let trace = vec![("", "x=1, y=1".into()), ("set", "x=2, y=2".into())];
    assert!(
        infer(&log_of([trace]))
            .edges()
            .all(|it| it.constraints().is_empty())
    );
}

#[test]
fn noise_has_no_invariants() {
    let noise = |random: &mut RandomSource| {
        let step = |_| {
            let mut bell = || (0..8).map(|_| random.random_range(-50..=50)).sum::<i32>();
            let state = format!(
                "x={}, y={}, flag={}",
                bell(),
                bell(),
                random.random::<bool>()
            );
            (["a", "b", "c"][random.random_range(0..3)], state)
        };
        (0..20).map(step).collect()
    };
    for (events, seed) in [(100, 1), (1000, 2), (5000, 3)] {
        let model = infer(&log(noise, events, seed));
        model
            .edges()
            .for_each(|edge| assert_eq!(edge.constraints(), [], "{edge:?}"));
    }
}

#[test]
fn one_exception_among_many_steps_refutes() {
    let state = |step: u32| format!("x={step}, y={}", step + u32::from(step == 7777));
    let model = infer(&log_of([(0..20_000)
        .map(|step| ("tick", state(step)))
        .collect()]));
    assert_has(model.invariants(), &["x == old x + 1", "x <= y"]);
}

#[test]
fn an_edge_has_facts_that_its_event_lacks() {
    let session = |random: &mut RandomSource| {
        let (first, last, level) =
            [("login", "logout", 1), ("visit", "leave", 0)][random.random_range(0..2)];
        let state = |level| format!("level={level}");
        vec![
            (first, state(level)),
            ("page", state(level)),
            (last, state(0)),
        ]
    };
    let model = infer(&log(session, 600, 1));
    assert_has(
        model.path(["login", "page"])[1].constraints(),
        &["level == 1"],
    );
    assert_has(
        model.path(["visit", "page"])[1].constraints(),
        &["level == 0"],
    );
}

#[test]
fn an_edge_lacks_a_fact_that_a_rare_way_to_it_breaks() {
    // The one session at level 1 happens to take no `edit`, though nothing forbids it.
    let session = |level, last| {
        let events = ["open", "page", last, "edit", "close"].into_iter();
        let events = events.filter(|&it| it != "edit" || last == "save");
        Vec::from_iter(events.map(|it| (it, format!("level={level}"))))
    };
    let others = (2..300).map(|level| {
        Vec::from_iter(["join", "save", "edit", "quit"].map(|it| (it, format!("level={level}"))))
    });
    let usual = (0..100).map(|index| session(0, ["save", "undo"][index % 2]));
    let has_fact = |rare: Option<Trace>| {
        let model = infer(&log_of(usual.clone().chain(others.clone()).chain(rare)));
        let edit = model.path(["open", "page", "save", "edit"])[3];
        texts(edit.constraints()).contains(&"level == 0".into())
    };
    assert!(has_fact(None));
    assert!(!has_fact(Some(session(1, "undo"))));
}

#[test]
fn counters_that_drift_apart_are_not_ordered() {
    for seed in 0..10 {
        let (mut random, mut counts) = (RandomSource::seed_from_u64(seed), [5, 0]);
        let step = |_| {
            counts[0] += random.random_range(0..10);
            counts[1] += random.random_range(0..4);
            ("tick", format!("a={}, b={}", counts[0], counts[1]))
        };
        let found = texts(infer(&log_of([(0..2000).map(step).collect()])).invariants());
        let compares = |it: &String| it.contains('a') && it.contains('b');
        assert!(!found.iter().any(compares), "{found:?}");
    }
}

#[test]
fn states_may_differ_in_keys_and_types_or_be_missing() {
    let calls = |random: &mut RandomSource| {
        let step = |_| match random.random_range(0..4) {
            0 => ("ok", format!("result={}", random.random::<i32>())),
            1 => (
                "fail",
                format!(
                    "result=e{}, sign={}",
                    random.random::<u32>(),
                    [-2, -1, 1, 2, 3, 4][random.random_range(0..6)]
                ),
            ),
            2 => ("list", format!("result=[{}, null]", random.random::<f64>())),
            _ => ("idle", String::new()),
        };
        (0..20).map(step).collect()
    };
    let model = infer(&log(calls, 1000, 1));
    assert_after(&model, "ok", &["result is number"]);
    assert_after(&model, "fail", &["result is text", "sign != 0"]);
    assert!(
        model
            .edges()
            .all(|it| it.event() != "idle" || it.constraints().is_empty())
    );
    super::drawing::assert_draws(&model);
}

#[test]
fn extreme_values_are_safe() {
    let ends = [
        "-9223372036854775808",
        "9223372036854775807",
        "1.7e308",
        "-1.7e308",
        "5e-324",
        "0",
    ];
    for choices in [&ends[..2], &ends[2..4], &ends] {
        let extremes = |random: &mut RandomSource| {
            let step = |_| {
                let [x, y] = [(); 2].map(|()| choices[random.random_range(..choices.len())]);
                (
                    "set",
                    format!(
                        "x={x}, same={x}, y={y}, list=[{x}, {y}], any={}",
                        random.random::<i64>()
                    ),
                )
            };
            (0..20).map(step).collect()
        };
        let model = infer(&log(extremes, 400, 1));
        assert_has(model.invariants(), &["size(list) == 2"]);
        super::drawing::assert_draws(&model);
    }
}

fn assert_few_invariants_each<const VARIABLES: usize>() {
    let model = infer(&log(systems::wide::<VARIABLES>, 300, 1));
    let last = format!("v{0} == old v{0}", VARIABLES - 1);
    assert_after(&model, "a", &["v1 == old v1", &last]);
    assert!((model.edges()).all(|it| it.constraints().len() < 3 * VARIABLES));
}

#[test]
fn many_variables_give_few_invariants_each() {
    assert_few_invariants_each::<40>();
}

#[test]
#[ignore = "takes seconds unless optimized"]
fn slow_hundreds_of_variables_give_few_invariants_each() {
    assert_few_invariants_each::<200>();
}
