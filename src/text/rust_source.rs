//! Writes values as Rust expressions, from their types and their `Debug` text.
//!
//! A value is written only by a rule that fits it. Any other is refused, since a test
//! that does not compile, or that passes, is worse than none.

use std::cell::OnceCell;
use std::fmt::Debug;

use fugato_core::runner::{AnyCommand, Declared, Variant};

use super::literal::{self, is_identifier, is_number, is_string};
use super::printers::TracedTypes;
use super::tree::{Bracket, Entry, Node, outside_brackets};
use super::types::{Type, Types, is_known, last_segment};

/// What a `Debug` commonly prints in place of a secret, in lower case.
const MASKS: &[&str] = &[
    "***", "xxx", "...", "…", "redacted", "hidden", "masked", "<secret>", "[secret]",
];

/// The text of a value that cannot be written.
pub(crate) struct Unwritable(pub String);

pub(crate) type RustSource = Result<String, Unwritable>;

fn refuse(node: &Node<'_>) -> RustSource {
    Err(Unwritable(node.to_string()))
}

/// `node` is the text of the command, with its hash containers sorted.
pub(crate) fn command(command: &AnyCommand<'_>, node: &Node<'_>) -> RustSource {
    let mut writer = Writer::new(command.value, &[command.declared]);
    let variants = command.declared.variants;
    if let Some(Variant(name, ..)) = variants.get(command.kind) {
        // A hand-written `Debug` may show something other than the variant and its fields.
        let text = format!("{:?}", command.value);
        let shown = Node::parse(&text);
        let mut fields = command.fields.iter().zip(&shown.entries);
        let is_faithful = name.trim_start_matches("r#") == shown.head
            && fields.all(|(field, entry)| {
                field
                    .as_ref()
                    .is_none_or(|field| Node::parse(field) == entry.value)
            });
        if !is_faithful {
            return refuse(node);
        }
        writer.verified = Some(Type(command.declared.name));
    }
    writer.value(node, Some(Type(command.declared.name)))
}

/// Whether a field has a type of the user's that may hold a pointer, in a build that hides it.
pub(crate) fn is_uncertain(command: &AnyCommand<'_>) -> bool {
    let variant = command.declared.variants.get(command.kind);
    let fields = variant
        .into_iter()
        .flat_map(|Variant(_, _, fields)| *fields);
    let mut types = fields
        .flat_map(|(_, mentions)| *mentions)
        .map(|(_, describe)| describe());
    let is_own = |ty: Declared| ty.variants.is_empty() && !is_known(Type(ty.name).path());
    types.any(|ty| ty.needs_drop && is_own(ty) && Type(ty.name).known().is_empty())
        && TracedTypes::of(command.value).found_no_type()
}

/// `node` is the text of the state, with its hash containers sorted.
pub(crate) fn state<S: Debug>(state: &S, node: &Node<'_>, model: Declared) -> RustSource {
    let declared = Declared::of::<S>();
    Writer::new(state, &[model, declared]).value(node, Some(Type(declared.name)))
}

struct Writer<'a> {
    whole: &'a dyn Debug,
    model: Type,
    types: Types,
    /// The `{:#?}` text of the whole value.
    pretty: String,
    /// Slow to make, and needed only for fields of unknown types.
    printers: OnceCell<TracedTypes>,
    /// The model whose `Debug` was seen to show its fields as they are.
    verified: Option<Type>,
}

impl<'a> Writer<'a> {
    /// The first of `roots` is the model.
    fn new(value: &'a dyn Debug, roots: &[Declared]) -> Self {
        Self {
            whole: value,
            model: Type(roots[0].name),
            printers: OnceCell::new(),
            types: Types::of(roots),
            pretty: format!("{value:#?}"),
            verified: None,
        }
    }

    fn printers(&self) -> &TracedTypes {
        self.printers.get_or_init(|| TracedTypes::of(self.whole))
    }

    fn value(&self, node: &Node<'_>, ty: Option<Type>) -> RustSource {
        let Some(ty) = ty else {
            return self.untyped(node);
        };
        let (word, inner) = (node.head, ty.argument(0));
        let items = || self.items(node, Some(ty));
        match ty.known() {
            name @ ("f32" | "f64") if word == "NaN" => Ok(format!("{name}::NAN")),
            "bool" | "char" | "f32" | "f64" | "i8" | "i16" | "i32" | "i64" | "i128" | "isize"
            | "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "String" | "PathBuf"
            | "OsString" | "Bytes" | "BytesMut" | "Duration" | "IpAddr" | "Ipv4Addr"
            | "Ipv6Addr" | "SocketAddr" | "SocketAddrV4" | "SocketAddrV6" => {
                literal::any(&node.to_string()).map_or_else(|| refuse(node), Ok)
            }
            "NonZero" if is_number(word) => Ok(format!("{word:?}.parse().unwrap()")),
            "Wrapping" | "Saturating" => Ok(format!(
                "{}({})",
                self.path(ty, "std::num"),
                self.value(node, inner)?
            )),
            "Var" => self.call(&self.path(ty, "fugato"), node, Some(ty)),
            "Reverse" => self.call(&self.path(ty, "std::cmp"), node, Some(ty)),
            "Bound" => self.call(
                &format!("{}::{word}", self.path(ty, "std::ops")),
                node,
                Some(ty),
            ),
            "PhantomData" => Ok("std::marker::PhantomData".to_owned()),
            "Option" | "Result" | "tuple" => self.call(word, node, Some(ty)),
            "RangeFull" => Ok("..".to_owned()),
            "Range" | "RangeInclusive" | "RangeFrom" | "RangeTo" | "RangeToInclusive" => {
                self.range(node, inner)
            }
            "array" => Ok(format!("[{}]", items()?)),
            "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "BTreeMap" | "BTreeSet" => {
                Ok(format!("[{}].into()", items()?))
            }
            // These have `From` for an array only with their default hasher.
            _ if ty.is_hashed() || ty.is_ordered() => {
                Ok(format!("[{}].into_iter().collect()", items()?))
            }
            "reference" | "Box" | "Rc" | "Arc" | "Cow" => match inner {
                Some(target) => self.pointer(node, ty.known(), target),
                None => refuse(node),
            },
            _ => self.named(node, ty),
        }
    }

    fn pointer(&self, node: &Node<'_>, pointer: &str, target: Type) -> RustSource {
        let word = node.head;
        let into = if pointer == "reference" {
            ""
        } else {
            ".into()"
        };
        match target.known() {
            "str" | "Path" if !is_string(word) => return refuse(node),
            "str" => return Ok(format!("{word}{into}")),
            "Path" => return Ok(format!("std::path::Path::new({word}){into}")),
            _ => {}
        }
        if target.known() == "slice" {
            let items = self.items(node, Some(target))?;
            // Only a constant expression can be borrowed for `'static`.
            let is_constant = node.entries.iter().all(|entry| is_number(entry.value.head))
                && !items.contains('(');
            return Ok(match pointer {
                "reference" if is_constant => format!("&[{items}][..]"),
                "reference" => format!("&*vec![{items}].leak()"),
                "Cow" => format!("std::borrow::Cow::Owned(vec![{items}])"),
                _ => format!("[{items}].into()"),
            });
        }
        let value = self.value(node, Some(target))?;
        Ok(match (pointer, target.known()) {
            ("reference", _) => format!("&*Box::leak(Box::new({value}))"),
            ("Cow", _) => format!("std::borrow::Cow::Owned({value})"),
            (_, "String") => format!("String::from({word}).into()"),
            (_, "") if target.arguments().is_empty() => format!("{value}.into()"),
            ("Rc", _) => format!("std::rc::Rc::new({value})"),
            ("Arc", _) => format!("std::sync::Arc::new({value})"),
            _ => format!("Box::new({value})"),
        })
    }

    fn range(&self, node: &Node<'_>, bound: Option<Type>) -> RustSource {
        let text = node.to_string();
        let dots = outside_brackets(&text).find(|&(at, _)| text[at..].starts_with(".."));
        let Some((at, _)) = dots else {
            return refuse(node);
        };
        let operator = if text[at..].starts_with("..=") {
            "..="
        } else {
            ".."
        };
        let end = |text: &str| match text {
            "" => Ok(String::new()),
            _ => self.value(&Node::parse(text), bound),
        };
        match (end(&text[..at]), end(&text[at + operator.len()..])) {
            (Ok(start), Ok(end)) => Ok(format!("{start}{operator}{end}")),
            _ => refuse(node),
        }
    }

    /// A struct, or a variant of an enum.
    fn named(&self, node: &Node<'_>, ty: Type) -> RustSource {
        if !is_identifier(ty.name()) || ty.0.starts_with("dyn ") {
            return refuse(node);
        }
        let path = self.types.source_path(ty).unwrap_or(ty.name());
        let declared = self.types.declared(ty);
        if self.verified != Some(ty) && !self.is_faithful(node, ty.path()) {
            return refuse(node);
        }
        if declared.is_some_and(|it| !it.variants.is_empty()) {
            return match self.types.variant(ty, node) {
                Some(Variant(name, brackets, [])) => Ok(format!("{path}::{name}{brackets}")),
                Some(Variant(name, ..)) => self.call(&format!("{path}::{name}"), node, Some(ty)),
                None => refuse(node),
            };
        }
        if !node.entries.is_empty() && self.printers().holds_unseen(ty.path()) {
            return refuse(node);
        }
        if node.head != ty.name() {
            // A struct may print such a word in place of its data. An enum with such a
            // variant and no fields would be one byte.
            let is_mask = ["Hidden", "Masked", "Redacted", "Secret"]
                .iter()
                .any(|mask| mask.eq_ignore_ascii_case(node.head));
            if is_mask && node.entries.is_empty() && declared.is_some_and(|it| it.size > Some(1)) {
                return refuse(node);
            }
            return self.call(&format!("{path}::{}", node.head), node, None);
        }
        // The structs of libraries, such as `Instant`, keep their fields private.
        if !ty.known().is_empty() || declared.is_some_and(|it| hides_data(it, node)) {
            return refuse(node);
        }
        if last_segment(path) == ty.name() || node.open == Some(Bracket::Curly) {
            return self.call(path, node, None);
        }
        // An alias cannot be called, but it takes numbered fields.
        let fields = self.fields(node, None)?.into_iter().enumerate();
        let fields = Vec::from_iter(fields.map(|(index, field)| format!("{index}: {field}")));
        Ok(format!("{path} {{ {} }}", fields.join(", ")))
    }

    /// Whether the `Debug` of the type at `path` shows `node` as a derived one would.
    fn is_faithful(&self, node: &Node<'_>, path: &str) -> bool {
        let head = node.head;
        if !(head.starts_with(char::is_uppercase) && is_identifier(head)) {
            return false;
        }
        let is_named = |entry: &Entry<'_>| {
            entry
                .key
                .as_ref()
                .is_some_and(|key| is_identifier(key.head))
        };
        let opening = match node.open {
            None => return true,
            Some(Bracket::Round) if !node.entries.iter().any(is_named) => format!("{head}("),
            Some(Bracket::Curly) if node.entries.iter().all(is_named) => format!("{head} {{"),
            _ => return false,
        };
        // If no backtrace tells, go by two signs of a derived `Debug`: it masks no value, and its
        // `{:#?}` form breaks the line after a bracket.
        self.printers().is_derived(path).unwrap_or_else(|| {
            let mut after = self.pretty.split(&opening).skip(1);
            let is_mask = |part: &Node<'_>| {
                let word = part.head.to_lowercase();
                is_string(part.head) && MASKS.iter().any(|mask| word.contains(mask))
            };
            after.all(|text| text.starts_with('\n')) && !node.contains(&is_mask)
        })
    }

    /// A field of a type that the derive has not seen, of which there is only the text.
    fn untyped(&self, node: &Node<'_>) -> RustSource {
        if let Some(literal) = literal::any(node.head).filter(|_| node.open.is_none()) {
            return Ok(literal);
        }
        match (node.head, node.open) {
            ("", Some(Bracket::Square)) => Ok(format!("[{}].into()", self.items(node, None)?)),
            ("", Some(Bracket::Curly)) => Ok(format!(
                "[{}].into_iter().collect()",
                self.items(node, None)?
            )),
            ("", Some(Bracket::Round)) => self.call("", node, None),
            ("Var", Some(Bracket::Round)) if self.printers().of_name("Var").is_empty() => {
                self.call("fugato::Var", node, None)
            }
            (word, None) if word != ".." && word.contains("..") => self.range(node, None),
            _ => self.untyped_name(node),
        }
    }

    /// The text does not tell a struct from a variant, nor name a variant's enum.
    fn untyped_name(&self, node: &Node<'_>) -> RustSource {
        let name = node.head;
        let is_prelude = matches!(
            (name, node.entries.len()),
            ("None", 0) | ("Some" | "Ok" | "Err", 1)
        );
        let printers = self.printers().of_name(name);
        if is_prelude && printers.iter().all(|path| is_known(path)) {
            return self.call(name, node, None);
        }
        let [path] = printers[..] else {
            return refuse(node);
        };
        if let Some(ty) = self.types.at(path) {
            return self.value(node, Some(ty));
        }
        let (module, owner) = path.rsplit_once("::").unwrap_or(("", path));
        match path {
            _ if !self.is_faithful(node, path) => refuse(node),
            "core::ops::range::Bound" => self.call(&format!("std::ops::Bound::{name}"), node, None),
            "core::cmp::Reverse" => self.call("std::cmp::Reverse", node, None),
            _ if is_known(path) => refuse(node),
            _ if owner == name => self.call(name, node, None),
            // An enum that the model does not mention is in scope only if it is declared near it.
            _ if self.model.0.starts_with(&format!("{module}::")) => {
                self.call(&format!("{owner}::{name}"), node, None)
            }
            _ => refuse(node),
        }
    }

    /// The path that the source gives a well-known type, or else its full one.
    fn path(&self, ty: Type, module: &str) -> String {
        let written = self
            .types
            .source_path(ty)
            .filter(|path| last_segment(path) == ty.name());
        written.map_or_else(|| format!("{module}::{}", ty.name()), str::to_owned)
    }

    /// `name`, followed by the fields of `node` in their brackets.
    fn call(&self, name: &str, node: &Node<'_>, ty: Option<Type>) -> RustSource {
        let fields = self.fields(node, ty)?;
        let brackets = node.enclose(|(index, entry)| match &entry.key {
            Some(key) => format!("{}: {}", literal::field_name(key.head), fields[index]),
            None => fields[index].clone(),
        });
        Ok(format!("{name}{brackets}"))
    }

    fn fields(&self, node: &Node<'_>, ty: Option<Type>) -> Result<Vec<String>, Unwritable> {
        let entries = node.entries.iter().enumerate();
        entries
            .map(|(index, entry)| {
                let ty = ty.and_then(|ty| self.types.entry(ty, node, index).1);
                self.value(&entry.value, ty)
            })
            .collect()
    }

    /// The items of a list or set, or the pairs of a map, with commas between them.
    fn items(&self, node: &Node<'_>, ty: Option<Type>) -> RustSource {
        if !node.is_collection() {
            return refuse(node);
        }
        let mut items = self.fields(node, ty)?;
        for (index, entry) in node.entries.iter().enumerate() {
            if let Some(key) = &entry.key {
                let key = self.value(key, ty.and_then(|ty| self.types.entry(ty, node, index).0))?;
                items[index] = format!("({key}, {})", items[index]);
            }
        }
        Ok(items.join(", "))
    }
}

/// Whether a struct holds more than its text shows: data though it prints no field, or
/// memory on the heap though it prints only numbers and the like.
fn hides_data(declared: Declared, node: &Node<'_>) -> bool {
    if node.entries.is_empty() {
        return declared.size != Some(0);
    }
    let may_own = |part: &Node<'_>| {
        part.is_collection()
            || part.head.contains('"')
            || ["None", "Ok", "Err"].contains(&part.head)
    };
    declared.needs_drop && !node.contains(&may_own)
}
