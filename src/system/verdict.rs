//! How a system or a property says that something is wrong.

use std::error::Error;
use std::fmt::{self, Debug, Display, Write};
use std::panic::Location;
use std::time::Duration;

use crate::text::inequality::inequality;
use crate::text::sort::shown;

/// The result of a call or a check. `?` works on any error, and so do
/// [`ensure!`](crate::ensure) and [`ensure_eq!`](crate::ensure_eq).
pub type Verdict<T = ()> = Result<T, Fault>;

/// What went wrong, and the line that noticed.
#[derive(Clone)]
pub struct Fault(Box<Details>);

#[derive(Clone)]
struct Details {
    cause: Cause,
    message: String,
    location: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Cause {
    Check,
    /// With the first word of its `Debug` text, which names the variant or type:
    /// one `?` may pass on quite different errors.
    Error(String),
    Panic,
    Timeout,
    /// The end of a child process, with how it ended.
    Crash(String),
    Inconclusive,
}

impl Fault {
    /// A failure at the caller's line.
    #[track_caller]
    pub fn new(message: impl Display) -> Self {
        Self::here(Cause::Check, message.to_string())
    }

    /// Sets the case aside as neither passed nor failed, say because a service
    /// that it needs was down. A check with too many of these fails.
    #[track_caller]
    pub fn inconclusive(reason: impl Display) -> Self {
        Self::here(Cause::Inconclusive, reason.to_string())
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn __unequal(
        left: &impl Debug,
        right: &impl Debug,
        note: Option<fmt::Arguments<'_>>,
    ) -> Self {
        let note = note.map(|note| format!("{note}: ")).unwrap_or_default();
        Self::new(note + &inequality(&shown(left), &shown(right)))
    }

    #[track_caller]
    fn here(cause: Cause, message: String) -> Self {
        Self::at(cause, message, Some(file_and_line(Location::caller())))
    }

    pub(crate) fn at(cause: Cause, message: String, location: Option<String>) -> Self {
        Self(Box::new(Details {
            cause,
            message,
            location,
        }))
    }

    /// A fault that the runner found, and so has no line of the user's.
    pub(crate) fn unlocated(cause: Cause, message: impl Into<String>) -> Self {
        Self::at(cause, message.into(), None)
    }

    /// The fault of a call that was given up on after `limit`.
    pub(crate) fn hang(limit: Duration) -> Self {
        Self::unlocated(Cause::Timeout, format!("it did not return in {limit:.1?}"))
    }

    /// What went wrong.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The `file:line` that noticed, if it is known.
    #[must_use]
    pub fn location(&self) -> Option<&str> {
        self.0.location.as_deref()
    }

    /// Whether this only says that an earlier panic poisoned a lock.
    pub(crate) fn is_poisoning(&self) -> bool {
        ["PoisonError", "poisoned lock"]
            .iter()
            .any(|sign| self.message().contains(sign))
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.0.cause
    }
}

pub(crate) fn file_and_line(location: &Location<'_>) -> String {
    // A dependency's file is clearest as `name-version/src/..`.
    let in_registry = location.file().split_once("/registry/src/");
    let in_crate = in_registry.and_then(|(_, rest)| Some(rest.split_once('/')?.1));
    format!(
        "{}:{}",
        in_crate.unwrap_or(location.file()),
        location.line()
    )
}

impl<'a, E: Into<Box<dyn Error + 'a>>> From<E> for Fault {
    #[track_caller]
    fn from(error: E) -> Self {
        let error = error.into();
        let mut message = error.to_string();
        for source in std::iter::successors(error.source(), |&error| error.source()).take(16) {
            let source = source.to_string();
            if !message.contains(&source) {
                _ = write!(message, ": {source}");
            }
        }
        let debug = format!("{error:?}");
        let mut name = debug
            .trim_start_matches('"')
            .split(|c: char| !c.is_alphabetic());
        Self::here(Cause::Error(name.next().unwrap_or("").to_owned()), message)
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location() {
            Some(location) => write!(f, "{location}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// What the closure of [`Check::property`](crate::Check::property) may return:
/// `()`, a `bool` or a [`Verdict`].
pub trait Conclusion {
    /// Whether the property held.
    ///
    /// # Errors
    ///
    /// If it did not.
    fn verdict(self) -> Verdict;
}

impl Conclusion for () {
    fn verdict(self) -> Verdict {
        Ok(())
    }
}

impl Conclusion for bool {
    fn verdict(self) -> Verdict {
        match self {
            true => Ok(()),
            false => Err(Fault::unlocated(Cause::Check, "it returned false")),
        }
    }
}

impl Conclusion for Verdict {
    fn verdict(self) -> Verdict {
        self
    }
}

/// Returns a [`Fault`] unless the condition holds. A format string and its
/// arguments may follow.
#[macro_export]
macro_rules! ensure {
    ($condition:expr $(,)?) => {
        $crate::ensure!($condition, "`{}` is false", ::core::stringify!($condition))
    };
    ($condition:expr, $($message:tt)+) => {
        if let false = $condition {
            let fault = $crate::Fault::new(::core::format_args!($($message)+));
            return ::core::result::Result::Err(fault);
        }
    };
}

/// Returns a [`Fault`] that shows both values unless they are equal. A format
/// string and its arguments may follow.
#[macro_export]
macro_rules! ensure_eq {
    (@ $left:expr, $right:expr, $note:expr) => {
        match (&$left, &$right) {
            (left, right) => {
                if !(*left == *right) {
                    let fault = $crate::Fault::__unequal(&left, &right, $note);
                    return ::core::result::Result::Err(fault);
                }
            }
        }
    };
    ($left:expr, $right:expr $(,)?) => {
        $crate::ensure_eq!(@ $left, $right, ::core::option::Option::None)
    };
    ($left:expr, $right:expr, $($message:tt)+) => {
        $crate::ensure_eq!(
            @ $left, $right, ::core::option::Option::Some(::core::format_args!($($message)+))
        )
    };
}
