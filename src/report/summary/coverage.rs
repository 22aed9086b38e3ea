//! Which of a model's landmarks the cases that passed have reached.

use crate::Landmark;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Coverage {
    landmarks: Vec<Landmark>,
    /// Whether each kind has run. Only this is updated for a case, however many landmarks there
    /// are.
    ran: Vec<bool>,
}

impl Coverage {
    pub fn new(landmarks: Vec<Landmark>) -> Self {
        Self {
            landmarks,
            ran: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.landmarks.is_empty()
    }

    pub fn add(&mut self, kinds: impl Iterator<Item = usize>) {
        if self.is_empty() {
            return;
        }
        for kind in kinds {
            if self.ran.len() <= kind {
                self.ran.resize(kind + 1, false);
            }
            self.ran[kind] = true;
        }
    }

    /// What has run since the last call.
    pub fn take(&mut self) -> Self {
        let (landmarks, ran) = (Vec::new(), std::mem::take(&mut self.ran));
        Self { landmarks, ran }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.add((0..other.ran.len()).filter(|&kind| other.ran[kind]));
    }

    /// In the order that the model first names them.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        let mut groups = Vec::new();
        for landmark in &self.landmarks {
            if !groups.contains(&landmark.group) {
                groups.push(landmark.group);
            }
        }
        groups.into_iter()
    }

    /// The name of each landmark of a group, and whether it is covered.
    pub fn of<'a>(&'a self, group: &str) -> impl Iterator<Item = (&'a str, bool)> + use<'a> {
        let mut groups = self.landmarks.iter().map(|landmark| landmark.group);
        let group = groups.find(|own| *own == group);
        let ran = |&kind: &usize| self.ran.get(kind) == Some(&true);
        (self.landmarks.iter())
            .filter(move |landmark| Some(landmark.group) == group)
            .map(move |landmark| (landmark.name.as_str(), landmark.kinds.iter().any(ran)))
    }
}
