//! Orders between processes, which no one machine can check.

use fugato_infer::{Format, Log, Network};

/// Lines are parted by `;`.
fn log(lines: &str) -> Log {
    let format = Format::new().pattern("(?<VTIME>)(?<TYPE>)").separator("--");
    format.read_str(&lines.replace(';', "\n")).unwrap()
}

/// The verdict on a new log, which is the same after the model is saved.
fn verdict(first: &str, new: &str) -> String {
    let network = Network::new(&log(first)).unwrap();
    let loaded = Network::from_document(&network.to_document()).unwrap();
    loaded.check(&log(first)).unwrap();
    assert_eq!(network.check(&log(new)), loaded.check_order(&log(new)));
    (loaded.check(&log(new))).map_or_else(|error| error.to_string(), |()| "conforms".into())
}

#[test]
fn an_order_that_the_logs_always_kept_is_checked() {
    let (ordered, reversed) = ("1,0 put;1,1 get", "0,1 get;1,1 put");
    let concurrent = "1,0 put;0,1 get";
    let either = &*format!("{ordered};--;{reversed}");
    for (first, new, expected) in [
        (
            ordered,
            reversed,
            r#":1: "get" of process 1 came before "put" of process 0"#,
        ),
        (
            ordered,
            concurrent,
            r#""put" of process 0 is not followed by "get""#,
        ),
        ("1,0 put;1,1 get;--;1,0 put", concurrent, "concurrent with"),
        (
            "1,0 put;1,1 get;--;1,0 put;--;1,0 nap",
            "1,0 nap;1,1 get",
            "came before",
        ),
        (either, concurrent, "is concurrent with"),
        (either, reversed, "conforms"),
        (concurrent, reversed, "conforms"),
        (
            "1,0 go;1,1 go",
            "0,1 go;1,1 go",
            r#""go" of process 1 came before "go""#,
        ),
    ] {
        let verdict = verdict(first, new);
        assert!(verdict.contains(expected), "{first}, then {new}: {verdict}");
    }
}
