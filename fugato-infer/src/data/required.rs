//! The variables that a state must have, because every such state of the model's log did.

use super::model::DataModel;
use crate::secrets::Secrets;
use crate::state::{State, Type};

/// What the state at the start, or after one event type, must have.
#[derive(Default)]
pub(crate) struct Required<'a> {
    /// Whether there may be no state at all.
    is_optional: bool,
    /// Each with its types, and those of its elements. An empty list allows any.
    variables: Vec<(&'a str, Vec<Type>, &'a [Type])>,
}

impl<'a> Required<'a> {
    /// After an event, given the variables that were always there.
    pub fn after(event: &str, names: Vec<&'a str>, data: &'a DataModel) -> Self {
        let own = data.gaps.types.get(event);
        let variables = names.into_iter().map(|name| {
            let domain = data.domains.of(name);
            let types = match own.and_then(|it| it.get(name)) {
                Some(types) => types.iter().copied().collect(),
                None => domain.types.clone(),
            };
            (name, types, &*domain.inner().types)
        });
        Self {
            is_optional: data.gaps.states.contains(event),
            variables: variables.collect(),
        }
    }

    pub fn at_start(data: &'a DataModel) -> Self {
        let Some(start) = &data.gaps.start else {
            return Self::default();
        };
        // An edit may have removed some.
        let variables = data.initial.variables().iter().filter_map(|name| {
            let types = start.variables.get(&**name)?.iter().copied().collect();
            Some((&**name, types, &*data.domains.of(name).inner().types))
        });
        Self {
            is_optional: start.optional,
            variables: variables.collect(),
        }
    }

    /// What a state lacks, in words. `secrets` is called only then.
    pub fn fault<'s>(
        &self,
        state: Option<&State>,
        secrets: impl Fn() -> &'s Secrets<'s>,
    ) -> Option<String> {
        if state.is_none() && self.is_optional {
            return None;
        }
        self.variables.iter().find_map(|(name, types, inner)| {
            let is_new = |ty: &Type, seen: &[Type]| !seen.is_empty() && !seen.contains(ty);
            let found = match state.map(|it| it.get(name)) {
                None => "there is no state".to_owned(),
                Some(None) => "this state lacks it".to_owned(),
                Some(Some(value)) if is_new(&Type::of(value), types) => {
                    format!("here it is {}", Type::of(value).phrase())
                }
                Some(Some(value)) => {
                    let mut elements = value.as_array()?.iter().map(Type::of);
                    let ty = elements.find(|it| is_new(it, inner))?;
                    format!("here it holds {}, which it never did", ty.phrase())
                }
            };
            let types = Vec::from_iter(types.iter().map(|it| it.phrase())).join(" or ");
            let types = if types.is_empty() { "a value" } else { &types };
            let name = secrets().display_name(name);
            Some(format!(
                "the model always has `{name}` as {types}, and {found}"
            ))
        })
    }
}
