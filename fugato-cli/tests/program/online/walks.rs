//! What each call does to the walk.

use serde_json::{Value, json};

use super::Service;
use crate::{names, run};

/// A room with a way round it, and a locked door that no action opens.
fn vault(name: &str, generator: &str) -> Value {
    json!({
        "name": name, "generator": generator, "startElementId": "in",
        "actions": ["key = false"],
        "vertices": [{"id": "in", "name": format!("v_{name}")}],
        "edges": [
            {"name": "e_Pace", "sourceVertexId": "in", "targetVertexId": "in"},
            {"name": "e_Unlock", "sourceVertexId": "in", "targetVertexId": "in", "guard": "key"},
        ],
    })
}

#[test]
fn steps_show_the_state_after_them_until_the_end() {
    let service = Service::start("-m door.json -o -u");
    service.next();
    let step = service.ok("GET getNext");
    assert_eq!(step["modelName"], "Door");
    assert_eq!(step["data"], json!([{"opened": "1"}]));
    assert_eq!(step["numberOfUnvisitedElements"], 3);
    assert_eq!(service.finish(), ["v_Open", "e_Shut", "v_Shut"]);
    service.assert_nok("GET getNext", "the walk has ended");
}

#[test]
fn a_seed_repeats_the_walk_of_offline() {
    let model = "-m door.json random(length(60)) -b false -e v_Open";
    let service = Service::start(model);
    let walk = service.finish();
    let offline = run(&format!("offline {model} -d {}", service.seed)).success();
    assert_eq!(walk, names(&offline));
    service.ok("PUT restart");
    assert_eq!(service.finish(), walk);
    let again = Service::start(&format!("{model} --seed {}", service.seed));
    assert_eq!(again.finish(), walk);
}

#[test]
fn restart_resets_everything_even_before_a_step() {
    let service = Service::start("-m door.json");
    let fresh = [service.ok("GET getData"), service.ok("GET getStatistics")];
    service.ok("PUT restart");
    service.ok("PUT setData/global.s=opened?1:%22a%2Fb+%C3%A9%22");
    service.finish();
    let data = json!({"opened": "1", "global.s": "a/b+é"});
    assert_eq!(service.ok("GET getData")["data"], data);
    service.ok("PUT fail/why");
    service.ok("PUT restart");
    assert_eq!(
        [service.ok("GET getData"), service.ok("GET getStatistics")],
        fresh
    );
    service.ok("PUT fail/early");
    assert!(!service.has_next());
}

#[test]
fn a_failure_marks_the_model_and_the_latest_requirements() {
    let service = Service::start("-d 5");
    service.assert_nok("GET hasNext", "there is no model");
    let model = json!({"models": [{
        "name": "Line", "generator": "random(edge_coverage(100))",
        "vertices": [
            {"id": "a", "requirements": ["first"]},
            {"id": "b", "requirements": ["check"]},
            {"id": "c", "name": "v_C", "requirements": ["last"]},
        ],
        "edges": [
            {"id": "ab", "sourceVertexId": "a", "targetVertexId": "b", "requirements": ["act"]},
            {"id": "bc", "name": "e_C", "sourceVertexId": "b", "targetVertexId": "c"},
        ],
    }]});
    assert_eq!(service.load(&model.to_string())["seed"], "5");
    let count = |key: &str| service.ok("GET getStatistics")[key].clone();
    assert_eq!(count("totalNotExecutedNumberOfModels"), 1);
    let passed = [(); 3].map(|()| (service.next(), count("totalNumberOfPassedRequirement")).1);
    assert_eq!(passed, [1, 1, 3]);
    assert_eq!(count("totalIncompleteNumberOfModels"), 1);
    service.ok("PUT fail/it%20broke");
    assert!(!service.has_next());
    let expected = r#"{
        "result": "ok", "seed": "5", "totalNumberOfModels": 1, "totalFailedNumberOfModels": 1,
        "totalCompletedNumberOfModels": 0, "totalIncompleteNumberOfModels": 0,
        "totalNotExecutedNumberOfModels": 0,
        "totalNumberOfEdges": 2, "totalNumberOfVisitedEdges": 1,
        "totalNumberOfUnvisitedEdges": 1, "edgeCoverage": 50,
        "edgesNotVisited": [{"modelName": "Line", "edgeId": "bc", "edgeName": "e_C"}],
        "totalNumberOfVertices": 3, "totalNumberOfVisitedVertices": 2,
        "totalNumberOfUnvisitedVertices": 1, "vertexCoverage": 66,
        "verticesNotVisited": [{"modelName": "Line", "vertexId": "c", "vertexName": "v_C"}],
        "totalNumberOfRequirement": 4, "totalNumberOfPassedRequirement": 1,
        "totalNumberOfFailedRequirement": 2, "totalNumberOfUncoveredRequirement": 1,
        "requirementCoverage": 75,
        "requirementsPassed": [{"modelName": "Line", "requirementKey": "first"}],
        "requirementsNotCovered": [{"modelName": "Line", "requirementKey": "last"}],
        "requirementsFailed": [
            {"modelName": "Line", "RequirementKey": "act"},
            {"modelName": "Line", "RequirementKey": "check"}]}"#;
    assert_eq!(
        service.ok("GET getStatistics"),
        expected.parse::<Value>().unwrap()
    );
}

#[test]
fn every_generator_waits_for_a_guard_that_only_the_client_opens() {
    for generator in ["random", "quick_random", "postman"] {
        let service = Service::with(&vault("A", &format!("{generator}(edge_coverage(100))")));
        service.ok("PUT restart");
        (0..150).for_each(|_| assert_ne!(service.next(), "e_Unlock"));
        service.ok("PUT setData/key=true");
        assert!(service.finish().contains(&"e_Unlock".into()));
        assert_eq!(
            service.ok("GET getStatistics")["totalCompletedNumberOfModels"],
            1
        );
    }
}

#[test]
fn a_walk_that_waits_in_vain_fails_at_get_next_and_can_be_mended() {
    let service = Service::with(&vault("A", "postman(edge_coverage(100))"));
    let is_refused =
        || service.has_next() && service.request("GET getNext", "", "").1["result"] == "nok";
    assert!((0..2200).any(|_| is_refused()));
    service.assert_nok("GET getNext", "e_Unlock");
    service.assert_nok("GET hasNext", "\nseed: 1");
    assert_eq!(
        service.ok("GET getStatistics")["totalFailedNumberOfModels"],
        1
    );
    service.ok("PUT setData/key=true");
    assert_eq!(service.finish(), ["e_Unlock", "v_A"]);
}

#[test]
fn data_set_after_has_next_loses_no_model() {
    let models = ["A", "B"].map(|name| vault(name, "random(vertex_coverage(100))"));
    let service = Service::with(&json!({ "models": models }));
    for (index, name) in ["v_A", "v_B"].into_iter().enumerate() {
        assert!(service.has_next());
        service.ok(&format!("PUT setData/n={index}"));
        assert_eq!(service.next(), name);
    }
    assert!(!service.has_next());
}
