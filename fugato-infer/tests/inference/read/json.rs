use std::io::Write;

use fugato_infer::{Format, Value};
use rand::{RngExt, SeedableRng};
use tempfile::NamedTempFile;
use tracing::{info, info_span};

use super::shown;
use crate::support::RandomSource;
use crate::support::assert_refused;

/// Two interleaved sessions, each working inside an inner span.
fn traced(flatten: bool) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let builder = tracing_subscriber::fmt().json().flatten_event(flatten);
    let subscriber = builder.with_writer(file.reopen().unwrap()).finish();
    tracing::subscriber::with_default(subscriber, || {
        let sessions = [1, 2].map(|id| info_span!("session", id));
        for size in 1..=2 {
            for (session, top) in sessions.iter().zip(["a", "b"]) {
                let _inner = info_span!(parent: session, "request", id = size).entered();
                info!(size, stack.top = top, "push");
            }
        }
        sessions[0].in_scope(|| info!("close"));
        info!("outside any span");
    });
    file
}

#[test]
fn the_output_of_tracing_is_read() {
    let file = traced(false);
    let format = Format::json_lines("fields.message").trace_field("spans.0.id");
    let format = format.state_field("fields").time_field("timestamp");
    assert_refused(format.read([&file]), ":6: the record has no `spans.0.id`");
    let pushes = |top| {
        [1, 2]
            .map(|n| format!("push{{size = {n}, stack.top = {top:?}}}"))
            .join(" ")
    };
    let expected = format!("{} close | {}", pushes("a"), pushes("b"));
    assert_eq!(shown(format.ignore_unmatched(true).read([&file])), expected);

    let flat = Format::json_lines("message")
        .trace_field("spans.0.id")
        .ignore_unmatched(true);
    let flat = flat.state_field("size").state_field("stack.top");
    assert_eq!(shown(flat.read([traced(true)])), expected);
}

#[test]
fn a_record_holds_an_event_a_state_or_both() {
    let log = r#"{"s": {"n": 0}}
        {"e": "a", "s": {"n": 1, "o": {"p": [1, {"q": 2}]}}}

        {"e": 404, "s": null}
        {"s": "n = 2, w = idle"}
        {"e": true, "s": "idle"}"#;
    assert_eq!(
        shown(Format::json_lines("e").state_field("s").read_str(log)),
        r#"a{n = 1, o.p = [1, "{\"q\":2}"]} 404{n = 2, w = "idle"} true{s = "idle"}"#
    );
}

#[test]
fn the_whole_record_is_a_state_without_the_other_fields() {
    let format = Format::json_lines("a.b.c")
        .trace_field("t")
        .time_field("at")
        .state_field(".");
    let log = r#"{"a": {"b.c": "late", "d": "late"}, "t": 1, "at": 10}
        {"a.b": {"c": "early"}, "t": 1, "at": 9.5}"#;
    assert_eq!(shown(format.read_str(log)), r#"early late{a.d = "late"}"#);
}

#[test]
fn times_are_numbers_or_dates() {
    let format = Format::json_lines("e").time_field("t");
    let log = |earlier, later| format!("{{\"e\":2,\"t\":{later}}}\n{{\"e\":1,\"t\":{earlier}}}");
    for (earlier, later) in [
        ("1700000000000000001", "1700000000000000002"),
        ("\"9\"", "1e1"),
        ("1700000000.000000001", "1700000000.000000002"),
        ("100000000000000000001", "100000000000000000002"),
        (r#""2024-01-01 10:00:00""#, r#""2024-01-01T10:00:00.5""#),
        (
            r#""2024-01-01T12:00:00+02:00""#,
            r#""2024-01-01T10:00:00.000001Z""#,
        ),
    ] {
        assert_eq!(shown(format.read_str(&log(earlier, later))), "1 2");
    }
    let clock = log("\"9:30\"", "\"10:00\"");
    assert_refused(format.read_str(&clock), "log:1: the time `10:00` is not");
    assert_eq!(shown(format.date_format("H:mm").read_str(&clock)), "1 2");
}

#[test]
fn other_lines_are_errors_unless_ignored() {
    let format = Format::json_lines("e").trace_field("t");
    for (line, cause) in [
        (r#"{"t": 1}"#, "the record has no `e`"),
        (r#"{"e": "b", "t": null}"#, "the record has no `t`"),
        (r#"{"e": {}, "t": 1}"#, "`e` must be a string"),
        (
            r#"{"e": "b""#,
            "expected one JSON object to a line: EOF while parsing an object at column 9",
        ),
        ("[1]", "expected one JSON object"),
        (
            &"[".repeat(100_000),
            "expected one JSON object to a line: recursion limit",
        ),
    ] {
        let log = format!("{{\"e\": \"a\", \"t\": 1}}\n{line}");
        assert_refused(format.read_str(&log), &format!("log:2: {cause}"));
        assert_eq!(
            shown(format.clone().ignore_unmatched(true).read_str(&log)),
            "a"
        );
    }
}

#[test]
fn misspelt_fields_are_noticed() {
    let log = "{\"e\": 1, \"s\": 1}\n".repeat(2);
    let read = |event, state| Format::json_lines(event).state_field(state).read_str(&log);
    assert_refused(read("e", "z"), "no record has a state in `z`");
    assert_refused(read("z", "s"), "this record has no `z`");
    assert_refused(
        Format::json_lines("e").separator("--").reader(),
        "take no pattern",
    );
}

#[test]
fn a_log_that_was_all_skipped_says_why() {
    let text = "\n{\"e\": \"a\", \"at\": \"noon\"}\n\nnoise\n";
    let format = Format::json_lines("e").ignore_unmatched(true);
    assert_refused(
        format.clone().trace_field("idd").read_str(text),
        "no events; 2 lines were skipped, and the first was\nlog:2: the record has no `idd`",
    );
    let dated = format.time_field("at").date_format("HH:mm");
    assert_refused(dated.read_str(text), "`noon`");
    assert_refused(dated.read_str("noise"), "1 line was skipped:\nlog:1: ");
}

#[test]
fn floats_keep_their_bits() {
    let mut random = RandomSource::seed_from_u64(1);
    let floats = (0..2000).map(|_| f64::from_bits(random.random()));
    let floats = Vec::from_iter(floats.filter(|float| float.is_finite()));
    let mut file = NamedTempFile::new().unwrap();
    for float in &floats {
        writeln!(file, r#"{{"e": "a", "x": {float:e}}}"#).unwrap();
    }
    let log = Format::json_lines("e")
        .state_field("x")
        .read([&file])
        .unwrap();
    let states = log.traces().flatten().map(|(_, state)| state.unwrap());
    let read = Vec::from_iter(states.map(|state| state.get("x").unwrap().clone()));
    assert_eq!(read, Vec::from_iter(floats.into_iter().map(Value::from)));
}
