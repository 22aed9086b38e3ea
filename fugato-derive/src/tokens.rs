//! Helpers for tokens and their spans.

use proc_macro2::{Ident, Span, TokenTree};
use quote::ToTokens;

/// A variable that the user's code can neither see nor shadow.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The same variable, with errors about it shown at `span`.
pub fn shown_at(local: &Ident, span: Span) -> Ident {
    let mut local = local.clone();
    local.set_span(local.span().located_at(span));
    local
}

/// The spans of the first and the last token. A stable compiler cannot join
/// them for us, but underlines both when they start and end one expression.
pub fn ends(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = tokens
        .to_token_stream()
        .into_iter()
        .map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// Whether an identifier at any depth meets `test`.
pub fn mentions(tokens: &impl ToTokens, test: &impl Fn(&Ident) -> bool) -> bool {
    tokens
        .to_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Ident(ident) => test(&ident),
            TokenTree::Group(group) => mentions(&group.stream(), test),
            TokenTree::Punct(_) | TokenTree::Literal(_) => false,
        })
}

/// A type as one would write it, on one line.
pub fn show(tokens: &impl ToTokens) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for piece in tokens.to_token_stream().to_string().split_whitespace() {
        if text.ends_with([',', ';']) || (text.ends_with(is_word) && piece.starts_with(is_word)) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}
