//! Cuts a stream into numbered lines, which end at LF, CR or CRLF.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The longest line, in bytes.
pub(super) const MAX_LINE: usize = 1 << 20;

pub(super) struct Lines<R> {
    source: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
    number: u32,
    /// Whether the last line ended with CR, so that an LF belongs to it.
    after_return: bool,
}

pub(super) struct Unreadable {
    line: Option<u32>,
    cause: String,
}

impl Unreadable {
    /// The message, given the name of the source.
    pub fn of(self, name: &str) -> String {
        match self.line {
            Some(line) => format!("{name}:{line}: {}", self.cause),
            None => format!("{name}: {}", self.cause),
        }
    }
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        // Replacing bad bytes would make one event type of two, so they come through.
        let mut decoder = DecodeReaderBytesBuilder::new();
        Self {
            source: BufReader::with_capacity(1 << 16, decoder.utf8_passthru(true).build(source)),
            line: Vec::new(),
            number: 0,
            after_return: false,
        }
    }

    pub fn next(&mut self) -> Result<Option<(u32, &str)>, Unreadable> {
        let whole = |cause| Unreadable { line: None, cause };
        let ended = self.fill().map_err(|error| whole(error.to_string()))?;
        let number = self.number.checked_add(1);
        self.number = number.ok_or_else(|| whole(format!("over {} lines", u32::MAX)))?;
        let refuse = |cause: &str| Unreadable {
            line: Some(self.number),
            cause: cause.into(),
        };
        if memchr::memchr(0, &self.line).is_some() {
            return Err(refuse(
                "not text, as it has a NUL byte; save the file as UTF-8",
            ));
        }
        if self.line.len() > MAX_LINE {
            return Err(refuse("the line is longer than 1 MiB"));
        }
        let line = str::from_utf8(&self.line);
        let line = line.map_err(|_| refuse("not valid UTF-8; save the file as UTF-8"))?;
        // Files that were joined have a byte order mark on later lines too.
        let line = line.trim_start_matches('\u{feff}');
        Ok((ended || !line.is_empty()).then_some((self.number, line)))
    }

    /// Reads a line, or enough of it to be too long. Returns whether it found a line end.
    fn fill(&mut self) -> std::io::Result<bool> {
        self.line.clear();
        while self.line.len() <= MAX_LINE {
            let bytes = match self.source.fill_buf() {
                Ok([]) => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                other => other?,
            };
            if std::mem::take(&mut self.after_return) && bytes[0] == b'\n' {
                self.source.consume(1);
            } else if let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
                self.line.extend_from_slice(&bytes[..end]);
                self.after_return = bytes[end] == b'\r';
                self.source.consume(end + 1);
                return Ok(true);
            } else {
                let length = bytes.len();
                self.line.extend_from_slice(bytes);
                self.source.consume(length);
            }
        }
        Ok(false)
    }
}
