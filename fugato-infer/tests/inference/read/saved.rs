//! Text as terminals and editors save it, and lines that are skipped.

use fugato_graph::Document;
use fugato_infer::{Format, Inferred};

use super::shown;
use crate::support::assert_refused;

fn sessions() -> Format {
    (Format::new().pattern(r"(?<id>\d) (?<TYPE>.*)")).trace_name(r"\k<id>")
}

#[test]
fn blanks_colours_and_unicode_forms_make_no_new_event() {
    let text = "1 café\n1  café \t\n\x1b[1;32m1\x1b[0m cafe\u{301} \x1b[K\n\x1b[0m\n\x1a";
    assert_eq!(shown(sessions().read_str(text)), "café café café");
    let records = r#"{"e": "café ", "t": "é"}
        {"e": "\u001b[31mcafe\u0301\u001b[0m", "t": "e\u0301"}"#;
    let json = Format::json_lines("e").trace_field("t");
    assert_eq!(shown(json.read_str(records)), "café café");
}

#[test]
fn a_pattern_may_spell_out_what_is_cleaned() {
    for (pattern, line) in [
        (r"\033\[32m(?<TYPE>\w+)\c[\[0m", "\x1b[32mup\x1b[0m"),
        (r"(?<TYPE>\w+): .*", "up: "),
        (r"(?<TYPE>\w+)\R", "up "),
    ] {
        let format = Format::new().pattern(pattern).pattern(".*(?<HIDE=>true)");
        assert_eq!(shown(format.read_str(line)), "up", "{pattern}");
    }
}

#[test]
fn a_model_with_uncleaned_names_matches_its_log() {
    let names = ["up ", "up", "\x1b[31mdown\x1b[0m", "e\u{301}"];
    let mut builder = fugato_infer::LogBuilder::new();
    for name in names {
        builder.event("1", name).unwrap();
    }
    let stored: Document = Inferred::new(&builder.finish().unwrap())
        .unwrap()
        .to_document();
    let model = Inferred::from_document(&stored).unwrap();
    let check = |text: &str| model.check(&Format::new().read_str(text).unwrap());
    check(&names.join("\n")).unwrap();
    check("up \nup\ndown\né").unwrap();
    assert_refused(check("up \ndown"), "cannot follow");
}

#[test]
fn a_file_that_was_mostly_skipped_does_not_pass() {
    let format = sessions()
        .pattern("#.*(?<HIDE=>true)")
        .ignore_unmatched(true);
    let model = Inferred::new(&format.read_str("1 a").unwrap()).unwrap();
    let half = format.read_str("1 a\n\n#\nkey=hunter2").unwrap();
    assert_eq!(half.skipped_count(), 1);
    assert_eq!(
        half.first_skipped().unwrap().to_string(),
        "log:4: no pattern matches `key`..."
    );
    model.check(&half).unwrap();
    // `java.util.logging` writes a heading above every message, separators included.
    let headed = format.clone().separator("--").read_str("x\n1 a\nx\n--");
    model.check(&headed.unwrap()).unwrap();
    let most = format.read_str("1 a\n#\n#\nx\ny").unwrap();
    assert_refused(model.check(&most), "2 of 3 lines were skipped");
    assert_refused(model.check_order(&most), "2 of 3 lines were skipped");
}

#[test]
fn a_bare_field_is_no_trace_name() {
    for name in ["id", "$id", "<id>"] {
        assert_refused(sessions().trace_name(name).reader(), r"`\k<id>`");
    }
    assert_eq!(
        shown(sessions().trace_name("all").read_str("1 a\n2 b")),
        "a b"
    );
}
