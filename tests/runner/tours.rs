//! Checking a graph: given cases, landmarks and reports.

use fugato::{Check, Commands, Concurrent, FailureKind, Fault, System, Verdict, ensure};

use crate::support::graph::Rule::{Free, Pay};
use crate::support::graph::{Go, LOOKS, Place, kinds, random_graph};
use crate::support::{assert_contains, seeded};

fn site() -> Place {
    Place::new([
        (0, 1, "open", Free),
        (0, 2, "help", Free),
        (1, 1, "pay", Pay),
        (1, 0, "back", Free),
        (1, 0, "", Free),
        (2, 0, "back", Free),
        (2, 0, "", Free),
    ])
}

fn tours(tours: &[&[usize]]) -> Check<Go> {
    let generator = site().generator();
    let follow = |kinds: &&[usize]| generator.following(kinds.to_vec(), 1).unwrap();
    Check::with(generator.clone())
        .given(tours.iter().map(follow))
        .seed(1)
        .cases(0)
}

/// Fails on one edge.
#[derive(Clone)]
struct Site(Option<usize>);

impl System<Go> for Site {
    type Output = ();

    fn apply(&mut self, go: &Go) -> Verdict {
        ensure!(self.0 != Some(go.edge));
        Ok(())
    }
}

impl Concurrent<Go> for Site {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[test]
fn given_cases_run_first_and_are_counted() {
    let mut seen = Vec::new();
    let check = tours(&[&[0, 3], &[1]]).cases(2);
    let summary = check.property(|walk| seen.push(kinds(walk)));
    assert_eq!(seen[..2], [vec![0, 3], vec![1]]);
    assert_eq!((seen.len(), summary.cases()), (4, 4));
}

#[test]
fn a_given_case_that_fails_is_shrunk_and_kept_in_the_models_words() {
    let check = tours(&[&[1, 5], &[1, 6, 0, 3, 0, 2, 4]]);
    let failure = check.try_sequential(|_| Site(Some(2))).unwrap_err();
    let report = [
        "failed on given case 2; shrunk from 7 commands to 2",
        "keep:    walk([0, 2]).sequential(set_up);",
    ];
    assert_contains(&failure.to_string(), &report);
    assert_eq!(failure.summary().coverage("edges"), (2, 5));
}

#[test]
fn a_concurrent_check_runs_a_given_case_as_it_is() {
    let check = tours(&[&[1, 6, 0, 2, 4]]);
    let summary = check.concurrent(|_| Site(None));
    assert_eq!((summary.commands(), summary.overlaps()), (5, 0));
    let failure = check.try_concurrent(|_| Site(Some(2))).unwrap_err();
    assert_eq!(kinds(failure.commands().unwrap()), [0, 2]);
}

#[test]
fn given_cases_alone_can_test_too_little() {
    let gap = |check: Check<Go>| {
        let verdict = |walk: &Commands<Go>| -> Verdict {
            match kinds(walk)[..] {
                [1] => Err(Fault::inconclusive("no network")),
                _ => Ok(()),
            }
        };
        let failure = check.try_property(verdict).unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Coverage);
        failure.to_string()
    };
    assert_contains(&gap(tours(&[&[]])), &["no command ran"]);
    let long = tours(&[&[0]]).cover("long", 0.5, |walk| walk.len() > 1);
    assert_contains(&gap(long), &["0.0% of cases are \"long\""]);
    let missed = "it missed 2 of 5 edges (help, back), 1 of 3 vertices (v2)";
    assert_contains(&gap(tours(&[&[0, 2, 3]]).cover_all()), &[missed]);
    for cases in [0, 5] {
        let report = gap(tours(&[&[0], &[1]]).cases(cases));
        assert_contains(&report, &["in given case 2", "inconclusive", "no network"]);
    }
}

#[test]
fn landmarks_replace_the_rule_that_every_kind_runs() {
    let check = tours(&[&[0, 2, 3, 1, 5]]).cover_all();
    let summary = check.sequential(|_| Site(None));
    assert_eq!((summary.runs(""), summary.runs("back")), (0, 2));
}

#[test]
fn a_summary_merges_names_and_shows_coverage() {
    let summary = tours(&[&[0, 3, 0, 4, 0, 4]]).sequential(|_| Site(None));
    assert_eq!(summary.coverage("vertices"), (2, 3));
    assert_eq!(summary.coverage("moons"), (0, 0));
    assert_eq!(
        Vec::from_iter(summary.missed("edges")),
        ["help", "pay", "back"]
    );
    let table = "\
1 case passed, with 6 commands

command         runs   share   rejected
back               1   16.7%          0
help               0    0.0%          0
open               3   50.0%          0
pay                0    0.0%          0
(unnamed)          2   33.3%          0

group        covered   total      share  missed
edges              2       5      40.0%  help, pay, back
vertices           2       3      66.7%  v2";
    assert_eq!(summary.to_string(), table);
}

#[test]
fn a_large_graph_is_read_once_and_its_table_is_short() {
    let graph = random_graph(&mut seeded(1), 40_000);
    let check = Check::with(graph.generator().length(10..=10))
        .seed(1)
        .cases(100);
    let failure = check
        .cover_all()
        .try_sequential(|_| Site(None))
        .unwrap_err();
    assert!(LOOKS.get() < 3 * graph.edges.len() as u64);
    assert_eq!(failure.summary().kinds().count(), graph.edges.len());
    let report = failure.to_string();
    assert_contains(&report, &[" more, of which ", "never ran …", " more)"]);
    assert!(report.len() < 4000, "{report}");
}

#[cfg(feature = "serde")]
#[test]
fn the_failure_of_a_given_case_is_saved() {
    use crate::support::counter::Op;

    let folder = tempfile::tempdir().unwrap();
    let check = Check::<Op>::new().regressions(folder.path().join("ops.json"));
    let tour = fugato::Generator::new().following([0; 5], 1).unwrap();
    let short = |ops: &Commands<Op>| ops.len() < 2;
    let first = check.clone().given([tour]).cases(0).try_property(short);
    assert_contains(
        &first.unwrap_err().to_string(),
        &["given case 1", "is saved"],
    );
    let again = check.cases(0).try_property(short).unwrap_err();
    assert_contains(&again.to_string(), &["on sequence 1 of"]);
    assert_eq!(again.len(), 2);
}
