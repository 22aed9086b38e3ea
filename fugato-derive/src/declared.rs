//! Records the enum's variants and the types of their fields, for reports.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Fields, GenericArgument, PathArguments, Type};

use crate::ast::Model;

/// These need no probe, which keeps the expansion shorter.
const PRIMITIVES: [&str; 16] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];

pub fn variants(model: &Model, private: &TokenStream) -> TokenStream {
    let variants = model.variants.iter().map(|variant| {
        let name = variant.ident.to_string();
        let brackets = match variant.syntax {
            Fields::Named(_) => "{}",
            Fields::Unnamed(_) => "()",
            Fields::Unit => "",
        };
        let fields = variant.fields.iter().map(|field| {
            let name = field.ident.map(ToString::to_string).unwrap_or_default();
            let mut types = vec![field.ty];
            named_within(field.ty, &mut types);
            let mentions = types.into_iter().map(|ty| {
                let path = path(model, ty);
                if PRIMITIVES.contains(&&*path) {
                    return quote!((#path, #private::Declared::of::<#ty>));
                }
                quote!((#path, || #private::Probe::<#ty>::NEW.declared()))
            });
            quote!((#name, &[#(#mentions),*]))
        });
        quote!(#private::Variant(#name, #brackets, &[#(#fields),*]))
    });
    quote!(const __VARIANTS: &'static [#private::Variant] = &[#(#variants),*];)
}

/// Collects the types inside `ty` that have a name, other than primitives.
fn named_within<'a>(ty: &'a Type, found: &mut Vec<&'a Type>) {
    let mut parts: Vec<&Type> = Vec::new();
    match ty {
        Type::Array(array) => parts.push(&array.elem),
        Type::Group(group) => parts.push(&group.elem),
        Type::Paren(paren) => parts.push(&paren.elem),
        Type::Reference(reference) => parts.push(&reference.elem),
        Type::Slice(slice) => parts.push(&slice.elem),
        Type::Tuple(tuple) => parts.extend(&tuple.elems),
        Type::Path(named) => {
            let last = named.path.segments.last().map(|last| &last.arguments);
            if let Some(PathArguments::AngleBracketed(list)) = last {
                parts.extend(list.args.iter().filter_map(|argument| match argument {
                    GenericArgument::Type(ty) => Some(ty),
                    _ => None,
                }));
            }
        }
        _ => {}
    }
    for part in parts {
        if is_named(part) {
            found.push(part);
        }
        named_within(part, found);
    }
}

/// A constant among the arguments of a type parses as a type too, so a name that is
/// all capitals is skipped.
fn is_named(ty: &Type) -> bool {
    let Type::Path(named) = ty else {
        return false;
    };
    named.path.segments.last().is_some_and(|last| {
        let name = last.ident.to_string();
        name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
    })
}

/// The path of a type without its arguments. Empty unless it means the same outside the enum.
fn path(model: &Model, ty: &Type) -> String {
    match ty {
        Type::Group(group) => path(model, &group.elem),
        Type::Path(named) if named.qself.is_none() => {
            let names = Vec::from_iter(named.path.segments.iter().map(|it| it.ident.to_string()));
            let mut parameters = model.original.generics.type_params();
            if ["Self", "$crate"].contains(&&*names[0]) || parameters.any(|it| it.ident == names[0])
            {
                return String::new();
            }
            names.join("::")
        }
        _ => String::new(),
    }
}
