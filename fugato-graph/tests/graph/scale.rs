//! Models with too many states, or too many elements, for a search to look at all of them.

use crate::support::generated::{document, graph, plain};
use crate::support::{ALL, model, one, referee, walk};
use fugato_graph::document::Model;
use fugato_graph::{Document, Options, check};

fn model_of(name: &str, lines: &[String]) -> Model {
    model(name, &Vec::from_iter(lines.iter().map(String::as_str)))
}

/// Wizards on one hub. Each needs the one before, and an edge at home needs them all.
fn wizards(count: usize) -> Document {
    let flags = Vec::from_iter((0..count).map(|at| format!("global.f{at}")));
    let reset = format!("/ {} = false", flags.join(" = false; "));
    let mut home = ["-> home e_Start", "home = Hub"].map(String::from).to_vec();
    home.push(format!("home -> home e_Reset {reset}"));
    home.push(format!("home -> home e_Prize [{}]", flags.join(" && ")));
    home.push(reset);
    let mut models = vec![model_of("Home", &home)];
    for (at, flag) in flags.iter().enumerate() {
        let earlier = flags[..at].last().map_or("true", String::as_str);
        let lines = [
            "/ a = false; n = 0",
            "hub = Hub",
            &format!("hub -> form e_Enter [{earlier}]"),
            "form -> hub e_Leave",
            "form -> form e_Toggle / a = !a",
            "form -> form e_Add [n < 4] / n++",
            &format!("form -> hub e_Done [a && n == 4] / {flag} = true; n = 0"),
        ];
        models.push(model(&format!("Wizard{at}"), &lines));
    }
    document(models)
}

#[test]
fn a_guard_on_many_distant_flags_is_opened() {
    let wizards = wizards(10);
    let findings = check(std::slice::from_ref(&wizards), &Options::default());
    assert_eq!(findings, [""; 0]);
    walk(&wizards, "a_star(reached_edge(e_Prize))", 0).unwrap();
    walk(&wizards, "random(edge_coverage(100))", 0).unwrap();
}

#[test]
fn counters_that_are_far_apart_are_brought_together() {
    let mail = one(&[
        "/ sent = 2000; read = 0",
        "a -> a e_Send / sent++",
        "a -> a e_Read / read++",
        "a -> b e_Done [read == sent]",
    ]);
    walk(&mail, "quick_random(reached_edge(e_Done))", 0).unwrap();
}

#[test]
fn a_long_chain_of_loops_is_walked_in_linear_time() {
    let length = 30_000;
    let ends = (0..length).flat_map(|at| [(at, at + 1), (at, at)]);
    let chain = document(vec![plain(length + 1, ends)]);
    let chain = graph(&chain.with_generator("random(edge_coverage(100))"));
    let steps = chain.walker(0).unwrap().map(Result::unwrap);
    assert!(steps.count() > 4 * length);
}

#[test]
fn a_suite_of_many_walks_is_repaired_where_guards_refuse_it() {
    let mut lines = vec![
        "/ key = false".to_owned(),
        "a -> b e_Key / key = true".into(),
    ];
    lines.push("a -> b e_Skip".into());
    lines.extend((0..2000).map(|at| format!("b -> c e_Exit{at} [key || {at} % 2 == 0]")));
    let fan = document(vec![model_of("Fan", &lines)]);
    let suite = graph(&fan).suite(ALL).unwrap();
    assert!(suite.len() <= 2001, "{}", suite.len());
    for route in &suite {
        referee::replay(&fan, route.steps());
    }
}

#[test]
fn hundreds_of_models_can_share_a_state() {
    let lines = [
        "/ key = false",
        "hub = Hub",
        "hub -> a e_In",
        "a -> hub e_Out [key]",
        "a -> a e_Key / key = true",
    ];
    let hub = document(Vec::from_iter(
        (0..300).map(|at| model(&format!("M{at}"), &lines)),
    ));
    walk(&hub, "quick_random(edge_coverage(100))", 0).unwrap();
}

#[test]
fn two_jumps_lead_to_a_twin_in_the_same_model() {
    let twins = document(vec![
        model("A", &["a = S", "b = S", "b -> b e_Far"]),
        model("B", &["c = S"]),
    ]);
    walk(&twins, "quick_random(edge_coverage(100))", 0).unwrap();
}
