//! Loads a file that `infer` wrote.

use std::path::Path;

use fugato_graph::document::Format;
use fugato_infer::AnyModel;

use crate::failure::Failure;

/// A name with an unknown extension is a mistake in the command line, and not in the file.
pub fn load(path: &Path) -> Result<AnyModel, Failure> {
    Format::of(path).map_err(|error| Failure::Usage(error.to_string()))?;
    Ok(AnyModel::load(path)?)
}
