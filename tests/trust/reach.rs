//! Commands that the generated cases never run.

use fugato::{Check, FailureKind, Generator, Model};

use crate::support::assert_contains;

fn never_ran<C: Model>(check: Check<C>) -> String {
    let failure = check.seed(1).try_property(|_| true).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Coverage, "{failure}");
    failure.to_string()
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Stack {
    #[model(next_state = |stack, item| stack.push(*item))]
    Push(u8),
    #[model(freq = 2, next_state = Vec::pop)]
    Pop,
    #[model(next_state = Vec::clear)]
    Clear,
    #[model(run = |stack| stack.len() == 1500)]
    Split,
}

#[derive(Clone, Debug, Model)]
#[model(state = (u8, Vec<u8>))]
enum Machine {
    #[model(next_state = |state| state.0 = state.0.wrapping_add(1))]
    Tick,
    #[model(args = |state, draw| draw.command(&state.1))]
    #[model(next_state = |state, inner| inner.next_state(&mut state.1))]
    Stack(Stack),
}

#[test]
fn a_search_reaches_a_deep_command_and_runs_it() {
    for seed in 0..3 {
        let check = Check::<Stack>::new().seed(seed).cases(20);
        assert!(check.property(|_| true).runs("Split") > 0);
        let is_split = |command: &Stack| matches!(command, Stack::Split);
        let failure = check
            .shrink_runs(0)
            .try_property(|all| !all.iter().any(is_split));
        assert_contains(
            &failure.unwrap_err().to_string(),
            &["on a case made to reach Split"],
        );

        let mut splits = 0;
        Check::<Machine>::new()
            .seed(seed)
            .cases(20)
            .property(|all| {
                splits += all
                    .iter()
                    .filter(|it| matches!(it, Machine::Stack(Stack::Split)))
                    .count();
            });
        assert!(splits > 0);
    }
}

#[test]
fn a_search_opens_a_lock_that_needs_an_exact_order() {
    const CODE: [u8; 7] = [3, 1, 4, 1, 5, 9, 2];
    #[derive(Clone, Debug, Model)]
    #[model(state = usize)]
    enum Safe {
        #[model(next_state = |right, digit| *right = if CODE.get(*right) == Some(digit) { *right + 1 } else { 0 })]
        Dial(#[model(args = 0..10)] u8),
        #[model(run = |right| *right == CODE.len())]
        Open,
    }
    for seed in 0..10 {
        assert!(
            Check::<Safe>::new()
                .seed(seed)
                .cases(5)
                .property(|_| true)
                .runs("Open")
                > 0
        );
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = u8)]
enum Dead {
    #[model(next_state = |count| *count = (*count + 1) % 9)]
    Count,
    #[model(run = |count| *count > 9)]
    Unrunnable,
    #[model(args = |count, draw| draw.range(9..*count))]
    Empty(u8),
    #[model(valid = |count, other| count == other)]
    Invalid(#[model(args = 10..20)] u8),
}

#[test]
fn a_command_that_cannot_run_fails_with_the_reason() {
    let reasons = [
        ("Unrunnable", "`run` was false"),
        ("Empty", "empty range"),
        ("Invalid", "`valid` was false"),
    ];
    let without = |spared: &str| {
        let others = reasons.iter().filter(|(name, _)| *name != spared);
        let generator = others.fold(Generator::<Dead>::new(), |it, (name, _)| it.weight(name, 0));
        Check::with(generator).cases(10)
    };
    for (name, reason) in reasons {
        assert_contains(
            &never_ran(without(name)),
            &[&format!("too little: {name} never ran"), reason],
        );
    }
    assert_eq!(without("").property(|_| true).cases(), 10);
}

#[test]
fn a_nested_command_has_the_same_way_out() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u8)]
    enum Outer {
        #[model(args = |count, draw| draw.command(count), next_state = |count, it| it.next_state(count))]
        Inner(Dead),
    }
    let generator = Generator::<Outer>::new()
        .weight("Dead::Empty", 0)
        .weight("Dead::Invalid", 0);
    let report = never_ran(Check::with(generator.clone()).cases(10));
    assert_contains(
        &report,
        &[
            "Dead::Unrunnable never ran",
            "weight(\"Dead::Unrunnable\", 0)",
        ],
    );
    let check = Check::with(generator.weight("Dead::Unrunnable", 0)).cases(10);
    assert_eq!(check.property(|_| true).cases(), 10);
    assert_contains(&never_ran(check.cover_all()), &["Dead::Unrunnable"]);
}

#[test]
fn a_freq_of_zero_is_a_way_out_unless_it_rises() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum Weighted {
        #[model(next_state = |count| *count += 1)]
        Count,
        #[model(freq = 0, run = |_| false)]
        Off,
        #[model(freq = |count| u32::from(*count > 1500))]
        Late,
    }
    let summary = Check::<Weighted>::new().cases(5).property(|_| true);
    assert!(summary.runs("Off") == 0 && summary.runs("Late") > 0);
}

#[test]
fn a_search_finds_a_rare_initial_state() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u32, init = |draw| draw.range(0..2000))]
    enum Rare {
        Wait,
        #[model(run = |size| *size == 1234)]
        Magic,
    }
    assert!(
        Check::<Rare>::new()
            .seed(1)
            .cases(3)
            .property(|_| true)
            .runs("Magic")
            > 0
    );
}
