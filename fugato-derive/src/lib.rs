//! The `#[derive(Model)]` macro of fugato. Use it through the `fugato` crate.

mod access;
mod ast;
mod attr;
mod bounds;
mod call;
mod declared;
mod emit;
mod errors;
mod key;
mod shape;
#[cfg(test)]
mod snapshot;
mod tokens;
mod validate;
mod value;

use proc_macro2::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// The keys of `#[model(..)]` say when each command may come, and what it does.
///
/// | on | key | value | default |
/// | --- | --- | --- | --- |
/// | enum | `state` | a `Clone + Debug` type | required |
/// | enum | `init` | a state, `fn() -> State` or `fn(&mut Draw) -> State` | `Default` |
/// | enum | `key` | `fn(&State) -> impl Hash + Eq + 'static` | none |
/// | enum | `crate` | the path to fugato or fugato-core | `::fugato` |
/// | variant | `run` | `fn(&State) -> bool`: may it be generated now? | always |
/// | variant | `freq` | an integer, or `fn(&State) -> u32`; 0 means never | 1 |
/// | variant | `args` | `fn(&State, &mut Draw) -> (Fields..)` | field by field |
/// | variant | `valid` | `fn(&State, &Fields..) -> bool` | true |
/// | variant | `next_state` | `fn(&mut State, &Fields..)`; changes the state in place, and does not return a new one | no change |
/// | field | `args` | a range, or `fn(&State, &mut Draw) -> Field` | `draw.any()`; a `Var` is fresh |
///
/// A function is a path, or a closure whose parameter types are inferred.
/// `Fields..` stands for the variant's fields in order; an `args` function for
/// one field returns it without a tuple. A `PathBuf` field must have `args`.
#[proc_macro_derive(Model, attributes(model))]
pub fn derive_model(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(&parse_macro_input!(input)).into()
}

/// The impl comes even with errors: a missing one would cause more of them, and
/// would hide type errors in the correct variants.
fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = errors::Errors::default();
    let mut model = ast::Model::parse(input, &mut errors);
    validate::model(&mut model, &mut errors);
    let mut output = errors.into_tokens();
    output.extend(emit::model(&model));
    output
}
