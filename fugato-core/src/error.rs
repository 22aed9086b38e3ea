use std::fmt::{self, Debug, Display};

/// Why a sequence could not be made.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A setting of the [`Generator`](crate::Generator) makes no sense.
    Setting(String),
    /// No initial state allows any command.
    NoFirstCommand {
        /// The last initial state tried, as `Debug` shows it.
        state: String,
        /// The name of each kind on offer, and what stopped it.
        reasons: Vec<(String, &'static str)>,
    },
    /// A model function panicked or [failed](crate::fail) during generation.
    Model {
        /// The function and its kind, such as "`args` of Withdraw".
        place: String,
        /// What it said.
        message: String,
        /// The seed of the sequence.
        seed: u64,
        /// The `Generator` calls that go with the seed.
        settings: String,
    },
    /// A written, loaded or followed sequence holds a command that the model refuses.
    Refused {
        /// The command's number, counted from 1.
        number: usize,
        /// The command as `Debug` shows it, or the name of a kind that gave none.
        command: String,
        /// The state before it, as `Debug` shows it.
        state: String,
        /// What the model said.
        reason: String,
    },
}

impl Error {
    pub(crate) fn init_failed(message: String) -> Self {
        Self::Setting(format!("`init` failed: {message}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting(message) => f.write_str(message),
            Self::NoFirstCommand { state, reasons } => {
                write!(f, "the model cannot make a first command from {state}")?;
                if reasons.is_empty() {
                    write!(f, ": it has no kinds of command there")?;
                }
                (reasons.iter()).try_for_each(|(name, reason)| write!(f, "\n  {name}: {reason}"))
            }
            Self::Model {
                place,
                message,
                seed,
                settings,
            } => write!(
                f,
                "the model failed in {place}: {message}\n\
                 repeat from its seed with {settings}.generate({seed})"
            ),
            Self::Refused {
                number,
                command,
                state,
                reason,
            } => write!(
                f,
                "command {number}, {command}, does not fit the state {state}: {reason}"
            ),
        }
    }
}

/// The same text as `Display`, so that `unwrap` reads well.
impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
