use crate::{names, run, run_on};

#[test]
fn prints_the_same_lines_again() {
    for (model, how) in [
        ("-m door.json random(length(60))", ""),
        ("-g door.json", ""),
        ("-m fork.json", "--suite"),
        // Its models have no names, and the same ids.
        ("-m twins.json random(length(60))", ""),
    ] {
        let recorded = run(&format!("offline -o -u {model} {how}")).success();
        let replayed = run_on(&format!("offline -o -u {model} --replay"), &recorded);
        assert_eq!(replayed.success(), recorded, "{model}");
    }
}

fn recording(ids: &[&str]) -> String {
    let line = |id| format!("{{\"modelName\":\"Door\",\"currentElementID\":\"{id}\"}}\r\n");
    ids.iter().map(line).collect()
}

#[test]
fn stops_at_the_line_of_a_step_that_the_model_forbids() {
    let replay = |ids: &[&str]| run_on("offline -m door.json --replay", &recording(ids));
    let guarded = replay(&["n0", "e3", "n0"]);
    guarded.assert_fails(2, ".json:2: ");
    guarded.assert_fails(2, "e_Oil");
    assert_eq!(names(&guarded.out), ["v_Shut"]);
    replay(&["n0", "e1", "n0"]).assert_fails(2, ".json:3: ");
    replay(&["n0", "e9"]).assert_fails(2, ":2: no model named \"Door\" has an element");
}

#[test]
fn refuses_what_is_no_verbose_walk() {
    let terse = run("offline -m door.json").success();
    let replay = |text| run_on("offline -m door.json --replay", text);
    replay(&terse).assert_fails(2, ":1: not a line of `offline --verbose`");
    replay("\n").assert_fails(2, "no steps to replay");
}
