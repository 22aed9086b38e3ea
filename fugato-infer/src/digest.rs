//! Which traces the logs had, so that a stored model can tell what is new.

use serde::{Deserialize, Serialize};

/// The digests of the distinct traces, sorted. A collision can only hide a prediction.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct TraceDigests(Vec<u32>);

/// 32-bit FNV-1a of the texts, each followed by the byte 255. Stored files depend on it.
pub(crate) fn digest_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> u32 {
    let bytes = texts.into_iter().flat_map(|it| it.bytes().chain([0xff]));
    bytes.fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

impl TraceDigests {
    pub fn contains(&self, digest: u32) -> bool {
        self.0.binary_search(&digest).is_ok()
    }
}

impl FromIterator<u32> for TraceDigests {
    fn from_iter<I: IntoIterator<Item = u32>>(digests: I) -> Self {
        let mut digests = Vec::from_iter(digests);
        digests.sort_unstable();
        digests.dedup();
        Self(digests)
    }
}

impl From<TraceDigests> for String {
    fn from(digests: TraceDigests) -> Self {
        digests.0.iter().map(|it| format!("{it:08x}")).collect()
    }
}

impl TryFrom<String> for TraceDigests {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digest = |at| u32::from_str_radix(text.get(at..at + 8)?, 16).ok();
        let digests: Option<Self> = (0..text.len()).step_by(8).map(digest).collect();
        digests.ok_or("expected groups of 8 hexadecimal digits")
    }
}
