//! Turns Synoptic's extended Java patterns into plain Rust ones.

use regex_syntax::hir::{Hir, Look};

use super::clean::composed;

/// The longest pattern, in bytes.
const MAX_PATTERN: usize = 1 << 16;

/// A pattern, with its extensions taken out.
pub(super) struct Pattern {
    /// It matches whole lines only.
    pub regex: Hir,
    /// Names and templates, from `(?<NAME=>text)`.
    pub constants: Vec<(String, String)>,
    /// From `(?<++NAME>)`.
    pub counted_before: Vec<String>,
    /// From `(?<NAME++>)`.
    pub counted_after: Vec<String>,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_PATTERN {
            return Err("it is longer than 64 KiB".into());
        }
        let mut pattern = Self {
            regex: Hir::empty(),
            constants: Vec::new(),
            counted_before: Vec::new(),
            counted_after: Vec::new(),
        };
        let plain = pattern.rewrite(&composed(text).replace(r"\;\;", ";;"))?;
        // Its own message shows the rewritten pattern, which the user never saw.
        let regex = regex_syntax::parse(&plain).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        })?;
        pattern.regex = Hir::concat(vec![Hir::look(Look::Start), regex, Hir::look(Look::End)]);
        Ok(pattern)
    }

    fn rewrite(&mut self, mut rest: &str) -> Result<String, String> {
        // Blanks are optional before the first empty group, and required before the others.
        let (mut plain, mut repeat) = (String::new(), '*');
        while let Some(at) = rest.find(['\\', '(']) {
            plain.push_str(&rest[..at]);
            rest = &rest[at..];
            if let Some(after) = rest.strip_prefix('\\') {
                rest = escape(after, &mut plain)?;
                continue;
            }
            let Some((head, body)) = named_group(rest) else {
                plain.push('(');
                rest = &rest[1..];
                continue;
            };
            let name = head.trim_end_matches('=').trim_matches('+');
            check_field(name)?;
            if head.ends_with('=') {
                let ends = body.split_once(')');
                let (text, after) = ends.ok_or_else(|| format!("`(?<{head}>` is not closed"))?;
                if self.constants.iter().any(|(other, _)| other == name) {
                    return Err(format!("it sets {name} twice"));
                }
                self.constants.push((name.into(), text.into()));
                rest = after;
                continue;
            }
            rest = body.strip_prefix(')').unwrap_or(body);
            let empty = rest.len() < body.len();
            if name == head {
                if empty {
                    plain +=
                        &format!("(?:[[:space:]]{repeat}(?<{name}>[[:^space:]]+)[[:space:]]*)");
                    repeat = '+';
                } else {
                    plain += &format!("(?<{name}>");
                }
            } else if empty && head.strip_prefix("++") == Some(name) {
                self.counted_before.push(name.into());
            } else if empty && head.strip_suffix("++") == Some(name) {
                self.counted_after.push(name.into());
            } else {
                return Err(format!("a counter is `(?<++{name}>)` or `(?<{name}++>)`"));
            }
        }
        Ok(plain + rest)
    }
}

/// What is between `(?<` and `>`, and what follows.
fn named_group(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix("(?<").or(text.strip_prefix("(?P<"))?;
    // Look-behind is left for the parser to refuse.
    text.split_once('>')
        .filter(|_| !text.starts_with(['=', '!']))
}

fn check_field(name: &str) -> Result<(), String> {
    match name {
        "LOGTIME" => Err("the name LOGTIME is reserved".into()),
        _ if name.split(['*', '-']).next() == Some("RELATION") => Err(format!(
            "{name} is for extra relations, which are not supported"
        )),
        _ => Ok(()),
    }
}

/// Writes the escape that `text` begins with, after its backslash, as Java means it.
fn escape<'a>(text: &'a str, plain: &mut String) -> Result<&'a str, String> {
    let mut chars = text.chars();
    let c = chars.next().ok_or("it ends with a backslash")?;
    let mut rest = chars.as_str();
    let not = if c.is_ascii_uppercase() { "^" } else { "" };
    match c {
        'd' | 'D' => *plain += &format!("[[:{not}digit:]]"),
        'w' | 'W' => *plain += &format!("[[:{not}word:]]"),
        's' | 'S' => *plain += &format!("[[:{not}space:]]"),
        'h' | 'H' => *plain += &format!(r"[{not}\t\p{{Zs}}]"),
        'b' | 'B' => *plain += &format!(r"(?-u:\{c})"),
        'Z' => plain.push_str(r"\z"),
        'e' => plain.push_str(r"\x1B"),
        // A line comes without its line break, so its end stands for one.
        'R' => plain.push_str(r"(?:[\x0B\x0C\x{85}\x{2028}\x{2029}]|\z)"),
        '0' => {
            let most = 2 + usize::from(rest.starts_with(['0', '1', '2', '3']));
            let is_octal = |byte: &u8| (b'0'..=b'7').contains(byte);
            let digits;
            (digits, rest) = rest.split_at(rest.bytes().take(most).take_while(is_octal).count());
            let code = u8::from_str_radix(digits, 8).map_err(|_| r"`\0` needs octal digits")?;
            *plain += &format!(r"\x{code:02X}");
        }
        'c' => {
            let letter = rest.bytes().next().filter(u8::is_ascii);
            *plain += &format!(r"\x{:02X}", letter.ok_or(r"`\c` needs a letter")? ^ 64);
            rest = &rest[1..];
        }
        'k' => return Err("back-references are not supported".into()),
        // In Rust these would be word boundaries.
        '<' | '>' => plain.push(c),
        'Q' => {
            let literal;
            (literal, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
            regex_syntax::escape_into(literal, plain);
        }
        'p' | 'P' => match posix_class(rest) {
            Some((class, after)) => {
                *plain += &format!("[[:{not}{}:]]", class.to_lowercase());
                rest = after;
            }
            None => plain.extend(['\\', c]),
        },
        _ => plain.extend(['\\', c]),
    }
    Ok(rest)
}

/// Java's `\p{Punct}` and the like are ASCII.
fn posix_class(text: &str) -> Option<(&str, &str)> {
    const CLASSES: &str =
        "ASCII Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit";
    let found = text.strip_prefix('{')?.split_once('}');
    found.filter(|(name, _)| CLASSES.split(' ').any(|class| class == *name))
}
