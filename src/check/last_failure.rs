//! The last failing case of each test, kept under the target folder.
//!
//! This is a cache, which only changes the order of cases. So a file that cannot
//! be read or written is ignored.

use std::fs;
use std::path::PathBuf;

use super::case::CaseId;
use super::files::replace;
use super::invocation::target_folder;

pub(super) struct LastFailure(pub PathBuf);

/// The path for a file about a check. `check_hash` tells apart the checks of one name.
pub(super) fn path_for(name: &str, check_hash: u64) -> Option<PathBuf> {
    let readable = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let file = format!("{}-{check_hash:016x}", String::from_iter(readable.take(80)));
    Some(target_folder()?.join("fugato").join(file))
}

impl LastFailure {
    pub fn load(&self) -> Option<CaseId> {
        let text = fs::read_to_string(&self.0).ok()?;
        let (seed, index) = text.trim().split_once(' ')?;
        Some(CaseId {
            seed: u64::from_str_radix(seed, 16).ok()?,
            index: index.parse().ok()?,
        })
    }

    pub fn save(&self, CaseId { seed, index }: CaseId) {
        _ = replace(&self.0, &format!("{seed:016x} {index}\n"));
    }
}
