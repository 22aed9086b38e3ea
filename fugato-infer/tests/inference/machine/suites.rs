use std::collections::BTreeSet;

use fugato_infer::{Inferred, Test};

use super::referee::Referee;
use super::{model, random_log};

fn words(test: &Test) -> String {
    Vec::from_iter(test.events()).join(" ")
}

#[test]
fn random_tests_follow_the_probabilities() {
    let model = model(["a b", "a b", "a b", "a c"]);
    let tests = Vec::from_iter(model.random(1).take(2000).map(|test| words(&test)));
    assert!((1420..1580).contains(&tests.iter().filter(|test| *test == "a b").count()));
    assert!(
        model
            .random(1)
            .take(50)
            .map(|it| words(&it))
            .eq(tests.into_iter().take(50))
    );
}

#[test]
fn a_tour_is_whole_traces_that_take_every_edge() {
    for log in (0..100).map(random_log) {
        let model = Inferred::new(&log).unwrap();
        let (document, tour) = (model.to_document(), model.tour().unwrap());
        let tests = tour.iter().cloned().chain(model.random(1).take(5));
        tests.for_each(|test| assert!(Referee::new(&document).accepts(test.events())));
        let edges = tour.iter().flat_map(|test| model.path(test.events()));
        assert_eq!(
            BTreeSet::from_iter(edges.map(|it| it.index())).len(),
            model.edge_count()
        );
    }
}

#[test]
fn predictions_are_all_the_new_traces_shortest_first() {
    let mut count = 0;
    for log in (0..100)
        .map(random_log)
        .filter(|log| log.event_types().len() < 6)
    {
        let model = Inferred::new(&log).unwrap();
        let document = model.to_document();
        let seen = Vec::from_iter(log.traces().map(|it| Vec::from_iter(it.map(|step| step.0))));
        let (mut level, mut expected, referee) =
            (vec![Vec::new()], Vec::new(), Referee::new(&document));
        for _ in 0..5 {
            let longer = |it: &Vec<_>| {
                Vec::from_iter(
                    log.event_types()
                        .iter()
                        .map(|next| [it, &[next.as_str()][..]].concat()),
                )
            };
            level = level.iter().flat_map(longer).collect();
            let new = level
                .iter()
                .filter(|it| referee.accepts(it.iter().copied()) && !seen.contains(it));
            expected.extend(new.map(|it| it.join(" ")));
        }
        let predicted = model.predicted().take_while(|test| test.steps().len() <= 5);
        let mut predicted = Vec::from_iter(predicted.map(|test| words(&test)));
        assert!(predicted.is_sorted_by_key(String::len));
        predicted.sort_by_key(|test| (test.len(), test.clone()));
        assert_eq!(predicted, expected);
        count += expected.len();
    }
    assert!(count > 500, "{count}");
}

#[test]
fn predictions_end_when_there_is_no_loop() {
    let model = model(["a b", "a c", "b c", "b"]);
    assert_eq!(
        Vec::from_iter(model.predicted().map(|test| words(&test))),
        ["a b c"]
    );
}
