//! The keys of `#[model(..)]`, and where each may be written.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Enum,
    Variant,
    Field,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    State,
    Init,
    Identity,
    Crate,
    Run,
    Freq,
    Args,
    Valid,
    NextState,
}

/// What other libraries call our keys.
const SYNONYMS: &[(&str, Key)] = &[
    ("initial", Key::Init),
    ("initial_state", Key::Init),
    ("init_state", Key::Init),
    ("pre", Key::Run),
    ("precondition", Key::Run),
    ("frequency", Key::Freq),
    ("weight", Key::Freq),
    ("gen", Key::Args),
    ("generator", Key::Args),
    ("range", Key::Args),
    ("strategy", Key::Args),
    ("apply", Key::NextState),
    ("next", Key::NextState),
    ("update", Key::NextState),
];

impl Place {
    pub fn keys(self) -> &'static [Key] {
        match self {
            Self::Enum => &[Key::State, Key::Init, Key::Identity, Key::Crate],
            Self::Variant => &[Key::Run, Key::Freq, Key::Args, Key::Valid, Key::NextState],
            Self::Field => &[Key::Args],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Enum => "the enum",
            Self::Variant => "a variant",
            Self::Field => "a field",
        }
    }

    /// The key of this place that a misspelt `name` most likely means.
    pub fn nearest(self, name: &str) -> Option<Key> {
        let name = name.to_lowercase();
        let spellings = self.keys().iter().map(|&key| (key.name(), key));
        let synonyms = SYNONYMS.iter().filter(|(_, key)| self.keys().contains(key));
        spellings
            .chain(synonyms.copied())
            .map(|(spelling, key)| (strsim::osa_distance(&name, spelling), key))
            .filter(|&(distance, _)| distance <= (name.len() / 3).max(1))
            .min_by_key(|&(distance, _)| distance)
            .map(|(_, key)| key)
    }
}

impl Key {
    pub fn named(name: &str) -> Option<Self> {
        let mut all = Place::Enum.keys().iter().chain(Place::Variant.keys());
        all.find(|key| key.name() == name).copied()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Init => "init",
            Self::Identity => "key",
            Self::Crate => "crate",
            Self::Run => "run",
            Self::Freq => "freq",
            Self::Args => "args",
            Self::Valid => "valid",
            Self::NextState => "next_state",
        }
    }

    /// Where the key belongs.
    pub fn places(self) -> &'static str {
        match self {
            Self::State | Self::Init | Self::Identity | Self::Crate => "the enum",
            Self::Args => "a variant or a field",
            Self::Run | Self::Freq | Self::Valid | Self::NextState => "a variant",
        }
    }

    /// The key with a value of the right shape, for messages.
    pub fn example(self) -> String {
        let value = match self {
            Self::State => "MyState",
            Self::Init => "|draw| ..",
            Self::Identity | Self::Run => "|state| ..",
            Self::Crate => "path::to::fugato",
            Self::Freq => "3",
            Self::Args => "|state, draw| ..",
            Self::Valid | Self::NextState => "|state, fields..| ..",
        };
        format!("`{} = {value}`", self.name())
    }
}
