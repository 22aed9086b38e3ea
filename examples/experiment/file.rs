//! A temporary file. It refuses to read past its end, or to seek to before its start.

use std::fs::File;
use std::io::{Read, Seek, Write};

use rand::RngExt;

use crate::RandomSource;
use crate::Subject;

pub struct Scratch(File);

impl Scratch {
    fn position_and_length(&mut self) -> [usize; 2] {
        let length = self.0.metadata().map(|it| it.len());
        [self.0.stream_position(), length].map(|it| it.expect("the file is open") as usize)
    }
}

impl Subject for Scratch {
    const NAME: &str = "file";

    fn size(random: &mut RandomSource) -> usize {
        random.random_range(0..=64)
    }

    fn open(size: usize) -> Option<Self> {
        let file = tempfile::tempfile().ok()?;
        file.set_len(size as u64).ok()?;
        Some(Self(file))
    }

    fn choose(&mut self, random: &mut RandomSource) -> (&'static str, usize) {
        let [position, length] = self.position_and_length();
        match random.random_range(0..3) {
            0 if position < length => ("read", random.random_range(1..=length - position)),
            1 if position > 0 => ("back", random.random_range(1..=position)),
            _ => ("write", random.random_range(1..=32)),
        }
    }

    fn call(&mut self, name: &str, count: usize) -> bool {
        let done = match name {
            "read" => self.0.read_exact(&mut vec![0; count]),
            "back" => self.0.seek_relative(-(count as i64)),
            _ => self.0.write_all(&vec![0; count]),
        };
        done.is_ok()
    }

    fn observe(&mut self) -> Vec<(&'static str, usize)> {
        let [position, length] = self.position_and_length();
        vec![("position", position), ("length", length)]
    }
}
