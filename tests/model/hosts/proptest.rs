//! Generators as strategies, under proptest's own runner.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use fugato::{Commands, Generator, Model};
use proptest::prelude::*;
use proptest::strategy::{ValueTree, check_strategy_sanity};
use proptest::test_runner::{
    Config, FileFailurePersistence, RngSeed, TestCaseResult, TestError, TestRunner,
};

use crate::support::{assert_contains, line};

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = Vec<u8>)]
enum Op {
    #[model(freq = 2, next_state = |stack, value| stack.push(*value))]
    Push(#[model(args = 0..100)] u8),
    #[model(run = |stack| !stack.is_empty(), next_state = |stack| stack.pop())]
    Pop,
}

const MINIMUM: &str = "Push(0) Push(50) Pop";

/// Popping a large value fails, unless it is the only one.
fn fails(commands: &Commands<Op>) -> bool {
    (commands.steps())
        .any(|step| *step.command == Op::Pop && matches!(step.before[..], [_, .., 50..100]))
}

fn property(commands: Commands<Op>) -> TestCaseResult {
    prop_assert!(!fails(&commands));
    Ok(())
}

fn config(seed: u64) -> Config {
    Config {
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    }
}

#[track_caller]
fn reported<S: Strategy>(
    config: Config,
    strategy: S,
    test: impl Fn(S::Value) -> TestCaseResult,
) -> S::Value {
    match TestRunner::new(config).run(&strategy, test) {
        Err(TestError::Fail(_, value)) => value,
        other => panic!("no failure: {other:?}"),
    }
}

proptest! {
    #![proptest_config(config(0))]

    #[test]
    #[should_panic(expected = "1  Push(0)\n  2  Push(50)\n  3  Pop\n")]
    fn a_typed_argument_is_generated_and_shrunk(commands: Commands<Op>) {
        assert!(!fails(&commands));
    }

    #[test]
    fn settings_hold(commands in Generator::<Op>::new().length(7..=7).weight("Pop", 0)) {
        prop_assert_eq!(commands.final_state().len(), 7);
    }
}

#[test]
fn swarm_testing_is_on_unless_it_is_set() {
    let full = |generator: Generator<Op>| {
        let mut runner = TestRunner::new(config(0));
        let trees = (0..100).map(|_| generator.new_tree(&mut runner).unwrap());
        trees.filter(|tree| tree.current().len() == 100).count()
    };
    assert!(full(Generator::new()) > 50);
    assert!(full(Generator::new().swarm(false)) < 10);
}

#[test]
fn the_tree_passes_proptests_own_audit() {
    let generator = Generator::<Op>::new().length(0..=6);
    check_strategy_sanity(generator.clone(), None);
    check_strategy_sanity((generator, 0..4u8), None);
}

#[test]
fn it_runs_what_minimize_runs_and_the_result_once_more() {
    for seed in 0..20 {
        let runs = RefCell::new(Vec::new());
        let result = reported(config(seed), any::<Commands<Op>>(), |commands| {
            if !runs.borrow().is_empty() || fails(&commands) {
                runs.borrow_mut().push(commands.clone());
            }
            property(commands)
        });
        assert_eq!(line(&result), MINIMUM);

        let runs = runs.into_inner();
        let mut expected = vec![runs[0].clone()];
        let smallest = runs[0].minimize(|commands| {
            expected.push(commands.clone());
            fails(commands)
        });
        expected.push(smallest);
        assert_eq!(runs, expected);
    }
}

#[test]
fn the_first_candidate_ends_where_the_test_stopped_reading() {
    let generator = Generator::<Op>::new().length(100..=100);
    let mut tree = generator.new_tree(&mut TestRunner::new(config(0))).unwrap();
    let read: Vec<_> = tree.current().iter().take(37).cloned().collect();
    assert!(tree.simplify());
    assert_eq!(tree.current().as_slice(), read);
}

#[test]
fn arguments_on_either_side_shrink_too() {
    for seed in 0..20 {
        let strategy = (0..1000, any::<Commands<Op>>(), 0..1000);
        let (left, commands, right) =
            reported(config(seed), strategy, |(left, commands, right)| {
                prop_assert!(left < 10 || right < 20 || !fails(&commands));
                Ok(())
            });
        assert_eq!((left, &*line(&commands), right), (10, MINIMUM, 20));
    }
}

#[test]
fn maps_filters_and_assumptions_are_obeyed() {
    let long = |commands: &Commands<Op>| commands.len() >= 5;
    for seed in 0..20 {
        let mapped = any::<Commands<Op>>().prop_map(Box::new);
        let mapped = reported(config(seed), mapped, |commands| property(*commands));
        assert_eq!(line(&mapped), MINIMUM);

        let filtered = any::<Commands<Op>>().prop_filter("short", long);
        let filtered = reported(config(seed), filtered, property);
        let assumed = reported(config(seed), any::<Commands<Op>>(), |commands| {
            prop_assume!(long(&commands));
            property(commands)
        });
        for commands in [filtered, assumed] {
            assert!(fails(&commands) && commands.len() == 5, "{commands:?}");
        }
    }
}

#[test]
fn the_last_failure_is_reported_wherever_the_budget_ends() {
    let mut results = HashSet::new();
    for max_shrink_iters in 0..60 {
        let plain = any::<Commands<Op>>();
        let filtered = plain.clone().prop_filter("odd", |c| c.len() % 2 == 0);
        for strategy in [plain.boxed(), filtered.boxed()] {
            let config = Config {
                max_shrink_iters,
                ..config(3)
            };
            let last = Cell::new(None);
            let result = reported(config, strategy, |commands| {
                property(commands.clone()).inspect_err(|_| last.set(Some(commands)))
            });
            results.insert(line(&result));
            assert_eq!(Some(result), last.take());
        }
    }
    assert!(results.len() > 5, "the budget never ended: {results:?}");
}

#[test]
fn giving_up_does_not_make_the_remaining_candidates() {
    let generator = Generator::<Op>::new().length(100..=100);
    let mut tree = generator.new_tree(&mut TestRunner::new(config(0))).unwrap();
    let first = tree.current();
    assert!(tree.simplify() && tree.complicate() && !tree.complicate());
    assert_eq!(tree.current(), first);
}

#[test]
fn a_forking_runner_reports_what_its_child_found() {
    let config = Config {
        fork: true,
        test_name: Some("model::hosts::proptest::a_forking_runner_reports_what_its_child_found"),
        ..config(0)
    };
    let result = reported(config, any::<Commands<Op>>(), property);
    assert_eq!(line(&result), MINIMUM);
}

#[test]
fn a_persisted_seed_repeats_its_case() {
    let folder = tempfile::tempdir().unwrap();
    let file = &*folder.path().join("seeds").display().to_string().leak();
    let run = |seed, cases| {
        let config = Config {
            cases,
            max_shrink_iters: 0,
            failure_persistence: Some(Box::new(FileFailurePersistence::Direct(file))),
            ..config(seed)
        };
        // Rare, so that it is not the first case that fails.
        reported(config, any::<Commands<Op>>(), |commands| {
            prop_assert!(commands[0] != Op::Push(77));
            Ok(())
        })
    };
    assert_eq!(run(1, 10_000), run(2, 0));
}

#[test]
fn an_error_aborts_the_test_with_its_message() {
    let generator = Generator::<Op>::new().weight("Push", 0);
    match TestRunner::new(config(0)).run(&generator, property) {
        Err(TestError::Abort(reason)) => assert_contains(reason.message(), &["Push: `freq` is 0"]),
        other => panic!("{other:?}"),
    }
}

#[cfg(feature = "graph")]
#[test]
fn a_graph_shrinks_to_its_shortest_failing_walk() {
    let ring = r#"{"models": [{"name": "Ring", "startElementId": "a",
      "vertices": [{"id": "a", "name": "a"}, {"id": "b", "name": "b"}],
      "edges": [{"id": "0", "name": "stay", "sourceVertexId": "a", "targetVertexId": "a"},
                {"id": "1", "name": "go", "sourceVertexId": "a", "targetVertexId": "b"},
                {"id": "2", "name": "back", "sourceVertexId": "b", "targetVertexId": "a"}]}]}"#;
    let graph = fugato::graph::Graph::from_json(ring).unwrap();
    let walk = reported(config(0), graph.generator(), |walk| {
        prop_assert!(walk.iter().all(|step| step.name() != "back"));
        Ok(())
    });
    let names: Vec<_> = walk.iter().map(|step| step.name()).collect();
    assert!(names.ends_with(&["go", "back"]) && !names.contains(&"stay"));
}
