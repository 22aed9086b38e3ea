//! Cuts a stream into numbered lines, which end at LF, CR or CRLF.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use encoding_rs::WINDOWS_1252;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The longest line, in bytes.
pub(super) const MAX_LINE: usize = 1 << 20;

pub(super) struct Lines<'a, R> {
    /// What messages call the source.
    name: &'a str,
    source: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
    /// The line, if it was not UTF-8.
    decoded: String,
    number: u32,
    /// Whether the last line ended with CR, so that an LF belongs to it.
    after_return: bool,
    /// Whether all lines so far were empty.
    is_first: bool,
}

impl<'a, R: Read> Lines<'a, R> {
    pub fn new(name: &'a str, source: R) -> Self {
        // Replacing bad bytes would make one event type of two, so they come through.
        let mut decoder = DecodeReaderBytesBuilder::new();
        Self {
            name,
            source: BufReader::with_capacity(1 << 16, decoder.utf8_passthru(true).build(source)),
            line: Vec::new(),
            decoded: String::new(),
            number: 0,
            after_return: false,
            is_first: true,
        }
    }

    pub fn next(&mut self) -> Result<Option<(u32, &str)>, String> {
        let name = self.name;
        let ended = self.fill().map_err(|error| format!("{name}: {error}"))?;
        let number = self.number.checked_add(1);
        self.number = number.ok_or_else(|| format!("{name}: over {} lines", u32::MAX))?;
        let refuse = |cause| Err(format!("{name}:{}: {cause}", self.number));
        if self.line.len() > MAX_LINE {
            return refuse("the line is longer than 1 MiB");
        }
        if memchr::memchr(0, &self.line).is_some() {
            // A crash or a rotation leaves runs of NUL in a log. But binary files, and UTF-16
            // with no byte order mark, have them inside the first line.
            let mut after_padding = self.line.iter().skip_while(|&&byte| byte == 0);
            if self.is_first && after_padding.any(|&byte| byte == 0) {
                return refuse("not text, as it has a NUL byte; save the file as UTF-8");
            }
            self.line.retain(|&byte| byte != 0);
        }
        self.is_first &= self.line.is_empty();
        let line = str::from_utf8(&self.line).unwrap_or_else(|_| {
            self.decoded.clear();
            for chunk in self.line.utf8_chunks() {
                let (stray, _) = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
                self.decoded.extend([chunk.valid(), &stray]);
            }
            &self.decoded
        });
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
