//! Concurrent failures as pages. Barriers force the overlaps, so load cannot change them.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use fugato::{Check, Concurrent, Failure, Model, Step, System, Verdict, ensure};

use crate::support::assert_contains;

#[derive(Clone, Debug, Model)]
#[model(state = ())]
enum Call {
    Echo(String),
    /// Waits for the other branch.
    Meet,
    /// Meets the other branch twice, and gives a wrong output.
    Linger,
    Hang,
}

struct Room {
    barrier: Arc<Barrier>,
    /// Outside a branch there is nobody to wait for.
    is_client: bool,
}

impl System<Call> for Room {
    type Output = String;

    fn apply(&mut self, call: &Call) -> Verdict<String> {
        match call {
            Call::Echo(text) => return Ok(text.clone()),
            _ if !self.is_client => {}
            Call::Meet => _ = self.barrier.wait(),
            Call::Linger => _ = [self.barrier.wait(), self.barrier.wait()],
            Call::Hang => std::thread::sleep(Duration::from_secs(60)),
        }
        Ok(String::new())
    }

    fn postcondition(step: &Step<Call>, _: &String) -> Verdict {
        ensure!(!matches!(step.command, Call::Linger), "<b>late</b>");
        Ok(())
    }
}

impl Concurrent<Call> for Room {
    fn client(&self) -> Self {
        Self {
            barrier: Arc::clone(&self.barrier),
            is_client: true,
        }
    }
}

fn echo(text: &str) -> Call {
    Call::Echo(text.into())
}

fn race(text: &str) -> Check<Call> {
    let branches = [vec![Call::Linger], vec![Call::Meet, echo(text), Call::Meet]];
    Check::new().replay_concurrent([echo("before")], branches, [echo("after")])
}

fn fail(check: Check<Call>) -> Failure<Call> {
    let set_up = |(): &()| Room {
        barrier: Arc::new(Barrier::new(2)),
        is_client: false,
    };
    check.try_concurrent(set_up).unwrap_err()
}

/// The line of the page that shows a call.
fn call(page: &str, number: usize) -> &str {
    let mark = format!("<b>{number}</b>");
    page.lines().find(|line| line.contains(&mark)).unwrap()
}

fn columns(page: &str, number: usize) -> (u32, u32) {
    let (_, place) = call(page, number).split_once("grid-column:").unwrap();
    let mut numbers = place.split(['/', '"']).map(|it| it.parse().unwrap());
    (numbers.next().unwrap(), numbers.next().unwrap())
}

#[test]
fn bars_overlap_as_the_calls_did() {
    let page = fail(race("within")).timeline_html().unwrap();
    let [long, first, within, last] = [2, 3, 4, 5].map(|number| columns(&page, number));
    assert!(long.0 < within.0 && within.1 < long.1, "{page}");
    assert!(first.1 <= within.0 && within.1 <= last.0, "{page}");
    assert_contains(call(&page, 2), &["blamed", "grid-row:1", "Linger", "✗"]);
    assert_contains(call(&page, 4), &["done", "grid-row:2", "→ \"within\""]);
    let order = [
        "Prefix",
        "before",
        "Branches",
        "Suffix",
        "after\"",
        "output of 2",
        "repeat:",
    ];
    let (_, body) = page.split_once("</style>").unwrap();
    assert!(order.map(|it| body.find(it).unwrap()).is_sorted());
}

#[test]
fn values_stay_text() {
    let page = fail(race("<img src=x>&lt;<!--").name("</title><script>"))
        .timeline_html()
        .unwrap();
    assert_contains(&page, &["&lt;img src=x>&amp;lt;&lt;!--", "&lt;b>late"]);
    for markup in ["<img", "<!--", "<script", "<b>late"] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn calls_that_hang_or_never_begin_are_shown() {
    let branches = [
        vec![Call::Meet, Call::Hang, echo("never")],
        vec![Call::Meet],
    ];
    let check = Check::new().replay_concurrent([], branches, []);
    let failure = fail(check.timeout(Duration::from_secs(2)));
    let page = failure.timeline_html().unwrap();
    assert_contains(call(&page, 2), &["has not returned"]);
    assert_contains(call(&page, 3), &["did not run"]);
    assert!(columns(&page, 2).1 <= columns(&page, 3).0);
}

#[test]
fn a_check_saves_the_page_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/race.html");
    let report = fail(race("").timeline(&path)).to_string();
    assert_contains(&report, &[&format!("saved in {}.", path.display())]);
    assert_contains(
        &std::fs::read_to_string(&path).unwrap(),
        &["Linger", "repeat:"],
    );
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);

    let report = fail(race("").timeline(folder.path())).to_string();
    assert_contains(&report, &["could not be saved", "not a plain file", "✗"]);
}

#[test]
fn a_failure_outside_branches_has_no_page() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("race.html");
    let failure = fail(Check::new().replay([Call::Linger]).timeline(&path));
    assert_contains(&failure.to_string(), &["late"]);
    assert!(failure.timeline_html().is_none() && !path.exists());
}
