//! GraphML's `<key>` and `<data>`, as properties.

use std::collections::HashMap;

use roxmltree::Node;
use serde_json::Value;

use super::xml::{children, text};
use crate::document::Properties;

/// Every element gets a copy of each default, so a small file could fill the memory.
const MAX_MEBIBYTES: usize = 256;

/// Roughly what a property takes up, beyond its text.
const OVERHEAD: usize = 64;

#[derive(Default)]
pub(super) struct Keys<'a> {
    /// By the id of a key.
    names: HashMap<&'a str, &'a str>,
    /// By what they are for: `node`, `edge`, `graph` or `all`.
    defaults: HashMap<&'a str, Vec<(&'a str, String)>>,
    spent: usize,
}

impl<'a> Keys<'a> {
    pub fn new(root: Node<'a, '_>) -> Self {
        let mut keys = Self::default();
        for key in children(root, "key") {
            if let (Some(id), Some(name)) = (key.attribute("id"), key.attribute("attr.name")) {
                keys.names.insert(id, name);
                let scope = keys.defaults.entry(key.attribute("for").unwrap_or("all"));
                (scope.or_default()).extend(children(key, "default").map(|it| (name, text(it))));
            }
        }
        keys
    }

    pub fn properties(&mut self, element: Node<'_, '_>) -> Result<Properties, String> {
        let scopes = ["all", element.tag_name().name()];
        let defaults = scopes.into_iter().filter_map(|it| self.defaults.get(it));
        let own = children(element, "data")
            .filter_map(|data| Some((*self.names.get(data.attribute("key")?)?, text(data))));
        let mut properties = Properties::new();
        for (name, text) in defaults.flatten().cloned().chain(own) {
            self.spent += name.len() + text.len() + OVERHEAD;
            if self.spent > MAX_MEBIBYTES << 20 {
                return Err(format!(
                    "the file's properties are over the limit of {MAX_MEBIBYTES} MiB"
                ));
            }
            let value = match (name, text.trim()) {
                // The one property with an effect, for which it must be a boolean.
                ("blocked", word @ ("true" | "false" | "")) => Value::Bool(word == "true"),
                _ => Value::String(text),
            };
            properties.insert(name.into(), value);
        }
        Ok(properties)
    }
}
