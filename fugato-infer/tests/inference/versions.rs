//! Files of older format versions. The fixtures are as the first release wrote them.

use std::path::{Path, PathBuf};

use fugato_graph::Document;
use fugato_infer::{AnyModel, Format, Log, Selection};

use crate::support::assert_refused;

fn fixture(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join("tests/inference/fixtures").join(name)
}

/// Loads a file, which must be written back as it was.
fn load(name: &str) -> AnyModel {
    let document = Document::read(fixture(&format!("version-2-{name}.json"))).unwrap();
    let model = AnyModel::from_document(&document).unwrap();
    let written = match &model {
        AnyModel::Inferred(model) => model.to_document(),
        AnyModel::Network(network) => network.to_document(),
        _ => unreachable!(),
    };
    assert_eq!(written.to_json(), document.to_json());
    model
}

fn format(events: &str) -> Format {
    let states = Format::new().pattern("(?<STATE>.*=.*)");
    states.pattern(events).separator("--")
}

/// Lines are parted by `;`.
fn log(format: &Format, lines: &str) -> Log {
    format.read_str(&lines.replace(';', "\n")).unwrap()
}

/// The first prediction shows that the model knows which traces its log had.
fn assert_gives_tests(model: &AnyModel, predicted_length: usize) {
    let mut predicted = model.tests(Selection::Predicted, 1).unwrap();
    assert_eq!(predicted.next().unwrap().events.len(), predicted_length);
    for selection in [Selection::Random, Selection::Tour, Selection::Predicted] {
        let tests = model.concrete_tests(selection, 1).unwrap().take(20);
        let tests = Vec::from_iter(tests.map(Result::unwrap));
        assert!(!tests.is_empty() && tests.iter().all(|it| it.initial.is_some()));
    }
}

#[test]
fn a_model_of_version_2_opens_whole() {
    let (model, format) = (load("counter"), format("(?<TYPE>.+)"));
    (model.check(&format.read([fixture("counter.log")]).unwrap())).unwrap();
    let check = |lines| model.check(&log(&format, lines));
    assert_refused(check("add;count=1, step=2;reset"), "`step == 1` is false");
    assert_refused(check("add;count=1;reset"), "always has `step`");
    assert_gives_tests(&model, 5);
}

#[test]
fn a_network_of_version_2_opens_whole() {
    let format = format("(?<VTIME>)(?<TYPE>)").channels("M:0->1");
    let model = load("messages");
    (model.check(&format.read([fixture("messages.log")]).unwrap())).unwrap();
    let check = |lines| model.check(&log(&format, lines));
    assert_refused(check("1,0 M!x;2,0 M!x;1,1 M?x;got=1"), "never received");
    let skipping = "1,0 M!x;2,0 M!x;1,1 M?x;got=1;2,2 M?x;got=3";
    assert_refused(check(skipping), "`got == old got + 1` is false");
    assert_gives_tests(&model, 6);
}

#[test]
fn the_secrets_of_version_2_stay_out_of_messages() {
    let (model, event) = (load("secrets"), "open pg://app:tulip@db");
    let mut tour = model.tests(Selection::Tour, 1).unwrap();
    assert_eq!(tour.next().unwrap().events[0].event, event);
    let check = |state| model.check(&log(&format("(?<TYPE>.+)"), &format!("{event};{state}")));
    check("pwd=crocus, n=1").unwrap();
    assert_refused(check("pwd=crocus"), "always has `n`");
    assert_refused(check("pwd=crocus, n=one"), "here it is text");
    assert_refused(
        check("pwd=aster, n=1"),
        r#"after "open pg://app:***@db", `pwd == "***"` is false of {pwd: "***"}"#,
    );
}

#[test]
fn a_network_of_version_2_checks_the_orders_that_it_lists() {
    let (model, format) = (load("orders"), format("(?<VTIME>)(?<TYPE>)"));
    model.check(&log(&format, "1,0 put;1,1 get")).unwrap();
    model.check(&log(&format, "0,1 get;1,1 put")).unwrap_err();
}

#[test]
fn a_file_of_version_1_is_refused() {
    for name in ["version-2-counter.json", "version-2-messages.json"] {
        let mut document = Document::read(fixture(name)).unwrap();
        document.models[0].properties["fugato"] = serde_json::json!({ "version": 1 });
        let cause = "version 1, and this fugato reads versions 2 to 3; infer the model again";
        assert_refused(AnyModel::from_document(&document), cause);
    }
}
