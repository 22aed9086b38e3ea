use std::collections::BTreeMap;

use fugato_infer::Format;
use rand::{RngExt, SeedableRng};
use regex_automata::meta::Regex;

use super::{jumble, shown};
use crate::support::RandomSource;
use crate::support::assert_refused;

fn format(patterns: &[&str]) -> Format {
    (patterns.iter()).fold(Format::new(), |format, pattern| format.pattern(*pattern))
}

#[test]
fn by_default_every_line_but_a_blank_one_is_an_event() {
    let text = "a \n\nb\n \t\n";
    assert_eq!(shown(Format::new().read_str(text)), "a b");
    assert_eq!(shown(Format::new().separator("").read_str(text)), "a | b");
}

#[test]
fn the_first_pattern_to_match_the_whole_line_wins() {
    let format = format(&["a|ab(?<TYPE=>first)", "(x)?(?<TYPE>a.*)"]);
    assert_eq!(shown(format.read_str("ab\nabc\n \nxa")), "first abc a");
    assert_refused(format.read_str("a\n\nba"), "log:3: no pattern matches `ba`");
    let lenient = format.ignore_unmatched(true);
    assert_eq!(shown(lenient.read_str("ba\nabc")), "abc");
    assert_refused(lenient.read_str("ba"), "log: there are no events");
}

#[test]
fn empty_groups_are_words() {
    let format = format(&[r"(?<a>),(?<b>)(?<TYPE=>\k<b>/\k<a>)"]);
    assert_eq!(shown(format.read_str(" 1,2, 3 ")), "3/1,2");
    assert_refused(format.read_str("1,2"), "no pattern matches");
}

#[test]
fn constants_see_captures_and_earlier_constants() {
    let format = format(&[r"(?<a>x)?(?<b=>\k<a>\;\;)(?<c>y)(?<c=>no)(?<TYPE=>\k<b>\k<c>\k<d>)"]);
    assert_eq!(shown(format.read_str("xy\ny")), "x;;ynull null;;ynull");
}

#[test]
fn counters_count_before_or_after_and_can_be_set() {
    let format = format(&[
        r"a(?<++n>)(?<TYPE=>a\k<n>)",
        r"b(?<n++>)(?<TYPE=>b\k<n>)",
        r"#(?<n++>)(?<HIDE=>true)",
        r"=(?<to>.*)(?<n=>\k<to>)(?<HIDE=>true)",
        r"c(?<TYPE=>c\k<n>)",
    ]);
    assert_eq!(
        shown(format.read_str("c\na\nb\nc\n#\nc\n=7\na")),
        "c0 a1 b1 c2 c3 a8"
    );
    assert_refused(
        format.read_str("=x"),
        "log:1: the counter n cannot be set to `x`",
    );
}

#[test]
fn separators_part_traces_and_leave_none_empty() {
    let format = format(&["(?<who>)(?<TYPE>)"])
        .trace_name(r"\k<who>")
        .separator("--");
    let log = format!("--\nx1 a\nx b\n--\nx1 c\n{}x d\n--", "--\n".repeat(10));
    assert_eq!(shown(format.read_str(&log)), "a | b | c | d");
}

#[test]
fn escapes_mean_what_they_do_in_java() {
    for (pattern, line, matches) in [
        (r"\d", "٣", false),
        (r"[\w-]+", "é", false),
        (r"[\w-.]+", "a-_.", true),
        (r"[^\s]\S\W\D", "\u{a0}\u{a0}é٣", true),
        (r"\<a\>", "<a>", true),
        (r"\Q(a.\E.", "(a.b", true),
        (r"\p{Punct}\p{L}\h\bx\Z", "$é x", true),
        (r"\\d\(?<a>", r"\d<a>", true),
    ] {
        let outcome = format(&[&format!("{pattern}(?<TYPE=>x)")]).read_str(line);
        assert_eq!(outcome.is_ok(), matches, "{pattern}: {outcome:?}");
    }
}

#[test]
fn wrong_patterns_are_explained() {
    for (pattern, cause) in [
        ("(?=a)(?<TYPE>.)", "look-around"),
        ("(?<!a)(?<TYPE>.)", "look-around"),
        (r"(?<TYPE>.)\k<TYPE>", "back-references"),
        ("a)(?<TYPE>b", "pattern `a)(?<TYPE>b`: unopened group"),
        ("(?<TYPE>a)(?<TYPE>b)", "duplicate"),
        ("(?<TYPE=>a)(?<TYPE=>b)", "sets TYPE twice"),
        ("(?<TYPE=>a", "is not closed"),
        ("(?<type>.*)", "it needs `(?<TYPE>...)`"),
        ("(?<TYPE>)(?<STATE>)", "both"),
        ("(?<HIDE=>false)", "HIDE can only be"),
        ("(?<TYPE>)(?<n+>)", "a counter is"),
        ("(?<TYPE>)(?<TIME=>1)", "TIME must be captured"),
        ("(?<TYPE>)(?<TIME>)(?<LTIME>)", "two times"),
        ("(?<TYPE>)(?<LOGTIME>)", "reserved"),
        ("(?<TYPE>)(?<PID>)", "PID needs VTIME"),
        ("(?<TYPE>)(?<RELATION*>)", "extra relations"),
        ("(?<TYPE>(a{1000}){1000})", "more than 2 MiB"),
        (&"(".repeat(70_000), "longer than 64 KiB"),
        (&("(".repeat(9000) + &")".repeat(9000)), "nested"),
    ] {
        assert_refused(format(&[pattern]).reader(), cause);
    }
    assert_refused(
        format(&["(?<TIME>)(?<TYPE>)", "(?<TYPE>)"]).reader(),
        "same time field",
    );
    let words = format(&["(?<who>)(?<TYPE>)"]);
    assert_refused(
        words.clone().trace_name(r"\k<woh>").reader(),
        "no pattern has the field woh",
    );
    assert_refused(words.clone().trace_name("k<who>").reader(), r"`\\k<NAME>`");
    assert_refused(words.trace_field("who").reader(), "for JSON Lines");
}

#[test]
fn constants_cannot_double_without_end() {
    let doubles = (0..60).map(|n| format!(r"(?<c{}=>\k<c{n}>\k<c{n}>)", n + 1));
    let pattern = String::from_iter(doubles) + "(?<TYPE>.)";
    assert_refused(
        format(&[&pattern]).read_str("a"),
        "log:1: the fields of the line",
    );
}

fn with_states() -> Format {
    format(&[r"(?<who>\d) (?<STATE>\{.*)", "(?<who>)(?<TYPE>)"]).trace_name(r"\k<who>")
}

#[test]
fn wrong_states_are_errors_even_when_lines_are_ignored() {
    let format = with_states().ignore_unmatched(true);
    let twice = "log:4: two states in a row in one trace; the first is on line 2";
    assert_refused(format.read_str("1 a\n1 {x=1}\n2 a\n1 {x=2}"), twice);
    assert_refused(
        format.read_str("1 a\n1 {x}"),
        "log:2: expected `name = value`",
    );
}

#[test]
fn interleaving_changes_no_trace() {
    let random = &mut RandomSource::seed_from_u64(3);
    for _ in 0..30 {
        let (mut text, mut traces) = (String::new(), BTreeMap::<u8, String>::new());
        for step in 0..60 {
            let who = if step < 4 {
                step
            } else {
                random.random_range(0..4)
            };
            let trace = traces.entry(who).or_default();
            let state = trace.ends_with(char::is_alphabetic) && random.random::<bool>();
            let item = match state {
                true => format!("{{x = {}}}", random.random_range(0..12)),
                false => format!(" {}", random.random_range('a'..='z')),
            };
            text += &format!("{who} {item}\n").replace("  ", " ");
            *trace += &item;
        }
        let expected = Vec::from_iter(traces.values().map(|trace| trace.trim())).join(" | ");
        assert_eq!(shown(with_states().read_str(&text)), expected);
    }
}

/// The reader matches only one line of each shape. The oracle matches them all.
#[test]
fn any_patterns_find_what_a_plain_regex_does() {
    let random = &mut RandomSource::seed_from_u64(4);
    let atoms = [
        "a", "b?", ".", ".*", ".+?", "[a-c]+", "[^b]", "(é|a1)*", r"\b", "[0-9]*", "(?i:A)",
    ];
    let mut matched = 0;
    for _ in 0..100 {
        let patterns = [(); 2].map(|()| {
            let [before, inside, after] = [(); 3].map(|()| jumble(random, &atoms, 2));
            format!("{before}(?<TYPE>(?:{inside})){after}")
        });
        let plain = |it: &String| Regex::new(&format!("^{it}$").replace(r"\b", r"(?-u:\b)")).ok();
        let oracles = patterns.each_ref().map(|it| plain(it).unwrap());
        let pieces = ["a", "b", "c", "A", "1", "2", " ", "é", "è", "-"];
        let lines = Vec::from_iter((0..300).map(|_| jumble(random, &pieces, 4)));
        let filled = lines.iter().filter(|line| !line.trim().is_empty());
        let expected = Vec::from_iter(filled.filter_map(|line| {
            oracles.iter().find_map(|oracle| {
                [line.trim_end(), line].into_iter().find_map(|line| {
                    let mut captures = oracle.create_captures();
                    oracle.captures(line, &mut captures);
                    Some(line[captures.get_group_by_name("TYPE")?.range()].trim())
                })
            })
        }));
        let reader = format(&[&patterns[0], &patterns[1]]).ignore_unmatched(true);
        let log = reader.read_str(&(lines.join("\n") + "\n"));
        let found = log
            .iter()
            .flat_map(|log| log.traces().flatten().map(|it| it.0));
        assert_eq!(Vec::from_iter(found), expected, "{patterns:?}");
        matched += expected.len();
    }
    assert!(matched > 5000, "{matched}");
}

#[test]
#[ignore = "reads 12 MB to fill the caches"]
fn slow_a_log_with_more_shapes_and_states_than_are_remembered_is_read_right() {
    let padding = |n: usize| " ".repeat(100_000 + n % 100);
    let pairs = (0..120).map(|n| format!("1 a\n1 {{x={}{}}}\n", n % 100, padding(n)));
    let expected = Vec::from_iter((0..120).map(|n| format!("a{{x = {}}}", n % 100)));
    let format = format(&["1 (?<TYPE>a)", r"1 (?<STATE>\{.*)"]);
    assert_eq!(
        shown(format.read_str(&String::from_iter(pairs))),
        expected.join(" ")
    );
}
