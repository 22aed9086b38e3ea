//! Checks a range given as `args`. An empty one would compile, and silently
//! keep its command out of every sequence.

use std::cmp::Ordering;

use syn::{Error, Expr, ExprRange, Lit, RangeLimits, Result, Type, UnOp};

use crate::tokens::show;
use crate::value::literal;

/// Checks that `expr` can give a `ty`, as far as syntax shows.
pub fn draws(expr: &Expr, ty: &Type) -> Result<()> {
    let Expr::Range(range) = expr else {
        return Ok(());
    };
    let name = outer_name(ty).unwrap_or_default();
    let message = if let Some(call) = call_for(&name, range) {
        format!(
            "a range gives an integer, a float or a `char`, not `{}`: write `args = |_, draw| draw.{call}`",
            show(ty)
        )
    } else if let Some(reason) = emptiness(range, &name) {
        format!("this command could never be generated, because its range is {reason}")
    } else {
        return Ok(());
    };
    Err(Error::new_spanned(range, message))
}

/// The `Vec` in `std::vec::Vec<u8>`.
fn outer_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Group(group) => outer_name(&group.elem),
        Type::Path(ty) => Some(ty.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

/// The call of `Draw` that a range on this type most likely means.
fn call_for(type_name: &str, range: &ExprRange) -> Option<String> {
    let mut ends = range.start.iter().chain(&range.end);
    let is_length = ends.all(|end| matches!(literal(end), None | Some(Lit::Int(_))));
    let range = show(range);
    Some(match type_name {
        "Vec" if is_length => format!("vec({range}, |draw| draw.any())"),
        "Vec" => format!("vec(0..8, |draw| draw.range({range}))"),
        "String" if is_length => format!("string({range}, 'a'..='z')"),
        "String" => format!("string(0..8, {range})"),
        "Option" => format!("option(|draw| draw.range({range}))"),
        _ => return None,
    })
}

/// Why a range of literals holds nothing, and the way out.
fn emptiness(range: &ExprRange, type_name: &str) -> Option<&'static str> {
    let start = match &range.start {
        Some(start) => number(start)?,
        None if ["u8", "u16", "u32", "u64", "u128", "usize"].contains(&type_name) => {
            Number::Integer(0)
        }
        None => return None,
    };
    let order = match (start, number(range.end.as_ref()?)?) {
        (Number::Integer(start), Number::Integer(end)) => start.cmp(&end),
        (Number::Float(start), Number::Float(end)) => start.partial_cmp(&end)?,
        _ => return None,
    };
    match (order, &range.limits) {
        (Ordering::Greater, _) => Some("reversed: put the lower end first"),
        (Ordering::Equal, RangeLimits::HalfOpen(_)) => {
            Some("empty: `..` leaves out its end, and `..=` includes it")
        }
        _ => None,
    }
}

enum Number {
    Integer(i128),
    Float(f64),
}

fn number(expr: &Expr) -> Option<Number> {
    Some(match expr {
        Expr::Paren(paren) => number(&paren.expr)?,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match number(&unary.expr)? {
            Number::Integer(value) => Number::Integer(value.checked_neg()?),
            Number::Float(value) => Number::Float(-value),
        },
        _ => match literal(expr)? {
            Lit::Int(int) => Number::Integer(int.base10_parse().ok()?),
            Lit::Float(float) => Number::Float(float.base10_parse().ok()?),
            Lit::Byte(byte) => Number::Integer(byte.value().into()),
            Lit::Char(char) => Number::Integer(u32::from(char.value()).into()),
            _ => return None,
        },
    })
}
