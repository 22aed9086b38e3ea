//! Shrunk sequences in a JSON file, meant for version control.

mod json;
mod serialized;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fugato_core::runner::clip;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json_lenient::value::RawValue;

use self::json::{Fallible, decode, encode};
use self::serialized::Serialized;
use super::case::with_branches;
use super::files::replace;
use super::store::Store;
use crate::{Check, Commands, Generator, Model};

const VERSION: u32 = 1;
const NOTE_WIDTH: usize = 200;

impl<C> Check<C>
where
    C: Model<State: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
{
    /// Runs the sequences in the JSON file at `path` first, and adds each new
    /// shrunk failure to it. Needs the feature `serde`.
    ///
    /// Tests of one model may share a file. A sequence that no longer fits the
    /// model fails the check until it is mended or removed. With several files, all
    /// are run, and the last gets the new failures.
    pub fn regressions(mut self, path: impl AsRef<Path>) -> Self {
        self.stores
            .push(Arc::new(Regressions(path.as_ref().to_owned())));
        self
    }
}

struct Regressions(PathBuf);

/// Values stay as raw text, so that a rewrite cannot change them and each
/// command keeps to one line.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u32,
    sequences: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(default)]
    note: String,
    #[serde(
        default,
        deserialize_with = "present",
        skip_serializing_if = "Option::is_none"
    )]
    initial: Option<Box<RawValue>>,
    commands: Vec<Box<RawValue>>,
    /// For a concurrent case, 0 or a branch for each command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    branches: Vec<u8>,
}

/// A state may be `null`, which is not the same as no state.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

impl Entry {
    fn text(&self) -> impl Iterator<Item = &str> {
        self.initial
            .iter()
            .chain(&self.commands)
            .map(|value| value.get())
    }

    /// `from_usual_start` makes the sequence if the entry has no initial state.
    fn sequence<C>(
        &self,
        from_usual_start: impl FnOnce(Vec<C>) -> Fallible<Commands<C>>,
    ) -> Fallible<Commands<C>>
    where
        C: Model<State: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
    {
        let commands = (1usize..).zip(&self.commands);
        let commands = commands.map(|(number, json)| decode(json, &format!("command {number}")));
        let commands = commands.collect::<Fallible<Vec<C>>>()?;
        let commands = match &self.initial {
            Some(json) => Commands::new(decode(json, "the initial state")?, commands)?,
            None => from_usual_start(commands)?,
        };
        Ok(with_branches(commands, &self.branches)?)
    }
}

fn read(path: &Path) -> Fallible<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    // This also refuses comments, which serde_json_lenient would accept and a rewrite would lose.
    match serde_json::from_str::<Header>(text)?.version {
        VERSION => Ok(serde_json_lenient::from_str::<Contents>(text)?.sequences),
        other => Err(format!(
            "it has format version {other}, and this fugato reads version {VERSION}"
        )
        .into()),
    }
}

fn append(path: &Path, entry: Entry) -> Fallible<()> {
    // Through a link, the file that it points to is the one to replace.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or("it is not a file")?;
    fs::create_dir_all(folder)?;
    let _lock = lock(folder)?;

    let mut sequences = read(&path)?;
    let is_same = |old: &Entry| old.text().eq(entry.text()) && old.branches == entry.branches;
    if sequences.iter().any(is_same) {
        return Ok(());
    }
    sequences.push(entry);
    let text = serde_json_lenient::to_string_pretty(&Contents {
        version: VERSION,
        sequences,
    })?;
    Ok(replace(&path, &(text + "\n"))?)
}

/// Keeps out other threads and processes until it is dropped. The file itself
/// cannot hold the lock, since it gets replaced.
fn lock(folder: &Path) -> io::Result<File> {
    let file = if cfg!(unix) {
        File::open(folder)?
    } else {
        File::create(folder.join(".fugato.lock"))?
    };
    file.lock()?;
    Ok(file)
}

impl<C> Store<C> for Regressions
where
    C: Model<State: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
{
    fn name(&self) -> String {
        self.0.display().to_string()
    }

    fn load(&self, generator: &Generator<C>) -> Result<Vec<Commands<C>>, String> {
        let file = self.0.display();
        let entries = read(&self.0).map_err(|error| format!("{file} cannot be read: {error}"))?;
        let (mut sequences, mut misfits) = (Vec::new(), String::new());
        for (number, entry) in (1usize..).zip(&entries) {
            match entry.sequence(|commands| Ok(generator.written(commands)?)) {
                Ok(commands) => sequences.push(commands),
                Err(error) => misfits += &format!("\n  sequence {number}: {error}"),
            }
        }
        if misfits.is_empty() {
            return Ok(sequences);
        }
        Err(format!(
            "{file} no longer fits the model{misfits}\n\
             Mend or remove these sequences. Each model needs a file of its own."
        ))
    }

    fn save(
        &self,
        commands: &Commands<C>,
        usual_start: Option<&C::State>,
        note: String,
    ) -> Result<(), String> {
        let start = commands.initial_state();
        // States need no `PartialEq`, so they are compared by what they tell a serializer.
        let usual = usual_start.and_then(|usual| Serialized::of(usual).ok());
        let is_usual = usual.is_some() && usual == Serialized::of(start).ok();
        let (steps, branches) = (commands.as_slice(), commands.branches());
        let is_concurrent = branches.iter().any(|&branch| branch != 0);
        let save = || {
            let entry = Entry {
                branches: if is_concurrent { branches } else { Vec::new() },
                note: clip(&note, NOTE_WIDTH).into_owned(),
                initial: (!is_usual).then(|| encode(start)).transpose()?,
                commands: steps.iter().map(encode).collect::<Fallible<_>>()?,
            };
            // Without a field that serde skips it may not fit, and would fail every later check.
            entry
                .sequence::<C>(|commands| Ok(Commands::new(start.clone(), commands)?))
                .map_err(|error| format!("it does not survive a trip through JSON: {error}"))?;
            append(&self.0, entry)
        };
        save().map_err(|error| format!("{}: {error}", self.0.display()))
    }
}
