//! Sorts the hash maps and hash sets in `Debug` text, and leaves other orders alone.
//!
//! The text does not tell a `HashSet` from an `IndexSet`. The type does, where it is known.
//! Inside a user's struct it is not, but a backtrace may show which type printed the container.

use std::any::type_name;
use std::collections::BTreeSet;
use std::fmt::Debug;

use super::printers::all_hashed;
use super::tree::Node;
use super::types::{Type, Types};

/// Calls `visit` on each map and set, inner ones first, with its type and its path.
/// A path names the fields that lead to it, and is the same for all items of a collection.
pub(crate) fn for_each_container<'a>(
    node: &mut Node<'a>,
    ty: Option<Type>,
    path: &str,
    types: &Types,
    visit: &mut dyn FnMut(&mut Node<'a>, Option<Type>, &str),
) {
    let ty = ty.map(Type::printed);
    for index in 0..node.entries.len() {
        let entry = &node.entries[index];
        if entry.value.entries.is_empty() && entry.name().entries.is_empty() {
            continue;
        }
        let (key_type, value_type) = ty.map_or((None, None), |ty| types.entry(ty, node, index));
        let inner = match node.is_collection() {
            true => format!("{path}/*"),
            false => format!("{path}/{}.{index}", node.head),
        };
        let entry = &mut node.entries[index];
        if let Some(key) = &mut entry.key {
            for_each_container(key, key_type, &format!("{inner}key"), types, visit);
        }
        for_each_container(&mut entry.value, value_type, &inner, types, visit);
    }
    if node.is_keyed() {
        visit(node, ty, path);
    }
}

/// The text of a value that cannot be made again, with its hash containers sorted.
pub(crate) fn shown<T: Debug>(value: &T) -> String {
    let text = format!("{value:?}");
    let (node, uncertain) = arranged(
        &text,
        Type(type_name::<T>()),
        &Types::default(),
        &BTreeSet::new(),
    );
    if !uncertain.is_empty() && all_hashed(value) {
        return all_sorted(&text).to_string();
    }
    node.to_string()
}

/// Parses text, and sorts every map and set.
pub(crate) fn all_sorted(text: &str) -> Node<'_> {
    let mut node = Node::parse(text);
    for_each_container(&mut node, None, "", &Types::default(), &mut |node, _, _| {
        node.sort()
    });
    node
}

/// Parses text, and sorts the containers whose type is hashed or whose path is in `hashed`. Also
/// gives the paths of the unsorted containers that may or may not be hashed.
pub(crate) fn arranged<'a>(
    text: &'a str,
    ty: Type,
    types: &Types,
    hashed: &BTreeSet<String>,
) -> (Node<'a>, BTreeSet<String>) {
    let (mut node, mut uncertain) = (Node::parse(text), BTreeSet::new());
    for_each_container(&mut node, Some(ty), ty.0, types, &mut |node, ty, path| {
        if ty.is_some_and(Type::is_ordered) || node.is_sorted() {
            return;
        }
        if ty.is_some_and(Type::is_hashed) || hashed.contains(path) {
            node.sort();
        } else {
            uncertain.insert(path.to_owned());
        }
    });
    (node, uncertain)
}
