//! Scripts that are slow, or have no end of states. Without a bound on their work, these
//! tests take hours. They are unit tests because those get smaller budgets.

use crate::support::{ALL, assert_has, failure, findings, generators, one};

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
fn a_walk_that_chance_cannot_help_ends() {
    let dice = one(&[
        "/ n = 0",
        "a -> a e_Roll / n = Math.floor(Math.random() * 6)",
        "a -> a e_Seven [n == 7]",
    ]);
    assert_has(&failure(&dice, &generators()[0], 1), &["e_Seven"]);
}
