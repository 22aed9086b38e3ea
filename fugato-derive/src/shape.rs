//! The default generator of a field, which follows the shape of its type.
//!
//! The standard containers are drawn part by part. A key inside one can then repeat a key
//! drawn elsewhere, and each part shrinks by itself.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{GenericArgument, PathArguments, Type};

use crate::tokens::{ends, local};

enum Shape<'a> {
    Whole,
    Tuple(Vec<&'a Type>),
    Array(&'a Type),
    Option(&'a Type),
    /// The type of its elements, or those of its keys and values.
    Collection(Vec<&'a Type>),
}

impl<'a> Shape<'a> {
    fn of(ty: &'a Type) -> Self {
        match ty {
            Type::Group(group) => Self::of(&group.elem),
            Type::Paren(paren) => Self::of(&paren.elem),
            Type::Tuple(tuple) if !tuple.elems.is_empty() => {
                Self::Tuple(tuple.elems.iter().collect())
            }
            Type::Array(array) if !is_byte(&array.elem) => Self::Array(&array.elem),
            _ => Self::container(ty).unwrap_or(Self::Whole),
        }
    }

    fn container(ty: &'a Type) -> Option<Self> {
        let Type::Path(path) = ty else {
            return None;
        };
        // Another crate's type of the same name may have a generator of its own.
        let (first, last) = (path.path.segments.first()?, path.path.segments.last()?);
        let roots = ["std", "core", "alloc", "collections"];
        let is_standard = first.ident == last.ident || roots.iter().any(|root| first.ident == root);
        let PathArguments::AngleBracketed(arguments) = &last.arguments else {
            return None;
        };
        let parts = arguments.args.iter().map(|argument| match argument {
            GenericArgument::Type(part) if is_standard => Some(part),
            _ => None,
        });
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        match (&*last.ident.to_string(), &parts[..]) {
            ("Option", [part]) => Some(Self::Option(part)),
            ("Vec", [byte]) if is_byte(byte) => None,
            ("Vec" | "VecDeque" | "BTreeSet" | "HashSet", [_])
            | ("BTreeMap" | "HashMap", [_, _]) => Some(Self::Collection(parts)),
            _ => None,
        }
    }
}

/// Bytes are data rather than keys, and are quicker to draw whole.
fn is_byte(ty: &Type) -> bool {
    ty.to_token_stream().to_string() == "u8"
}

/// One part as it is, and two as a pair.
fn element(parts: impl ExactSizeIterator<Item = impl ToTokens>) -> TokenStream {
    match parts.len() {
        1 => quote!(#(#parts)*),
        _ => quote!((#(#parts),*)),
    }
}

/// Draws a value of the type.
pub fn generator(ty: &Type, private: &TokenStream) -> TokenStream {
    let draw = local("draw");
    let part = |part: &Type| generator(part, private);
    match Shape::of(ty) {
        Shape::Whole => quote_spanned!(ends(ty).0=> <#ty as #private::Field>::draw(#draw)),
        Shape::Tuple(parts) => {
            let parts = parts.into_iter().map(part);
            quote!(#private::together(#draw, |#draw| (#(#parts,)*)))
        }
        Shape::Array(element) => {
            let element = part(element);
            quote!(#private::together(#draw, |#draw| ::core::array::from_fn(|_| #element)))
        }
        Shape::Option(value) => {
            let value = part(value);
            quote!(#draw.option(|#draw| #value))
        }
        Shape::Collection(parts) => {
            let element = element(parts.into_iter().map(part));
            quote!(#draw.many::<_, #ty>(|#draw| #element))
        }
    }
}

/// What [`generator`] needs: types, each with its bound.
pub fn required_bounds<'a>(ty: &'a Type, private: &TokenStream) -> Vec<(&'a Type, TokenStream)> {
    let (own, parts) = match Shape::of(ty) {
        Shape::Whole => (Some(quote!(#private::Field)), Vec::new()),
        Shape::Tuple(parts) => (None, parts),
        Shape::Array(part) | Shape::Option(part) => (None, vec![part]),
        Shape::Collection(parts) => {
            let element = element(parts.iter());
            (Some(quote!(::core::iter::FromIterator<#element>)), parts)
        }
    };
    let of_parts = parts
        .into_iter()
        .flat_map(|part| required_bounds(part, private));
    (own.map(|bound| (ty, bound)).into_iter().chain(of_parts)).collect()
}

/// Calls `visit` on what `value` refers to, or on its parts if it holds tuples or arrays.
pub fn visit_parts(ty: &Type, value: &TokenStream, visit: &Ident) -> TokenStream {
    let each = |element: &Type| {
        let part = local("__part");
        let visits = visit_parts(element, &quote!(#part), visit);
        quote!(for #part in #value.iter() { #visits })
    };
    match ty {
        Type::Tuple(tuple) => {
            let parts = tuple.elems.iter().enumerate().map(|(index, element)| {
                let index = syn::Index::from(index);
                visit_parts(element, &quote!((&#value.#index)), visit)
            });
            quote!(#(#parts)*)
        }
        Type::Array(array) => each(&array.elem),
        _ => match element_type(ty) {
            Some(element @ (Type::Tuple(_) | Type::Array(_))) => each(element),
            _ => quote!(#visit(#value);),
        },
    }
}

/// The `T` of a `Vec<T>` or an `Option<T>`.
fn element_type(ty: &Type) -> Option<&Type> {
    let Type::Path(named) = ty else {
        return None;
    };
    let segment = named
        .path
        .segments
        .first()
        .filter(|it| it.ident == "Vec" || it.ident == "Option")?;
    match &segment.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::Type(element) => Some(element),
            _ => None,
        },
        _ => None,
    }
}
