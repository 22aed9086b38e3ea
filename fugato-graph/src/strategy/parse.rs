//! Reads generator strings, by recursive descent.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use super::{ALGORITHMS, Algorithm, Condition, Stage, Strategy};
use crate::error::Error;

/// How deep `and` and `or` may be bracketed. It bounds every recursion over a condition.
const MAX_DEPTH: usize = 64;
/// The most characters of a generator string that a message repeats.
const MAX_QUOTED: usize = 500;

/// Reads what follows the name of a condition.
type Rest = fn(&mut Parser<'_>) -> Result<Condition, Error>;

const CONDITIONS: [(&str, Rest); 11] = {
    use Condition::*;
    [
        ("edge_coverage", |p| p.percent().map(EdgeCoverage)),
        ("vertex_coverage", |p| p.percent().map(VertexCoverage)),
        ("requirement_coverage", |p| {
            p.percent().map(RequirementCoverage)
        }),
        ("dependency_edge_coverage", |p| {
            p.percent().map(DependencyEdgeCoverage)
        }),
        ("length", |p| p.steps().map(Length)),
        ("time_duration", |p| p.seconds().map(Time)),
        ("reached_vertex", |p| p.name().map(ReachedVertex)),
        ("reached_edge", |p| p.name().map(ReachedEdge)),
        ("reached_shared_state", |p| p.name().map(ReachedSharedState)),
        ("predefined_path", |p| {
            p.no_argument().map(|()| PredefinedPath)
        }),
        ("never", |p| p.no_argument().map(|()| Never)),
    ]
};

/// Names ignore case and underscores, and `and` binds tighter than `or`.
impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser::new("generator", text);
        let mut stages = Vec::new();
        loop {
            stages.push(parser.stage()?);
            if matches!(parser.token(), "," | ";") {
                parser.advance();
            }
            if parser.token().is_empty() {
                return Ok(Self { stages });
            }
        }
    }
}

impl Condition {
    /// Reads a stop condition that has no generator around it.
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let mut parser = Parser::new("stop condition", text);
        let condition = parser.any()?;
        match parser.token() {
            "" => Ok(condition),
            _ => Err(parser.expected("`and`, `or` or the end")),
        }
    }

    /// Whether some part of it is a thing to head for.
    fn has_destination(&self) -> bool {
        match self {
            Self::Length(_) | Self::Time(_) | Self::PredefinedPath | Self::Never => false,
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::has_destination),
            _ => true,
        }
    }
}

#[derive(Clone, Copy)]
struct Parser<'t> {
    /// What messages call the text.
    subject: &'static str,
    text: &'t str,
    /// What is still unread. It never begins with white space.
    rest: &'t str,
    depth: usize,
    /// The generator whose condition is being read.
    algorithm: Option<Algorithm>,
}

impl<'t> Parser<'t> {
    fn new(subject: &'static str, text: &'t str) -> Self {
        Self {
            subject,
            text,
            rest: text.trim_start(),
            depth: 0,
            algorithm: None,
        }
    }

    fn stage(&mut self) -> Result<Stage, Error> {
        // GraphWalker's class names add `Path`, as in `RandomPath`.
        let algorithm = self.choose("generator", &ALGORITHMS, "path")?;
        self.algorithm = Some(algorithm);
        self.expect("(", "`(`")?;
        if algorithm == Algorithm::StreetSweeper {
            self.expect(")", "`)`, since this generator takes no stop condition")?;
            let until = Condition::EdgeCoverage(100);
            return Ok(Stage { algorithm, until });
        }
        let start = *self;
        let until = self.any()?;
        self.expect(")", "`and`, `or` or `)`")?;
        if matches!(algorithm, Algorithm::Postman | Algorithm::AStar) && !until.has_destination() {
            return Err(start.error(format_args!(
                "`{}` needs something to head for: a coverage or `reached_*` condition",
                algorithm.name()
            )));
        }
        Ok(Stage { algorithm, until })
    }

    fn any(&mut self) -> Result<Condition, Error> {
        self.list(["or", "||"], Self::all, Condition::Any)
    }

    fn all(&mut self) -> Result<Condition, Error> {
        self.list(["and", "&&"], Self::operand, Condition::All)
    }

    fn list(
        &mut self,
        operators: [&str; 2],
        part: fn(&mut Self) -> Result<Condition, Error>,
        join: fn(Vec<Condition>) -> Condition,
    ) -> Result<Condition, Error> {
        let mut parts = vec![part(self)?];
        while operators.iter().any(|operator| self.eat(operator)) {
            parts.push(part(self)?);
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => join(parts),
        })
    }

    fn operand(&mut self) -> Result<Condition, Error> {
        let start = *self;
        if self.eat("(") {
            if self.depth == MAX_DEPTH {
                return Err(start.error(format_args!("more than {MAX_DEPTH} nested brackets")));
            }
            self.depth += 1;
            let inner = self.any()?;
            self.depth -= 1;
            self.expect(")", "`and`, `or` or `)`")?;
            return Ok(inner);
        }
        let rest = self.choose("stop condition", &CONDITIONS, "")?;
        let condition = rest(self)?;
        if condition == Condition::PredefinedPath
            && self.algorithm != Some(Algorithm::PredefinedPath)
        {
            return Err(start.error("`predefined_path` can only stop the generator of that name"));
        }
        Ok(condition)
    }

    fn percent(&mut self) -> Result<u32, Error> {
        self.argument("a whole percentage from 0 to 100", |word| {
            word.parse().ok().filter(|percent| *percent <= 100)
        })
    }

    fn steps(&mut self) -> Result<u64, Error> {
        self.argument("a whole number of steps", |word| word.parse().ok())
    }

    fn seconds(&mut self) -> Result<Duration, Error> {
        self.argument("a number of seconds", |word| {
            Duration::try_from_secs_f64(word.parse().ok()?).ok()
        })
    }

    fn name(&mut self) -> Result<String, Error> {
        self.argument("a name of letters, digits, `_`, `-` and `.`", |word| {
            word.starts_with(in_word).then(|| word.to_owned())
        })
    }

    fn argument<T>(&mut self, what: &str, read: fn(&str) -> Option<T>) -> Result<T, Error> {
        self.expect("(", format_args!("`(` and {what}"))?;
        let value = read(self.token()).ok_or_else(|| self.expected(what))?;
        self.advance();
        self.expect(")", "`)`")?;
        Ok(value)
    }

    fn no_argument(&self) -> Result<(), Error> {
        match self.token() {
            "(" => Err(self.error("this condition is written without brackets")),
            _ => Ok(()),
        }
    }

    /// The next word, operator or single character; empty at the end.
    fn token(&self) -> &'t str {
        let length = match self.rest.chars().next() {
            None => 0,
            Some(first) if in_word(first) => {
                self.rest.len() - self.rest.trim_start_matches(in_word).len()
            }
            Some(_) if self.rest.starts_with("&&") || self.rest.starts_with("||") => 2,
            Some(first) => first.len_utf8(),
        };
        &self.rest[..length]
    }

    fn advance(&mut self) {
        self.rest = self.rest[self.token().len()..].trim_start();
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.token().eq_ignore_ascii_case(token);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, token: &str, what: impl Display) -> Result<(), Error> {
        match self.eat(token) {
            true => Ok(()),
            false => Err(self.expected(what)),
        }
    }

    fn expected(&self, what: impl Display) -> Error {
        match self.token() {
            "" => self.error(format_args!("expected {what}, found the end")),
            token => self.error(format_args!("expected {what}, found `{token}`")),
        }
    }

    /// Reads one of the names in a table, with or without `suffix`, and gives its meaning.
    fn choose<T: Copy>(
        &mut self,
        kind: &str,
        table: &[(&str, T)],
        suffix: &str,
    ) -> Result<T, Error> {
        let (token, word) = (self.token(), fold(self.token()));
        for &(name, meaning) in table {
            if word == fold(name) || word == fold(name) + suffix {
                self.advance();
                return Ok(meaning);
            }
        }
        if !token.starts_with(in_word) {
            return Err(self.expected(format_args!("a {kind}")));
        }
        let names = Vec::from_iter(table.iter().map(|&(name, _)| name));
        let distance = |name: &&&str| strsim::osa_distance(&word, &fold(name));
        let hint = match names.iter().min_by_key(distance) {
            Some(name) if distance(&name) <= 2 => format!("did you mean `{name}`?"),
            _ => format!("the {kind}s are {}", names.join(", ")),
        };
        Err(self.error(format_args!("unknown {kind} `{token}`; {hint}")))
    }

    fn error(&self, cause: impl Display) -> Error {
        let Self { subject, text, .. } = self;
        let column = text[..text.len() - self.rest.len()].chars().count() + 1;
        let text = match text.char_indices().nth(MAX_QUOTED) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => (*text).to_owned(),
        };
        Error::Generator(format!("{subject} {text:?}, column {column}: {cause}"))
    }
}

fn in_word(character: char) -> bool {
    // Identifier characters include `_`, and the combining marks that many scripts need.
    character.is_alphanumeric()
        || unicode_ident::is_xid_continue(character)
        || matches!(character, '-' | '.')
}

fn fold(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}
