//! Scripts that are slow, or have no end of states. Without a bound on their work, these
//! tests take hours. They are unit tests because those get smaller budgets.

use crate::check::check;
use crate::document::Document;
use crate::graph::Options;
use crate::support::{ALL, assert_has, failure, one, walk};

fn generators() -> [String; 3] {
    ["random", "quick_random", "postman"].map(|it| format!("{it}({ALL})"))
}

fn findings(document: &Document) -> String {
    check(std::slice::from_ref(document), &Options::default()).join("\n")
}

#[test]
fn a_misspelt_global_is_named_however_many_states_lie_before_it() {
    let queue = one(&[
        "/ jobs = []; global.runs = 0",
        "a -> a e_Short / jobs.push(1)",
        "a -> a e_Long / jobs.push(2)",
        "a -> b e_Run [jobs.length > 2] / jobs = []; global.runs++",
        "b -> a e_Back",
        "b -> a e_Report [global.run >= 5]",
    ]);
    let reason = "no route opens its guard `global.run >= 5`: global.run is never set";
    assert_has(&findings(&queue), &[reason]);
    for generator in generators() {
        assert_has(&failure(&queue, &generator, 1), &[reason]);
    }
}

#[test]
fn a_search_keeps_to_the_guard_that_bounds_an_array() {
    let stack = one(&[
        "/ stack = []",
        "a -> a e_Push [stack.length < 4] / stack.push(0)",
        "a -> a e_Pop [stack.length > 0] / stack.pop()",
        "a -> a e_Odd [stack[0] == 1]",
    ]);
    assert_has(&findings(&stack), &["e_Odd: no route opens"]);
}

#[test]
fn searches_on_slow_scripts_give_up() {
    for (set_up, action, guard) in [
        ("x = []", "x.push(1)", "x.length < 0"),
        ("x = ''", "x += 'abcdefgh'", "x == 'z'"),
        (
            "x = 0",
            "for (let i = 0; i < 2e4; i++) x++",
            "x == 1e6 * 1e6",
        ),
    ] {
        let endless = one(&[
            &format!("/ {set_up}"),
            &format!("a -> a e_Grow / {action}"),
            &format!("a -> a e_Never [{guard}]"),
        ]);
        let error = failure(&endless, &format!("postman({ALL})"), 1);
        assert_has(&error, &["e_Never: there are too many states"]);
    }
}

#[test]
fn a_sum_of_random_numbers_is_reached_before_it_drifts_away() {
    let table = one(&[
        "/ hand = []; score = 0",
        "a -> a e_Draw [hand.length < 8] / hand.push(8); score += Math.floor(Math.random() * 12)",
        "a -> a e_Drop [hand.length > 0] / score -= hand.pop()",
        "a -> a e_Win [score >= 50]",
    ]);
    assert_eq!(findings(&table), "");
    for generator in generators() {
        let graph = crate::support::with(&table, &generator);
        for seed in 0..5 {
            graph.walker(seed).unwrap().for_each(|it| _ = it.unwrap());
        }
    }
}

#[test]
fn a_rare_draw_is_not_called_impossible() {
    let lottery = one(&["a -> a e_Wait", "a -> a e_Win [Math.random() < 0.001]"]);
    assert_eq!(findings(&lottery), "");
    for generator in generators() {
        let graph = crate::support::with(&lottery, &generator);
        graph.walker(1).unwrap().for_each(|it| _ = it.unwrap());
    }
}

#[test]
fn chance_finds_what_lies_too_deep_for_a_search() {
    let typist = one(&[
        "/ s = ''",
        "a -> a e_A / s += 'a'",
        "a -> a e_B / s += 'b'",
        "a -> a e_Send [!(s.length < 1500)]",
    ]);
    for generator in &generators()[..2] {
        walk(&typist, generator, 1).unwrap();
    }
}

#[test]
fn a_walk_that_chance_cannot_help_ends() {
    let dice = one(&[
        "/ n = 0",
        "a -> a e_Roll / n = Math.floor(Math.random() * 6)",
        "a -> a e_Seven [n == 7]",
    ]);
    assert_has(&failure(&dice, &generators()[0], 1), &["e_Seven"]);
}
