//! Walks written as words, to keep in a test.

use fugato_core::{Commands, Model};

use super::Move;
use super::place::Place;
use crate::error::Error;
use crate::graph::Graph;

/// Makes the move that a word means. `number` counts the words from 1.
pub(super) fn read(place: &mut Place, number: usize, word: &str) -> Result<Move, Error> {
    let graph = place.graph.clone();
    let (tables, offered) = (&*graph.0, Move::offered(place));
    let moves = offered.map(|link| Move::new(&graph, link));
    let is_meant = |it: &Move| (it.name() == word && !word.is_empty()) || it.exact_word() == word;
    let mut open = Vec::new();
    for meant in moves.clone().filter(is_meant) {
        if tables.is_open(meant.link, &place.position.variables)? {
            open.push(meant);
        }
    }
    let cause = match (open.pop(), moves.clone().find(is_meant)) {
        (Some(only), _) if open.is_empty() => {
            tables.advance(only.link, &mut place.position)?;
            return Ok(only);
        }
        (Some(one), _) => {
            let (first, last) = (open[0].exact_word(), one.exact_word());
            format!("it may mean {first:?} or {last:?}")
        }
        (None, Some(refused)) => {
            let guard = tables.show_guard(refused.link, &place.position.variables);
            format!("its {guard} is false")
        }
        (None, None) => {
            let words = Vec::from_iter(moves.map(|it| it.word()));
            format!("the moves there are {words:?}")
        }
    };
    let here = place
        .vertex()
        .map_or("the start".into(), |it| it.to_string());
    let origin = &tables.models[tables.model_at(place.position.vertex)].origin;
    Err(Error::Stuck(format!(
        "{origin}: move {number}, {word:?}, cannot follow {here}: {cause}"
    )))
}

impl Graph {
    /// A walk from the start, written by hand or pasted from a report.
    ///
    /// A word is the name of an edge, or `#` and its id. A jump or a start vertex is `#`
    /// and the vertex's id, after the number of its model if there are several: `2#n0`.
    ///
    /// # Errors
    ///
    /// If a word means no move that is possible in its turn, or more than one.
    pub fn written<'a>(
        &self,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<Commands<Move>, Error> {
        let mut place = self.start();
        let moves = (1..)
            .zip(words)
            .map(|(number, word)| read(&mut place, number, word));
        let moves = moves.collect::<Result<Vec<_>, _>>()?;
        Commands::new(self.start(), moves).map_err(|error| Error::Stuck(error.to_string()))
    }
}
