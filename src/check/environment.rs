//! Settings from environment variables.

use std::env;
use std::ffi::OsString;
use std::io::{IsTerminal, stderr};
use std::sync::LazyLock;
use std::time::Duration;

use super::options::Options;
use super::shard::Shard;

/// Applies the variables that are set. A malformed one is an error.
pub(super) fn apply(mut options: Options) -> Result<Options, String> {
    let hex = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let seed = read("FUGATO_SEED", "up to 16 hexadecimal digits", hex)?;
    options.seed = seed.or(options.seed);

    let positive = |text: &str| text.replace('_', "").parse().ok().filter(|&it| it > 0);
    let cases = read("FUGATO_CASES", "a whole number above 0", positive)?;
    let time = read(
        "FUGATO_TIME",
        "a time such as 500ms, 30s, 10m or 2h",
        duration,
    )?;
    // Either one replaces both limits, or the other could end the run first.
    if cases.is_some() || time.is_some() {
        (options.cases, options.time) = (cases, time);
    }

    let shard = read(
        "FUGATO_SHARD",
        "a part such as 2/8, counted from 1",
        Shard::parse,
    )?;
    options.shard = shard.unwrap_or(options.shard);

    let flag = |text: &str| ["0", "1"].contains(&text).then(|| text == "1");
    options.fork = read("FUGATO_FORK", "0 or 1", flag)?.or(options.fork);
    options.trace = read("FUGATO_TRACE", "0 or 1", flag)?.unwrap_or(options.trace);
    Ok(options)
}

/// A blank variable counts as unset, since that is what an unset input of a CI job gives.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.to_string_lossy().trim().is_empty())
}

fn read<T>(
    name: &str,
    wanted: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let parsed = |value: OsString| {
        let parsed = (value.to_str()).and_then(|text| parse(&text.trim().to_lowercase()));
        parsed.ok_or_else(|| format!("{name} is {value:?}, but must be {wanted}"))
    };
    variable(name).map(parsed).transpose()
}

/// A number of seconds, or a number with a unit.
fn duration(text: &str) -> Option<Duration> {
    let units = [
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("h", 3600.0),
        ("", 1.0),
    ];
    let (number, unit) =
        (units.iter()).find_map(|&(name, unit)| Some((text.strip_suffix(name)?, unit)))?;
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * unit).ok()
}

/// Whether this run repeats a seed from a report.
pub(super) fn repeats() -> bool {
    static REPEATS: LazyLock<bool> = LazyLock::new(|| variable("FUGATO_SEED").is_some());
    *REPEATS
}

pub(super) fn wants_colour() -> bool {
    let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    !refused && env::var_os("TERM").is_none_or(|term| term != "dumb") && stderr().is_terminal()
}
