//! Which traces the logs had, so that a stored model can tell what is new.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// A sorted digest of each distinct trace. A collision can only hide a prediction.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Seen(Vec<u32>);

impl Seen {
    /// 32-bit FNV-1a of the names, each followed by the byte 255. Files depend on it.
    pub fn digest<'a>(events: impl IntoIterator<Item = &'a str>) -> u32 {
        let bytes = events.into_iter().flat_map(|it| it.bytes().chain([0xff]));
        bytes.fold(0x811c_9dc5, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        })
    }

    pub fn contains(&self, digest: u32) -> bool {
        self.0.binary_search(&digest).is_ok()
    }
}

impl FromIterator<u32> for Seen {
    fn from_iter<I: IntoIterator<Item = u32>>(digests: I) -> Self {
        let mut digests = Vec::from_iter(digests);
        digests.sort_unstable();
        digests.dedup();
        Self(digests)
    }
}

impl From<Seen> for String {
    fn from(seen: Seen) -> Self {
        let mut text = Self::new();
        seen.0
            .iter()
            .for_each(|digest| _ = write!(text, "{digest:08x}"));
        text
    }
}

impl TryFrom<String> for Seen {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digest = |at| u32::from_str_radix(text.get(at..at + 8)?, 16).ok();
        let digests: Option<Self> = (0..text.len()).step_by(8).map(digest).collect();
        digests.ok_or("expected groups of 8 hexadecimal digits")
    }
}
