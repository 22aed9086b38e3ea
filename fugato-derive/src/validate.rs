//! Finds the mistakes that rustc would miss or explain badly, and marks each
//! faulty value as broken.

mod order;
mod range;
mod signature;

use quote::quote;
use syn::{Data, Error, Expr, Lit, Result};

use self::signature::Signature;
use crate::ast::{Model, Variant};
use crate::errors::Errors;
use crate::key::Key;
use crate::tokens::{mentions, show};
use crate::value::{Value, literal};

pub fn model(model: &mut Model, errors: &mut Errors) {
    is_enum_with_variants(model, errors);
    has_state(model, errors);
    let state = &model.attrs.state.as_ref().map_or("State".to_owned(), show);
    check(&mut model.attrs.init, errors, |value| match value {
        Value::Literal(_) => Ok(()),
        Value::Closure(closure) if closure.inputs.is_empty() => {
            Signature::constructor(state).accepts(value)
        }
        _ => Signature::init(state).accepts(value),
    });
    check(&mut model.attrs.key, errors, |value| {
        Signature::key(state).accepts(value)
    });
    for variant in &mut model.variants {
        variant_functions(variant, state, errors);
        args_in_one_place(variant, errors);
        field_args(variant, state, errors);
        paths_have_args(variant, errors);
    }
}

fn check(slot: &mut Option<Value>, errors: &mut Errors, test: impl FnOnce(&Value) -> Result<()>) {
    if let Some(Err(error)) = slot.as_ref().map(test) {
        errors.push(error);
        *slot = Some(Value::Broken);
    }
}

fn is_enum_with_variants(model: &Model, errors: &mut Errors) {
    let message = "`Model` can be derived only for an enum: write one variant for each command";
    match &model.original.data {
        Data::Struct(data) => errors.at(&data.struct_token, message),
        Data::Union(data) => errors.at(&data.union_token, message),
        Data::Enum(data) if data.variants.is_empty() => {
            errors.at(
                &model.original.ident,
                "a model needs a command: add a variant",
            );
        }
        Data::Enum(_) => {}
    }
}

fn has_state(model: &mut Model, errors: &mut Errors) {
    let attrs = &mut model.attrs;
    if attrs.written(Key::State).is_some() || !matches!(model.original.data, Data::Enum(_)) {
        return;
    }
    // One on a variant has been reported as misplaced, and is used anyway.
    attrs.state = model
        .variants
        .iter_mut()
        .find_map(|variant| variant.attrs.state.take());
    if attrs.state.is_none() {
        let message = "missing `state`: add `#[model(state = MyState)]` to the enum, or `state = ()` if it needs none";
        errors.at(&model.original.ident, message);
    }
}

fn variant_functions(variant: &mut Variant, state: &str, errors: &mut Errors) {
    let Variant { attrs, fields, .. } = variant;
    check(&mut attrs.run, errors, |value| match value {
        Value::Closure(closure) if closure.inputs.len() > 1 && !fields.is_empty() => {
            let (first, inputs, last) =
                (&closure.inputs_begin, &closure.inputs, &closure.inputs_end);
            let message = format!(
                "`run` takes only the state, since it comes before the fields are drawn: for a condition on them, write `valid = {}`",
                Signature::valid(state, fields).example()
            );
            Err(Error::new_spanned(quote!(#first #inputs #last), message))
        }
        _ => Signature::run(state).accepts(value),
    });
    check(&mut attrs.freq, errors, |value| match value {
        Value::Literal(expr) | Value::Range(expr) => is_frequency(expr),
        _ => Signature::freq(state).accepts(value),
    });
    check(&mut attrs.args, errors, |value| match value {
        Value::Range(range) if fields.is_empty() => Err(Error::new_spanned(
            range,
            "this variant has no field to draw: remove `args`",
        )),
        Value::Range(range) if fields.len() > 1 => {
            let message = format!(
                "a range draws one value, but this variant has {} fields: put `#[model(args = ..)]` on the field",
                fields.len()
            );
            Err(Error::new_spanned(range, message))
        }
        Value::Range(range) => range::draws(range, fields[0].ty),
        _ => Signature::args(state, fields)
            .accepts(value)
            .and(order::of_result(value, fields)),
    });
    check(&mut attrs.valid, errors, |value| {
        Signature::valid(state, fields)
            .accepts(value)
            .and(order::of_parameters(value, fields))
    });
    check(&mut attrs.next_state, errors, |value| {
        Signature::next_state(state, fields)
            .accepts(value)
            .and(order::of_parameters(value, fields))
    });
}

fn is_frequency(expr: &Expr) -> Result<()> {
    let message = match literal(expr) {
        Some(Lit::Int(int))
            if matches!(expr, Expr::Unary(_)) || int.base10_digits().starts_with('-') =>
        {
            "`freq` cannot be negative: use 0 for never"
        }
        Some(Lit::Int(int)) if int.base10_parse::<u32>().is_err() => {
            "`freq` must fit a `u32`: only the ratios matter, so scale them all down"
        }
        Some(Lit::Int(_)) => return Ok(()),
        _ => "`freq` must be an integer or a function, as in `freq = 3` or `freq = |state| ..`",
    };
    Err(Error::new_spanned(expr, message))
}

fn args_in_one_place(variant: &mut Variant, errors: &mut Errors) {
    if variant.attrs.written(Key::Args).is_none() {
        return;
    }
    for field in &mut variant.fields {
        if let Some(key) = field.attrs.written(Key::Args) {
            let name = variant.ident;
            errors.at(
                key,
                format!(
                    "`args` on `{name}` already draws every field: remove that one or this one"
                ),
            );
            field.attrs.args = Some(Value::Broken);
            variant.attrs.args = Some(Value::Broken);
        }
    }
}

fn field_args(variant: &mut Variant, state: &str, errors: &mut Errors) {
    for field in &mut variant.fields {
        let signature = Signature::args(state, std::slice::from_ref(field));
        check(&mut field.attrs.args, errors, |value| match value {
            Value::Range(range) => range::draws(range, field.ty),
            _ => signature.accepts(value),
        });
    }
}

fn paths_have_args(variant: &Variant, errors: &mut Errors) {
    for field in &variant.fields {
        if variant.draws_by_default(field) && mentions(field.ty, &|ident| ident == "PathBuf") {
            let message = "a `PathBuf` needs `#[model(args = ..)]`: arbitrary paths are often absolute or hold `..`, and would leave the test's folder";
            errors.at(field.ty, message);
        }
    }
}
