//! Writes the expressions that use the user's values.
//!
//! Spans matter for two reasons. rustc underlines them when a type is wrong. And replay
//! identifies a draw by the line and column of its call, which are those of `#[derive]`
//! unless the call starts and ends with a span of the user's.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprClosure, Lit, Pat, parse_quote};

use crate::access::Access;
use crate::tokens::{ends, local, shown_at};
use crate::value::{Value, is_state, literal};

pub struct Caller {
    /// The path of the `__private` module.
    pub private: TokenStream,
    /// Without a state type, no function can be checked against it.
    pub has_state: bool,
}

impl Caller {
    /// An expression of any type.
    pub fn stub(&self) -> TokenStream {
        self.typed_stub(&quote!(_))
    }

    fn typed_stub(&self, ty: &TokenStream) -> TokenStream {
        let private = &self.private;
        quote!(#private::stub::<#ty>())
    }

    /// Calls a function that returns `result`, or anything if that is `None`.
    pub fn function(
        &self,
        value: &Value,
        arguments: &[Ident],
        result: Option<TokenStream>,
    ) -> TokenStream {
        match value {
            Value::Closure(closure) if self.has_state && closure.lifetimes.is_none() => {
                self.closure(closure, arguments, &result.unwrap_or_else(|| quote!(_)))
            }
            // After `for<'a>` every type is written, so nothing needs inferring.
            Value::Closure(closure) if self.has_state => direct(&parse_quote!(#closure), arguments),
            Value::Function(expr) | Value::Other(expr) if self.has_state => direct(expr, arguments),
            _ => self.typed_stub(&result.unwrap_or_else(|| quote!(()))),
        }
    }

    /// rustc infers a closure's parameters only from a bound, not from a call.
    /// The user's annotations move to the arguments, which then coerce to them.
    fn closure(
        &self,
        closure: &ExprClosure,
        arguments: &[Ident],
        result: &TokenStream,
    ) -> TokenStream {
        let (patterns, types): (Vec<_>, Vec<_>) = (closure.inputs.iter())
            .map(|input| match input {
                Pat::Type(typed) => (&*typed.pat, typed.ty.to_token_stream()),
                pattern => (pattern, quote!(_)),
            })
            .unzip();
        let is_annotated = closure
            .inputs
            .iter()
            .any(|input| matches!(input, Pat::Type(_)));
        let types = if is_annotated {
            quote!((#(#types,)*))
        } else {
            quote!(_)
        };
        let arguments = arguments
            .iter()
            .zip(&closure.inputs)
            .map(|(argument, input)| {
                let shown = shown_at(argument, ends(input).1);
                // The next field needs `draw` too, and a tuple would move it.
                if argument == "draw" {
                    quote_spanned!(shown.span()=> &mut *#shown)
                } else {
                    quote!(#shown)
                }
            });
        let mut rewritten: Expr = parse_quote!(#closure);
        if let Expr::Closure(rewritten) = &mut rewritten {
            rewritten.inputs = [Pat::Verbatim(quote!((#(#patterns,)*)))]
                .into_iter()
                .collect();
        }
        let private = &self.private;
        quote!(#private::call::<#types, #result>((#(#arguments,)*), #rewritten))
    }

    /// Makes a `state_type` as `init` says.
    pub fn init(&self, value: &Value, state_type: &TokenStream) -> TokenStream {
        let (private, draw) = (&self.private, local("draw"));
        match value {
            _ if !self.has_state => self.stub(),
            Value::Closure(closure) if closure.inputs.is_empty() => {
                self.function(value, &[], Some(state_type.clone()))
            }
            // Written as it is, so that the state's type guides `collect` and coercions.
            Value::Literal(expr) | Value::Other(expr) if is_state(expr) => quote!(#expr),
            Value::Function(expr) | Value::Other(expr) => {
                let (first, last) = ends(expr);
                let function =
                    quote_spanned!(first=> <_ as #private::Start<#state_type, _>>::start);
                quote_spanned!(last=> #function(#expr, #draw))
            }
            _ => self.function(value, &[draw], Some(state_type.clone())),
        }
    }

    /// Changes the state, which is the first of `arguments`. If the function returns a new state
    /// instead, rustc reports that at `key`. The caller imports `__Returned`.
    pub fn next_state(
        &self,
        value: &Value,
        arguments: &[Ident],
        state_type: &TokenStream,
        key: Span,
    ) -> TokenStream {
        let (private, state) = (&self.private, local("state"));
        let call = self.function(value, arguments, None);
        let check = |call: &TokenStream, evidence: &dyn ToTokens| {
            quote! { __Returned::<#state_type, _>::new(#call).check(#evidence) }
        };
        match value {
            Value::Function(path) if self.has_state => {
                let function = local("function");
                let callee = shown_at(&function, ends(path).1);
                let call = direct(&parse_quote!(#callee), arguments);
                let check = check(&call, &shown_at(&function, key));
                quote!({ let #function = #path; #check; })
            }
            Value::Closure(closure) => match Access::of(closure) {
                Access::Reads => check(&call, &quote_spanned!(key=> ())),
                Access::OneMethod => {
                    let access = local("access");
                    let check = check(&call, &shown_at(&access, key));
                    quote!({
                        let #access = 0;
                        let #state = &mut #private::Tracked::new(#state, #access);
                        #check;
                    })
                }
                Access::OneCall => {
                    // Naming the function once gives the call and the check the same generics.
                    let (function, mut closure): (_, ExprClosure) =
                        (local("function"), parse_quote!(#closure));
                    let Expr::Call(inner) = &mut *closure.body else {
                        unreachable!("`OneCall` has a call for a body")
                    };
                    let callee = shown_at(&function, ends(&inner.func).1);
                    let path = std::mem::replace(&mut inner.func, parse_quote!(#callee));
                    let call = self.function(&Value::Closure(closure), arguments, None);
                    let check = check(&call, &shown_at(&function, key));
                    quote!({ let #function = #path; #check; })
                }
                Access::Unchecked => quote!(_ = #call),
            },
            _ => quote!(_ = #call),
        }
    }

    pub fn freq(&self, value: &Value) -> TokenStream {
        let (private, state) = (&self.private, local("state"));
        match value {
            Value::Literal(expr) => match literal(expr) {
                Some(Lit::Int(int)) if !int.suffix().is_empty() => {
                    Literal::u32_unsuffixed(int.base10_parse().unwrap_or(0)).into_token_stream()
                }
                _ => quote!(#expr),
            },
            Value::Other(expr) if self.has_state => quote!(#private::Freq::freq(#expr, #state)),
            _ => self.function(value, &[state], Some(quote!(u32))),
        }
    }

    /// Draws a `ty` as `args` says.
    pub fn args(&self, value: &Value, ty: &TokenStream) -> TokenStream {
        let (private, state, draw) = (&self.private, local("state"), local("draw"));
        match value {
            Value::Range(range) => {
                let (first, last) = ends(range);
                let (draw, method) = (shown_at(&draw, first), Ident::new("range", first));
                quote_spanned!(last=> #draw.#method(#range))
            }
            Value::Other(expr) if self.has_state => {
                let (first, last) = ends(expr);
                let function = quote_spanned!(first=> <_ as #private::Args<_, #ty, _>>::args);
                quote_spanned!(last=> #function(#expr, #state, #draw))
            }
            _ => self.function(value, &[state, draw], Some(ty.clone())),
        }
    }
}

/// A plain call, so that the arguments coerce.
fn direct(function: &Expr, arguments: &[Ident]) -> TokenStream {
    let last = ends(function).1;
    let arguments = arguments.iter().map(|argument| shown_at(argument, last));
    // The macro's span keeps lints from calling the parentheses needless.
    let generated = Span::mixed_site().located_at(last);
    match function {
        Expr::Path(_) => quote_spanned!(last=> #function(#(#arguments),*)),
        _ => quote_spanned!(generated=> (#function)(#(#arguments),*)),
    }
}
