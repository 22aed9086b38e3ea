//! The last failing case of each test, kept under the target folder.
//!
//! This is a cache, which only changes the order of cases. So a file that cannot
//! be read or written is passed over.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::cases::CaseId;
use super::invocation::{program, target_folder};
use crate::files::replace;

pub(super) struct Memory(PathBuf);

impl Memory {
    /// `details` tell apart the checks of one test.
    pub fn new(name: &str, details: impl Hash) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        (program(), name, details).hash(&mut hasher);
        let readable = name
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        let file = format!(
            "{}-{:016x}",
            String::from_iter(readable.take(80)),
            hasher.finish()
        );
        Some(Self(target_folder()?.join("fugato").join(file)))
    }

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
