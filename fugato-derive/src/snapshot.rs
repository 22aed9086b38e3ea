//! Keeps the expansion in the docs true. `FUGATO_BLESS=1` rewrites it.

use std::path::Path;
use std::{env, fs};

use syn::Item;

/// The text inside the first code block with this info string.
fn block<'a>(page: &'a str, info: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("```{info}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

#[test]
fn the_docs_show_the_expansion_of_their_first_example() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let read = |name| {
        fs::read_to_string(docs.join(name))
            .unwrap()
            .replace("\r\n", "\n")
    };
    let page = read("derive.md");
    let example = syn::parse_file(block(&page, "rust")).unwrap();
    let bank = example
        .items
        .into_iter()
        .find(|item| matches!(item, Item::Enum(_)));
    let expansion = crate::expand(&syn::parse_quote!(#bank));
    let expansion = prettyplease::unparse(&syn::parse2(expansion).unwrap());

    if env::var("FUGATO_BLESS").is_ok_and(|value| !value.trim().is_empty()) {
        let page = page.replace(block(&page, "rust,ignore"), &expansion);
        fs::write(docs.join("derive.md"), page).unwrap();
        fs::write(docs.join("expansion.rs"), &expansion).unwrap();
    }
    let help = "is stale: run this test with FUGATO_BLESS=1";
    assert_eq!(read("expansion.rs"), expansion, "expansion.rs {help}");
    assert_eq!(
        block(&read("derive.md"), "rust,ignore"),
        expansion,
        "derive.md {help}"
    );
}
