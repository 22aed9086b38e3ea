use serde_json::{Value, json};

use crate::{Run, command};

const PING: &str = "1,0 Q!ping\n1,1 Q?ping\n1,2 R!pong\n2,2 R?pong\n";
const FORMAT: &str = "-r (?<VTIME>)(?<TYPE>) -q Q:0->1;R:1->0";

#[test]
fn machines_are_inferred_tested_and_never_walked_alone() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| Run::of(command(words).current_dir(&folder));
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("ping.log", PING);
    let invariants = run(&format!(
        "infer {FORMAT} ping.log -o ping.json --invariants"
    ))
    .success();
    assert!(invariants.contains("Q!ping\tAP\tR?pong\n"));
    let file: Value = serde_json::from_str(&run("convert -i ping.json").success()).unwrap();
    let marks = &file["models"][1]["edges"][0]["properties"]["receive"];
    assert_eq!(*marks, json!({"channel": "Q", "message": "ping"}));

    for kind in ["--tour", "--random 1", "--tour --concrete"] {
        let test = run(&format!("tests --model ping.json {kind}")).success();
        let test: Value = serde_json::from_str(&test).unwrap();
        assert_eq!(test["events"][2]["process"], "1");
        assert_eq!(test["events"][2]["event"], "R!pong");
    }
    run(&format!("conform --model ping.json {FORMAT} ping.log")).success();
    write("odd.log", &PING.replace("pong", "bang"));
    let departure = run(&format!("conform --model ping.json {FORMAT} odd.log"));
    assert!(departure.status == 1 && departure.out.starts_with("odd.log:3: in process 1"));

    let walk = run("offline -m ping.json");
    assert!(walk.status == 2 && walk.errors.matches("communicate over").count() == 1);
    write("hidden.log", "1,0 a\n1,1 b\n");
    let open = run(&format!("infer {FORMAT} hidden.log"));
    assert!(open.status == 0 && open.errors.contains("not established: a\tAP\tb\n"));
}
