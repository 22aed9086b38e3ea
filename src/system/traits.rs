//! The real thing under test.

use std::fmt::Debug;

use crate::{Model, Step, Verdict};

/// A real system that can carry out the commands `C`.
///
/// The runner checks the [`invariant`](Self::invariant) of a new system. For each command it
/// then calls [`apply`](Self::apply),
/// [`postcondition`](Self::postcondition) and [`invariant`](Self::invariant). An
/// `Err` or a panic in any of them ends the case.
#[allow(unused_variables, reason = "the names document the defaults")]
pub trait System<C: Model> {
    /// What a command returns. Outputs are kept until the case ends, for the
    /// report, so they should be plain data.
    type Output: Debug;

    /// Carries out a command.
    ///
    /// # Errors
    ///
    /// If the system did something that it never should.
    fn apply(&mut self, command: &C) -> Verdict<Self::Output>;

    /// Compares a command's output with the model.
    ///
    /// # Errors
    ///
    /// If they disagree.
    #[inline]
    fn postcondition(step: &Step<'_, C>, output: &Self::Output) -> Verdict {
        Ok(())
    }

    /// Compares the system with the model's state, when it is new and after every command.
    ///
    /// # Errors
    ///
    /// If they disagree.
    #[inline]
    fn invariant(&self, state: &C::State) -> Verdict {
        Ok(())
    }

    /// A last check, if every command passed.
    ///
    /// # Errors
    ///
    /// If the system disagrees with the model's final state.
    fn finish(&mut self, state: &C::State) -> Verdict {
        Ok(())
    }

    /// Cleans up. It always runs, even after a failure or a panic, and the system
    /// is dropped right after.
    ///
    /// # Errors
    ///
    /// If cleaning up fails. That fails a case that had passed until then.
    fn tear_down(&mut self) -> Verdict {
        Ok(())
    }
}

/// A [`System`] whose calls are `async`. It works on any runtime, and its
/// futures need not be `Send`.
#[allow(async_fn_in_trait, reason = "the runner never spawns these futures")]
#[allow(unused_variables, reason = "the names document the defaults")]
pub trait AsyncSystem<C: Model> {
    /// See [`System::Output`].
    type Output: Debug;

    /// See [`System::apply`].
    async fn apply(&mut self, command: &C) -> Verdict<Self::Output>;

    /// See [`System::postcondition`].
    #[inline]
    fn postcondition(step: &Step<'_, C>, output: &Self::Output) -> Verdict {
        Ok(())
    }

    /// See [`System::invariant`].
    async fn invariant(&self, state: &C::State) -> Verdict {
        Ok(())
    }

    /// See [`System::finish`].
    async fn finish(&mut self, state: &C::State) -> Verdict {
        Ok(())
    }

    /// See [`System::tear_down`].
    async fn tear_down(&mut self) -> Verdict {
        Ok(())
    }
}

/// A [`System`] that several threads can use at once.
///
/// A client's `Output`s are judged by `postcondition` against every order in
/// which the calls could have taken effect. `invariant`, `finish` and `tear_down`
/// are called only on the system that set-up made.
pub trait Concurrent<C: Model>: System<C, Output: Send + 'static> + Send + Sized + 'static {
    /// Another handle on the same system, for one branch. It is called after the
    /// prefix has run, so it can copy the [`Vars`](crate::Vars) made so far.
    fn client(&self) -> Self;

    /// Takes over what a client knows, once the branches have ended. An
    /// `invariant` or `finish` that looks up the `Var`s made in a branch needs
    /// this, as in `self.files.append(&mut client.files)`.
    #[allow(unused_variables, reason = "the name documents the default")]
    fn join(&mut self, client: &mut Self) {}
}

/// A system whose futures are always ready, so that one runner serves both.
pub(crate) struct Blocking<S>(pub S);

impl<C: Model, S: System<C>> AsyncSystem<C> for Blocking<S> {
    type Output = S::Output;

    #[inline(always)]
    async fn apply(&mut self, command: &C) -> Verdict<S::Output> {
        self.0.apply(command)
    }

    #[inline(always)]
    fn postcondition(step: &Step<'_, C>, output: &S::Output) -> Verdict {
        S::postcondition(step, output)
    }

    #[inline(always)]
    async fn invariant(&self, state: &C::State) -> Verdict {
        self.0.invariant(state)
    }

    async fn finish(&mut self, state: &C::State) -> Verdict {
        self.0.finish(state)
    }

    async fn tear_down(&mut self) -> Verdict {
        self.0.tear_down()
    }
}
