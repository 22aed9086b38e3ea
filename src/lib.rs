#![doc = include_str!("../README.md")]

pub use fugato_core::*;
pub use fugato_derive::Model;
