//! Hands the nested commands of a written command to `Draw::command`, which so reveals the
//! state that each must fit.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use crate::Model;

type Visitor<'a> = &'a mut dyn FnMut(&dyn Any);

pub(crate) struct Supply {
    fields: Box<dyn Fn(Visitor<'_>)>,
    /// The models of the commands handed out in this call of `args`.
    taken: Vec<std::any::TypeId>,
    /// Why the first of those that its model refuses is refused.
    pub refusal: Option<String>,
}

impl Supply {
    /// `None` if no field of the command can be another model's.
    pub fn new<C: Model>(command: &C) -> Option<Self> {
        let mut has_fields = false;
        command.__nested_fields(&mut |_| has_fields = true);
        let command = has_fields.then(|| command.clone())?;
        Some(Self {
            fields: Box::new(move |visit| command.__nested_fields(visit)),
            taken: Vec::new(),
            refusal: None,
        })
    }

    pub fn reset(&mut self) {
        self.taken.clear();
        self.refusal = None;
    }

    pub fn taken(&self) -> usize {
        self.taken.len()
    }

    /// The next command of `Sub` in the fields.
    pub fn take<Sub: Model>(&mut self) -> Option<Sub> {
        let model = std::any::TypeId::of::<Sub>();
        let mut commands = Vec::new();
        (self.fields)(&mut |field| commands.extend(commands_in::<Sub>(field).iter().cloned()));
        let earlier = self.taken.iter().filter(|&&taken| taken == model).count();
        let command = commands.into_iter().nth(earlier)?;
        self.taken.push(model);
        Some(command)
    }
}

fn commands_in<Sub: Model>(field: &dyn Any) -> &[Sub] {
    let boxed = (field.downcast_ref::<Box<Sub>>())
        .or_else(|| field.downcast_ref::<Option<Box<Sub>>>()?.as_ref());
    let single = (field.downcast_ref::<Sub>())
        .or_else(|| field.downcast_ref::<Option<Sub>>()?.as_ref())
        .or(boxed.map(|boxed| &**boxed))
        .or_else(|| Some(&**field.downcast_ref::<Arc<Sub>>()?))
        .or_else(|| Some(&**field.downcast_ref::<Rc<Sub>>()?));
    match single {
        Some(command) => std::slice::from_ref(command),
        None => field.downcast_ref::<Vec<Sub>>().map_or(&[], Vec::as_slice),
    }
}
