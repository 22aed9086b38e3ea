use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Run, command, run, run_on};

#[track_caller]
fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let (_, rest) = text.split_once(before).expect(before);
    rest.split_once(after).expect(after).0
}

/// The markup of an element's caption. Elements count from 0: vertices, then edges.
#[track_caller]
fn caption(page: &str, element: usize) -> &str {
    between(page, &format!("<a id=\"c{element}\""), "</a>")
}

fn classes(page: &str, element: usize) -> &str {
    between(caption(page, element), "class=\"", "\"")
}

/// The left, top, right and bottom of a caption.
fn bounds(page: &str, element: usize) -> [f64; 4] {
    let rect = between(caption(page, element), "<rect", ">");
    let number = |name| {
        between(rect, &format!(" {name}=\""), "\"")
            .parse::<f64>()
            .unwrap()
    };
    let [x, y, width, height] = ["x", "y", "width", "height"].map(number);
    [x, y, x + width, y + height]
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece} in {text}");
    }
}

fn model(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Value {
    let vertex = |index| json!({"id": format!("n{index}"), "name": format!("v_{index}")});
    let edge = |(from, to)| json!({"name": "e_Go", "sourceVertexId": format!("n{from}"), "targetVertexId": format!("n{to}")});
    json!({
        "startElementId": "n0",
        "vertices": Vec::from_iter((0..vertices).map(vertex)),
        "edges": Vec::from_iter(edges.into_iter().map(edge)),
    })
}

fn view(model: &Value) -> Run {
    run_on("view", &model.to_string())
}

#[test]
fn shows_what_the_file_says() {
    let page = run("view door.json").success();
    assert_eq!(classes(&page, 0), "vertex start");
    assert_has(caption(&page, 1), &["v_Open", "§ R1"]);
    assert_has(caption(&page, 2), &["e_Open", "/ opened++"]);
    assert_has(caption(&page, 4), &["e_Oil", "[opened &gt; 0]"]);
    assert_eq!(classes(&page, 5), "edge blocked");
    let legend = between(&page, "<ul id=\"legend\"", "</ul>");
    assert!(legend.contains("blocked") && !legend.contains("missed"));
}

#[test]
fn draws_inferred_machines_without_running_their_scripts() {
    let mut machine = model(2, [(0, 1), (1, 1), (1, 0), (1, 9)]);
    let invariants = Vec::from_iter((0..20).map(|number| format!("x != {number}")));
    let message = json!({"channel": "M", "message": "m0"});
    machine["actions"] = json!(["throw 1"]);
    machine["vertices"][1]["properties"] = json!({"final": true});
    machine["edges"][0]["properties"] =
        json!({"event": "M!m0", "send": message, "invariants": invariants});
    machine["edges"][1]["properties"] = json!({"receive": message, "invariants": ["y == 1"]});
    machine["edges"][1]["weight"] = json!(0.25);
    machine["edges"][2]["name"] = json!("e_Restart");
    let page = view(&machine).success();
    assert_eq!(
        [1, 2, 3, 4].map(|element| classes(&page, element)),
        ["vertex final", "edge send", "edge receive", "restart"]
    );
    assert_has(caption(&page, 2), &[">M!m0</tspan>", "20 invariants"]);
    assert_has(caption(&page, 3), &[">y == 1</tspan>", "25%"]);
    assert_has(between(&page, "id=\"d2\"", "</section>"), &["x != 19"]);
    assert_has(
        &page,
        &["sends a message", "receives a message", "class=\"dot\""],
    );
}

#[test]
fn coordinates_are_used_only_if_each_vertex_has_its_own() {
    let is_upside_down = |flags, second: Value| {
        let mut model = model(2, [(0, 1)]);
        model["vertices"][0]["properties"] = json!({"x": 0, "y": 0});
        model["vertices"][1]["properties"] = second;
        let page = run_on(flags, &model.to_string()).success();
        bounds(&page, 1)[1] < bounds(&page, 0)[1]
    };
    assert!(is_upside_down("view", json!({"x": 0, "y": -200})));
    assert!(!is_upside_down("view --layout", json!({"x": 0, "y": -200})));
    assert!(!is_upside_down("view", json!({"y": -200})));
    assert!(!is_upside_down("view", json!({"x": 0, "y": -1e300})));
    assert!(!is_upside_down("view", json!({"x": 0, "y": -0.5})));
}

#[test]
fn a_layout_repeats_and_keeps_captions_apart() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..40 {
        let (vertices, edges) = (random.random_range(1..9), random.random_range(0..16));
        let mut end = || random.random_range(0..vertices);
        let model = model(vertices, (0..edges).map(|_| (end(), end())));
        let [page, again] = [(); 2].map(|()| view(&model).success());
        assert!(between(&page, "<main>", "</main>") == between(&again, "<main>", "</main>"));
        let boxes = Vec::from_iter((0..vertices + edges).map(|element| bounds(&page, element)));
        for (index, a) in boxes.iter().enumerate() {
            let is_apart =
                |b: &[f64; 4]| (0..2).any(|at| a[at + 2] < b[at] + 0.5 || b[at + 2] < a[at] + 0.5);
            assert!(boxes[..index].iter().all(is_apart), "{index} in {model}");
        }
    }
}

#[test]
fn a_walk_gives_coverage_and_steps() {
    let generated = run("view door.json --generator predefined_path(predefined_path)").success();
    let recorded = run_on(
        "view door.json --walk",
        &run("offline -o -g door.json").success(),
    );
    for page in [generated, recorded.success()] {
        assert_has(caption(&page, 0), &["visited", "×2"]);
        assert_eq!(
            [3, 4, 5].map(|element| classes(&page, element)),
            ["edge visited", "edge missed", "edge blocked"]
        );
        let coverage = between(&page, "id=\"coverage\"", "</div>");
        assert_has(
            coverage,
            &["2 of 3", "2 of 2", "1 of 1", "1 missed", "e_Oil"],
        );
        let steps = between(&page, "id=\"steps\"", "</div>")
            .split("<a ")
            .skip(1);
        let steps = Vec::from_iter(steps.map(|step| between(step, "#d", ">")));
        assert_eq!(steps.len(), 5);
        assert_eq!(
            steps[..2],
            ["0\" title=\"opened = 0\"", "2\" title=\"opened = 1\""]
        );
        assert!(!page.contains("cut off"));
    }
}

#[test]
fn a_suite_and_models_with_the_same_ids_are_covered() {
    for (file, how) in [
        ("fork.json", "--suite"),
        ("twins.json", "postman(edge_coverage(100))"),
    ] {
        let walk = run(&format!("offline -o -m {file} {how}")).success();
        let page = run_on(&format!("view {file} --walk"), &walk).success();
        assert!(
            page.contains("edge visited") && !page.contains("edge missed"),
            "{file}"
        );
        assert_eq!(page.contains("<h2>walk 2</h2>"), how == "--suite");
    }
}

#[test]
fn an_endless_walk_is_cut_off_and_an_illegal_one_refused() {
    let page = run("view door.json --generator random(never) --steps 7").success();
    assert_has(&page, &["cut off after step 7", "<i>7</i>"]);
    assert!(!page.contains("<i>8</i>"));
    let line = |id| json!({"modelName": "Door", "currentElementID": id});
    let walk = format!("{}\n{}", line("n0"), line("e3"));
    run_on("view door.json --walk", &walk).assert_fails(2, ".json:2: ");
    run("view door.json --steps 7").assert_fails(1, "--generator");
}

#[test]
fn names_stay_text() {
    let page = |text: &str| {
        let script = json!(text).to_string();
        let properties = json!({text: text, "event": text, "invariants": [text]});
        let model = json!({
            "name": text, "startElementId": text, "actions": [format!("a = {script}")],
            "vertices": [{"id": text, "name": text, "sharedState": text, "requirements": [text]}],
            "edges": [{"name": text, "sourceVertexId": text, "targetVertexId": text,
                "guard": format!("a == {script}"), "properties": properties}],
        });
        run_on("view --generator random(length(3))", &model.to_string()).success()
    };
    let markup = |page: &str| page.matches(['<', '>', '"']).count();
    let plain = markup(&page("plain"));
    for text in [
        "</script><img src=x onerror=alert(1)>",
        "]]>",
        "<!--",
        "\" onclick=\"x",
    ] {
        assert_eq!(markup(&page(text)), plain, "{text}");
    }
    assert_has(&page("&lt;"), &["<h2>&amp;lt;</h2>"]);
}

#[test]
fn the_policy_allows_only_the_pages_own_script() {
    let page = run("view door.json").success();
    let digest = BASE64_STANDARD.encode(Sha256::digest(between(&page, "<script>", "</script>")));
    let policy = between(&page, "Content-Security-Policy\" content=\"", "\"");
    assert_has(
        policy,
        &[
            "default-src 'none';",
            &format!("script-src 'sha256-{digest}';"),
        ],
    );
    let targets = page.split("href=\"").skip(1).map(|rest| &rest[..1]);
    assert_eq!(HashSet::<&str>::from_iter(targets), HashSet::from(["#"]));
}

#[test]
fn refuses_what_is_too_large() {
    view(&model(10_000, [])).assert_fails(2, "a page holds at most 10000");
    view(&model(3_001, [])).assert_fails(2, "a layout takes at most 3000");
    let ladder = (1..300).flat_map(|vertex| [(vertex - 1, vertex), (vertex, 0)]);
    view(&model(300, ladder)).assert_fails(2, "too tangled");
}

#[test]
fn writes_a_file_but_never_over_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("a.json"), folder.path().join("a.html"));
    std::fs::write(&input, model(1, []).to_string()).unwrap();
    let view = |flags, output| Run::of(command(flags).arg(&input).arg("-o").arg(output));
    view("view", &input).assert_fails(1, "one of the inputs");
    let other = folder.path().join("b.json");
    std::fs::copy(&input, &other).unwrap();
    view("view", &other).assert_fails(1, "not named .html");
    view("view --generator nonsense", &output).assert_fails(2, "nonsense");
    assert!(!output.exists());
    assert_eq!(view("view", &output).success(), "");
    assert_has(
        &std::fs::read_to_string(&output).unwrap(),
        &["<h1>a.json</h1>", "v_0"],
    );
}
