//! The interface to files of regressions, which need the feature `serde`.

use crate::{Commands, Generator, Model};

/// Somewhere that failing sequences are kept. Errors are ready to show.
pub(super) trait Store<C: Model>: Send + Sync {
    fn name(&self) -> String;
    fn load(&self, generator: &Generator<C>) -> Result<Vec<Commands<C>>, String>;
    /// `usual_start` is the state that a sequence stored without one would load with,
    /// or `None` if the state must be stored.
    fn save(
        &self,
        commands: &Commands<C>,
        usual_start: Option<&C::State>,
        note: String,
    ) -> Result<(), String>;
}
