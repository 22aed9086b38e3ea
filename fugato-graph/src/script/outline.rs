//! What a script's text shows without running it.
//!
//! This is no JavaScript parser. Where the text is not plainly simple, it errs toward
//! more names and fewer parts, which makes searches slower but never wrong.

use super::tokens::{DECLARING, SHARED, is_path, without_members};
use super::usage::only_reads;

/// Words that are never variables.
const RESERVED: &str = "arguments await break case catch class const continue debugger default \
    delete do else enum export extends false finally for function if import in Infinity \
    instanceof let NaN new null of return super switch this throw true try typeof undefined \
    var void while with yield global globalThis";
/// Words that can reach a variable without naming it.
const REFLECTIVE: [&str; 6] = ["this", "globalThis", "eval", "Function", "with", "global"];
/// Words that tie a statement to the next.
const JOINING: [&str; 2] = ["else", "do"];

/// What begins a loop, a function, an array, a template, an escape or a comment.
const UNPLAIN_WORDS: [&str; 6] = ["for", "while", "do", "function", "class", "new"];
const UNPLAIN_SIGNS: [&str; 8] = ["=>", "[", "`", "\\", "//", "/*", "<!--", "-->"];

pub(super) struct Outline<'a> {
    text: &'a str,
    /// The text with the contents of its strings blanked, if it is simple.
    code: String,
    /// Whether it is free of comments, regular expressions, templates and escapes.
    simple: bool,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut code, mut quote, mut simple) = (String::new(), None, true);
        for c in text.chars() {
            simple &= c != '\\' && (quote.is_some() || !matches!(c, '/' | '`'));
            match quote {
                Some(open) if c != open => code.extend((0..c.len_utf8()).map(|_| ' ')),
                _ => {
                    quote = (quote.is_none() && matches!(c, '"' | '\'')).then_some(c);
                    code.push(c);
                }
            }
        }
        let code = if simple { code } else { text.to_owned() };
        Self { text, code, simple }
    }

    /// Names and numbers, with `global.x` as one word and other members left out.
    fn words(&self) -> impl Iterator<Item = &str> {
        let paths = self.code.split(|c| !is_path(c));
        paths.flat_map(|path| path.split("...")).filter_map(|path| {
            if path.parse::<f64>().is_ok() {
                return Some(path);
            }
            Some(without_members(path).trim_end_matches('.')).filter(|word| !word.is_empty())
        })
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    /// Everything that may be a variable, each once.
    pub fn names(&self) -> Vec<&str> {
        let is_name = |word: &&str| {
            !word.starts_with(|c: char| c.is_ascii_digit() || c == '.')
                && !RESERVED.split(' ').any(|reserved| reserved == *word)
        };
        let mut names: Vec<_> = self.words().filter(is_name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The sizes of the numbers written in it.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let numbers = self.words().filter_map(|word| word.parse::<f64>().ok());
        numbers.filter(|number| number.is_finite())
    }

    pub fn is_reflective(&self) -> bool {
        self.has(&REFLECTIVE) || self.text.contains("\\u")
    }

    /// Whether it has only operators, branches and `Math`: no loop, object or `BigInt`.
    pub fn is_plain(&self) -> bool {
        let is_variable = |path: &str| {
            let name = (path.strip_prefix(SHARED).or(path.strip_prefix("Math."))).unwrap_or(path);
            !name.starts_with(|c: char| c.is_ascii_digit())
                && !name.trim_end_matches(".length").contains('.')
        };
        let only_groups = |(at, bracket): (usize, &str)| {
            let before = self.code[..at].trim_end();
            let word = &before[before.trim_end_matches(is_path).len()..];
            match bracket {
                "{" => before.ends_with(')') || word == "else",
                _ if word.is_empty() => !before.ends_with([')', '}']),
                _ => word == "if" || word.starts_with("Math."),
            }
        };
        let mut paths = self.code.split(|c| !is_path(c));
        paths.all(|path| path.parse::<f64>().is_ok() || is_variable(path))
            && self.code.match_indices(['(', '{']).all(only_groups)
            && !self.has(&UNPLAIN_WORDS)
            && !UNPLAIN_SIGNS.iter().any(|sign| self.code.contains(sign))
    }

    /// Whether it is a statement that does nothing but print.
    pub fn only_prints(&self) -> bool {
        let code = self.code.trim_start();
        (code.starts_with("console.") || code.starts_with("print(")) && only_reads(self.text)
    }

    pub fn loops(&self) -> bool {
        self.has(&["for", "while"])
    }

    pub fn declares(&self) -> bool {
        self.has(&DECLARING)
    }

    /// Whether it plainly assigns to something that it did not declare.
    pub fn assigns(&self) -> bool {
        let comparisons = ["===", "!==", "==", "!=", "<=", ">="];
        let rest = (comparisons.iter()).fold(self.code.clone(), |code, it| code.replace(it, " "));
        let plain = self.simple && !self.declares() && !rest.contains("=>");
        plain && ["=", "++", "--"].iter().any(|it| rest.contains(it))
    }

    /// Its statements, which affect each other only through variables.
    pub fn statements(&self) -> Vec<&'a str> {
        match self.simple && !self.has(&JOINING) {
            // A comma may be in the body of an `if`.
            true if self.has(&["if", "for", "while"]) => self.split(&[";"]),
            true => self.split(&[";", ","]),
            false => vec![self.text],
        }
    }

    /// The conditions that it joins with `&&`, or else the whole.
    pub fn clauses(&self) -> Vec<&'a str> {
        let has_weaker_operator = self.split(&["||", "?", ",", ";", "\n", "=>"]).len() > 1;
        match self.simple && !has_weaker_operator && !self.assigns() && !self.declares() {
            true => self.split(&["&&"]),
            false => vec![self.text],
        }
    }

    /// The two sides of a lone comparison, other than `!=`.
    pub fn sides(&self) -> Option<[&'a str; 2]> {
        let others = ["&", "|", "?", ",", ";", "!=", "=>", "<<", ">>"];
        let is_lone = self.simple && !self.assigns() && self.split(&others).len() == 1;
        let sides = self.split(&["===", "==", "<=", ">=", "<", ">"]);
        if is_lone { sides.try_into().ok() } else { None }
    }

    /// The parts between separators that stand outside all brackets.
    fn split(&self, separators: &[&str]) -> Vec<&'a str> {
        let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
        for (at, c) in self.code.char_indices() {
            match c {
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ if depth > 0 || at < start => {}
                _ => {
                    let here = |separator: &&&str| self.code[at..].starts_with(**separator);
                    if let Some(separator) = separators.iter().find(here) {
                        parts.push(&self.text[start..at]);
                        start = at + separator.len();
                    }
                }
            }
        }
        parts.push(&self.text[start..]);
        parts.retain(|part| !part.trim().is_empty());
        parts
    }
}
