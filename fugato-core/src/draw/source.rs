//! The three sources of answers, which all have the same methods.

#[cfg(feature = "arbitrary")]
use super::byte_source::ByteSource;
use super::random_source::RandomSource;
use super::replay_source::ReplaySource;
use crate::choice::{Role, Site};
use crate::unwind::impossible;

/// An enum and not a trait object, so that generation's draws are inlined.
pub(crate) enum Source {
    Random(RandomSource),
    Replay(ReplaySource),
    #[cfg(feature = "arbitrary")]
    Bytes(ByteSource),
}

/// Calls a method of whichever source is in use.
macro_rules! ask {
    ($source:expr, $method:ident($($argument:expr),*)) => {
        match &mut $source {
            Source::Random(source) => source.$method($($argument),*),
            Source::Replay(source) => source.$method($($argument),*),
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) if bytes.is_spent() => bytes.random.$method($($argument),*),
            #[cfg(feature = "arbitrary")]
            Source::Bytes(bytes) => bytes.$method($($argument),*),
        }
    };
}
pub(super) use ask;

impl Source {
    #[inline(always)]
    pub fn integer(&mut self, site: Site, role: Role, low: i128, high: i128) -> i128 {
        if low > high {
            impossible();
        }
        ask!(*self, integer(site, role, low, high))
    }

    pub fn float(&mut self, site: Site, low: f64, high: f64) -> f64 {
        ask!(*self, float(site, low, high))
    }

    /// A fuzzer's input, if there is one and some of it is left.
    #[cfg(feature = "arbitrary")]
    #[inline(always)]
    pub fn unread(&mut self) -> Option<&mut ByteSource> {
        match self {
            Self::Bytes(bytes) if !bytes.is_spent() => Some(bytes),
            _ => None,
        }
    }
}
