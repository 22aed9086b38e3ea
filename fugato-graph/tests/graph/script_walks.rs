//! What scripts do over a whole walk: print, share variables and let their data grow.

use crate::support::generated::document;
use crate::support::{ALL, assert_has, model, one, walk, with};
use fugato_graph::{Document, Options, Walker, check};

/// The variables that the first model sees at the end of a walk.
fn last_variables(document: &Document, generator: &str) -> String {
    let graph = with(document, generator);
    let mut walker = graph.walker(1).unwrap();
    while walker.step().unwrap().is_some() {}
    let variables = walker.variables(graph.models().next().unwrap());
    let mut pairs = Vec::from_iter(variables.iter().map(|(name, it)| format!("{name}={it}")));
    pairs.sort();
    pairs.join(" ")
}

fn variable(walker: &Walker<'_>, name: &str) -> String {
    let mut variables = walker.variables(walker.model()).into_iter();
    variables.find(|it| it.0 == name).unwrap().1
}

#[test]
fn each_step_prints_once_whatever_was_tried_or_remembered() {
    let document = one(&[
        "/ n = 0; log = []; print('set up')",
        "a -> a e_Up [print('may'), n < 3] / n++; console.log('up')",
        "a -> a e_Reset [n == 3] / n = 0; log.push('some text'); console.error('reset')",
        "a -> a e_Quiet",
    ]);
    for generator in [
        "random(length(4000))",
        "quick_random(length(99))",
        &format!("postman({ALL})"),
    ] {
        let graph = with(&document, generator);
        let mut walker = graph.walker(1).unwrap();
        assert_eq!(walker.printed(), "set up\n");
        while let Some(step) = walker.step().unwrap() {
            let expected = match step.name() {
                "e_Up" => "may\nup\n",
                "e_Reset" => "reset\n",
                _ => "",
            };
            assert_eq!(walker.printed(), expected);
        }
    }
}

#[test]
fn the_console_shows_values_and_has_a_limit() {
    let graph = with(&one(&["a -> a e"]), "random(never)");
    let mut walker = graph.walker(1).unwrap();
    for (script, line) in [
        (
            "print('a', 1, [2], {b: 'c'}, null)",
            "a 1 [2] {b: \"c\"} null\n",
        ),
        ("console.info('%s has %d%%', 'x', 5, 6)", "x has 5% 6\n"),
        ("say = console.log; say('🦀'[0])", "\u{fffd}\n"),
        ("print = 1; console = 2", ""),
    ] {
        walker.run(script).unwrap();
        assert_eq!(walker.printed(), line);
    }
    assert_eq!(variable(&walker, "print"), "1");
    let error = walker.run("for (;;) say('x'.repeat(999))").unwrap_err();
    assert_has(&error.to_string(), &["it printed over"]);
}

#[test]
fn scripts_that_need_graphwalkers_global_get_it() {
    for (set_up, guard, action, expected) in [
        (
            "global.n = 0; TOP = 2",
            "global.n < TOP",
            "global.n++",
            "global.TOP=2 global.n=2",
        ),
        (
            "global.n = 0, TOP = 2",
            "global.n < global.TOP",
            "global.n++",
            "global.TOP=2 global.n=2",
        ),
        (
            "var global.n = 0",
            "global.n < 2",
            "global.n++",
            "global.n=2",
        ),
        (
            "let k = 2, global.n = 0",
            "global.n < 2",
            "global.n++",
            "global.k=2 global.n=2",
        ),
        (
            "global.n = 0",
            "global.n < 2",
            "global.n = n + 1",
            "global.n=2",
        ),
        (
            "global.n = 0",
            "global.n < 2",
            "n = n + 1; global.m = n",
            "global.m=2 global.n=2",
        ),
        (
            "global.n = 0; function up() { n++ }",
            "global.n < 2",
            "global.up()",
            "global.n=2",
        ),
    ] {
        let edge = format!("a -> a e_Count [{guard}] / {action}");
        let project = document(vec![
            model("A", &["a = S", &edge, "a -> a e_Wait"]),
            model("B", &["b = S", &format!("/ {set_up}"), "b -> b e_Rest"]),
        ]);
        assert_has(
            &last_variables(&project, "random(length(200))"),
            &[expected],
        );
        with(&project, "").tour(ALL).unwrap();
        assert_eq!(check(&[project], &Options::default()), [""; 0], "{set_up}");
    }
}

#[test]
fn scripts_that_work_with_an_ordinary_object_keep_it() {
    for (set_up, action, expected) in [
        (
            "global.n = 1; n = 5",
            "global.m = n",
            "global.m=5 global.n=1 n=5",
        ),
        (
            "global.n = 1; k = 5",
            "global.m = {n: 2}.n // n",
            "global.m=2 global.n=1 k=5",
        ),
        (
            "global.n = 1; k = 5",
            "global.m = (n => n)(2)",
            "global.m=2 global.n=1 k=5",
        ),
        (
            "global.n = 1; k = 5",
            "global.m = typeof n",
            "global.m=undefined global.n=1 k=5",
        ),
        (
            "global.n = 1; k = 5",
            "global.m = global.k || 7",
            "global.m=7 global.n=1 k=5",
        ),
        (
            "global.n = 1; k = 5",
            "global.m = !global.k",
            "global.m=true global.n=1 k=5",
        ),
        (
            "global.n = 1; this['n'] = 5",
            "global.m = n",
            "global.m=5 global.n=1 n=5",
        ),
        (
            "global.n = 1; k = 5",
            "s = 'var global.n'",
            "global.n=1 k=5 s=var global.n",
        ),
    ] {
        let project = one(&[&format!("/ {set_up}"), &format!("a -> a e / {action}")]);
        assert_eq!(last_variables(&project, "random(length(5))"), expected);
    }
}

/// With a copy for each step, this takes many minutes.
#[test]
fn data_may_grow_for_the_whole_of_a_long_walk() {
    let document = one(&[
        "/ list = []; table = {rows: [[]]}; text = ''",
        "a -> a e [list.length == text.length] / table['k' + list.length] = 1; \
         list.push(1); table.rows[0].push(1); text += 'x'",
    ]);
    for generator in ["random(length(8001))", "quick_random(length(8001))"] {
        assert_has(&last_variables(&document, generator), &["list=(4000)["]);
    }
}

#[test]
fn grown_data_behaves_as_in_a_plain_scope() {
    let lines = [
        "a = S",
        "/ xs = []; ys = xs; n = 0; global.all = []; add = it => xs.push(it)",
        "a -> a e_Add / add('item ' + n++); global.all.push(n)",
        "a -> a e_Even [ys.length % 2 == 0 && xs === ys] / var last = ys.at(-1)",
        "a -> a e_Odd [n % 2 == 1 && global.all.includes(n)]",
        "a -> a e_Late [xs.length > 150]",
    ];
    let project = document(vec![model("A", &lines), model("B", &lines)]);
    walk(&project, &format!("random(length(3000)) postman({ALL})"), 1).unwrap();
}

#[test]
fn guards_and_failed_steps_leave_grown_data_alone() {
    let mut document = one(&[
        "/ xs = []; ok = true",
        "a -> a e [xs.push(0) > 0] / xs.push('some text')",
    ]);
    let second = "xs.push(1); if (xs.length > 300 && ok) throw 'full'";
    document.models[0].edges[0]
        .label
        .actions
        .push(second.into());
    let graph = with(&document, "random(never)");
    let mut walker = graph.walker(1).unwrap();
    let error = walker.find_map(Result::err).unwrap();
    assert_has(&error.to_string(), &["it threw full"]);
    assert!(variable(&walker, "xs").starts_with("(300)["));
    walker.run("ok = false").unwrap();
    walker.step().unwrap();
    assert!(variable(&walker, "xs").starts_with("(302)["));
}

#[test]
fn grown_data_still_has_a_limit() {
    let document = one(&[
        "/ xs = []",
        "a -> a e / xs.push(xs.length == 300 ? Array(1e5).fill(0) : 'text')",
    ]);
    let graph = with(&document, "random(never)");
    let error = graph.walker(1).unwrap().find_map(Result::err).unwrap();
    assert_has(&error.to_string(), &["model M", "over 100000 values"]);
}
