//! A file that says which case a check is at, and is removed when the check ends.
//!
//! An abort or a stack overflow runs no code of ours. It leaves the file behind, and so tells
//! the next run where to look. This is a cache: a file that cannot be used is ignored.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use super::last_failure::path_for;

/// The file is brought up to date once in this many cases, which the next run repeats. A write
/// takes as long as a whole case of a fast system.
const EVERY: u64 = 64;

pub(super) struct InFlight {
    file: File,
    /// `None` if the file is to stay.
    path: Option<PathBuf>,
    /// The seed of a run that never ended, and the offset of a case that it had reached.
    pub left_over: Option<(u64, u64)>,
    written: Option<u64>,
}

impl InFlight {
    /// `None` if there is no folder for the file, or another process is running the same check.
    pub fn claim(name: &str, id: u64) -> Option<Self> {
        let path = path_for(name, id)?.with_extension("running");
        _ = fs::create_dir_all(path.parent()?);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let mut file = options.open(&path).ok()?;
        file.try_lock().ok()?;
        let mut text = String::new();
        _ = file.read_to_string(&mut text);
        let mut numbers =
            (text.split_whitespace()).map_while(|it| u64::from_str_radix(it, 16).ok());
        Some(Self {
            left_over: numbers.next().zip(numbers.next()),
            file,
            path: Some(path),
            written: None,
        })
    }

    /// Notes that no case before this offset is still running.
    pub fn note(&mut self, seed: u64, offset: u64) {
        if self.written.is_none_or(|written| offset >= written + EVERY) {
            self.written = Some(offset);
            let text = format!("{seed:016x} {offset:016x}\n");
            _ = (self.file.rewind()).and_then(|()| self.file.write_all(text.as_bytes()));
        }
    }

    /// Leaves the file, so that the next run goes to a child process too.
    pub fn keep(mut self) {
        self.path = None;
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            _ = fs::remove_file(path);
        }
    }
}
