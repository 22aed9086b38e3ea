//! Reads `#[model(..)]` attributes, going on past each mistake.

use proc_macro2::{Ident, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, LitStr, Meta, Path, Result, Token, Type};

use crate::errors::Errors;
use crate::key::{Key, Place};
use crate::value::Value;

/// The keys on one enum, variant or field.
#[derive(Default)]
pub struct Attrs {
    pub state: Option<Type>,
    pub krate: Option<Path>,
    pub init: Option<Value>,
    pub key: Option<Value>,
    pub run: Option<Value>,
    pub freq: Option<Value>,
    pub args: Option<Value>,
    pub valid: Option<Value>,
    pub next_state: Option<Value>,
    /// Something was unreadable, so a key that seems absent may have been meant.
    pub has_unreadable_key: bool,
    written: Vec<(Key, Ident)>,
}

impl Attrs {
    pub fn parse(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let mut attrs = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("model")) {
            let result = match &attribute.meta {
                Meta::List(list) => list.parse_args_with(|input: ParseStream| {
                    attrs.entries(input, place, errors);
                    Ok(())
                }),
                meta => Err(Error::new_spanned(meta, "expected `#[model(key = value)]`")),
            };
            if let Err(error) = result {
                attrs.has_unreadable_key = true;
                errors.push(error);
            }
        }
        attrs
    }

    /// Where `key` was written, whether or not its value is valid.
    pub fn written(&self, key: Key) -> Option<&Ident> {
        let entry = self.written.iter().find(|(written, _)| *written == key);
        entry.map(|(_, name)| name)
    }

    fn entries(&mut self, input: ParseStream, place: Place, errors: &mut Errors) {
        while !input.is_empty() {
            if let Err(error) = self.entry(input, place) {
                errors.push(error);
            }
            skip_to_next_entry(input);
        }
    }

    fn entry(&mut self, input: ParseStream, place: Place) -> Result<()> {
        let Ok(name) = input.call(Ident::parse_any) else {
            self.has_unreadable_key = true;
            return Err(input.error(format!("expected `key = value`; {}", choices(place))));
        };
        let (key, key_error) = identify(&name, place);
        let Some(key) = key else {
            self.has_unreadable_key = true;
            return key_error.map_or(Ok(()), Err);
        };
        if self.written(key).is_some() {
            let message = format!("duplicate `{name}`: keep only one");
            return Err(key_error.unwrap_or_else(|| Error::new(name.span(), message)));
        }
        self.written.push((key, name.clone()));
        let value = self.value(key, &name, input);
        match key_error {
            // The key is a guess, so errors in its value could mislead.
            Some(key_error) => {
                self.set(key, Value::Broken);
                Err(key_error)
            }
            None => value,
        }
    }

    fn value(&mut self, key: Key, name: &Ident, input: ParseStream) -> Result<()> {
        self.set(key, Value::Broken);
        if input.parse::<Token![=]>().is_err() || at_end(input) {
            let message = format!("`{name}` needs a value, as in {}", key.example());
            return Err(Error::new(name.span(), message));
        }
        if let Ok(string) = parse_value::<LitStr>(input, key) {
            match key {
                Key::State => self.state = string.parse().ok(),
                Key::Crate => self.krate = string.parse().ok(),
                _ => {}
            }
            return Err(string_error(key, &string));
        }
        match key {
            Key::State => self.state = Some(parse_value(input, key)?),
            Key::Crate => self.krate = Some(parse_value(input, key)?),
            _ => self.set(key, parse_value::<Expr>(input, key)?.into()),
        }
        Ok(())
    }

    fn set(&mut self, key: Key, value: Value) {
        let slot = match key {
            Key::State | Key::Crate => return,
            Key::Init => &mut self.init,
            Key::Identity => &mut self.key,
            Key::Run => &mut self.run,
            Key::Freq => &mut self.freq,
            Key::Args => &mut self.args,
            Key::Valid => &mut self.valid,
            Key::NextState => &mut self.next_state,
        };
        *slot = Some(value);
    }
}

/// The key that `name` is or seems to mean, and what is wrong with it.
fn identify(name: &Ident, place: Place) -> (Option<Key>, Option<Error>) {
    let text = name.unraw().to_string();
    let (key, message) = match (Key::named(&text), place.nearest(&text)) {
        (Some(key), _) if place.keys().contains(&key) => return (Some(key), None),
        (Some(key), _) => {
            let (proper, here) = (key.places(), place.name());
            (
                Some(key),
                format!("`{text}` belongs on {proper}, not on {here}"),
            )
        }
        (None, Some(key)) => {
            let near = key.name();
            (
                Some(key),
                format!("unknown key `{text}`: did you mean `{near}`?"),
            )
        }
        (None, None) => (None, format!("unknown key `{text}`; {}", choices(place))),
    };
    (key, Some(Error::new(name.span(), message)))
}

fn choices(place: Place) -> String {
    let names = place.keys().iter().map(|key| format!("`{}`", key.name()));
    format!(
        "{} takes {}",
        place.name(),
        Vec::from_iter(names).join(", ")
    )
}

fn string_error(key: Key, string: &LitStr) -> Error {
    let (name, text) = (key.name(), string.value());
    let is_code = string.parse::<Type>().is_ok() || string.parse::<Expr>().is_ok();
    let message = if is_code && !text.contains('\n') {
        format!("`{name}` takes code, not a string: remove the quotes, as in `{name} = {text}`")
    } else {
        format!("`{name}` takes code, not a string, as in {}", key.example())
    };
    Error::new(string.span(), message)
}

/// Parses a value that fills the rest of its entry, or consumes nothing.
fn parse_value<T: Parse>(input: ParseStream, key: Key) -> Result<T> {
    let (name, ahead) = (key.name(), input.fork());
    let value = ahead.parse().map_err(|error| match key {
        Key::State => input.error(format!("expected a type, as in {}", key.example())),
        Key::Crate => input.error(format!("expected a path, as in {}", key.example())),
        _ => Error::new(
            error.span(),
            format!("cannot read the value of `{name}`: {error}"),
        ),
    })?;
    if !at_end(&ahead) {
        return Err(ahead.error(format!("expected `,` after the value of `{name}`")));
    }
    input.advance_to(&ahead);
    Ok(value)
}

fn at_end(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,])
}

/// Skips the comma that ends an entry. In the rest of a malformed one, a comma
/// may belong to a closure or a type, so it counts only before `name =`.
fn skip_to_next_entry(input: ParseStream) {
    if input.parse::<Token![,]>().is_ok() {
        return;
    }
    while let Ok(token) = input.parse::<TokenTree>() {
        let is_comma = matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        if is_comma && input.peek(Ident::peek_any) && input.peek2(Token![=]) {
            return;
        }
    }
}
