//! Replays a walk on the documents, in plain JavaScript scopes, sharing no code with the
//! walker.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeSet;

use fugato_graph::{Document, Element};
use rquickjs::context::EvalOptions;
use rquickjs::{Context, FromJs, Persistent, Runtime};

fn eval<T: for<'js> FromJs<'js>>(context: &Context, script: &str) -> T {
    let mut options = EvalOptions::default();
    options.strict = false;
    context.with(|ctx| ctx.eval_with_options(script, options).expect(script))
}

/// Panics unless the steps are legal. Returns the edges that they cover.
pub fn replay<'g>(
    document: &Document,
    steps: impl IntoIterator<Item = Element<'g>>,
) -> BTreeSet<(usize, String)> {
    // A scope takes long to make, so a model gets one when its first script runs.
    let runtime = LazyCell::new(|| Runtime::new().unwrap());
    let (scopes, shared) = (
        vec![OnceCell::new(); document.models.len()],
        OnceCell::new(),
    );
    let scope = |model: usize| {
        scopes[model].get_or_init(|| {
            let context = Context::full(&runtime).unwrap();
            context.with(|ctx| {
                let new = || Persistent::save(&ctx, rquickjs::Object::new(ctx.clone()).unwrap());
                ctx.globals()
                    .set("global", shared.get_or_init(new).clone())
                    .unwrap();
            });
            context
        })
    };
    let act = |model: usize, actions: &[String]| {
        for action in actions.iter().filter(|it| !it.is_empty()) {
            eval::<()>(scope(model), action);
        }
    };
    for (index, model) in document.models.iter().enumerate() {
        act(index, &model.actions);
    }

    let (mut covered, mut arrival) = (BTreeSet::new(), None);
    let mut here = None::<(usize, &fugato_graph::document::Vertex)>;
    for step in steps {
        let (index, id) = (step.model().index(), step.id());
        let model = &document.models[index];
        let is_start = model.start == id && arrival.is_none();
        if step.is_edge() {
            let edge = model.edges.iter().find(|edge| edge.label.id == id).unwrap();
            assert!(arrival.is_none(), "{step} follows an edge");
            let follows =
                here.is_some_and(|(at, vertex)| at == index && vertex.label.id == edge.source);
            assert!(follows || is_start, "{step} does not leave {here:?}");
            let is_open = !follows || edge.guard.is_empty() || eval(scope(index), &edge.guard);
            assert!(is_open, "the guard of {step} is false");
            act(index, &edge.label.actions);
            covered.insert((index, id.to_owned()));
            arrival = Some((index, edge.target.as_str()));
        } else {
            let vertex = model.vertices.iter().find(|it| it.label.id == id).unwrap();
            let jumps = here.is_none_or(|(at, from)| {
                at != index
                    && !from.shared_state.is_empty()
                    && from.shared_state == vertex.shared_state
            });
            let is_legal = arrival
                .take()
                .map_or(jumps || is_start, |it| it == (index, id));
            assert!(is_legal, "{step} cannot follow {here:?}");
            act(index, &vertex.label.actions);
            here = Some((index, vertex));
        }
    }
    covered
}
