//! The models and systems of the fuzz targets, where tests can reach them too.

pub mod tombstone;
