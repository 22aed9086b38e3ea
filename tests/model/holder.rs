//! Tests a draw by itself, as the one field of a model's one command.
//!
//! All draws share one model, since each model is a copy of the generator and the shrinker to
//! compile.

use std::any::Any;
use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::sync::Arc;

use fugato::{Commands, Draw, Generator, Model};

use crate::support::assert_minimum_of;

pub trait Value: Any + Debug + Send + Sync {}

impl<T: Any + Debug + Send + Sync> Value for T {}

type DrawValue = dyn Fn(&mut Draw) -> Arc<dyn Value> + Send + Sync;

/// The model's state, which says how to draw the field.
#[derive(Clone)]
pub struct Drawer(Arc<DrawValue>);

impl Debug for Drawer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Drawer")
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = Drawer, init = |_| fugato::fail("a `Holder` gives the state"))]
pub enum Held {
    It(#[model(args = |Drawer(value), draw| value(draw))] Arc<dyn Value>),
}

/// A draw of a `T`.
pub struct Holder<T>(Drawer, PhantomData<T>);

impl<T: Clone + Value> Holder<T> {
    pub fn new(value: fn(&mut Draw) -> T) -> Self {
        let drawer = Drawer(Arc::new(move |draw| Arc::new(value(draw))));
        Self(drawer, PhantomData)
    }

    pub fn generator(&self) -> Generator<Held> {
        Generator::new().starting_from(self.0.clone())
    }

    /// The field of a command.
    pub fn value<'a>(&self, Held::It(value): &'a Held) -> &'a T {
        (&**value as &dyn Any).downcast_ref().unwrap()
    }

    /// The field of each command.
    pub fn each<'a>(&self, commands: &'a Commands<Held>) -> impl Iterator<Item = &'a T> {
        commands.iter().map(|command| self.value(command))
    }

    /// 12,000 values.
    pub fn values(&self, swarm: bool) -> Vec<T> {
        let generator = self.generator().length(100..=100).swarm(swarm);
        let mut values = Vec::new();
        for seed in 0..120 {
            values.extend(self.each(&generator.generate(seed)).cloned());
        }
        values
    }

    #[track_caller]
    pub fn shrinks_to(&self, minimum: &str, fails: impl Fn(&T) -> bool) {
        let any = |commands: &Commands<Held>| self.each(commands).any(&fails);
        assert_minimum_of(self.generator(), &format!("It({minimum})"), &any);
    }
}
