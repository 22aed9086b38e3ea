//! The language of GraphML labels.

use fugato_graph::document::{Edge, Model, Weight};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::graphml::{edge, file, node, read};

const BLANKS: [&str; 6] = [
    " ",
    "\n",
    "\t\u{a0}",
    " /* [a; */ ",
    " // it's; ]\n",
    "\r\n ",
];
const NAMES: [&str; 7] = ["e_A", "a.b", "a;b", "$1", "größe", "BLOCKED_x", "weights"];
const GUARDS: [&str; 5] = [
    "a[b[0]] < 1",
    "s == ']'",
    "n > 0;",
    "a &&\nb /* ] */",
    "/\\]/.test(s)",
];
const ACTIONS: [&str; 5] = [
    "a=1; b=a/2;",
    "s = \"BLOCKED; [\";",
    "f = () => { g(); };",
    "a=1; // one\nb=2;",
    "weight = 'http://x';",
];
const TAGS: [&[&str]; 3] = [
    &["R1"],
    &["UC01 2.2", "a/b", "x[1]"],
    &["é", "weight limit"],
];

fn on_edge(label: &str) -> Result<Edge, String> {
    Ok(read(&file("", &[node("a", ""), edge("a", "a", label)]))?
        .edges
        .remove(0))
}

fn on_vertex(label: &str) -> Result<Model, String> {
    read(&file("", &[node("a", label)]))
}

fn maybe<T: Copy>(random: &mut Xoshiro256PlusPlus, choices: &[T]) -> Option<T> {
    let choice = choices.choose(random).copied();
    if random.random() { choice } else { None }
}

/// Joins the parts in any order. A name comes first if it could pass for the end of the
/// actions or of a tag.
fn write(random: &mut Xoshiro256PlusPlus, name: Option<&str>, parts: &[Option<String>]) -> String {
    let mut parts = Vec::from_iter(parts.iter().flatten().map(String::as_str));
    parts.shuffle(random);
    if let Some(name) = name {
        let place = random.random_range(0..=parts.len());
        let is_unclear = name.contains(';') || place > 0 && parts[place - 1].starts_with("REQTAG");
        parts.insert(if is_unclear { 0 } else { place }, name);
    }
    let spaced = parts
        .iter()
        .flat_map(|part| [part, *BLANKS.choose(random).unwrap()]);
    spaced.collect()
}

#[test]
fn parts_are_read_back_in_any_order() {
    for seed in 0..2000 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let (name, guard) = (maybe(random, &NAMES), maybe(random, &GUARDS));
        let (actions, tags) = (maybe(random, &ACTIONS), maybe(random, &TAGS));
        let weight = maybe(
            random,
            &[("0.25", Weight::Chance(0.25)), ("never", Weight::Never)],
        );
        let (dependency, shared) = (maybe(random, &[65, 100]), maybe(random, &NAMES[..2]));
        let blocked = maybe(random, &["BLOCKED"]).map(String::from);
        let (sign, comma) = [(":", ", "), (" = ", " ,\n")][random.random_range(0..2)];
        let reqtag = tags.map(|tags| format!("REQTAG{sign}{}", tags.join(comma)));

        let parts = [
            guard.map(|it| format!("[{it}]")),
            actions.map(|it| format!("/{it}")),
            weight.map(|it| format!("Weight ={}", it.0)),
            dependency.map(|it| format!("dependency= {it}")),
            reqtag.clone(),
            blocked.clone(),
        ];
        let text = write(random, name, &parts);
        let edge = on_edge(&text).unwrap();
        assert_eq!(edge.guard, guard.unwrap_or_default(), "{text}");
        assert_eq!(edge.label.actions, actions.as_slice(), "{text}");
        assert_eq!(edge.weight, weight.unwrap_or_default().1, "{text}");
        assert_eq!(edge.dependency, dependency.unwrap_or_default(), "{text}");

        let parts = [
            actions.map(|it| format!("INIT: {it}")),
            shared.map(|it| format!("SHARED :{it}")),
            reqtag,
            blocked.clone(),
        ];
        let other = write(random, name, &parts);
        let model = on_vertex(&other).unwrap();
        assert_eq!(model.actions, actions.as_slice(), "{other}");
        assert_eq!(model.vertices[0].shared_state, shared.unwrap_or_default());

        for (label, text) in [(&edge.label, text), (&model.vertices[0].label, other)] {
            assert_eq!(label.name, name.unwrap_or_default(), "{text}");
            assert_eq!(label.requirements, tags.unwrap_or_default(), "{text}");
            assert_eq!(label.properties.contains_key("blocked"), blocked.is_some());
        }
    }
}

#[test]
fn any_text_is_read_or_blamed_at_a_place() {
    let pieces = "[|]|/|*|;|\\|'|\"|`|\n| |é|𝒳|,|:|=|.|1|a|INIT|SHARED|REQTAG|BLOCKED|weight";
    let pieces = Vec::from_iter(pieces.split('|'));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..10_000 {
        let text = String::from_iter(
            (0..random.random_range(0..9)).map(|_| *pieces.choose(&mut random).unwrap()),
        );
        for error in [on_edge(&text).err(), on_vertex(&text).err()]
            .into_iter()
            .flatten()
        {
            assert!(error.contains(", column "), "{text}: {error}");
        }
    }
}

#[test]
fn mistakes_have_a_column_and_a_cause() {
    let edges = [
        ("1st", "1: a name cannot begin with a digit"),
        ("e-x", "2: '-' cannot be in a name"),
        ("e [a[0]", "4: the guard has no closing `]`"),
        ("e / a++", "4: actions must end with `;`"),
        ("[a] [b]", "5: a second guard"),
        ("e /* a", "3: the comment has no closing"),
        ("SHARED:a", "1: an edge takes no SHARED"),
        ("weight=0,3", "8: a weight must be a number"),
        ("weight=inf", "8: a weight must be a number"),
        ("dependency=101", "12: a dependency must be"),
        ("REQTAG a", "8: expected `:` after REQTAG"),
        ("REQTAG: ,", "10: REQTAG needs a requirement"),
    ];
    let vertices = [
        ("v / a++;", "3: a vertex takes no `/`"),
        ("SHARED: BLOCKED", "9: SHARED needs the name"),
    ];
    let edges = edges.map(|(label, cause)| (on_edge(label).unwrap_err(), cause));
    let vertices = vertices.map(|(label, cause)| (on_vertex(label).unwrap_err(), cause));
    for (error, cause) in edges.into_iter().chain(vertices) {
        assert!(
            error.contains(&format!("line 1, column {cause}")),
            "{error}"
        );
    }
}
