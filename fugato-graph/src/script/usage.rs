//! Which variables a script sets and which it needs, as far as its tokens show.

use super::tokens::{DECLARING, SHARED, is_letter, tokens, without_members};

/// Variables are named as `x` or `global.x`.
#[derive(Default)]
pub(super) struct Usage<'a> {
    /// Those that it declares, or gives a value that does not depend on their own.
    pub sets: Vec<&'a str>,
    /// Those that it reads, without allowing for their being unset.
    pub reads: Vec<&'a str>,
    /// Whether it has such as `var global.x`, which only GraphWalker allows.
    pub declares_shared: bool,
}

impl<'a> Usage<'a> {
    pub fn of(text: &'a str) -> Self {
        let (tokens, mut usage) = (tokens(text), Self::default());
        let mut tolerated = Vec::new();
        for (at, &token) in tokens.iter().enumerate() {
            let Some(name) = variable(token) else {
                continue;
            };
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let is_declared = is_declared(before, after);
            usage.declares_shared |= is_declared && token.starts_with(SHARED);
            match (before, after) {
                ([.., "typeof"], _) | (_, ["==" | "===" | "!=" | "!==", "undefined", ..]) => {
                    tolerated.push(name);
                }
                // A missing member of `global` is `undefined`, which these allow for.
                ([.., "!"], _)
                | (_, ["|" | "?" | "&", ..])
                | (_, ["==" | "!=", "null", ..])
                | ([.., "if", "("], [")", ..])
                    if token == name && name.starts_with(SHARED) => {}
                _ if token != name => usage.reads.push(name),
                ([.., "{" | ","], [":", ..]) => {}
                _ if is_parameter(before, after) => tolerated.push(name),
                _ if is_declared || is_assigned(name, after) => usage.sets.push(name),
                _ => usage.reads.push(name),
            }
        }
        usage.reads.retain(|name| !tolerated.contains(name));
        usage
    }
}

/// The variable that a path begins with.
fn variable(token: &str) -> Option<&str> {
    let is_name = token.starts_with(|c: char| is_letter(c) && !c.is_ascii_digit());
    is_name.then(|| without_members(token))
}

/// Whether a name between these tokens follows `var` or its like, perhaps in a list.
fn is_declared(before: &[&str], after: &[&str]) -> bool {
    match (before, after) {
        ([.., ","], [] | ["=" | "," | ";", ..]) => {
            let mut depth = 0;
            for token in before.iter().rev() {
                match *token {
                    ")" | "]" | "}" => depth += 1,
                    "(" | "[" | "{" if depth > 0 => depth -= 1,
                    "(" | "[" | "{" | ";" if depth == 0 => return false,
                    "var" | "let" | "const" if depth == 0 => return true,
                    _ => {}
                }
            }
            false
        }
        _ => before.last().is_some_and(|it| DECLARING.contains(it)),
    }
}

fn is_list_item(token: &&str) -> bool {
    *token == "," || variable(token).is_some()
}

/// What follows the rest of a list of names.
fn past_list<'a, 'b>(after: &'a [&'b str]) -> &'a [&'b str] {
    &after[after.iter().copied().take_while(is_list_item).count()..]
}

fn is_parameter(before: &[&str], after: &[&str]) -> bool {
    let is_condition = matches!(before, [.., "if" | "while" | "switch", "("]);
    let ends_parameters = matches!(past_list(after), [")", "=>" | "{", ..]);
    let is_listed = matches!(before, [.., "(" | "," | "..."]);
    after.first() == Some(&"=>") || (is_listed && ends_parameters && !is_condition)
}

fn is_assigned(name: &str, after: &[&str]) -> bool {
    match after {
        ["=", value @ ..] => {
            let mut parts = value.split(|it| matches!(*it, ";" | "," | "="));
            let value = parts.next().unwrap_or_default();
            // `n = n + 1` needs a value from elsewhere, but `n = n || 0` brings its own.
            let has_default = value.iter().any(|it| matches!(*it, "|" | "?"));
            has_default || !value.contains(&name)
        }
        ["||=" | "??=" | "of" | "in", ..] => true,
        _ => matches!(past_list(after), ["]" | "}", "=", ..]),
    }
}

/// Methods that change neither their object nor their arguments.
const READERS: &str = "at charAt concat endsWith get has hasOwn hasOwnProperty includes indexOf \
    isArray join keys lastIndexOf slice startsWith stringify substring toLowerCase toUpperCase \
    trim values";

/// Whether a script's tokens show that it changes no object. It may read members and call
/// [`READERS`], `Math` and the console, provided that no script defines their like.
pub(super) fn only_reads(text: &str) -> bool {
    let tokens = tokens(text);
    let is_reader = |path: &str| {
        let method = path.rsplit_once('.').map_or("", |(_, method)| method);
        READERS.split(' ').any(|it| it == method)
            || path.starts_with("Math.")
            || path.starts_with("console.")
            || matches!(path, "print" | "typeof")
    };
    let may_write = |token: &&str| {
        let assigns =
            token.ends_with('=') && !matches!(*token, "==" | "===" | "!=" | "!==" | "<=" | ">=");
        assigns || token.starts_with('`') || matches!(*token, "++" | "--" | "delete" | "new" | "{")
    };
    let calls_unknown = |pair: &[&str]| {
        let is_callee = pair[0].ends_with(|c| is_letter(c) || matches!(c, ')' | ']' | '.'));
        pair[1] == "(" && is_callee && !is_reader(pair[0])
    };
    !tokens.iter().any(may_write) && !tokens.windows(2).any(calls_unknown)
}

/// Whether a script may define a method that [`only_reads`] takes for a built-in, or one
/// that operators call.
pub(super) fn redefines_readers(text: &str) -> bool {
    let is_trusted = |name: &str| {
        let implicit = ["toString", "valueOf", "toJSON"];
        READERS.split(' ').chain(implicit).any(|it| it == name)
    };
    let defines_function = ["function", "=>", "{"].iter().any(|it| text.contains(it));
    defines_function
        && tokens(text)
            .windows(2)
            .any(|pair| match pair[0].rsplit_once('.') {
                Some((_, member)) => is_trusted(member) && pair[1] == "=",
                None => is_trusted(pair[0]) && matches!(pair[1], "(" | ":"),
            })
}
