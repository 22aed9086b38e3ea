//! Models of one command with one field, for testing a draw by itself.

use std::fmt::Debug;

use fugato::{Commands, Generator, Model};

use crate::support::assert_minimum;

/// A model of one command, `It`, whose field comes from the given draw.
macro_rules! model {
    ($name:ident, $type:ty, |$draw:ident| $body:expr) => {
        #[derive(Clone, Debug, fugato::Model)]
        #[model(state = ())]
        enum $name {
            It(#[model(args = |_, $draw| $body)] $type),
        }

        impl Holder for $name {
            type Value = $type;

            fn value(&self) -> &$type {
                let Self::It(value) = self;
                value
            }
        }
    };
}
pub(crate) use model;

pub trait Holder: Model {
    type Value: Clone + Debug;

    fn value(&self) -> &Self::Value;

    fn values(swarm: bool) -> Vec<Self::Value> {
        let generator = Generator::<Self>::new().length(100..=100).swarm(swarm);
        let sequences = (0..120).map(|seed| generator.generate(seed));
        (sequences.flat_map(|all| {
            all.iter()
                .map(|one| one.value().clone())
                .collect::<Vec<_>>()
        }))
        .collect()
    }

    #[track_caller]
    fn shrinks_to(minimum: &str, fails: impl Fn(&Self::Value) -> bool) {
        let any = |commands: &Commands<Self>| commands.iter().any(|it| fails(it.value()));
        assert_minimum(&format!("It({minimum})"), any);
    }
}
