//! The JavaScript engine, which runs a script on given values and keeps none of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::context::EvalOptions;
use rquickjs::{
    Array, CatchResultExt, CaughtError, Coerced, Context, Ctx, FromJs, Function, Object,
};
use rquickjs::{IntoJs, Persistent, Runtime, Type};
use rustc_hash::FxHashMap;

use super::source::{Script, ScriptId};
use super::symbols::SHARED_SCOPE;
use super::value::Value;

const MEMORY_LIMIT: usize = 64 << 20;
/// A quarter of a test thread's stack.
const STACK_LIMIT: usize = 512 << 10;
/// rquickjs takes a larger limit to mean none.
const MAX_STACK_LIMIT: usize = 16 << 20;
/// The most values in all arrays and objects, which a search copies for each script.
const MAX_VALUES: u32 = 100_000;

pub(super) struct Engine {
    // Before `context`, since the runtime must outlive what it has handed out.
    compiled: FxHashMap<ScriptId, Persistent<Function<'static>>>,
    /// The functions of `host.js`.
    host: Persistent<Object<'static>>,
    /// Runs until it is interrupted.
    idle: Persistent<Function<'static>>,
    context: Context,
    /// Where on the stack it was made, which is where QuickJS measures from.
    stack_top: usize,
    /// The CPU time at which the running script was first seen to take a while.
    since: Rc<Cell<Option<ThreadTime>>>,
    time_limit: Duration,
    /// What the running script has printed.
    printed: Rc<RefCell<String>>,
    /// How often QuickJS has polled the interrupt handler, which it does every 10,000 calls
    /// or branches. `None` makes the next poll interrupt.
    polls: Rc<Cell<Option<usize>>>,
}

/// What a script is run on.
#[derive(Default)]
pub(super) struct Input {
    pub values: Vec<Value>,
    /// The seed of `Math.random`.
    pub seed: u32,
    /// The objects, if the script may use any.
    pub heap: Option<Arc<String>>,
    /// The variables that `values` belong to, if more than the script names.
    pub names: Option<Vec<String>>,
    /// Where to put the number of polls that the run takes, if they are to be counted.
    pub polls: Option<Arc<AtomicUsize>>,
    /// Whether it runs on the variables that were [loaded](Engine::load) instead.
    pub is_resident: bool,
}

pub(super) enum Output {
    Guard(Value),
    /// The script was not run, or it made an object and has to be run again with the heap.
    Nothing,
    Action {
        values: Vec<Value>,
        heap: Option<String>,
        /// New variables, and all that hold objects, by qualified name.
        others: Vec<(String, Value)>,
    },
}

/// The output of a task and what it printed, or else the cause of its failure.
pub(super) type Outcome = Result<(Output, String), String>;

impl Engine {
    pub fn new(time_limit: Duration) -> Result<Self, String> {
        let since = Rc::new(Cell::new(None::<ThreadTime>));
        let printed = Rc::new(RefCell::new(String::new()));
        let polls = Rc::new(Cell::new(Some(0_usize)));
        let start = || -> rquickjs::Result<_> {
            let runtime = Runtime::new()?;
            runtime.set_memory_limit(MEMORY_LIMIT);
            let (since, polls) = (Rc::clone(&since), Rc::clone(&polls));
            runtime.set_interrupt_handler(Some(Box::new(move || {
                let Some(count) = polls.get() else {
                    polls.set(Some(0));
                    return true;
                };
                polls.set(Some(count.wrapping_add(1)));
                let start = since.get().unwrap_or_else(ThreadTime::now);
                since.set(Some(start));
                start.elapsed() > time_limit
            })));
            runtime.set_max_stack_size(STACK_LIMIT);
            let context = Context::full(&runtime)?;
            let (host, idle) = context.with(|ctx| -> rquickjs::Result<_> {
                let load = |source: &str| {
                    let mut options = EvalOptions::default();
                    options.strict = false;
                    ctx.eval_with_options::<Function, _>(source, options)
                };
                let freeze_built_ins = load(include_str!("builtins.js"))?;
                let printed = Rc::clone(&printed);
                let write = move |text: String| {
                    let mut printed = printed.borrow_mut();
                    printed.push_str(&text);
                    printed.len()
                };
                let write = Function::new(ctx.clone(), write)?;
                let console = load(include_str!("console.js"))?;
                let parts = (MAX_VALUES, freeze_built_ins, console, write);
                let host = load(include_str!("host.js"))?.call(parts)?;
                Ok((host, Persistent::save(&ctx, load("() => { for (;;); }")?)))
            })?;
            Ok((host, idle, context))
        };
        let (host, idle, context) =
            start().map_err(|error| format!("the script engine did not start: {error}"))?;
        Ok(Self {
            compiled: FxHashMap::default(),
            host,
            idle,
            context,
            stack_top: stack_position(),
            since,
            time_limit,
            printed,
            polls,
        })
    }

    /// Runs a script, or with no input only compiles it.
    pub fn run(&mut self, id: ScriptId, script: &Script, input: Option<Input>) -> Outcome {
        let outcome = self.enter(|engine, ctx| {
            let function = match engine.compiled.get(&id) {
                Some(function) => function.clone().restore(ctx)?,
                None => {
                    let function = compile(engine.host(ctx, "prepare")?, script)?;
                    let saved = Persistent::save(ctx, function.clone());
                    engine.compiled.insert(id, saved);
                    function
                }
            };
            let Some(mut input) = input else {
                return Ok(Output::Nothing);
            };
            let Some(polls) = input.polls.take() else {
                return call(ctx, &function, script.is_guard, input);
            };
            // Starting just after a poll makes the count independent of earlier runs.
            let idle = engine.idle.clone().restore(ctx)?;
            engine.polls.set(None);
            _ = idle.call::<_, ()>(()).catch(ctx);
            engine.polls.set(Some(0));
            let output = call(ctx, &function, script.is_guard, input);
            polls.store(engine.polls.get().unwrap_or(0), Ordering::Relaxed);
            output
        });
        if outcome.is_err() && (self.since.get()).is_some_and(|at| at.elapsed() > self.time_limit) {
            return Err(too_slow(self.time_limit));
        }
        outcome
    }

    /// Takes in variables, by qualified name, for [resident](Input::is_resident) runs to work on.
    pub fn load(&mut self, names: Vec<String>, values: &[Value], heap: &str) -> Outcome {
        self.enter(|engine, ctx| {
            let load = engine.host(ctx, "load")?;
            load.call::<_, ()>((names, primitives(ctx, values)?, heap))?;
            Ok(Output::Nothing)
        })
    }

    /// Gives a copy of the variables that were loaded, as they are now.
    pub fn save(&mut self) -> Outcome {
        self.enter(|engine, ctx| action_output(engine.host(ctx, "save")?.call(())?))
    }

    fn host<'js>(&self, ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Function<'js>> {
        self.host.clone().restore(ctx)?.get(name)
    }

    /// Runs a task in the engine's context, with the whole of the time limit.
    fn enter(
        &mut self,
        task: impl FnOnce(&mut Self, &Ctx<'_>) -> rquickjs::Result<Output>,
    ) -> Outcome {
        self.follow_stack()?;
        self.since.set(None);
        let output = self.context.clone().with(|ctx| {
            let output = task(self, &ctx).catch(&ctx);
            output.map_err(|error| describe(&ctx, error))
        });
        let printed = self.printed.take();
        Ok((output?, printed))
    }

    /// Gives a script the same room wherever on the stack its caller is. Far from where
    /// the engine was made, as on one of shuttle's stacks, that takes a new engine.
    fn follow_stack(&mut self) -> Result<(), String> {
        match (self.stack_top + STACK_LIMIT).checked_sub(stack_position()) {
            Some(limit @ 1..=MAX_STACK_LIMIT) => self.context.runtime().set_max_stack_size(limit),
            _ => *self = Self::new(self.time_limit)?,
        }
        Ok(())
    }

    pub fn forget(&mut self, id: ScriptId) {
        self.compiled.remove(&id);
    }
}

pub(super) fn too_slow(limit: Duration) -> String {
    format!("it ran for over {} s of CPU time", limit.as_secs_f64())
}

fn stack_position() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

fn compile<'js>(prepare: Function<'js>, script: &Script) -> rquickjs::Result<Function<'js>> {
    let (source, names) = (script.source.as_str(), script.names.clone());
    let scope = match script.scope {
        SHARED_SCOPE => "global".to_owned(),
        model => model.to_string(),
    };
    prepare.call((source, script.is_guard, script.declares, scope, names))
}

/// The values as an array, with holes for those that are unset or objects.
fn primitives<'js>(ctx: &Ctx<'js>, given: &[Value]) -> rquickjs::Result<Array<'js>> {
    let values = Array::new(ctx.clone())?;
    for (index, value) in given.iter().enumerate() {
        let value = match value {
            Value::Unset | Value::Object(_) => continue,
            Value::Undefined => ().into_js(ctx)?,
            Value::Null => rquickjs::Null.into_js(ctx)?,
            Value::Bool(truth) => truth.into_js(ctx)?,
            Value::Number(bits) => f64::from_bits(*bits).into_js(ctx)?,
            Value::Text(text) => text.as_str().into_js(ctx)?,
        };
        values.set(index, value)?;
    }
    Ok(values)
}

fn call<'js>(
    ctx: &Ctx<'js>,
    function: &Function<'js>,
    is_guard: bool,
    input: Input,
) -> rquickjs::Result<Output> {
    let values = match input.is_resident {
        true => None,
        false => Some(primitives(ctx, &input.values)?),
    };
    let heap = input.heap.as_deref().map(String::as_str);
    let arguments = (values, input.seed, heap, input.names);
    match is_guard {
        true => function.call(arguments).map(Output::Guard),
        false => action_output(function.call(arguments)?),
    }
}

fn action_output(result: Option<Array<'_>>) -> rquickjs::Result<Output> {
    let Some(result) = result else {
        return Ok(Output::Nothing);
    };
    let others = result.get::<Option<Vec<Array>>>(2)?.unwrap_or_default();
    let pair = |pair: &Array| Ok((pair.get(0)?, pair.get(1)?));
    Ok(Output::Action {
        values: result.get(0)?,
        heap: result.get(1)?,
        others: others.iter().map(pair).collect::<rquickjs::Result<_>>()?,
    })
}

/// The host writes an unset variable as a symbol, and an object as `[text]`.
impl<'js> FromJs<'js> for Value {
    fn from_js(_: &Ctx<'js>, value: rquickjs::Value<'js>) -> rquickjs::Result<Self> {
        Ok(match value.type_of() {
            Type::Undefined => Self::Undefined,
            Type::Null => Self::Null,
            Type::Bool => Self::Bool(value.get()?),
            Type::Int | Type::Float => Self::Number(value.get::<f64>()?.to_bits()),
            Type::String => Self::Text(Arc::new(value.get()?)),
            Type::Symbol => Self::Unset,
            _ => Self::Object(Arc::new(value.get::<Array>()?.get(0)?)),
        })
    }
}

fn describe<'js>(ctx: &Ctx<'js>, error: CaughtError<'js>) -> String {
    let out_of_memory = || format!("it used over {} MiB", MEMORY_LIMIT >> 20);
    match error {
        CaughtError::Exception(exception) => match exception.message().unwrap_or_default() {
            message if message == "out of memory" => out_of_memory(),
            message if message.is_empty() => "it threw an error".into(),
            message => message,
        },
        // With no memory left for an error, the engine throws `null`.
        CaughtError::Value(value) if value.is_null() => out_of_memory(),
        CaughtError::Value(value) => {
            let text = Coerced::<String>::from_js(ctx, value).catch(ctx);
            format!("it threw {}", text.map_or("a value".into(), |text| text.0))
        }
        CaughtError::Error(rquickjs::Error::Utf8(_)) => {
            "it made a string with half of a surrogate pair".into()
        }
        CaughtError::Error(error) => error.to_string(),
    }
}
