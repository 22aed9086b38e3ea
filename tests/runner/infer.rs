//! Inferred models under `Check`.

use fugato::infer::{Event, Inferred, LogBuilder, Observed, State};
use fugato::{Check, System, Verdict, ensure};
use rand::RngExt;

use crate::support::{assert_contains, seeded};

/// A stack that loses its count at some depth, or fails on some value.
#[derive(Default)]
struct Stack {
    size: i64,
    slips_at: Option<i64>,
    chokes_from: Option<i64>,
}

impl Stack {
    fn state(&self) -> State {
        State::from_iter([("size", self.size.into())])
    }
}

impl System<Event> for Stack {
    type Output = ();

    fn apply(&mut self, event: &Event) -> Verdict {
        match event.name() {
            "push" => {
                let value = event.values().get("value").and_then(|it| it.as_int());
                ensure!(self.chokes_from.is_none() || value < self.chokes_from);
                self.size += if self.slips_at == Some(self.size) {
                    2
                } else {
                    1
                };
            }
            "pop" => {
                ensure!(self.size > 0, "a pop of nothing");
                self.size -= 1;
            }
            _ => {}
        }
        Ok(())
    }
}

fn model() -> Inferred {
    let (mut log, mut random) = (LogBuilder::new(), seeded(1));
    let mut roll = |sides: u64| random.random_range(0..sides);
    for trace in (0..60).map(|it| it.to_string()) {
        let mut size = 0;
        let mut note = |event, state: String| {
            log.event(&trace, event).unwrap();
            log.state(&trace, state.parse().unwrap()).unwrap();
        };
        note("open", "size = 0".into());
        for _ in 0..1 + roll(30) {
            let pushes = size == 0 || roll(2) == 0;
            size += if pushes { 1 } else { -1 };
            match pushes {
                true => note("push", format!("size = {size}, value = {}", roll(100))),
                false => note("pop", format!("size = {size}")),
            }
        }
        note("close", format!("size = {size}"));
    }
    Inferred::new(&log.finish().unwrap()).unwrap()
}

#[test]
fn the_data_keep_generated_tests_legal() {
    let model = model();
    let check = Check::with(model.generator()).given(model.concrete_tour(1).unwrap());
    let summary =
        (check.seed(1).cover_all()).sequential(|_| Observed::new(Stack::default(), Stack::state));
    assert!(summary.runs("pop") > 500, "{summary}");
}

#[test]
fn an_error_shrinks_to_the_shortest_trace_and_the_least_value() {
    let stack = |_: &_| Stack {
        chokes_from: Some(70),
        ..Stack::default()
    };
    let failure = Check::with(model().generator())
        .seed(1)
        .try_sequential(stack)
        .unwrap_err();
    assert_eq!(failure.len(), 2);
    assert_contains(
        &failure.to_string(),
        &[r#"("push", "size = 1, value = 70"),"#],
    );
}

#[test]
fn the_data_invariants_are_a_second_oracle() {
    let (model, stack) = (model(), || Stack {
        slips_at: Some(2),
        ..Stack::default()
    });
    let check = Check::with(model.generator()).seed(1);
    check.sequential(|_| stack());
    let failure = check
        .try_sequential(|_| Observed::new(stack(), Stack::state))
        .unwrap_err();
    assert_eq!(failure.len(), 4);
    assert_contains(
        &failure.to_string(),
        &["`size == old size + 1` is false of {size: 4}"],
    );
}

#[test]
fn a_written_case_must_fit_the_model() {
    let model = model();
    let written = |second| model.written("", [("open", "size = 0"), second]);
    assert_eq!(written(("push", "size = 1, value = 5")).unwrap().len(), 2);
    assert_contains(
        &written(("pop", "")).unwrap_err().to_string(),
        &["event 2", "\"push\""],
    );
    assert_contains(
        &written(("push", "size = 7")).unwrap_err().to_string(),
        &["size"],
    );
}

#[test]
fn a_path_that_the_data_rule_out_has_no_values() {
    let model = model();
    let overdraws =
        |test: &fugato::infer::Test| test.events().eq(["open", "push", "pop", "pop", "close"]);
    let test = model.predicted().find(overdraws).unwrap();
    assert_contains(
        &test.concrete(1).unwrap_err().to_string(),
        &["no values fit", "command 4"],
    );
    assert_eq!(test.unconstrained(1).unwrap().len(), 5);
}

#[test]
fn a_state_with_no_variable_of_the_model_is_no_pass() {
    let misspelt = |stack: &Stack| State::from_iter([("sise", stack.size.into())]);
    let failure = Check::with(model().generator())
        .seed(1)
        .try_sequential(|_| Observed::new(Stack::default(), misspelt))
        .unwrap_err();
    assert_contains(&failure.to_string(), &[r#"none of the variables ["sise"]"#]);
}

#[test]
fn a_written_case_shrinks_only_to_cases_whose_values_fit() {
    let pushes = [
        "size = 1, value = 5",
        "size = 2, value = 5",
        "size = 3, value = 5",
    ];
    let events = [("open", "size = 0")]
        .into_iter()
        .chain(pushes.map(|it| ("push", it)));
    let case = model().written("", events).unwrap();
    let is_deep = |event: &Event| event.values().get("size") == Some(&3.into());
    assert_eq!(case.minimize(|it| it.iter().any(is_deep)).len(), 4);
}
