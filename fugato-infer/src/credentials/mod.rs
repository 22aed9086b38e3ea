//! Recognizes credentials in any text, by their names and by how random they look.

mod find;
mod names;
mod randomness;

pub(crate) use find::{MASK, find_credentials, mask, names_itself};
pub(crate) use names::{Secrecy, secrecy};
pub(crate) use randomness::{looks_like_words, looks_random};
