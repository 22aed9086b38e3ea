use fugato_infer::Format;
use rand::{RngExt, SeedableRng};

use super::shown;
use crate::support::RandomSource;
use crate::support::assert_refused;

fn timed(field: &str) -> Format {
    Format::new().pattern(format!("(?<TYPE>[^@]*)@(?<{field}>.*)"))
}

#[test]
fn sorting_is_stable_and_states_go_with_their_events() {
    let format = timed("TIME").pattern("(?<STATE>.*=.*)");
    let log = "a@ 10\nx=1\nb@-2\nc@10\nd@9\nx=2";
    assert_eq!(shown(format.read_str(log)), "b d{x = 2} a{x = 1} c");
    assert_eq!(
        shown(format.keep_order(true).read_str(log)),
        "a{x = 1} b c d{x = 2}"
    );
}

#[test]
fn a_wrong_time_is_an_error_or_is_skipped() {
    for (field, good, bad) in [
        ("TIME", "2147483647", "2147483648"),
        ("LTIME", "2147483648", "1.5"),
        ("FTIME", "1.5", "NaN"),
        ("DTIME", ".5", "1e999999999"),
        ("DTIME", "5.", &"1".repeat(33)),
        ("DTIME", "0", "."),
        ("DATETIME", "28/Feb/2023:10:00:00", "29/Feb/2023:10:00:00"),
    ] {
        let log = format!("a@{good}\nb@{bad}");
        assert_refused(
            timed(field).read_str(&log),
            &format!("log:2: the time `{bad}`"),
        );
        assert_eq!(
            shown(timed(field).ignore_unmatched(true).read_str(&log)),
            "a"
        );
    }
}

#[test]
fn decimals_have_the_order_of_their_exact_values() {
    let random = &mut RandomSource::seed_from_u64(5);
    for _ in 0..50 {
        // In thousandths. Near the large bases, floats cannot tell them apart.
        let bases = [0, 1000, -1000, 10_i128.pow(30), -(10_i128.pow(30))];
        let times: Vec<i128> = Vec::from_iter(
            (0..60).map(|_| bases[random.random_range(0..5)] + random.random_range(-3..=3)),
        );
        let lines = times.iter().enumerate().map(|(event, time)| {
            let (sign, size) = (if *time < 0 { "-" } else { "" }, time.abs());
            match random.random_range(0..3) {
                0 => format!("{event}@{sign}{}.{:03}00\n", size / 1000, size % 1000),
                1 => format!("{event}@{sign}00{size}e-3\n"),
                _ => format!("{event}@{sign}0.{size:033}E+30\n"),
            }
        });
        let text = String::from_iter(lines);
        let mut order = Vec::from_iter(0..times.len());
        order.sort_by_key(|&event| times[event]);
        let expected = Vec::from_iter(order.iter().map(usize::to_string)).join(" ");
        assert_eq!(shown(timed("DTIME").read_str(&text)), expected);
    }
}

#[test]
fn a_huge_power_is_refused_as_such() {
    assert_refused(timed("DTIME").read_str("a@1e100000"), "power of ten");
}

#[test]
fn dates_follow_their_format() {
    for (format, earlier, later) in [
        (
            "dd/MMM/yyyy:HH:mm:ss",
            "31/Jan/2020:23:00:00 +0100",
            "01/Feb/2020:01:00:00",
        ),
        (
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "2020-01-01T12:00:00.002+02:00",
            "2020-01-01T11:00:00.001Z",
        ),
        (
            "MMM d, yyyy h:mm:ss a",
            "Apr 6, 2013 12:42:50 AM",
            "Apr 6, 2013 1:00:00 AM",
        ),
        (
            "EEE MMMM dd hh a Z",
            "Mon May 01 11 AM +0000",
            "Mon May 01 01 PM +0000",
        ),
        ("MMM d HH:mm:ss", "Feb 29 10:00:00", "Mar  1 09:00:00"),
        ("yyMMddHHmmssSSS", "991231235959998", "991231235959999"),
        ("mm''ss%", "09'59%", "10'00%"),
        ("yyyy.DDD", "2020.031", "2020.100"),
    ] {
        let log = format!("b@{later}\na@{earlier}");
        assert_eq!(
            shown(timed("DATETIME").date_format(format).read_str(&log)),
            "a b",
            "{format}"
        );
    }
    assert_refused(
        timed("DATETIME").date_format("HH w").reader(),
        "`w` is not supported",
    );
    assert_refused(timed("DATETIME").date_format("HH'").reader(), "quote");
    assert_refused(timed("DATETIME").date_format("").reader(), "no fields");
}

fn dated(format: &str) -> Format {
    match format {
        "" => timed("DATETIME"),
        _ => timed("DATETIME").date_format(format),
    }
}

#[test]
fn everything_that_bears_on_order_is_read() {
    for (format, earlier, later) in [
        (
            "",
            "29/Oct/2023:02:40:00 +0200",
            "29/Oct/2023:02:10:00 +0100",
        ),
        ("", "2023-05-01T08:00:01", "2023-05-01 08:00:01,000000001"),
        ("", "2023-05-01T08:00+02", "2023-05-01t07:00:00z"),
        ("", "2023-11-05 01:40:00 EDT", "2023-11-05 01:10:00 EST"),
        ("", "2016-12-31T23:59:59.5Z", "2016-12-31T23:59:60Z"),
        ("", "2023-05-01", "2023-05-02"),
        ("HH:mm:ss.SSSSSS", "08:00:00.000001", "08:00:00.000002"),
        ("HH:mm:ss.SSSSSS", "08:00:00", "08:00:00.5"),
        ("HH:mm:ss.S", "08:00:00.87", "08:00:00.500"),
        ("HH:mm:ss", "08:00:00.1", "08:00:00.2"),
        ("d/M/yy", "1/2/2021", "1/1/2022"),
        ("d/M/yy", "1/2/99", "1/1/00"),
        ("d MMM yyyy", "9 June 2021", "1 Jul 2021"),
        ("HH:mmX", "08:00+0530", "03:00Z"),
        ("HH:mm z", "02:40 CEST", "02:10 GMT+1"),
        ("hh:mm", "12:30 am", "01:00 AM"),
        ("MMM d HH:mm", "Dec 31 23:59", "Jan  1 00:00"),
        ("MMM d", "Feb 29", "Mar 1"),
        ("HH:mm", "23:59", "00:01"),
    ] {
        for log in [
            format!("a@{earlier}\nb@{later}"),
            format!("b@{later}\na@{earlier}"),
        ] {
            assert_eq!(shown(dated(format).read_str(&log)), "a b", "{log}");
        }
    }
    let years = "a@Jan 5\nb@Nov 5\nc@Feb 29\nd@Dec 1\ne@Jan 2";
    assert_eq!(shown(dated("MMM d").read_str(years)), "a b c d e");
}

#[test]
fn a_date_of_doubtful_order_is_an_error_even_when_lines_are_ignored() {
    let read = |format, log| dated(format).ignore_unmatched(true).read_str(log);
    assert_refused(read("ss.SSS", "a@00.87\nb@00.500"), "vary in number");
    assert_refused(read("hh:mm", "a@12:30\nb@01:00"), "AM or PM");
    assert_refused(read("d MMM", "a@1 Juin"), "`d MMM`: it differs at `MMM`");
}
