//! Which values of a log may be shown.

mod choices;
mod policy;

pub(crate) use choices::MAX_CHOICES;
pub(crate) use policy::Secrets;
