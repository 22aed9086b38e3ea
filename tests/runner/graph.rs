//! GraphWalker models under `Check` and quickcheck.

use fugato::graph::{Bound, Charted, Error, Graph, Located, Move, Place, Variable, Walk};
use fugato::quickcheck::{Arbitrary, Gen, QuickCheck};
use fugato::{Check, Commands, FailureKind, Model, System, Verdict, ensure};

use crate::support::assert_contains;

const SHOP: &str = r#"{"models": [
  {"name": "Shop", "startElementId": "e0", "actions": ["global.books = 0"],
   "vertices": [{"id": "home", "name": "v_Home"}, {"id": "shelf", "name": "v_Shelf"},
                {"id": "till", "name": "v_Till", "sharedState": "Till"}],
   "edges": [
    {"id": "e0", "name": "e_Enter", "targetVertexId": "home"},
    {"id": "e1", "name": "e_Browse", "sourceVertexId": "home", "targetVertexId": "shelf"},
    {"id": "e2", "name": "e_add_book", "sourceVertexId": "shelf", "targetVertexId": "shelf", "actions": ["global.books++"]},
    {"id": "e3", "sourceVertexId": "shelf", "targetVertexId": "home"},
    {"id": "e4", "name": "e_Browse", "sourceVertexId": "till", "targetVertexId": "shelf"},
    {"id": "e5", "name": "e_Queue", "sourceVertexId": "home", "targetVertexId": "till"}]},
  {"name": "Till",
   "vertices": [{"id": "till", "name": "v_Till", "sharedState": "Till"}],
   "edges": [{"id": "e0", "name": "e_Pay", "sourceVertexId": "till", "targetVertexId": "till",
              "guard": "global.books >= 2", "actions": ["global.books = 0"], "requirements": ["Payment"]}]}]}"#;

fn shop() -> Graph {
    Graph::from_json(SHOP).unwrap()
}

/// It fails at one edge.
struct Breaks(&'static str);

impl System<Move> for Breaks {
    type Output = ();

    fn apply(&mut self, step: &Move) -> Verdict {
        ensure!(step.name() != self.0);
        Ok(())
    }

    fn invariant(&self, place: &Place) -> Verdict {
        ensure!(matches!(
            place.variable("global.books"),
            Some(Variable::Number(0.0..))
        ));
        Ok(())
    }
}

const TO_PAY: [&str; 8] = [
    "e_Enter",
    "e_Browse",
    "e_add_book",
    "e_add_book",
    "#e3",
    "e_Queue",
    "2#till",
    "e_Pay",
];

#[test]
fn a_failing_walk_shrinks_to_the_shortest_that_is_legal() {
    let graph = shop();
    for seed in 0..10 {
        let check = Check::with(graph.generator()).seed(seed);
        let failure = check.try_sequential(|_| Breaks("e_Pay")).unwrap_err();
        let keep = format!("graph.written({TO_PAY:?})");
        assert_contains(
            &failure.to_string(),
            &[&keep, "jump to model Till", "global.books: 2"],
        );
    }
}

#[test]
fn a_kept_walk_fails_again_and_a_wrong_one_is_refused() {
    let graph = shop();
    let check = Check::with(graph.generator()).given([graph.written(TO_PAY).unwrap()]);
    assert_eq!(
        check
            .cases(0)
            .try_sequential(|_| Breaks("e_Pay"))
            .unwrap_err()
            .len(),
        8
    );
    let error = |words: &[&str]| {
        graph
            .written(words.iter().copied())
            .unwrap_err()
            .to_string()
    };
    assert_contains(
        &error(&["e_Enter", "e_Pay"]),
        &["move 2", "[\"e_Browse\", \"e_Queue\"]"],
    );
    assert_contains(
        &error(&["e_Enter", "e_Queue", "2#till", "e_Pay"]),
        &["(global.books = 0) is false"],
    );
}

#[test]
fn a_tour_is_a_case_that_covers_everything_and_shrinks() {
    let graph = shop();
    let tour = graph.tour("edge_coverage(100)").unwrap().commands();
    let check = Check::with(graph.generator())
        .given([tour])
        .cases(0)
        .cover_all();
    let summary = check.sequential(|_| Breaks("nothing"));
    let coverage = ["edges", "vertices", "requirements"].map(|group| summary.coverage(group));
    assert_eq!(coverage, [(7, 7), (4, 4), (1, 1)]);
    assert_eq!(
        check
            .try_sequential(|_| Breaks("e_Queue"))
            .unwrap_err()
            .len(),
        2
    );
}

#[test]
fn cover_all_names_what_no_walk_reached() {
    let check = Check::with(shop().generator().length(3..=3)).cover_all();
    let failure = check.try_sequential(|_| Breaks("nothing")).unwrap_err();
    assert_contains(
        &failure.to_string(),
        &["e_Pay (e0) of model Till", "Payment"],
    );
}

#[test]
fn a_script_error_stops_the_check() {
    let graph = Graph::from_json(&SHOP.replace("global.books++", "bokos++")).unwrap();
    let failure = Check::with(graph.generator())
        .try_property(|_| true)
        .unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Unusable);
    assert_contains(
        &failure.to_string(),
        &["edge e_add_book (e2): action `bokos++`: bokos is not defined"],
    );
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = u32)]
enum Shop {
    Enter,
    Browse,
    #[model(next_state = |total, price, _title| *total += price)]
    AddBook(#[model(args = 1..100)] u32, String),
    Queue,
    #[model(next_state = |total| *total = 0)]
    Pay,
}

impl Charted for Shop {
    fn graph() -> Result<Graph, Error> {
        Graph::from_json(SHOP)
    }
}

fn is_cheap(commands: &Commands<Bound<Shop>>) -> bool {
    let is_dear = |before: &Located<u32>| before.state >= 50;
    !(commands.steps())
        .any(|step| step.command.command() == Some(&Shop::Pay) && is_dear(&step.before))
}

#[test]
fn a_bound_enum_shrinks_its_walk_and_its_arguments() {
    for seed in 0..10 {
        let failure = Check::new().seed(seed).try_property(is_cheap).unwrap_err();
        let books = [
            r#"("e_add_book", Some(Shop::AddBook(1, "".into())))"#,
            "AddBook(49,",
        ];
        assert_contains(&failure.to_string(), &books);
        assert_eq!(failure.len(), 8);
    }
}

#[test]
fn a_bound_enum_has_tours_and_written_walks() {
    let tour = Bound::<Shop>::suite("edge_coverage(100)", 1).unwrap();
    let summary = Check::new()
        .given(tour)
        .cases(0)
        .cover_all()
        .property(|_| true);
    assert_eq!((summary.runs("AddBook"), summary.runs("Pay")), (2, 1));
    assert_eq!(
        Bound::written([("e_Enter", Some(Shop::Enter))])
            .unwrap()
            .len(),
        1
    );
    assert!(Bound::written([("e_Enter", Some(Shop::Pay))]).is_err());
}

#[test]
fn a_name_missing_on_either_side_is_an_error() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Wrong {
        Enter,
        Browse,
        AddBook,
        Queue,
        Refund,
    }
    impl Charted for Wrong {
        fn graph() -> Result<Graph, Error> {
            Graph::from_json(SHOP)
        }
    }
    let failure = Check::<Bound<Wrong>>::new()
        .try_property(|_| true)
        .unwrap_err();
    let parts = [
        "model Till: edge e_Pay (e0) has no variant",
        "variant Refund has no edge",
    ];
    assert_contains(&failure.to_string(), &parts);
}

#[test]
fn walks_are_quickcheck_arguments() {
    fn begins_at_the_door(walk: Walk<Shop>) -> bool {
        walk[0].name() == "e_Enter"
    }
    QuickCheck::new().quickcheck(begins_at_the_door as fn(_) -> _);

    let pays = |walk: &Walk<Shop>| walk.iter().any(|step| step.name() == "e_Pay");
    let mut walks = std::iter::repeat_with(|| Walk::<Shop>::arbitrary(&mut Gen::new(100)));
    let mut walk = walks.find(pays).unwrap();
    while let Some(shorter) = walk.shrink().find(pays) {
        walk = shorter;
    }
    assert_eq!(walk.len(), 8);
}
