//! Where in its case a run is.

/// What a case was doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    /// Between cases.
    Idle,
    SetUp,
    Apply,
    Postcondition,
    Invariant,
    Finish,
    TearDown,
    Client,
    Property,
    /// Generating or shrinking.
    Model,
    /// A thread or task of the system, or code of it that catches its own panics.
    Background,
}

impl Activity {
    /// In the order of their discriminants.
    pub const ALL: [Self; 11] = [
        Self::Idle,
        Self::SetUp,
        Self::Apply,
        Self::Postcondition,
        Self::Invariant,
        Self::Finish,
        Self::TearDown,
        Self::Client,
        Self::Property,
        Self::Model,
        Self::Background,
    ];

    /// The position of this activity once `number` commands have begun.
    pub fn at(self, number: usize) -> Position {
        Position {
            number,
            activity: self,
        }
    }

    /// As the subject of a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "the case",
            Self::SetUp => "set-up",
            Self::Apply => "the command",
            Self::Postcondition => "postcondition",
            Self::Invariant => "invariant",
            Self::Finish => "finish",
            Self::TearDown => "tear-down",
            Self::Client => "client",
            Self::Property => "the property",
            Self::Model => "the model",
            Self::Background => "the system",
        }
    }
}

/// An activity, and the number of commands begun by then.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub number: usize,
    pub activity: Activity,
}

impl Position {
    #[inline(always)]
    pub fn pack(self) -> u64 {
        (self.number as u64) << 8 | self.activity as u64
    }

    pub fn unpack(packed: u64) -> Self {
        let activity = Activity::ALL.get((packed & 0xff) as usize);
        activity
            .unwrap_or(&Activity::Idle)
            .at((packed >> 8) as usize)
    }
}
