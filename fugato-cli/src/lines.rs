//! Ends printed lines as the platform does, since AltWalker splits them at `os.linesep`.

use std::io::{self, Write};

/// Writes each `\n` as a line ending of its own.
pub struct Lines<W> {
    out: W,
    ending: &'static [u8],
}

impl<W: Write> Lines<W> {
    pub fn native(out: W) -> Self {
        let ending: &[u8] = if cfg!(windows) { b"\r\n" } else { b"\n" };
        Self { out, ending }
    }
}

impl<W: Write> Write for Lines<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.ending == b"\n" {
            return self.out.write(bytes);
        }
        for (index, piece) in bytes.split(|&byte| byte == b'\n').enumerate() {
            if index > 0 {
                self.out.write_all(self.ending)?;
            }
            self.out.write_all(piece)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_gets_the_ending_of_windows() {
        let mut lines = Lines {
            out: Vec::new(),
            ending: b"\r\n",
        };
        for piece in ["a\nb", "c", "\n", "\nd\n"] {
            lines.write_all(piece.as_bytes()).unwrap();
        }
        assert_eq!(lines.out, b"a\r\nbc\r\n\r\nd\r\n");
    }
}
