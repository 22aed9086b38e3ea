//! Replacing a file. It is written here since `tempfile` and its dependencies would
//! slow every user's first build.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;

/// Writes a file whole or not at all, even when tests that share it fail together.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Renaming over a link or a device would destroy it.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let temporary = path.with_file_name(format!(".fugato-{:x}", RandomState::new().hash_one(())));
    let write = |mut file: File| {
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()
    };
    (write(File::create_new(&temporary)?).and_then(|()| fs::rename(&temporary, &path)))
        .inspect_err(|_| _ = fs::remove_file(&temporary))
}
