use std::path::{Path, PathBuf};
use std::process::Command;

use fugato_infer::{Format, Inferred, Log};

use crate::referee::Referee;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/synoptic")
}

fn assert_small_and_right(name: &str, log: &Log, most_nodes: usize) {
    let model = Inferred::new(log).unwrap();
    println!(
        "{name}: {} nodes, Synoptic up to {most_nodes}",
        model.vertex_count() + 1
    );
    Referee::new(&model.to_document()).judge(log);
    model.check(log).unwrap();
    assert!(model.vertex_count() < most_nodes, "{name}");
}

#[test]
#[ignore = "needs the shared corpus"]
fn each_model_is_right_and_no_larger_than_synoptics() {
    let table = std::fs::read_to_string(folder().join("expected.tsv")).unwrap();
    for row in table
        .lines()
        .skip(1)
        .map(|line| Vec::from_iter(line.split('\t')))
    {
        let files = folder()
            .join(row[0])
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path());
        let logs = files.filter(|path| path.extension().is_some_and(|it| it == "log"));
        let format = Format::from_args_file(folder().join(row[0]).join("args.txt")).unwrap();
        assert_small_and_right(row[0], &format.read(logs).unwrap(), row[6].parse().unwrap());
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_synthetic_log_has_a_small_model() {
    let mut python = Command::new("python3");
    python
        .arg(folder().join("make_log.py"))
        .args(["--events", "1000", "--state"]);
    let text = String::from_utf8(python.output().unwrap().stdout).unwrap();
    let format = Format::from_args_file(folder().join("make_log.args.txt")).unwrap();
    assert_small_and_right("make_log", &format.read_str(&text).unwrap(), 138);
}
