//! The input, with its attributes read.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Type};

use crate::attr::Attrs;
use crate::errors::Errors;
use crate::key::Place;
use crate::tokens::mentions;
use crate::value::Value;

pub struct Model<'a> {
    pub original: &'a DeriveInput,
    pub attrs: Attrs,
    /// Empty if the input is not an enum.
    pub variants: Vec<Variant<'a>>,
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    /// The fields as they were written, with their brackets.
    pub syntax: &'a Fields,
    pub attrs: Attrs,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub ident: Option<&'a Ident>,
    pub ty: &'a Type,
    pub attrs: Attrs,
    index: usize,
}

impl<'a> Model<'a> {
    pub fn parse(original: &'a DeriveInput, errors: &mut Errors) -> Self {
        let attrs = Attrs::parse(&original.attrs, Place::Enum, errors);
        let variants = match &original.data {
            Data::Enum(data) => data
                .variants
                .iter()
                .map(|v| Variant::parse(v, errors))
                .collect(),
            Data::Struct(_) | Data::Union(_) => Vec::new(),
        };
        Self {
            original,
            attrs,
            variants,
        }
    }
}

impl<'a> Variant<'a> {
    fn parse(original: &'a syn::Variant, errors: &mut Errors) -> Self {
        let attrs = Attrs::parse(&original.attrs, Place::Variant, errors);
        let fields = original
            .fields
            .iter()
            .enumerate()
            .map(|(index, field)| Field {
                ident: field.ident.as_ref(),
                ty: &field.ty,
                attrs: Attrs::parse(&field.attrs, Place::Field, errors),
                index,
            });
        Self {
            ident: &original.ident,
            syntax: &original.fields,
            attrs,
            fields: fields.collect(),
        }
    }

    /// Whether a function draws `field`, and its type could be or hold another model.
    pub fn may_nest(&self, field: &Field) -> bool {
        const STANDARD: [&str; 5] = ["Box", "Option", "String", "Var", "Vec"];
        let is_own = |ident: &Ident| {
            let name = ident.to_string();
            name.starts_with(char::is_uppercase) && !STANDARD.contains(&&*name)
        };
        let is_drawn = match field.attrs.args.as_ref().or(self.attrs.args.as_ref()) {
            Some(Value::Closure(_) | Value::Function(_) | Value::Other(_)) => true,
            Some(Value::Range(_) | Value::Literal(_) | Value::Broken) | None => false,
        };
        is_drawn && mentions(field.ty, &is_own)
    }

    /// Whether `field` has the default generator. An unreadable key may have been meant as `args`.
    pub fn draws_by_default(&self, field: &Field) -> bool {
        [&self.attrs, &field.attrs]
            .iter()
            .all(|attrs| attrs.args.is_none() && !attrs.has_unreadable_key)
    }
}

impl Field<'_> {
    /// The field's name without `r#`, or one made from its position.
    pub fn name(&self) -> String {
        match self.ident {
            Some(ident) => ident.unraw().to_string(),
            None => format!("field{}", self.index),
        }
    }
}
