//! What the derive says about mistakes. `TRYBUILD=overwrite` rewrites the
//! expected output.

#[rustversion::attr(not(stable(1.95)), ignore = "the expected output is that of Rust 1.95")]
#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("tests/project/ui/*.rs");
}
