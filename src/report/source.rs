//! Writes values as Rust expressions, from their `Debug` text.

use std::fmt::Debug;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use fugato_core::__private::{Erased, short_name};

use super::tree::{Bracket, Entry, Node};
use crate::Model;

/// Names that mean the same everywhere, or that only wrap a user's type.
const STANDARD: &[&str] = &[
    "Some", "None", "Ok", "Err", "Option", "Result", "String", "Vec", "VecDeque", "Box", "Rc",
    "Arc", "BTreeMap", "BTreeSet", "HashMap", "HashSet", "PathBuf", "Var", "Duration",
];

/// A type's name without its parameters.
fn bare(name: &str) -> &str {
    name.split('<').next().unwrap_or("")
}

pub(super) fn command<C: Model>(command: &C) -> String {
    erased(Erased::of(command))
}

pub(super) fn erased(command: Erased<'_>) -> String {
    let text = format!("{:?}", command.value);
    let node = Node::parse(&text);
    let fields = node.enclose(|(index, entry)| {
        let declared =
            (command.field_types.iter()).find(|field| (field.0, field.1) == (command.kind, index));
        let declared = declared.map_or("", |field| field.2);
        let mut value = expression(&entry.value, own_type(declared));
        let boxed = ["Box", "Rc", "Arc"]
            .iter()
            .any(|pointer| last_segment(bare(declared)) == *pointer && declared.contains('<'));
        if declared.starts_with("Option<Box<") && !value.ends_with(".into())") {
            value = value
                .strip_suffix(')')
                .map_or(value.clone(), |open| format!("{open}.into())"));
        } else if boxed && declared.ends_with("<String>") {
            value = format!("String::from({}).into()", value.trim_end_matches(".into()"));
        } else if boxed && !value.ends_with(".into()") {
            value += ".into()";
        }
        field(entry, value)
    });
    qualified(node.head, Some(bare(&command.type_name))) + &fields
}

pub(super) fn state<S: Debug>(state: &S) -> String {
    let name = short_name::<S>();
    expression(&Node::parse(&format!("{state:?}")), own_type(bare(&name)))
}

pub(super) fn duration(time: Duration) -> String {
    match time.subsec_nanos() % 1_000_000 {
        0 => format!("std::time::Duration::from_millis({})", time.as_millis()),
        _ => format!("std::time::Duration::from_nanos({})", time.as_nanos()),
    }
}

/// The one type in a written type that is the user's own, if there is just one.
fn own_type(written: &str) -> Option<&str> {
    let paths = written.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    let mut own = paths.filter(|path| {
        let name = last_segment(path);
        name.starts_with(char::is_uppercase) && !STANDARD.contains(&name)
    });
    let first = own.next()?;
    own.all(|other| other == first).then_some(first)
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// `Debug` names a variant without its enum, and a struct without its path.
fn qualified(name: &str, owner: Option<&str>) -> String {
    match owner {
        Some(owner) if last_segment(owner) == name => owner.to_owned(),
        Some(owner) => format!("{owner}::{name}"),
        None => name.to_owned(),
    }
}

fn field(entry: &Entry<'_>, value: String) -> String {
    match &entry.key {
        Some(name) => format!("{name}: {value}"),
        None => value,
    }
}

/// `.into()` stands for whichever string or collection type is wanted.
fn expression(node: &Node<'_>, owner: Option<&str>) -> String {
    let head = node.head;
    if head.is_empty() && node.open != Some(Bracket::Round) {
        let items =
            node.entries.iter().map(
                |entry| match (&entry.key, expression(&entry.value, owner)) {
                    (Some(key), value) => format!("({}, {value})", expression(key, owner)),
                    (None, value) => value,
                },
            );
        return format!("[{}].into()", items.collect::<Vec<_>>().join(", "));
    }
    if let Some(literal) = literal(head) {
        return literal;
    }
    // These print as bare numbers.
    match owner.filter(|_| head.parse::<f64>().is_ok()) {
        Some(owner) if last_segment(owner).starts_with("NonZero") => {
            return format!("{head:?}.parse().unwrap()");
        }
        Some(owner) if last_segment(owner) == "Wrapping" => return format!("{owner}({head})"),
        _ => {}
    }
    let is_own = head.starts_with(char::is_uppercase) && !STANDARD.contains(&head);
    let (outer, inner) = if is_own { (owner, None) } else { (None, owner) };
    qualified(head, outer)
        + &node.enclose(|(_, entry)| field(entry, expression(&entry.value, inner)))
}

/// The literals whose `Debug` text is not Rust for them.
fn literal(word: &str) -> Option<String> {
    let duration = |(unit, nanos): (&str, f64)| {
        let nanos = word.strip_suffix(unit)?.parse::<f64>().ok()? * nanos;
        Some(format!("std::time::Duration::from_nanos({nanos:.0})"))
    };
    match word {
        "NaN" => Some("0.0 / 0.0".to_owned()),
        "inf" => Some("1.0 / 0.0".to_owned()),
        "-inf" => Some("-1.0 / 0.0".to_owned()),
        _ if word.parse::<IpAddr>().is_ok() || word.parse::<SocketAddr>().is_ok() => {
            Some(format!("{word:?}.parse().unwrap()"))
        }
        _ if word.starts_with('"') => Some(format!("{word}.into()")),
        _ => [("ns", 1.0), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)]
            .into_iter()
            .find_map(duration),
    }
}
