//! The where clause of a generic enum's impl.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, Generics, Type, parse_quote};

use crate::ast::Model;
use crate::shape;
use crate::tokens::mentions;

/// The enum's generics, with what the impl itself needs of them. Bounds go on
/// whole types: a parameter that is only a marker gets none.
pub fn generics(model: &Model, krate: &TokenStream) -> Generics {
    let declared = &model.original.generics;
    let clause = &declared.where_clause;
    let mut generics: Generics = parse_quote!(#declared);
    generics.where_clause = parse_quote!(#clause);
    if declared.params.is_empty() {
        return generics;
    }
    let is_generic = |ty: &Type| {
        mentions(ty, &|ident| {
            declared.params.iter().any(|param| match param {
                GenericParam::Lifetime(param) => param.lifetime.ident == *ident,
                GenericParam::Type(param) => param.ident == *ident,
                GenericParam::Const(param) => param.ident == *ident,
            })
        })
    };

    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::clone::Clone + ::core::fmt::Debug + 'static));
    if let Some(state) = model.attrs.state.as_ref().filter(|state| is_generic(state)) {
        bounds.push(parse_quote!(#state: ::core::clone::Clone + ::core::fmt::Debug + 'static));
        if model.attrs.init.is_none() {
            bounds.push(parse_quote!(#state: ::core::default::Default));
        }
    }
    for variant in &model.variants {
        let drawn = variant
            .fields
            .iter()
            .filter(|field| variant.draws_by_default(field));
        let needed =
            drawn.flat_map(|field| shape::required_bounds(field.ty, &quote!(#krate::__private)));
        for (ty, bound) in needed.filter(|(ty, _)| is_generic(ty)) {
            bounds.push(parse_quote!(#ty: #bound));
        }
    }
    generics
}
