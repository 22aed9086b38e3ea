//! A robot on a 6 by 6 grid with a wall down the middle, whose sensor is wrong
//! in one cell behind the wall.
//!
//! Minimum 9: eight steps around the near end of the wall, and a look. The way
//! around the far end is a local minimum.

use crate::{Case, Command, Kind, Reply, always};

#[derive(Clone, Debug, Default)]
pub struct Grid {
    x: i64,
    y: i64,
}

fn free(x: i64, y: i64) -> bool {
    (0..6).contains(&x) && (0..6).contains(&y) && !(x == 2 && (1..5).contains(&y))
}

impl Case for Grid {
    type State = Self;

    const NAME: &str = "grid";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("north", 1, |s| free(s.x, s.y + 1), &[]),
        Kind::new("south", 1, |s| free(s.x, s.y - 1), &[]),
        Kind::new("east", 1, |s| free(s.x + 1, s.y), &[]),
        Kind::new("west", 1, |s| free(s.x - 1, s.y), &[]),
        Kind::new("look", 1, always, &[]),
    ];
    const WITNESS: &str = "5*east 3*north look";

    fn next_state(state: &mut Self, command: &Command) -> Reply {
        state.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        match command.name {
            "north" => self.y += 1,
            "south" => self.y -= 1,
            "east" => self.x += 1,
            "west" => self.x -= 1,
            _ if buggy && (self.x, self.y) == (5, 3) => {}
            _ => return Some(6 * self.y + self.x),
        }
        None
    }
}
