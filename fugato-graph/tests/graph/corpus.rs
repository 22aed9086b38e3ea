//! GraphWalker's own files, against the expected results that come with them.

use std::path::PathBuf;

use crate::support::{ALL, referee, walk};
use fugato_graph::{Document, Error, Graph, Options, check};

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
                // GraphWalker reads generators with the file.
                Err(Error::Generator(_)) => "load_error",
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
        let graph = crate::support::with(&document, &format!("postman({ALL})"));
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

fn graphml(name: &str) -> Result<Document, Error> {
    Document::read(path(&format!("graphml/{name}.graphml")))
}

#[test]
#[ignore = "needs the shared corpus"]
fn corpus_graphml_files_tour_or_say_why_not() {
    let files = [
        ("Crash", Ok(2)),
        ("EFSM_with_REQTAGS", Ok(40)),
        ("FunctionAsAction", Ok(2)),
        ("Guards", Err("isEthernetConnected is not defined")),
        ("Login", Ok(9)),
        ("Login_init", Ok(9)),
        ("PetClinicSharedState", Ok(7)),
        ("ShoppingCart", Ok(16)),
        ("UC01", Ok(17)),
        ("badVertexName", Err(":55:11: node n2: label `1_badName`")),
        ("blockedBranch1", Err("edge e3: it is unreachable")),
        ("blockedVertex1", Ok(2)),
        ("dependency_with_action", Ok(1)),
        ("groups_and_properties", Ok(2)),
        ("modelWithNoStartVertex", Ok(5)),
        ("weight", Ok(1)),
    ];
    for (name, expected) in files {
        let edges = graphml(name).and_then(|document| {
            let graph = Graph::new(std::slice::from_ref(&document), &Options::default())?;
            let tour = graph.tour(ALL)?;
            referee::replay(&document, tour.walker()?.map(Result::unwrap));
            Ok(tour.edges())
        });
        match expected {
            Ok(expected) => assert_eq!(edges, Ok(expected), "{name}"),
            Err(cause) => crate::support::assert_has(&edges.unwrap_err().to_string(), &[cause]),
        }
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn corpus_graphml_files_have_the_edges_of_their_json_twins() {
    let edges = |document: Document| {
        let model = &document.models[0];
        let name = |id: &str| {
            let vertex = model.vertices.iter().find(|it| it.label.id == id);
            vertex.map_or("", |it| &it.label.name)
        };
        let lines = model.edges.iter().map(|edge| {
            let (ends, label) = ([name(&edge.source), name(&edge.target)], &edge.label);
            format!(
                "{ends:?}{}[{}]{}",
                label.name,
                edge.guard,
                label.actions.concat()
            )
            .replace(' ', "")
        });
        std::collections::BTreeSet::from_iter(lines)
    };
    for name in ["Login", "UC01"] {
        let twin = Document::read(path(&format!("json/{name}.json"))).unwrap();
        assert_eq!(edges(graphml(name).unwrap()), edges(twin));
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn corpus_graphml_files_join_at_shared_states() {
    let generator = format!("random({ALL})");
    let both = ["Login", "Crash"].map(|name| graphml(name).unwrap().with_generator(&generator));
    let graph = Graph::new(&both, &Options::default()).unwrap();
    for seed in 0..20 {
        let steps = graph.walker(seed).unwrap().map(Result::unwrap);
        let edges = steps.filter(|it| it.is_edge()).map(|it| it.index());
        assert_eq!(std::collections::BTreeSet::from_iter(edges).len(), 11);
    }
}
