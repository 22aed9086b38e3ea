//! Hands the nested commands of a written command to `Draw::command`, which so reveals the
//! state that each must fit.

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::sync::Arc;

type Visitor<'a> = &'a mut dyn FnMut(&dyn Any);

pub(crate) struct Supply {
    /// Shows each field of the written command.
    fields: Box<dyn Fn(Visitor<'_>)>,
    /// The types of the commands handed out in this call of `args`.
    taken: Vec<TypeId>,
    /// Why the first of those that its model refuses is refused.
    pub refusal: Option<String>,
}

impl Supply {
    pub fn new(fields: impl Fn(Visitor<'_>) + 'static) -> Self {
        Self {
            fields: Box::new(fields),
            taken: Vec::new(),
            refusal: None,
        }
    }

    pub fn reset(&mut self) {
        self.taken.clear();
        self.refusal = None;
    }

    pub fn taken(&self) -> usize {
        self.taken.len()
    }

    /// The next command of the type `T` in the fields.
    pub fn take<T: Clone + 'static>(&mut self) -> Option<T> {
        let model = TypeId::of::<T>();
        let mut commands = Vec::new();
        (self.fields)(&mut |field| commands.extend_from_slice(commands_in::<T>(field)));
        let earlier = self.taken.iter().filter(|&&taken| taken == model).count();
        let command = commands.into_iter().nth(earlier)?;
        self.taken.push(model);
        Some(command)
    }
}

fn commands_in<T: 'static>(field: &dyn Any) -> &[T] {
    let single = (field.downcast_ref::<T>())
        .or_else(|| field.downcast_ref::<Option<T>>()?.as_ref())
        .or_else(|| field.downcast_ref::<Option<Box<T>>>()?.as_deref())
        .or_else(|| Some(&**field.downcast_ref::<Box<T>>()?))
        .or_else(|| Some(&**field.downcast_ref::<Arc<T>>()?))
        .or_else(|| Some(&**field.downcast_ref::<Rc<T>>()?));
    match single {
        Some(command) => std::slice::from_ref(command),
        None => field.downcast_ref::<Vec<T>>().map_or(&[], Vec::as_slice),
    }
}
