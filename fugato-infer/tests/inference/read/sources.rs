use std::io::{self, Read};

use fugato_infer::{Error, Format, Log};
use rand::{RngExt, SeedableRng};

use super::shown;
use crate::support::RandomSource;
use crate::support::assert_refused;

fn read(source: impl Read) -> Result<Log, Error> {
    let paragraphs = Format::new().separator("");
    paragraphs.reader()?.read("in", source)?.finish()
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], RandomSource);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.1.random_range(1..4).min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

#[test]
fn every_way_to_save_a_file_gives_one_log() {
    for (seed, end) in (0..).zip(["\n", "\r\n", "\r"].repeat(5)) {
        for last in ["", end] {
            let text = ["é", "", "😀", "b"].join(end) + last;
            let marked = format!("\u{feff}{text}");
            let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
            let files: [Vec<u8>; 4] = [
                text.into(),
                marked.clone().into(),
                wide(u16::to_le_bytes),
                wide(u16::to_be_bytes),
            ];
            for bytes in files {
                let source = Trickle(&bytes, RandomSource::seed_from_u64(seed));
                assert_eq!(shown(read(source)), "é | 😀 b", "{bytes:?}");
            }
        }
    }
}

#[test]
fn a_stray_byte_stops_nothing_and_merges_no_events() {
    assert_eq!(shown(read(&b"caf\xe9\ncaf\xe8"[..])), "café cafè");
    assert_eq!(shown(read(&b"\xef\xbb\xbfa\n\xc3\xa9\xe9"[..])), "a éé");
    assert_eq!(shown(read(&b"\0\0a\n\0\0b"[..])), "a b");
}

#[test]
fn what_is_not_text_is_refused() {
    assert_refused(read(&b"a\0\n\0"[..]), "in:1: not text");
    assert_refused(
        read(io::repeat(b'a')),
        "in:1: the line is longer than 1 MiB",
    );
    assert_refused(read(io::empty()), "in: there are no events");
}

#[test]
fn files_are_named_in_errors() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(
        Format::new().read([folder.path().join("absent.log")]),
        "absent.log: ",
    );
    assert_refused(
        Format::new().read([folder.path()]),
        &folder.path().display().to_string(),
    );
    let path = folder.path().join("a.log");
    std::fs::write(&path, "a").unwrap();
    assert_refused(
        Format::new().read([&path, &path]),
        "a.log: the log is named twice",
    );
}

#[test]
fn traces_span_files_unless_their_name_has_the_file() {
    let words = Format::new().pattern(r"(?<who>)(?<what>)(?<++n>)(?<TYPE=>\k<what>\k<n>)");
    let both = |format: Format| {
        let reader = format.reader()?.read("one", &b"x a\nx b"[..])?;
        reader.read("two", &b"x c\ny d"[..])?.finish()
    };
    assert_eq!(shown(both(words.clone())), "a1 b2 | c1 d2");
    assert_eq!(
        shown(both(words.clone().trace_name(r"\k<FILE>\k<who>"))),
        "a1 b2 | c1 | d2"
    );
    let shared = words.trace_name(r"\k<who>");
    assert_eq!(shown(both(shared)), "a1 b2 c1 | d2");
}
