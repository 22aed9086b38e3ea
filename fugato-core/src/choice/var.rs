use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

/// A name for something that only the real system can make, such as a file
/// handle or a row id.
///
/// The command that makes the thing carries a [fresh](crate::Draw::fresh) `Var`,
/// `next_state` stores it, and later commands [pick](crate::Draw::pick) it.
/// Deleting one command never changes what another `Var` means.
///
/// The number is public so that a sequence can be written by hand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(transparent))]
pub struct Var(pub u32);

/// Keeps the shrinker from taking `Var(3)` for the number 3.
const TAG: u64 = 0x7661_7269 << 32;

impl Var {
    /// The identity that a pick of this `Var` records.
    pub(crate) fn id(self) -> u64 {
        TAG | u64::from(self.0)
    }

    /// The `Var` that has this identity, if one has.
    pub(crate) fn with_id(id: u64) -> Option<Self> {
        Some(Self(id as u32)).filter(|var| var.id() == id)
    }

    /// The lowest number above every `Var` that `state` shows.
    pub(crate) fn first_unused_in(state: &dyn Debug) -> u32 {
        let text = format!("{state:?}");
        let numbers = text.split("Var(").skip(1);
        let numbers = numbers.filter_map(|rest| rest.split_once(')')?.0.parse::<u32>().ok());
        numbers.filter_map(|n| n.checked_add(1)).max().unwrap_or(0)
    }
}

impl Hash for Var {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.id());
    }
}

impl Debug for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Var({})", self.0)
    }
}
