//! What the syntax of a `next_state` closure shows about its access to the state.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, Pat, PatIdent, Stmt, Type, UnOp, parse_quote};

use crate::tokens::mentions;

pub enum Access {
    /// The closure cannot change the state.
    Reads,
    /// It only calls one method on the state or on a part of it, so the types can tell.
    OneMethod,
    /// Its body is one call of a function that takes the state first, so that function can tell.
    OneCall,
    /// It may change the state, or it drops its result on purpose.
    Unchecked,
}

impl Access {
    pub fn of(closure: &ExprClosure) -> Self {
        // syn is built with neither `Clone` nor a visitor for shared references.
        let mut closure: ExprClosure = parse_quote!(#closure);
        let Some(state) = closure.inputs.first_mut() else {
            return Self::Unchecked;
        };
        if ends_with_semicolon(&closure.body) {
            return Self::Unchecked;
        }
        if let Pat::Type(typed) = state
            && matches!(&*typed.ty, Type::Reference(it) if it.mutability.is_none())
        {
            return Self::Reads;
        }

        let mut variables = Variables::default();
        variables.visit_pat_mut(state);
        let mut uses = Uses {
            variables: &variables.0,
            reads: 0,
            receivers: 0,
        };
        uses.visit_expr_mut(&mut closure.body);
        let total = occurrences(closure.body.to_token_stream(), &variables.0);
        let is_plain =
            matches!(state, Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none());
        if mentions(&closure, &|word| word == "ref") {
            // `ref mut` borrows a place that looks as if it were only read.
            Self::Unchecked
        } else if uses.reads == total {
            Self::Reads
        } else if is_plain && uses.receivers == 1 && total == 1 {
            // Through `DerefMut`, two uses could conflict, as in `list.remove(list.len() - 1)`.
            Self::OneMethod
        } else if is_plain && total == 1 && passes_first(&closure, &variables.0[0]) {
            Self::OneCall
        } else {
            Self::Unchecked
        }
    }
}

/// Whether the body calls a function by its path, with `state` as the first argument.
fn passes_first(closure: &ExprClosure, state: &Ident) -> bool {
    let Expr::Call(call) = &*closure.body else {
        return false;
    };
    let is_parameter = |word: &Ident| mentions(&closure.inputs, &|it| it == word);
    matches!(&*call.func, Expr::Path(it) if !it.path.get_ident().is_some_and(is_parameter))
        && matches!(call.args.first(), Some(Expr::Path(it)) if it.path.is_ident(state))
}

fn ends_with_semicolon(body: &Expr) -> bool {
    let Expr::Block(body) = body else {
        return false;
    };
    match body.block.stmts.last() {
        Some(Stmt::Expr(last, Some(_))) => !matches!(last, Expr::Return(_)),
        Some(Stmt::Macro(last)) => last.semi_token.is_some(),
        _ => false,
    }
}

/// How often the variables occur, macros and format strings included.
fn occurrences(tokens: TokenStream, variables: &[Ident]) -> usize {
    let in_token = |token| match token {
        TokenTree::Ident(ident) => usize::from(variables.contains(&ident)),
        TokenTree::Group(group) => occurrences(group.stream(), variables),
        TokenTree::Literal(literal) => {
            let is_shown = |name| literal.to_string().contains(&format!("{{{name}"));
            usize::from(variables.iter().any(is_shown))
        }
        TokenTree::Punct(_) => 0,
    };
    tokens.into_iter().map(in_token).sum()
}

/// The variables that a pattern binds.
#[derive(Default)]
struct Variables(Vec<Ident>);

impl VisitMut for Variables {
    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        self.0.push(pattern.ident.clone());
        visit_mut::visit_pat_ident_mut(self, pattern);
    }
}

/// Counts the uses of the state's variables that are understood. Any other may change the state.
struct Uses<'a> {
    variables: &'a [Ident],
    reads: usize,
    /// Method calls on a variable, or on one of its fields or elements.
    receivers: usize,
}

impl Uses<'_> {
    /// Whether `expr` is a variable, or a field or element of one. `*` counts if `may_deref`.
    fn is_place(&self, expr: &Expr, may_deref: bool) -> bool {
        let base = match expr {
            Expr::Path(it) => return self.variables.iter().any(|name| it.path.is_ident(name)),
            Expr::Field(it) => &it.base,
            Expr::Index(it) => &it.expr,
            Expr::Paren(it) => &it.expr,
            Expr::Unary(it) if may_deref && matches!(it.op, UnOp::Deref(_)) => &it.expr,
            _ => return false,
        };
        self.is_place(base, may_deref)
    }
}

impl VisitMut for Uses<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::MethodCall(call) if self.is_place(&call.receiver, true) => {
                if call.method == "clone" {
                    self.reads += 1;
                } else if self.is_place(&call.receiver, false) {
                    self.receivers += 1;
                }
            }
            // These may write, so the uses in them stay uncounted.
            Expr::Assign(it) => self.visit_expr_mut(&mut it.right),
            Expr::Binary(it) if is_assignment(&it.op) => self.visit_expr_mut(&mut it.right),
            Expr::Reference(it) if it.mutability.is_some() => {}
            Expr::Call(it) if self.is_place(&it.func, true) => {}
            // A bare variable passes the `&mut` on.
            Expr::Path(_) | Expr::RawAddr(_) => {}
            Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) if self.is_place(expr, true) => {
                self.reads += 1;
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

fn is_assignment(operator: &syn::BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&&*text)
}
