//! The value of a key that takes an expression, sorted by its syntax.

use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprClosure, ExprPath, Lit, Stmt, UnOp};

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

impl Value {
    /// Whether this is a closure that assigns, or whose body ends with `;`.
    pub fn returns_nothing(&self) -> bool {
        let Self::Closure(closure) = self else {
            return false;
        };
        match &*closure.body {
            Expr::Assign(_) => true,
            Expr::Binary(sum) => matches!(sum.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)),
            Expr::Block(body) => match body.block.stmts.last() {
                Some(Stmt::Expr(last, Some(_))) => !matches!(last, Expr::Return(_)),
                _ => false,
            },
            _ => false,
        }
    }
}

/// Whether `init` takes this for a state, whatever its type.
pub fn is_data(expr: &Expr) -> bool {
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
