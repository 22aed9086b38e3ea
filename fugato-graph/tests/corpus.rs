//! GraphWalker's own files, against the expected results that come with them.

mod support;

use std::path::PathBuf;

use fugato_graph::{Document, Error, Graph, Options, check};
use support::{ALL, referee, walk};

fn path(file: &str) -> PathBuf {
    [
        env!("CARGO_MANIFEST_DIR"),
        "../../shared/corpus/graphwalker",
        file,
    ]
    .iter()
    .collect()
}

/// Each file's name, status, reachable edges and fewest edges.
fn expected() -> Vec<(String, String, usize, Option<usize>)> {
    let table = std::fs::read_to_string(path("expected.tsv")).unwrap();
    let rows = table
        .lines()
        .skip(1)
        .map(|line| Vec::from_iter(line.split('\t')));
    rows.map(|row| {
        (
            row[0].into(),
            row[5].into(),
            row[6].parse().unwrap(),
            row[7].parse().ok(),
        )
    })
    .collect()
}

#[test]
#[ignore = "needs the shared corpus"]
fn each_file_has_its_status() {
    for (file, status, ..) in expected() {
        let found = match Graph::load(path(&file)) {
            Err(_) => "load_error",
            Ok(graph) => match graph
                .walker(2)
                .and_then(|mut steps| steps.try_for_each(|it| it.map(drop)))
            {
                Ok(()) => "valid",
                Err(Error::Script(_)) => "run_error",
                Err(Error::OutOfReach(_)) => "uncoverable",
                Err(other) => panic!("{other}"),
            },
        };
        assert_eq!(found, status, "{file}");
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn each_valid_file_is_covered_in_the_fewest_edges() {
    let valid = Vec::from_iter(expected().into_iter().filter(|row| row.1 == "valid"));
    assert_eq!(valid.len(), 19);
    for (file, _, reachable, fewest) in valid {
        let document = Document::read(path(&file)).unwrap();
        let graph = support::with(&document, &format!("postman({ALL})"));
        let steps = Vec::from_iter(graph.walker(1).unwrap().map(Result::unwrap));
        assert_eq!(
            Some(steps.iter().filter(|it| it.is_edge()).count()),
            fewest,
            "{file}"
        );
        assert_eq!(referee::replay(&document, steps).len(), reachable, "{file}");
        assert_eq!(Some(graph.tour(ALL).unwrap().edges()), fewest, "{file}");
        for seed in 0..if reachable < 100 { 101 } else { 1 } {
            walk(&document, &format!("quick_random({ALL})"), seed).unwrap();
        }
        assert_eq!(check(&[document], &Options::default()), [""; 0], "{file}");
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn a_bare_model_takes_its_dead_end_last() {
    let document = Document::read(path("bare_model.json")).unwrap();
    for generator in ["random", "quick_random", "postman"] {
        let steps = walk(&document, &format!("{generator}({ALL})"), 1).unwrap();
        assert_eq!(
            (&*steps[0], &*steps[steps.len() - 2]),
            ("v_OwnerInformation", "e_FindOwners")
        );
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn two_branches_take_two_walks() {
    let suite = Graph::load(path("json/DualPathModel.json"))
        .unwrap()
        .suite(ALL)
        .unwrap();
    assert_eq!(
        Vec::from_iter(suite.iter().map(|route| route.edges())),
        [3, 3]
    );
}
