//! The value of a key that takes an expression, classified by its syntax.

use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, ExprPath, Lit, UnOp};

use crate::tokens::mentions;

pub enum Value {
    Closure(ExprClosure),
    /// A path in lower case.
    Function(Expr),
    Range(Expr),
    /// A literal, perhaps negated.
    Literal(Expr),
    /// A constant or a computed value: only its type tells what it is.
    Other(Expr),
    /// Already reported. A stub takes its place.
    Broken,
}

impl From<Expr> for Value {
    fn from(mut expr: Expr) -> Self {
        Ungroup.visit_expr_mut(&mut expr);
        match expr {
            Expr::Paren(paren) => Self::from(*paren.expr),
            Expr::Closure(closure) => Self::Closure(closure),
            Expr::Path(ref path) if is_lower_case(path) => Self::Function(expr),
            Expr::Range(_) => Self::Range(expr),
            _ if literal(&expr).is_some() => Self::Literal(expr),
            _ => Self::Other(expr),
        }
    }
}

/// Whether the syntax shows that this `init` is a state and not a function.
pub fn is_state(expr: &Expr) -> bool {
    match expr {
        Expr::Array(_)
        | Expr::MethodCall(_)
        | Expr::Repeat(_)
        | Expr::Struct(_)
        | Expr::Tuple(_) => true,
        // `Default::default()` has no type of its own to go by.
        Expr::Call(call) => call.args.is_empty() && mentions(&call.func, &|name| name == "Default"),
        _ => literal(expr).is_some(),
    }
}

/// The literal in `3` or `-3`.
pub fn literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Lit(expr) => Some(&expr.lit),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => literal(&unary.expr),
        _ => None,
    }
}

fn is_lower_case(path: &ExprPath) -> bool {
    path.path.segments.last().is_some_and(|segment| {
        let name = segment.ident.unraw().to_string();
        !name.trim_start_matches('_').starts_with(char::is_uppercase)
    })
}

/// Removes the invisible groups of `macro_rules!`. rustc ignores them in our
/// output, which would break `$sum * 2`; without them, syn prints parentheses.
struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Group(group) = expr {
            *expr = std::mem::replace(&mut group.expr, Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}
