//! Lets a list repeat an earlier one, so that string and vector keys meet.

use super::recent::remember;
use crate::choice::Random;

/// The least and greatest length of a list. Only lists that agree in them repeat each other.
pub(super) type Lengths = (usize, usize);

#[derive(Default)]
pub(super) struct ListReuse {
    /// Recent lists, each with every number that it drew.
    done: Vec<(Lengths, Vec<u128>)>,
    /// The open lists, each with the place in `drawn` where it starts.
    open: Vec<(Lengths, usize)>,
    drawn: Vec<u128>,
    /// What is yet to be repeated, last first.
    pending: Vec<u128>,
    /// How many lists lie around the one that repeats.
    around: usize,
}

impl ListReuse {
    #[inline(always)]
    pub fn in_list(&self) -> bool {
        !self.open.is_empty()
    }

    /// Opens a list, which repeats an earlier one if it `may_repeat`. Says whether it will,
    /// alone or as a part of one that does.
    pub fn open(&mut self, random: &mut Random, lengths: Lengths, may_repeat: bool) -> bool {
        if may_repeat && self.pending.is_empty() {
            let old = self.done.iter().filter(|old| old.0 == lengths);
            let index = random.below(old.clone().count() as u64) as usize;
            if let Some((_, numbers)) = old.clone().nth(index) {
                self.pending.extend(numbers.iter().rev());
                self.around = self.open.len();
            }
        }
        self.open.push((lengths, self.drawn.len()));
        !self.pending.is_empty()
    }

    pub fn repeat(&mut self) -> Option<u128> {
        self.pending.pop()
    }

    pub fn note(&mut self, number: u128) {
        if self.in_list() {
            self.drawn.push(number);
        }
    }

    pub fn close(&mut self) {
        let Some((lengths, start)) = self.open.pop() else {
            return;
        };
        let numbers = match self.in_list() {
            true => self.drawn[start..].to_vec(),
            false => std::mem::take(&mut self.drawn),
        };
        remember(&mut self.done, (lengths, numbers));
        if self.open.len() <= self.around {
            self.pending.clear();
        }
    }

    pub fn abandon(&mut self) {
        self.open.clear();
        self.drawn.clear();
        self.pending.clear();
    }
}
