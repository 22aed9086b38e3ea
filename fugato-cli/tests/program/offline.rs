use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::{command, names, run, run_on, steps};

#[test]
fn prints_one_name_to_a_line() {
    let expected = ["v_Shut", "e_Open", "v_Open", "e_Shut", "v_Shut"]
        .map(|name| format!("{{\"currentElementName\":\"{name}\"}}\n"))
        .concat();
    for flag in ["-m", "--model", "-g", "--gw", "--gw3"] {
        assert_eq!(
            run(&format!("offline {flag} door.json")).success(),
            expected
        );
    }
}

#[test]
fn a_line_shows_the_state_before_its_step_with_m_and_after_it_with_g() {
    let before = steps(&run("offline -m door.json -o -u").success());
    assert_eq!(
        before[1],
        json!({
            "currentElementName": "e_Open", "currentElementID": "e1", "modelName": "Door",
            "data": [{"opened": "0"}], "properties": [], "actions": [{"Action": "opened++"}],
            "numberOfElements": 5, "numberOfUnvisitedElements": 4,
            "unvisitedElements": [
                {"elementName": "v_Open", "elementId": "n1"},
                {"elementName": "e_Open", "elementId": "e1"},
                {"elementName": "e_Shut", "elementId": "e2"},
                {"elementName": "e_Oil", "elementId": "e3"},
            ],
        })
    );
    assert_eq!(before[0]["properties"], json!([{"x": 3}]));
    assert_eq!(before[0].get("actions"), None);
    let after = steps(&run("offline -g door.json --verbose").success());
    assert_eq!(after[1]["data"], json!([{"opened": "1"}]));
    let after = steps(&run("offline -g door.json --unvisited").success());
    assert_eq!(
        after[3]["unvisitedElements"],
        json!([{"elementName": "e_Oil"}])
    );
}

#[test]
fn a_seed_repeats_a_walk_and_zero_is_none() {
    let door = |seed| run(&format!("offline -m door.json random(length(400)) {seed}")).success();
    assert_eq!(door("-d -7"), door("--seed -7"));
    assert_ne!(door("-d -7"), door("-d 7"));
    assert_ne!(door("-d 0"), door("-d 0"));
    let twins = |seed| run(&format!("offline -m twins.json random(length(400)) {seed}")).success();
    assert_eq!(twins("-d 0"), twins("-d 5"));
    assert_ne!(twins(""), twins("-d 6"));
}

#[test]
fn a_generator_applies_to_every_model_of_its_file() {
    let walk = names(&run("-d all offline -m twins.json random(edge_coverage(100))").success());
    assert!(walk.contains(&"e_Wait".into()) && walk.contains(&"e_Ring".into()));
    run("offline -m twins.json").assert_fails(2, "generator");
}

#[test]
fn blocked_elements_are_walked_only_on_request() {
    let kicks = |flag| {
        let out = run(&format!(
            "offline -m door.json postman(edge_coverage(100)) {flag}"
        ));
        out.success().contains("e_Kick")
    };
    assert_eq!(
        ["", "-b TRUE", "--blocked False"].map(kicks),
        [false, false, true]
    );
}

#[test]
fn starts_at_the_element_asked_for() {
    let out = run("offline -m door.json a_star(reached_vertex(v_Shut)) -e v_Open").success();
    assert_eq!(names(&out), ["v_Open", "e_Shut", "v_Shut"]);
    run("offline -m door.json -e v_Ajar").assert_fails(2, "v_Ajar");
}

#[test]
fn a_suite_covers_what_one_walk_cannot() {
    run("offline -m fork.json").assert_fails(2, "--suite");
    let suite = steps(&run("offline -m fork.json --suite").success());
    assert_eq!(
        Vec::from_iter(suite.iter().map(|step| &step["walk"])),
        [1, 1, 1, 2, 2, 2]
    );
    assert_ne!(
        suite[1]["currentElementName"],
        suite[4]["currentElementName"]
    );
}

#[test]
fn a_failing_walk_prints_its_steps_then_the_cause_and_the_seed() {
    let model = r#"{"generator": "random(length(9))", "vertices": [{"id": "a", "name": "v_A"}],
        "edges": [{"name": "e_Bad", "sourceVertexId": "a", "targetVertexId": "a", "actions": ["unset++"]}]}"#;
    let failed = run_on("offline -d -3 -m", model);
    assert_eq!(names(&failed.out), ["v_A", "e_Bad"]);
    failed.assert_fails(
        2,
        "An error occurred when running command: 'offline -d -3 -m ",
    );
    failed.assert_fails(2, "unset++");
    failed.assert_fails(2, "\nseed: -3\n");
}

#[test]
fn an_endless_walk_ends_quietly_when_its_pipe_closes() {
    let mut endless = command("offline -m door.json random(never)");
    endless.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = endless.spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(names(&first.unwrap().unwrap()), ["v_Shut"]);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
