//! Finds the first pattern that matches a line, and where its groups lie.
//!
//! Finding groups is the slow part of reading. But patterns tell only a few classes of
//! bytes apart, and lines whose bytes are of the same classes match in the same way. Most
//! logs have few such shapes, so each is matched once.

use std::ops::Range;

use indexmap::IndexMap;
use regex_automata::meta::{Config, Regex};
use regex_automata::nfa::thompson::{self, Compiler};
use regex_automata::util::alphabet::ByteClasses;
use regex_automata::util::captures::Captures;
use regex_syntax::hir::Hir;
use rustc_hash::FxBuildHasher;

/// The most bytes of all patterns once compiled.
const MAX_COMPILED: usize = 2 << 20;
/// About how many bytes go to remembering shapes.
const CACHE_BYTES: usize = 8 << 20;

pub(super) struct Matcher {
    regexes: Vec<(Regex, Captures)>,
    classes: ByteClasses,
    shape: Vec<u8>,
    /// How each shape matches.
    shapes: IndexMap<Box<[u8]>, Option<Match>, FxBuildHasher>,
    bytes: usize,
}

pub(super) struct Match {
    pub pattern: usize,
    /// The named groups, in order. One that took no part is `None`.
    pub groups: Vec<Option<Range<usize>>>,
}

impl Matcher {
    pub fn new(patterns: &[&Hir]) -> Result<Self, String> {
        let config = thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED));
        let all = (Compiler::new().configure(config)).build_many_from_hir(patterns);
        let all = all.map_err(|error| match error.size_limit() {
            Some(_) => "the patterns compile to more than 2 MiB; use smaller repeat counts".into(),
            None => format!("the patterns cannot be compiled: {error}"),
        })?;
        // These look at whole characters, so shapes say nothing about them.
        if all.look_set_any().contains_word_unicode() {
            return Err("Unicode word boundaries are not supported".into());
        }
        let mut regexes = Vec::new();
        for pattern in patterns {
            // A full automaton takes longer to build than a small log takes to read.
            let config = Config::new().dfa(false);
            let regex = Regex::builder().configure(config).build_from_hir(pattern);
            let regex = regex.map_err(|error| format!("a pattern cannot be compiled: {error}"))?;
            let captures = regex.create_captures();
            regexes.push((regex, captures));
        }
        Ok(Self {
            regexes,
            classes: *all.byte_classes(),
            shape: Vec::new(),
            shapes: IndexMap::default(),
            bytes: 0,
        })
    }

    /// The names of a pattern's groups, as in [`Match::groups`].
    pub fn group_names(&self, pattern: usize) -> impl Iterator<Item = &str> {
        let names = self.regexes[pattern].0.group_info().all_names();
        names.filter_map(|(_, _, name)| name)
    }

    pub fn find(&mut self, line: &str) -> Option<&Match> {
        self.shape.clear();
        (self.shape).extend(line.bytes().map(|byte| self.classes.get(byte)));
        if let Some(known) = self.shapes.get_index_of(&*self.shape) {
            return self.shapes[known].as_ref();
        }
        if self.bytes > CACHE_BYTES {
            self.shapes.clear();
            self.bytes = 0;
        }
        let found = self.search(line);
        self.bytes += line.len() + 96 + found.as_ref().map_or(0, |it| size_of_val(&*it.groups));
        let entry = self.shapes.entry(self.shape[..].into());
        entry.or_insert(found).as_ref()
    }

    fn search(&mut self, line: &str) -> Option<Match> {
        let pattern = self.regexes.iter_mut().position(|(regex, captures)| {
            regex.captures(line, captures);
            captures.is_match()
        })?;
        let (regex, captures) = &self.regexes[pattern];
        let named = (regex.group_info().all_names()).filter_map(|(_, at, name)| name.and(Some(at)));
        let groups = named.map(|index| captures.get_group(index).map(|it| it.range()));
        Some(Match {
            pattern,
            groups: groups.collect(),
        })
    }
}
