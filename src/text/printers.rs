//! Finds which types printed the parts of a `Debug` text, from backtraces.
//!
//! Nothing else reveals the types inside a user's struct: `Circle { r: 1 }` may be a
//! struct or a variant, and `1` may be in an `Arc`. A build that is optimized or
//! stripped lacks the frames, and then nothing is found.

use std::backtrace::Backtrace;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Debug, Write};

use super::literal::is_identifier;
use super::types::{is_hashed, is_known, last_segment};

/// The most backtraces that are taken of one value, since each is slow to read.
const MAX_TRACES: usize = 200;

#[derive(Default)]
pub(crate) struct TracedTypes {
    /// The types that printed each capitalized name.
    names: BTreeMap<String, BTreeSet<String>>,
    /// The types whose `Debug` was running at each trace, from the outermost.
    stacks: BTreeSet<Vec<String>>,
    /// Whether each type that printed fields has a derived `Debug`.
    derived: BTreeMap<String, bool>,
    /// The types that printed a map or a set, where that was found.
    containers: Vec<Option<String>>,
    /// Whether only maps and sets are traced.
    containers_only: bool,
    /// The last identifier printed.
    last_name: String,
    /// The name of the field, struct or variant that is being printed.
    context: String,
    /// What has been traced in each context.
    traced: BTreeSet<(String, String)>,
}

/// Whether every map and set in a value is seen to be hashed.
pub(crate) fn all_hashed(value: &dyn Debug) -> bool {
    let printers = TracedTypes {
        containers_only: true,
        ..TracedTypes::default()
    }
    .read(value);
    let containers = &printers.containers;
    (1..MAX_TRACES).contains(&containers.len())
        && containers
            .iter()
            .all(|path| path.as_deref().is_some_and(is_hashed))
}

impl TracedTypes {
    pub fn of(value: &dyn Debug) -> Self {
        Self::default().read(value)
    }

    fn read(mut self, value: &dyn Debug) -> Self {
        // Printing a backtrace reads the working directory, which Miri refuses.
        if !cfg!(miri) {
            _ = write!(self, "{value:?}");
        }
        self
    }

    /// Whether the backtraces named no type at all.
    pub fn found_no_type(&self) -> bool {
        self.derived.is_empty()
    }

    /// Whether the type at `path` has a derived `Debug`, if that was found.
    pub fn is_derived(&self, path: &str) -> Option<bool> {
        self.derived.get(path).copied()
    }

    /// The paths of the types that printed the name of a struct or variant.
    pub fn of_name(&self, name: &str) -> Vec<&str> {
        let paths = self.names.get(name).into_iter().flatten();
        paths.map(String::as_str).collect()
    }

    /// Whether the type at `path` holds a type, such as `Arc`, that does not show in the text and
    /// that type inference cannot supply.
    pub fn holds_unseen(&self, path: &str) -> bool {
        self.stacks.iter().any(|stack| {
            let start = stack
                .iter()
                .position(|ty| ty == path)
                .unwrap_or(stack.len());
            (start + 1..stack.len()).any(|at| {
                let (outer, ty) = (last_segment(&stack[at - 1]), &*stack[at]);
                let inner = stack.get(at + 1).map_or("", |inner| last_segment(inner));
                if !is_known(ty) {
                    return !self.names.values().any(|types| types.contains(ty));
                }
                match last_segment(ty) {
                    "Box" | "Rc" | "Arc" => !["str", "slice"].contains(&inner),
                    "Cow" => inner != "str",
                    "slice" => !["Vec", "array", "Box", "Rc", "Arc"].contains(&outer),
                    "NonZero" | "Wrapping" | "Saturating" | "ManuallyDrop" | "CString" => true,
                    _ => false,
                }
            })
        })
    }

    fn trace(&mut self, piece: &str) {
        let trace = Backtrace::force_capture().to_string();
        let frames = trace
            .lines()
            .filter_map(|line| Some(line.split_once(": ")?.1));
        let frames = Vec::from_iter(frames);
        // A call to print a field, with no `Debug` after it, means that a frame was inlined.
        let is_caller = |frame: &&str| {
            printer(frame).is_some()
                || ["::field", "::entry", "::key", "::value"]
                    .iter()
                    .any(|call| frame.contains(call))
        };
        let caller = frames.iter().position(is_caller).unwrap_or(0);
        let innermost = frames.get(caller).and_then(|frame| printer(frame));
        if piece == "{" {
            self.containers.push(innermost.map(str::to_owned));
        }
        if let Some(ty) = innermost
            && ty != "reference"
            && piece.starts_with(char::is_uppercase)
        {
            self.names
                .entry(piece.to_owned())
                .or_default()
                .insert(ty.to_owned());
            // The derive calls helpers such as `debug_struct_field2_finish`, which are not public.
            let helper = frames[..caller].last().copied().unwrap_or("");
            if helper.contains("::debug_struct") || helper.contains("::debug_tuple") {
                self.derived
                    .insert(ty.to_owned(), helper.ends_with("_finish"));
            }
        }
        let types = frames.iter().rev().filter_map(|frame| printer(frame));
        let stack = types.filter(|&ty| ty != "reference").map(str::to_owned);
        self.stacks.insert(stack.collect());
    }
}

impl Write for TracedTypes {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let is_name = is_identifier(piece);
        if is_name {
            piece.clone_into(&mut self.last_name);
        } else if [": ", "("].contains(&piece) && !self.last_name.is_empty() {
            self.context = std::mem::take(&mut self.last_name);
        }
        let kind = match piece {
            "{" => piece,
            _ if self.containers_only => return Ok(()),
            "[" | "\"" | "'" | "true" | "false" => piece,
            _ if is_name && piece.starts_with(char::is_uppercase) => piece,
            _ if piece.starts_with(|c: char| c.is_ascii_digit()) => "0",
            _ => return Ok(()),
        };
        // Maps within one field may differ in type, so each is traced.
        let is_new = self.traced.insert((self.context.clone(), kind.to_owned()));
        let count = self.traced.len().max(self.containers.len());
        if (is_new || piece == "{") && count <= MAX_TRACES {
            self.trace(piece);
        }
        Ok(())
    }
}

/// The type whose `Debug` a frame is, without its arguments.
fn printer(frame: &str) -> Option<&str> {
    let ty = match frame.split_once("<impl core::fmt::Debug for ") {
        Some((_, rest)) => rest.strip_suffix(">::fmt")?,
        None => frame
            .strip_prefix('<')?
            .strip_suffix(" as core::fmt::Debug>::fmt")?,
    };
    match ty.as_bytes().first()? {
        b'&' => Some("reference"),
        b'(' => Some("tuple"),
        b'[' if ty.contains(';') => Some("array"),
        b'[' => Some("slice"),
        _ => ty.split('<').next(),
    }
}
