//! The derive needs nothing from the `fugato` crate.

use std::path::Path;

use crate::built::assert_runs;

#[test]
fn a_model_works_through_fugato_core() {
    let program = Path::new("tests/project/core_only/program.rs");
    assert_runs(program, &["fugato_core", "fugato_derive"]);
}
