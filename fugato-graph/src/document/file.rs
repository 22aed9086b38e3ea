//! From a path to text, and from there to the reader of its format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::Document;
use crate::error::{Error, error_at};

const MAX_MEBIBYTES: u64 = 256;

/// A kind of file that [`Document::read`] understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// GraphWalker's own format, `.json` or `.gw3`.
    Json,
    /// GraphML as the yEd editor saves it, `.graphml`.
    GraphMl,
    /// Graphviz's DOT, `.dot` or `.gv`.
    Dot,
}

impl Format {
    /// The format that the extension of `path` stands for, in any case. The only error
    /// is an unknown extension: the file is not opened.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("json" | "gw3") => Ok(Self::Json),
            Some("graphml") => Ok(Self::GraphMl),
            Some("dot" | "gv") => Ok(Self::Dot),
            _ => Err(Error::File(format!(
                "{}: unknown file extension; the name of a model file ends in \
                 .json, .gw3, .graphml, .dot or .gv",
                path.display()
            ))),
        }
    }
}

impl Document {
    /// Reads a model file, as [`read_text`] does, in the [`Format`] of its extension.
    /// A GraphML file may also be in the encoding that it declares.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let origin = path.as_ref().display().to_string();
        match Format::of(&path)? {
            Format::Json => Self::from_json(&read_text(path)?, &origin),
            Format::Dot => Self::from_dot(&read_text(path)?, &origin),
            Format::GraphMl => {
                Self::from_graphml(&decode(path.as_ref(), declared_encoding)?, &origin)
            }
        }
    }
}

/// Reads a file of at most 256 MiB: UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    decode(path.as_ref(), |_| None)
}

/// The text of a file. A byte order mark overrules the encoding that `declared` finds.
fn decode(path: &Path, declared: fn(&[u8]) -> Option<&'static Encoding>) -> Result<String, Error> {
    let origin = path.display().to_string();
    let limit = MAX_MEBIBYTES << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::File(format!("{origin}: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(Error::File(format!(
            "{origin}: the file is larger than the limit of {MAX_MEBIBYTES} MiB"
        )));
    }
    let (text, encoding, malformed) = declared(&bytes).unwrap_or(UTF_8).decode(&bytes);
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let cause = format!("not valid {}; save the file as UTF-8", encoding.name());
        return Err(error_at(&origin, &text, offset, cause));
    }
    Ok(text.into_owned())
}

/// The encoding that an XML declaration names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes
        .strip_prefix(b"<?xml")?
        .split(|&it| it == b'>')
        .next()?;
    let mut words = declaration.split(|it| b"\"'".contains(it));
    words.find(|word| word.trim_ascii().starts_with(b"encoding"))?;
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(words.next()?).map(Encoding::output_encoding)
}
