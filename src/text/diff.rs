//! What changed between two values, in few words.

use std::collections::HashSet;

use super::tree::{Bracket, Entry, Node};

/// A changed value up to this long is shown whole.
const MAX_SHOWN_WHOLE: usize = 32;

/// Such as `total: 3, items: {+4: "d", -7}`. Empty if nothing changed.
pub(crate) fn changes(old: &Node<'_>, new: &Node<'_>) -> String {
    let mut found = Vec::new();
    collect("", old, new, &mut found);
    found.join(", ")
}

fn collect(path: &str, old: &Node<'_>, new: &Node<'_>, found: &mut Vec<String>) {
    if old == new {
        return;
    }
    let mut note = |text: String| {
        found.push(if path.is_empty() {
            text
        } else {
            format!("{path}: {text}")
        })
    };
    let alike = old.head == new.head && old.open == new.open;
    let same_names = || old.keys().eq(new.keys());
    let is_struct =
        alike && new.open == Some(Bracket::Curly) && !new.head.is_empty() && same_names();
    // The outermost struct is always taken apart: its name says nothing new.
    if !(is_struct && path.is_empty()) && new.fits(MAX_SHOWN_WHOLE) {
        return note(new.to_string());
    }
    match new.open.filter(|_| alike) {
        Some(Bracket::Curly) if new.is_keyed() => note(map_changes(old, new)),
        Some(Bracket::Square) => note(list_changes(&old.entries, &new.entries)),
        Some(_) if same_names() => {
            for (index, (old, new_entry)) in old.entries.iter().zip(&new.entries).enumerate() {
                let name = old
                    .key
                    .as_ref()
                    .map_or_else(|| index.to_string(), Node::to_string);
                let path = match path {
                    _ if new.entries.len() == 1 && old.key.is_none() => path.to_owned(),
                    "" => name,
                    _ => format!("{path}.{name}"),
                };
                collect(&path, &old.value, &new_entry.value, found);
            }
        }
        None if old.open.is_none() && new.open.is_none() => note(word_change(old.head, new.head)),
        _ => note(new.to_string()),
    }
}

/// For a long word or string, the part from where it first differs.
fn word_change(old: &str, new: &str) -> String {
    let same = old
        .chars()
        .zip(new.chars())
        .take_while(|(a, b)| a == b)
        .count();
    if same <= MAX_SHOWN_WHOLE {
        return new.to_owned();
    }
    format!(
        "(from character {same}) …{}",
        String::from_iter(new.chars().skip(same))
    )
}

/// Entries of a map or set that came, went or changed, and a change in their order.
fn map_changes(old: &Node<'_>, new: &Node<'_>) -> String {
    let mut parts = changed_entries(&by_name(old), &by_name(new));
    if !(old.is_sorted() && new.is_sorted()) {
        parts.extend(reordered(old, new));
    }
    format!("{{{}, ..}}", parts.join(", "))
}

fn by_name<'a, 'b>(node: &'a Node<'b>) -> Vec<&'a Entry<'b>> {
    let mut entries = Vec::from_iter(&node.entries);
    entries.sort_by(|a, b| a.name().order(b.name()));
    entries
}

/// The new order from where it first changes. Entries that go, and a new one at the
/// end, change no order.
fn reordered(old: &Node<'_>, new: &Node<'_>) -> Option<String> {
    let [mut old, new] =
        [old, new].map(|node| Vec::from_iter(node.entries.iter().map(|it| it.name().to_string())));
    let staying = HashSet::<&String>::from_iter(&new);
    old.retain(|name| staying.contains(name));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    if start == old.len() && new.len() <= start + 1 {
        return None;
    }
    Some(format!("order from {start}: [{}]", new[start..].join(", ")))
}

/// Both lists are sorted by name.
fn changed_entries(mut old: &[&Entry<'_>], mut new: &[&Entry<'_>]) -> Vec<String> {
    let mut parts = Vec::new();
    loop {
        let order = match (old.first(), new.first()) {
            (Some(a), Some(b)) => a.name().order(b.name()),
            (None, None) => return parts,
            (a, b) => a.is_none().cmp(&b.is_none()),
        };
        if order.is_lt() {
            parts.push(format!("-{}", old[0].name()));
        } else if order.is_gt() {
            parts.push(format!("+{}", new[0]));
        } else if old[0] != new[0] {
            let name = new[0].name().to_string();
            collect(&name, &old[0].value, &new[0].value, &mut parts);
        }
        old = &old[usize::from(order.is_le())..];
        new = &new[usize::from(order.is_ge())..];
    }
}

/// The part of a list that changed, without the start and end that both versions share.
fn list_changes(old: &[Entry<'_>], new: &[Entry<'_>]) -> String {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = (old.iter().rev().zip(new.iter().rev()))
        .take_while(|(a, b)| a == b)
        .count();
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
    let mut parts = Vec::new();
    if old.len() == new.len() {
        for (index, (old, new)) in (start..).zip(old.iter().zip(new)) {
            collect(&format!("at {index}"), &old.value, &new.value, &mut parts);
        }
        return format!("[{}]", parts.join(", "));
    }
    parts.extend(old.iter().map(|entry| format!("-{entry}")));
    parts.extend(new.iter().map(|entry| format!("+{entry}")));
    format!("[at {start}: {}]", parts.join(", "))
}

impl<'a> Node<'a> {
    fn keys(&self) -> impl Iterator<Item = Option<&Node<'a>>> {
        self.entries.iter().map(|entry| entry.key.as_ref())
    }

    fn fits(&self, width: usize) -> bool {
        self.entries.len() <= width && self.to_string().chars().count() <= width
    }
}
