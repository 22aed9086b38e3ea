//! Guards and actions as JavaScript.

use crate::support::generated::graph;
use crate::support::{assert_has, one, walk, with};
use fugato_graph::Document;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

/// A chain of edges with these actions, and then one with this guard.
fn chain(actions: &[&str], guard: &str) -> Document {
    let lines =
        Vec::from_iter((0..=actions.len()).map(|at| format!("v{at} -> v{} e_{at}", at + 1)));
    let mut document = one(&Vec::from_iter(lines.iter().map(String::as_str)));
    for (edge, action) in document.models[0].edges.iter_mut().zip(actions) {
        edge.label.actions = vec![action.to_string()];
    }
    document.models[0].edges[actions.len()].guard = guard.into();
    document
}

/// The referee runs the same scripts in a plain scope, and must agree.
#[track_caller]
fn holds(actions: &[&str], guard: &str) {
    walk(&chain(actions, guard), "random(edge_coverage(100))", 1).unwrap();
}

fn error(actions: &[&str], guard: &str) -> String {
    let graph = with(&chain(actions, guard), "random(length(99))");
    graph
        .walker(1)
        .unwrap()
        .find_map(Result::err)
        .unwrap()
        .to_string()
}

#[test]
fn everyday_scripts_work() {
    holds(
        &[" a=true, b=false", "n=1;m=2;", "n += m; s = 'x;y' + n"],
        "a && !b && s == 'x;y3';",
    );
    holds(
        &["n = 1 // one.\nm = 2", "/* n = 9 */"],
        "n + m == 3 // three",
    );
    holds(
        &["u = undefined; z = null; x = 0 / 0"],
        "u === undefined && z === null && x != x",
    );
    holds(&["größe = 1.5e1"], "größe == 15");
    holds(
        &[],
        "typeof unset == 'undefined' && global.unset === undefined",
    );
    holds(&["n = 2"], "var twice = 2 * n; twice == 4");
    holds(&["n = 1", "delete n"], "typeof n == 'undefined'");
}

#[test]
fn declarations_last() {
    holds(
        &["var a = 1; let b = 2; const c = 3", "var a = a + b + c"],
        "a == 6",
    );
    holds(
        &[
            "n = 0; function up(by) { n += by }",
            "up(2)",
            "for (var i = 0; i < 3; i++) up(i)",
        ],
        "n == 5 && i == 3",
    );
    holds(
        &[
            "class Box { constructor(n) { this.n = n } twice() { return 2 * this.n } }",
            "b = new Box(4)",
        ],
        "b.twice() == 8",
    );
    holds(
        &["o = { n: 1, up() { this.n++ } }; max = Math.max", "o.up()"],
        "max(o.n, 0) == 2",
    );
}

#[test]
fn objects_keep_their_identity() {
    holds(
        &["a = [1]", "b = a", "b.push(2)"],
        "a.length == 2 && a === b",
    );
    holds(
        &["a = {}; a.a = a", "global.g = a", "a.n = 1"],
        "global.g.a.n == 1",
    );
    holds(
        &["m = new Map([[1, [2]]]); s = new Set('ab'); r = /a+/g; d = new Date(5); n = 2n"],
        "m.get(1)[0] == 2 && s.has('b') && r.test('a') && +d == 5 && n === 2n",
    );
    holds(
        &["a = [1]", "a = 5", "b = [NaN, undefined]"],
        "a === 5 && b[0] != b[0] && 1 in b",
    );
}

#[test]
fn names_may_be_made_at_run_time_or_taken_from_built_ins() {
    holds(
        &["this['a' + 1] = 1; global['b' + 2] = [2]"],
        "a1 == 1 && global.b2[0] == 2",
    );
    holds(
        &["escape = true; name = 'x'", "n = parseInt('4')"],
        "escape === true && n == 4",
    );
    holds(&["a = [1, 2]; b = [...a]"], "b.length == 2");
}

#[test]
fn models_do_not_see_each_other() {
    let models = ["A", "B"]
        .map(|name| crate::support::model(name, &["v = S", "/ n = 0", "v -> v e [n == 0] / n++"]));
    walk(
        &crate::support::generated::document(models.into()),
        "postman(edge_coverage(100))",
        1,
    )
    .unwrap();
}

#[test]
fn a_guard_must_give_a_boolean() {
    assert_has(
        &error(&["n = 1"], "n"),
        &["guard `n`: it gave 1, and must give true or false"],
    );
    assert_has(&error(&[], "'yes'"), &["it gave \"yes\""]);
    assert_has(&error(&[], "true) || (false"), &["guard `true) || (false`"]);
}

#[test]
fn scripts_reach_nothing_outside() {
    let names = ["require", "process", "fetch", "std", "os"];
    holds(
        &[],
        &names
            .iter()
            .map(|it| format!("typeof {it} == 'undefined'"))
            .collect::<Vec<_>>()
            .join(" && "),
    );
    for clock in ["t = Date.now()", "t = new Date()"] {
        assert_has(&error(&[clock], ""), &["no clock"]);
    }
}

#[test]
fn limits_stop_a_runaway_script() {
    assert_has(
        &error(&["while (true) try { for (;;); } catch {}"], ""),
        &["edge e_0", "over 2 s"],
    );
    assert_has(&error(&["s = 'x'.repeat(1e8)"], ""), &["over 64 MiB"]);
    assert_has(&error(&["function f() { f() } f()"], ""), &["stack"]);
    assert_has(
        &error(&["a = Array(200000).fill(0)"], ""),
        &["over 100000 values"],
    );
}

#[test]
fn hidden_state_is_an_error_and_not_a_wrong_answer() {
    let counter = "next = (() => { let count = 0; return () => ++count })()";
    assert_has(&error(&[counter, "next()"], ""), &["count is not defined"]);
    assert_has(
        &error(&["w = new WeakMap()"], ""),
        &["cannot hold a WeakMap"],
    );
}

#[test]
fn randomness_follows_the_seed() {
    let document = one(&[
        "a -> a e_Roll / x = Math.random(); y = Math.random()",
        "a -> a e_Luck [Math.random() < 0.5]",
    ]);
    let graph = with(&document, "random(length(400))");
    let rolls = |seed| {
        let (mut walker, mut rolls) = (
            graph.walker(seed).unwrap(),
            std::collections::BTreeSet::new(),
        );
        while walker.step().unwrap().is_some() {
            rolls.extend(walker.variables(walker.model()).into_iter().map(|it| it.1));
        }
        rolls
    };
    assert_eq!(rolls(1), rolls(1));
    assert!(rolls(1).is_disjoint(&rolls(2)) && (250..350).contains(&rolls(1).len()));
    let tour = graph.tour("edge_coverage(100)").unwrap();
    let mut walker = graph.manual_walker(0).unwrap();
    tour.steps()
        .for_each(|step| walker.take_step(step).unwrap());
}

#[test]
fn a_graph_works_on_any_thread() {
    let graph = graph(&chain(&["a = [1]", "a.push(2)"], "a.length == 2"));
    let edges = || graph.tour("edge_coverage(100)").unwrap().edges();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(edges).join().unwrap()),
        edges()
    );
}

/// Whatever the walker finds open, the referee must too; and one of each pair is open.
#[test]
fn random_scripts_agree_with_a_plain_scope() {
    let actions = [
        "a++",
        "b = a + b",
        "if (a > b) a = 0; else b = 1",
        "xs.push(a)",
        "xs = ys",
        "ys = [b]",
        "xs.pop()",
        "global.g = xs",
        "global.g.length = 0",
        "bump()",
        "[a, b] = [b, a]",
        "s += a % 2",
        "var a = xs.length",
    ];
    let guards = [
        "a > b",
        "xs.length > 1",
        "xs === ys",
        "global.g[0] == a",
        "s.endsWith('1') && a < 3",
    ];
    for seed in 0..20 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut document = one(&[
            "v -> v e_1",
            "v -> v e_2",
            "v -> v e_3",
            "v -> v e_4",
            "v -> v e_5",
            "v -> v e_6",
        ]);
        let model = &mut document.models[0];
        model.actions =
            vec!["a = b = 0; s = ''; xs = []; ys = []; global.g = []; bump = () => a += 2".into()];
        for pair in model.edges.chunks_mut(2) {
            let guard = *guards.choose(&mut random).unwrap();
            (pair[0].guard, pair[1].guard) = (guard.into(), format!("!({guard})"));
            (pair.iter_mut()).for_each(|it| {
                it.label.actions = vec![actions.choose(&mut random).unwrap().to_string()]
            });
        }
        walk(&document, "random(length(60))", seed).unwrap();
    }
}

#[test]
fn a_built_in_in_a_variable_is_the_same_on_any_thread() {
    let mut document = chain(&["min = Math.min"], "max(1, 2) == 2 && min(1, 2) == 1");
    document.models[0].actions = vec!["max = Math.max".into()];
    let graph = graph(&document);
    let edges = || graph.tour("edge_coverage(100)").unwrap().edges();
    assert_eq!(std::thread::scope(|it| it.spawn(edges).join().unwrap()), 2);
}

#[test]
fn built_ins_cannot_be_changed() {
    for action in ["Math.random = () => 2", "Array.prototype.last = 1"] {
        assert_has(&error(&[action], ""), &["cannot change the built-in"]);
    }
    assert_has(&error(&["Object.freeze(this)"], ""), &["global object"]);
    let sly = "[].__proto__.map = 5; ({}).__proto__.toJSON = () => 1; delete Object.keys";
    holds(&[sly, "a = [1]"], "a[0] == 1");
    let own = "o = {}; o.toString = () => 'Math.x = 1'; valueOf = 2; Set = {}; Set.n = Math.E";
    holds(&[own], "`${o}`.length == 10 && valueOf == 2 && Set.n > 2");
}

#[test]
fn a_copy_is_exact_or_refused() {
    holds(
        &["a = [-0]; o = Object.freeze({ n: 1 })", "o.n = 2"],
        "1 / a[0] < 0 && o.n == 1",
    );
    for (action, cause) in [
        ("o = { get n() { return 1 } }", "cannot hold a getter"),
        ("f = Math.max.bind(null, 1)", "cannot hold a bound function"),
        ("s = '🦀'[0]", "half of a surrogate pair"),
    ] {
        assert_has(&error(&[action], ""), &[cause]);
    }
}

#[test]
fn a_script_has_room_however_deep_its_caller_is() {
    fn under(kibibytes: usize, task: &dyn Fn()) {
        let frame = std::hint::black_box([0_u8; 1024]);
        if kibibytes == 0 {
            task()
        } else {
            under(kibibytes - 1, task)
        }
        std::hint::black_box(&frame);
    }
    let mut document = chain(&["n++"], "n == 1");
    document.models[0].actions = vec!["n = 0".into()];
    let test = move || {
        let graph = graph(&document);
        under(1000, &|| _ = graph.tour("edge_coverage(100)").unwrap());
    };
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}
