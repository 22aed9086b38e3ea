//! Fields are matched by position. A closure that names them in another order
//! would compile whenever their types agree, and silently swap them.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Error, Expr, ExprTuple, Pat, Result, Stmt, UnOp};

use crate::ast::Field;
use crate::value::Value;

/// Checks a closure that takes the state and then the fields.
pub fn of_parameters(value: &Value, fields: &[Field]) -> Result<()> {
    let Value::Closure(closure) = value else {
        return Ok(());
    };
    for (pattern, field) in closure.inputs.iter().skip(1).zip(fields) {
        if let Some(name) = bound_name(pattern)
            && !is_named(field, name)
            && fields.iter().any(|other| is_named(other, name))
        {
            let message = format!(
                "`{name}` would receive the field `{}`: after the state, take the fields in the order `{}`",
                field.name(),
                names(fields)
            );
            return Err(Error::new(name.span(), message));
        }
    }
    Ok(())
}

/// Checks a closure that returns the fields.
pub fn of_result(value: &Value, fields: &[Field]) -> Result<()> {
    if let Value::Closure(closure) = value
        && let Some(tuple) = tail_tuple(&closure.body)
        && let Some(used) = tuple
            .elems
            .iter()
            .map(used_name)
            .collect::<Option<Vec<_>>>()
        && used.len() == fields.len()
        && fields
            .iter()
            .all(|field| used.iter().any(|name| is_named(field, name)))
        && !fields
            .iter()
            .zip(used)
            .all(|(field, name)| is_named(field, name))
    {
        let message = format!(
            "fields are filled by position: return `({})`",
            names(fields)
        );
        return Err(Error::new_spanned(tuple, message));
    }
    Ok(())
}

fn is_named(field: &Field, name: &Ident) -> bool {
    let name = name.unraw().to_string();
    field.ident.is_some() && field.name().trim_start_matches('_') == name.trim_start_matches('_')
}

fn names(fields: &[Field]) -> String {
    Vec::from_iter(
        fields
            .iter()
            .filter_map(|field| field.ident)
            .map(Ident::to_string),
    )
    .join(", ")
}

/// The variable in `name`, `&name` or `name: Type`.
fn bound_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(pattern) => Some(&pattern.ident),
        Pat::Paren(pattern) => bound_name(&pattern.pat),
        Pat::Reference(pattern) => bound_name(&pattern.pat),
        Pat::Type(pattern) => bound_name(&pattern.pat),
        _ => None,
    }
}

/// The variable in `name`, `*name` or `name.clone()`.
fn used_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(expr) => expr.path.get_ident(),
        Expr::Unary(expr) if matches!(expr.op, UnOp::Deref(_)) => used_name(&expr.expr),
        Expr::MethodCall(call) if call.method == "clone" => used_name(&call.receiver),
        _ => None,
    }
}

fn tail_tuple(expr: &Expr) -> Option<&ExprTuple> {
    match expr {
        Expr::Tuple(tuple) => Some(tuple),
        Expr::Paren(expr) => tail_tuple(&expr.expr),
        Expr::Return(expr) => tail_tuple(expr.expr.as_ref()?),
        Expr::Block(expr) => match expr.block.stmts.last()? {
            Stmt::Expr(tail, None) | Stmt::Expr(tail @ Expr::Return(_), _) => tail_tuple(tail),
            _ => None,
        },
        _ => None,
    }
}
