#![doc = include_str!("../README.md")]

pub use fugato_core::*;
pub use fugato_derive::Model;

/// Makes the examples in the manual run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/derive.md")]
    struct Derive;
    #[doc = include_str!("../docs/generating.md")]
    struct Generating;
}
