//! Scripts that cannot be interrupted. They run on until the process ends, and so have one
//! to themselves.

mod support;

use support::{assert_has, one, with};

/// QuickJS looks at the time in none of these, or far too seldom.
#[test]
fn the_time_limit_holds_within_built_ins() {
    let scripts: [&str; 12] = [
        "Array(2**32 - 1).join('')",
        "Array(2**32 - 1).sort()",
        "Array(2**32 - 1).flat()",
        "Array(2**32 - 1).copyWithin(0, 1)",
        "[].concat(Array(2**32 - 1))",
        "[].reverse.call({ length: 2**53 })",
        "[].shift.call({ length: 2**53 })",
        "JSON.stringify({}, Array(2**32 - 1))",
        "'a'.repeat(4e6).indexOf('a'.repeat(2e6) + 'b')",
        "/(a+)+b/.test('a'.repeat(99))",
        "x = 3n ** 300000n; for (;;) '' + x * x",
        "a = Array(2**32 - 1); a == ''",
    ];
    let refuse = |script: &str| {
        let mut document = one(&["v -> v e_Slow"]);
        document.models[0].edges[0].label.actions = vec![script.into()];
        let graph = with(&document, "random(length(9))");
        let mut walker = graph.walker(1).unwrap();
        let error = walker.find_map(Result::err).unwrap().to_string();
        assert_has(&error, &["edge e_Slow", "it ran for over 2 s"]);
    };
    std::thread::scope(|scope| {
        for script in scripts {
            scope.spawn(move || refuse(script));
        }
    });
}
