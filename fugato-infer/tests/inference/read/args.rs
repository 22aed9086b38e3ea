use fugato_infer::{Error, Format};

use super::shown;
use crate::support::assert_refused;

fn args(text: impl AsRef<[u8]>) -> Result<Format, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("args.txt");
    std::fs::write(&path, text).unwrap();
    Format::from_args_file(path)
}

#[test]
fn the_syntax_is_that_of_properties() {
    let text = r"# From C:\users\
  ! another comment

-r = (?<TIME>\\d+)\.(?<who>é|\u00e8) \
     (?<TYPE>.)
-m:\\k<who>
-i
--keepOrder=true
-o out/graph
--mcPath=/opt/mcscm
--dumpInvariants=true
--ignoreNFbyInvs=false
-s -- ";
    for text in [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let log = args(text)
            .unwrap()
            .read_str("2xé a\n--\n1.è b\n1.é c\n-- \n1.é d");
        assert_eq!(shown(log), "a | b | c | d");
    }
}

#[test]
fn later_calls_add_patterns_and_replace_the_rest() {
    let format = args("-r a(?<TYPE=>file)\n-s x\n-i\n").unwrap();
    let format = format
        .pattern("(?<TYPE>.)")
        .separator("y")
        .ignore_unmatched(false);
    assert_eq!(shown(format.read_str("a\nx\ny\nb")), "file x | b");
    assert_refused(format.read_str("long"), "no pattern matches");
}

#[test]
fn nothing_that_matters_is_passed_over() {
    for (line, cause) in [
        ("--keepOdrer=true", "unknown option `--keepOdrer`"),
        ("--keepOrder=yes", "--keepOrder is true or false"),
        ("--ignoreNFbyInvs=true", "--ignoreNFbyInvs is not supported"),
        ("-c other.txt", "an args file cannot name another"),
        ("-r", "-r needs a value"),
        ("trace.log", "`trace.log` is not an option"),
        (r"-r \u12", r"`\u` needs"),
        ("-r (?<TYPE>", "pattern `(?<TYPE>`: unclosed group"),
        (r"-m \k<FILE>", "trace name `k<FILE>`"),
    ] {
        let reader = args(format!("-i\n{line}")).and_then(|format| format.reader());
        assert_refused(reader, &format!("args.txt:2: {cause}"));
    }
    assert_refused(args(""), "is empty");
    assert_refused(args("-i\n".repeat(400_000)), "at most 1 MiB");
}

#[test]
fn trailing_blanks_and_latin_1_are_read() {
    let format = args(b"-r (?<TYPE>caf\xe9) \t\n-s -- \n-i ").unwrap();
    assert_eq!(shown(format.read_str("café\n--\ncafé ")), "café | café");
}
