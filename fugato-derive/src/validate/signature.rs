//! What each function takes and returns, in the user's own types.

use quote::quote;
use syn::{Error, ExprClosure, Pat, Result, Type};

use crate::ast::Field;
use crate::key::Key;
use crate::tokens::show;
use crate::value::Value;

pub struct Signature {
    key: Key,
    /// The name and type of each.
    parameters: Vec<(String, String)>,
    result: Option<String>,
    takes_range: bool,
}

impl Signature {
    pub fn init(state: &str) -> Self {
        Self::of(Key::Init).draw().returns(state)
    }

    /// An `init` that draws nothing.
    pub fn constructor(state: &str) -> Self {
        Self::of(Key::Init).returns(state)
    }

    pub fn key(state: &str) -> Self {
        Self::of(Key::Identity)
            .state("&", state)
            .returns("impl Hash + Eq")
    }

    pub fn run(state: &str) -> Self {
        Self::of(Key::Run).state("&", state).returns("bool")
    }

    pub fn freq(state: &str) -> Self {
        Self::of(Key::Freq).state("&", state).returns("u32")
    }

    pub fn args(state: &str, fields: &[Field]) -> Self {
        let types = Vec::from_iter(fields.iter().map(|field| show(field.ty))).join(", ");
        let takes_range = fields.len() == 1;
        let result = if takes_range {
            types
        } else {
            format!("({types})")
        };
        Self {
            takes_range,
            ..Self::of(Key::Args)
                .state("&", state)
                .draw()
                .returns(&result)
        }
    }

    pub fn valid(state: &str, fields: &[Field]) -> Self {
        Self::of(Key::Valid)
            .state("&", state)
            .fields(fields)
            .returns("bool")
    }

    pub fn next_state(state: &str, fields: &[Field]) -> Self {
        Self::of(Key::NextState)
            .state("&mut ", state)
            .fields(fields)
    }

    /// Checks as much as syntax shows. rustc checks the types.
    pub fn accepts(&self, value: &Value) -> Result<()> {
        match value {
            Value::Closure(closure) => self.accepts_closure(closure),
            Value::Literal(expr) | Value::Range(expr) => Err(Error::new_spanned(
                expr,
                self.message("this is not a function"),
            )),
            Value::Function(_) | Value::Other(_) | Value::Broken => Ok(()),
        }
    }

    fn accepts_closure(&self, closure: &ExprClosure) -> Result<()> {
        if let Some(token) = &closure.asyncness {
            return Err(Error::new_spanned(
                token,
                "a model function is never awaited: remove `async`",
            ));
        }
        let ExprClosure {
            inputs_begin,
            inputs,
            inputs_end,
            ..
        } = closure;
        let problem = match inputs.len() {
            _ if inputs.iter().any(|input| matches!(input, Pat::Rest(_))) => {
                "`..` cannot stand for parameters".to_owned()
            }
            count if count == self.parameters.len() => return self.borrows(closure),
            1 => "this closure takes 1 parameter".to_owned(),
            count => format!("this closure takes {count} parameters"),
        };
        Err(Error::new_spanned(
            quote!(#inputs_begin #inputs #inputs_end),
            self.message(&problem),
        ))
    }

    /// Catches an annotation that leaves out the `&`.
    fn borrows(&self, closure: &ExprClosure) -> Result<()> {
        for (input, (_, expected)) in closure.inputs.iter().zip(&self.parameters) {
            let owned = expected
                .strip_prefix("&mut ")
                .or(expected.strip_prefix('&'));
            if let Pat::Type(typed) = input
                && !matches!(*typed.ty, Type::Reference(_))
                && owned == Some(&show(&typed.ty))
            {
                let message = format!(
                    "this is passed by reference: write `{expected}`, or leave the type out"
                );
                return Err(Error::new_spanned(&typed.ty, message));
            }
        }
        Ok(())
    }

    /// A closure with the right parameters.
    pub fn example(&self) -> String {
        let names = Vec::from_iter(self.parameters.iter().map(|(name, _)| &**name));
        format!("|{}| ..", names.join(", "))
    }

    fn message(&self, problem: &str) -> String {
        let types = Vec::from_iter(self.parameters.iter().map(|(_, ty)| &**ty));
        let (key, types, example) = (self.key.name(), types.join(", "), self.example());
        let result = self
            .result
            .as_ref()
            .map_or(String::new(), |ty| format!(" -> {ty}"));
        let range = if self.takes_range { "a range or " } else { "" };
        format!("{problem}; `{key}` must be {range}a `fn({types}){result}`: write `{example}`")
    }

    fn of(key: Key) -> Self {
        Self {
            key,
            parameters: Vec::new(),
            result: None,
            takes_range: false,
        }
    }

    fn state(mut self, borrow: &str, state: &str) -> Self {
        self.parameters
            .push(("state".to_owned(), format!("{borrow}{state}")));
        self
    }

    fn draw(mut self) -> Self {
        self.parameters
            .push(("draw".to_owned(), "&mut Draw".to_owned()));
        self
    }

    fn fields(mut self, fields: &[Field]) -> Self {
        for field in fields {
            let name = field
                .ident
                .map_or_else(|| field.name(), ToString::to_string);
            if name == "state" {
                self.parameters[0].0 = "model".to_owned();
            }
            self.parameters.push((name, format!("&{}", show(field.ty))));
        }
        self
    }

    fn returns(mut self, result: &str) -> Self {
        self.result = Some(result.to_owned());
        self
    }
}
