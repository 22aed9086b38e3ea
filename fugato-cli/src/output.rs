//! The file of `-o`, which is replaced whole or not at all.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::failure::Failure;

pub struct Output(PathBuf);

impl Output {
    /// Finds the file to replace. Renaming over a link or a device would destroy it.
    pub fn new(path: &Path, is_input: impl Fn(&Path) -> bool) -> Result<Self, Failure> {
        let refuse = |cause| Err(Failure::Usage(format!("-o {}: {cause}", path.display())));
        if path.as_os_str() == "-" {
            refuse("leave out -o to print instead")
        } else if path.is_symlink() && !path.exists() {
            refuse("it is a link to a file that does not exist")
        } else if !path.exists() {
            Ok(Self(path.into()))
        } else if !path.is_file() {
            refuse("it is not a plain file; leave out -o to print instead")
        } else if is_input(path) {
            refuse("it is one of the inputs")
        } else {
            let real = path.canonicalize();
            real.map(Self).map_err(|cause| unwritable(path, &cause))
        }
    }

    /// Whether the file is absent or empty, so that writing it loses nothing.
    pub fn is_vacant(&self) -> bool {
        !self.0.metadata().is_ok_and(|it| it.len() > 0)
    }

    /// Whether the file exists and begins with this text.
    pub fn starts_with(&self, text: &str) -> bool {
        let mut head = vec![0; text.len()];
        let read = File::open(&self.0).and_then(|mut file| file.read_exact(&mut head));
        read.is_ok() && head == text.as_bytes()
    }

    pub fn write(&self, text: &str) -> Result<(), Failure> {
        let write = || {
            let mut file = AtomicWriteFile::open(&self.0)?;
            file.write_all(text.as_bytes())?;
            file.commit()
        };
        write().map_err(|cause| unwritable(&self.0, &cause))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Failure {
    Failure::Model(format!("cannot write {}: {cause}", path.display()))
}
