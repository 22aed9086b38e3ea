//! The types of the parts of a value, as far as `type_name` and the derive reveal them.

use fugato_core::runner::{Declared, Variant};

use super::tree::{Node, outside_brackets};

/// A type, as `type_name` writes it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Type(pub &'static str);

/// The crates whose containers are known by name.
const CRATES: &[&str] = &[
    "ahash",
    "alloc",
    "bytes",
    "core",
    "dashmap",
    "fugato_core",
    "hashbrown",
    "im",
    "indexmap",
    "std",
];

impl Type {
    /// Such as `alloc::vec::Vec`.
    pub fn path(self) -> &'static str {
        match self.0.split_once('<') {
            Some((path, _)) if self.0.ends_with('>') => path,
            _ => self.0,
        }
    }

    /// Such as `Vec`.
    pub fn name(self) -> &'static str {
        last_segment(self.path())
    }

    /// The name of a type that is built in or well known, so that a user's own `Range`
    /// is not taken for the standard one. Empty for any other.
    pub fn known(self) -> &'static str {
        match self.0.as_bytes().first() {
            Some(b'&') => "reference",
            Some(b'(') => "tuple",
            Some(b'[') if self.length_at().is_some() => "array",
            Some(b'[') => "slice",
            _ if is_known(self.path()) => self.name(),
            _ => "",
        }
    }

    fn inside(self) -> &'static str {
        &self.0[1..self.0.len() - 1]
    }

    fn length_at(self) -> Option<usize> {
        type_marks(self.inside(), ';').next()
    }

    /// The arguments of a generic type, or the parts of a built-in one.
    pub fn arguments(self) -> Vec<Self> {
        let list = match self.known() {
            "reference" => self.0[1..].trim_start_matches("mut "),
            "tuple" | "slice" => self.inside(),
            "array" => &self.inside()[..self.length_at().unwrap_or(0)],
            _ if self.path() == self.0 => "",
            _ => &self.0[self.path().len() + 1..self.0.len() - 1],
        };
        let (mut start, mut arguments) = (0, Vec::new());
        for end in type_marks(list, ',').chain([list.len()]) {
            let argument = list[start..end].trim();
            if !argument.is_empty() && !argument.starts_with('\'') {
                arguments.push(Self(argument));
            }
            start = end + 1;
        }
        arguments
    }

    pub fn argument(self, index: usize) -> Option<Self> {
        self.arguments().get(index).copied()
    }

    /// The type whose `Debug` text this one has: a pointer prints as what it points to.
    pub fn printed(self) -> Self {
        match (self.known(), self.argument(0)) {
            ("reference" | "Box" | "Rc" | "Arc" | "Cow" | "Ref", Some(inner)) => inner.printed(),
            _ => self,
        }
    }

    /// Whether this is a map or set whose order means nothing.
    pub fn is_hashed(self) -> bool {
        is_hashed(self.path())
    }

    /// Whether this is a map or set whose order is part of its value.
    pub fn is_ordered(self) -> bool {
        matches!(
            self.known(),
            "BTreeMap" | "BTreeSet" | "IndexMap" | "IndexSet"
        )
    }
}

/// Where `mark` stands outside the brackets of a type's name, which include `<>`.
fn type_marks(text: &str, mark: char) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    outside_brackets(text).filter_map(move |(index, c)| {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (c == mark && depth == 0).then_some(index)
    })
}

/// Whether the type at `path` is built in, or from a well-known crate.
pub(crate) fn is_known(path: &str) -> bool {
    (path.split_once("::")).is_none_or(|(name, _)| CRATES.contains(&name))
}

pub(crate) fn is_hashed(path: &str) -> bool {
    let names = [
        "HashMap", "HashSet", "AHashMap", "AHashSet", "DashMap", "DashSet",
    ];
    is_known(path) && names.contains(&last_segment(path))
}

pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// The types that a model mentions, with those of the models nested in it.
#[derive(Default)]
pub(crate) struct Types {
    /// Each comes with the path that the source gives it, or with an empty one.
    mentioned: Vec<(&'static str, Declared)>,
}

impl Types {
    pub fn of(roots: &[Declared]) -> Self {
        let mut types = Self::default();
        for &root in roots {
            types.add("", root);
        }
        types
    }

    fn add(&mut self, path: &'static str, declared: Declared) {
        let is_new = !(self.mentioned.iter())
            .any(|(_, known)| known.name == declared.name && !known.variants.is_empty());
        self.mentioned.push((path, declared));
        if is_new {
            let fields = declared
                .variants
                .iter()
                .flat_map(|Variant(_, _, fields)| *fields);
            for (path, describe) in fields.flat_map(|(_, mentions)| *mentions) {
                self.add(path, describe());
            }
        }
    }

    pub fn declared(&self, ty: Type) -> Option<Declared> {
        let all = self.mentioned.iter().map(|&(_, declared)| declared);
        all.filter(|it| it.name == ty.0)
            .max_by_key(|it| it.variants.len())
    }

    /// The path that the source gives a type. It may be that of an alias.
    pub fn source_path(&self, ty: Type) -> Option<&'static str> {
        let mut all = self.mentioned.iter();
        let found = all.find(|(path, it)| it.name == ty.0 && !path.is_empty());
        found.map(|&(path, _)| path)
    }

    /// The type at `path`, if it is mentioned and is not generic.
    pub fn at(&self, path: &str) -> Option<Type> {
        let mut all = self.mentioned.iter().map(|(_, it)| Type(it.name));
        all.find(|ty| ty.0 == path)
    }

    /// The variant of a derived model that `node` shows, if it shows all of its fields.
    pub fn variant(&self, ty: Type, node: &Node<'_>) -> Option<&'static Variant> {
        let plain = |name: &'static str| name.trim_start_matches("r#");
        self.declared(ty)?
            .variants
            .iter()
            .find(|Variant(name, _, fields)| {
                let shown = node
                    .entries
                    .iter()
                    .map(|entry| entry.key.as_ref().map_or("", |key| key.head));
                plain(name) == node.head && shown.eq(fields.iter().map(|(name, _)| plain(name)))
            })
    }

    /// The types of the key and the value of an entry of `node`, which is of type `ty`.
    pub fn entry(&self, ty: Type, node: &Node<'_>, index: usize) -> (Option<Type>, Option<Type>) {
        let is_keyed = ty.is_hashed() || ty.is_ordered();
        let value = match ty.known() {
            _ if is_keyed && ty.name().ends_with("Map") => return (ty.argument(0), ty.argument(1)),
            _ if is_keyed => ty.argument(0),
            "tuple" => ty.argument(index),
            "Result" => ty.argument(usize::from(node.head == "Err")),
            "array" | "slice" | "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" => ty.argument(0),
            "Option" | "Bound" | "Reverse" | "RefCell" | "Mutex" | "RwLock" if index == 0 => {
                ty.argument(0)
            }
            _ => self.variant(ty, node).map(|Variant(_, _, fields)| {
                let (_, describe) = fields[index].1[0];
                Type(describe().name)
            }),
        };
        (None, value)
    }
}
