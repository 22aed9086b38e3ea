//! Writes the impl, leaving out each method whose default is right.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Fields;
use syn::ext::IdentExt;

use crate::ast::{Field, Model, Variant};
use crate::call::Caller;
use crate::key::Key;
use crate::tokens::{local, mentions, shown_at};
use crate::value::Value;
use crate::{bounds, declared, shape};

pub fn model(model: &Model) -> TokenStream {
    let attrs = &model.attrs;
    let krate = attrs
        .krate
        .as_ref()
        .map_or(quote!(::fugato), ToTokens::to_token_stream);
    let emit = Emitter {
        model,
        call: Caller {
            private: quote!(#krate::__private),
            has_state: attrs.state.is_some(),
        },
        state_type: attrs
            .state
            .as_ref()
            .map_or(quote!(()), ToTokens::to_token_stream),
        state: local("state"),
        draw: local("draw"),
        kind: local("kind"),
        krate,
    };
    let Emitter {
        krate, state_type, ..
    } = &emit;

    let ident = &model.original.ident;
    let generics = bounds::generics(model, krate);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let names = model
        .variants
        .iter()
        .map(|variant| variant.ident.unraw().to_string());
    let flags = flags(model);
    let variants = declared::variants(model, &emit.call.private);
    let methods = [
        Some(emit.init()),
        Some(emit.kind()),
        emit.run(),
        emit.freq(),
        Some(emit.args()),
        emit.valid(),
        Some(emit.next_state()),
        emit.nested_fields(),
        Some(emit.key().unwrap_or_else(|| emit.hash())),
        emit.fields(),
    ];
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::Model for #ident #type_generics #where_clause {
            type State = #state_type;
            const NAMES: &'static [&'static str] = &[#(#names),*];
            #flags
            #(#methods)*
            #variants
        }
    }
}

/// The constants that tell what the syntax shows of `freq` and `next_state`.
fn flags(model: &Model) -> TokenStream {
    let attrs = || model.variants.iter().map(|variant| &variant.attrs);
    let mut flags = TokenStream::new();
    if attrs().all(|it| matches!(it.freq, None | Some(Value::Literal(_)))) {
        flags.extend(quote! { const FIXED_FREQ: bool = true; });
    }
    let kinds: Vec<_> = (attrs().enumerate())
        .filter(|(_, it)| matches!(it.freq, Some(Value::Closure(_) | Value::Function(_))))
        .map(|(kind, _)| Literal::usize_unsuffixed(kind))
        .collect();
    if !kinds.is_empty() {
        flags.extend(quote! { const __FREQ_FUNCTIONS: &'static [usize] = &[#(#kinds),*]; });
    }
    if attrs().all(|it| it.next_state.is_none()) {
        flags.extend(quote! { const __CHANGES_STATE: bool = false; });
    }
    flags
}

struct Emitter<'a> {
    model: &'a Model<'a>,
    call: Caller,
    krate: TokenStream,
    /// Written out each time, since `Self::State` could be a variant.
    state_type: TokenStream,
    state: Ident,
    draw: Ident,
    kind: Ident,
}

impl Emitter<'_> {
    fn init(&self) -> TokenStream {
        let Self {
            call,
            krate,
            state_type,
            draw,
            ..
        } = self;
        let body = match &self.model.attrs.init {
            Some(init) => call.init(init, state_type),
            None if self.model.attrs.has_unreadable_key => call.stub(),
            None => quote!(<#state_type as #krate::__private::Init>::default()),
        };
        quote! {
            #[inline]
            fn init(#draw: &mut #krate::Draw) -> #state_type { #body }
        }
    }

    fn kind(&self) -> TokenStream {
        let arms = self
            .model
            .variants
            .iter()
            .enumerate()
            .map(|(kind, variant)| {
                let (ident, kind) = (variant.ident, Literal::usize_unsuffixed(kind));
                match variant.syntax {
                    Fields::Named(_) => quote!(Self::#ident { .. } => #kind,),
                    Fields::Unnamed(_) => quote!(Self::#ident(..) => #kind,),
                    Fields::Unit => quote!(Self::#ident => #kind,),
                }
            });
        let body = if self.model.variants.is_empty() {
            self.call.stub()
        } else {
            quote!(match self { #(#arms)* })
        };
        quote! {
            #[inline]
            fn kind(&self) -> usize { #body }
        }
    }

    fn run(&self) -> Option<TokenStream> {
        self.by_kind(&quote!(run), &quote!(bool), &quote!(true), |variant| {
            let run = variant.attrs.run.as_ref()?;
            let state = std::slice::from_ref(&self.state);
            Some(self.call.function(run, state, Some(quote!(bool))))
        })
    }

    fn freq(&self) -> Option<TokenStream> {
        self.by_kind(&quote!(freq), &quote!(u32), &quote!(1), |variant| {
            Some(self.call.freq(variant.attrs.freq.as_ref()?))
        })
    }

    /// A method of the state and the kind, unless no variant has an arm.
    fn by_kind(
        &self,
        name: &TokenStream,
        result: &TokenStream,
        otherwise: &TokenStream,
        arm: impl Fn(&Variant) -> Option<TokenStream>,
    ) -> Option<TokenStream> {
        let (state, state_type, kind) = (&self.state, &self.state_type, &self.kind);
        let body = self.match_kind(otherwise, arm)?;
        Some(quote! {
            #[inline]
            fn #name(#state: &#state_type, #kind: usize) -> #result { #body }
        })
    }

    fn args(&self) -> TokenStream {
        let Self {
            krate,
            state_type,
            state,
            draw,
            kind,
            ..
        } = self;
        let otherwise = quote!(#krate::__private::no_such_kind(#kind));
        let body = self.match_kind(&otherwise, |variant| Some(self.command(variant)));
        let body = body.unwrap_or(otherwise);
        quote! {
            #[inline]
            fn args(#state: &#state_type, #kind: usize, #draw: &mut #krate::Draw) -> Self { #body }
        }
    }

    /// Draws a command of this variant.
    fn command(&self, variant: &Variant) -> TokenStream {
        let call = &self.call;
        match (&variant.attrs.args, &variant.fields[..]) {
            (None, fields) => construct(
                variant,
                fields.iter().map(|field| match &field.attrs.args {
                    Some(args) => call.args(args, &field.ty.to_token_stream()),
                    None if variant.draws_by_default(field) => {
                        shape::generator(field.ty, &call.private)
                    }
                    None => call.stub(),
                }),
            ),
            (Some(args), [field]) => {
                construct(variant, [call.args(args, &field.ty.to_token_stream())])
            }
            (Some(args), fields) => {
                let types = fields.iter().map(|field| field.ty);
                let tuple = quote!((#(#types),*));
                let values = call.args(args, &tuple);
                let (command, bindings) = bind(variant);
                quote!({
                    let (#(#bindings),*): #tuple = #values;
                    #command
                })
            }
        }
    }

    fn valid(&self) -> Option<TokenStream> {
        let Self {
            call,
            state_type,
            state,
            ..
        } = self;
        let body = self.match_self(&quote!(true), |variant, arguments| {
            Some(call.function(variant.attrs.valid.as_ref()?, arguments, Some(quote!(bool))))
        })?;
        Some(quote! {
            #[inline]
            fn valid(&self, #state: &#state_type) -> bool { #body }
        })
    }

    fn next_state(&self) -> TokenStream {
        let Self {
            call,
            state_type,
            state,
            ..
        } = self;
        let body = self.match_self(&quote!({}), |variant, arguments| {
            let function = variant.attrs.next_state.as_ref()?;
            let key = variant.attrs.written(Key::NextState)?.span();
            Some(call.next_state(function, arguments, state_type, key))
        });
        let private = &call.private;
        let import = mentions(&body, &|name| name == "__Returned")
            .then(|| quote! { use #private::Returned as __Returned; });
        quote! {
            #[inline]
            fn next_state(&self, #state: &mut #state_type) { #import #body }
        }
    }

    /// Visits the fields that may hold nested commands, so that hand-written ones are validated.
    fn nested_fields(&self) -> Option<TokenStream> {
        let visit = local("__visit");
        let body = self.match_self(&quote!({}), |variant, arguments| {
            let fields = variant.fields.iter().zip(&arguments[1..]);
            let nesting = Vec::from_iter(fields.filter(|(field, _)| variant.may_nest(field)));
            let visits = nesting
                .iter()
                .map(|(field, binding)| shape::visit_parts(field.ty, &quote!(#binding), &visit));
            (!nesting.is_empty()).then(|| quote!({ #(#visits)* }))
        })?;
        Some(quote! {
            fn __nested_fields(&self, #visit: &mut dyn ::core::ops::FnMut(&dyn ::core::any::Any)) { #body }
        })
    }

    fn key(&self) -> Option<TokenStream> {
        let Self {
            call,
            krate,
            state_type,
            state,
            ..
        } = self;
        let function = self.model.attrs.key.as_ref()?;
        let value = call.function(function, std::slice::from_ref(state), None);
        let key = shown_at(
            &local("key"),
            self.model.attrs.written(Key::Identity)?.span(),
        );
        Some(quote! {
            fn key(#state: &#state_type) -> ::core::option::Option<#krate::Key> {
                let #key = #value;
                ::core::option::Option::Some(#krate::Key::new(#key))
            }
        })
    }

    fn hash(&self) -> TokenStream {
        let Self {
            krate,
            state_type,
            state,
            ..
        } = self;
        quote! {
            fn __hash(#state: &#state_type) -> ::core::option::Option<(u64, usize)> {
                #krate::__private::Maybe(#state).measure()
            }
        }
    }

    fn fields(&self) -> Option<TokenStream> {
        let private = &self.call.private;
        let body = self.match_self(&quote!([].to_vec()), |_, arguments| {
            let fields = &arguments[1..];
            (!fields.is_empty()).then(|| quote!([#(__Debug(#fields).text()),*].to_vec()))
        })?;
        Some(quote! {
            fn __fields(&self) -> #private::FieldTexts {
                use #private::Maybe as __Debug;
                #body
            }
        })
    }

    /// A match on the kind, unless no variant has an arm.
    fn match_kind(
        &self,
        otherwise: &TokenStream,
        arm: impl Fn(&Variant) -> Option<TokenStream>,
    ) -> Option<TokenStream> {
        let arms = Vec::from_iter(self.model.variants.iter().enumerate().filter_map(
            |(kind, variant)| {
                let (kind, body) = (Literal::usize_unsuffixed(kind), arm(variant)?);
                Some(quote!(#kind => #body,))
            },
        ));
        let kind = &self.kind;
        (!arms.is_empty()).then(|| quote!(match #kind { #(#arms)* _ => #otherwise, }))
    }

    /// A match on the command, unless no variant has an arm. An arm is given the
    /// state and then the fields.
    fn match_self(
        &self,
        otherwise: &TokenStream,
        arm: impl Fn(&Variant, &[Ident]) -> Option<TokenStream>,
    ) -> Option<TokenStream> {
        let arms = Vec::from_iter(self.model.variants.iter().filter_map(|variant| {
            let (pattern, mut arguments) = bind(variant);
            arguments.insert(0, self.state.clone());
            let body = arm(variant, &arguments)?;
            Some(quote!(#pattern => #body,))
        }));
        let rest = (arms.len() < self.model.variants.len()).then(|| quote!(_ => #otherwise,));
        (!arms.is_empty()).then(|| quote!(match self { #(#arms)* #rest }))
    }
}

/// The variant with these values for its fields.
fn construct(variant: &Variant, values: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let values = variant
        .fields
        .iter()
        .zip(values)
        .map(|(field, value)| match field.ident {
            Some(name) => quote!(#name: #value),
            None => value,
        });
    enclose(variant, values)
}

/// The variant with a variable for each field, as a pattern or an expression,
/// and those variables.
fn bind(variant: &Variant) -> (TokenStream, Vec<Ident>) {
    let bindings = Vec::from_iter(variant.fields.iter().map(|field| binding(field, variant)));
    let entries = variant
        .fields
        .iter()
        .zip(&bindings)
        .map(|(field, binding)| match field.ident {
            Some(name) if name != binding => quote!(#name: #binding),
            _ => quote!(#binding),
        });
    (enclose(variant, entries), bindings)
}

fn enclose(variant: &Variant, entries: impl Iterator<Item = TokenStream>) -> TokenStream {
    let ident = variant.ident;
    match variant.syntax {
        Fields::Named(_) => quote!(Self::#ident { #(#entries),* }),
        Fields::Unnamed(_) => quote!(Self::#ident(#(#entries),*)),
        Fields::Unit => quote!(Self::#ident),
    }
}

/// The variable for a field. It must differ from the variables of the expansion itself.
fn binding(field: &Field, variant: &Variant) -> Ident {
    let mut name = field.name();
    match field.ident {
        Some(_) if ["state", "draw", "kind", "function", "access"].contains(&&*name) => {
            while variant.fields.iter().any(|other| other.name() == name) {
                name.push('_');
            }
            local(&name)
        }
        Some(ident) => {
            let mut ident = ident.clone();
            ident.set_span(Span::mixed_site());
            ident
        }
        None => local(&name),
    }
}
