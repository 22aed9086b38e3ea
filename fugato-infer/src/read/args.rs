//! Synoptic's args files: an option to a line, in the syntax of Java's `.properties`.

use std::fs::File;
use std::path::Path;

use java_properties::{LineContent, PropertiesIter};

use super::format::{Format, Setting};
use super::lines::Lines;
use crate::error::{Error, excerpt};

/// The most bytes of an args file.
const MAX_BYTES: usize = 1 << 20;

/// Options about what Synoptic and CSight show, or how they work towards the same guarantees.
const IGNORED: &str = "o outputPathPrefix d dotExecutablePath v logLvlVerbose logLvlQuiet \
    logLvlExtraVerbose f useFSMChecker t testGeneration randomSeed debugParse doBenchmarking \
    dumpInitialGraph dumpInitialGraphDotFile dumpInitialGraphPngFile dumpInitialPartitionGraph \
    dumpIntermediateStages dumpInvariants dumpTraceGraphDotFile dumpTraceGraphPngFile \
    exportAsGML internCommonStrings noModelOutput onlyMineInvariants outputCountLabels \
    outputEdgeLabels outputInvariantsToFile outputJSON outputLTS outputProbLabels \
    outputSupportCount performExtraChecks showInitialNode showMedian showTerminalNode \
    stateProcessing useTransitiveClosureMining \
    mcPath mcType baseTimeout timeoutDelta maxTimeout minimize numParallel runParallel \
    spinChannelCapacity topKElements";

/// Options that change the result, with the value at which they do not.
const UNSUPPORTED: &[(&str, &str)] = &[
    ("ignoreIntrByInvs", "true"),
    ("ignoreInvsOverETypeSet", ""),
    ("ignoreNFbyInvs", "false"),
    ("multipleRelations", "false"),
    ("noCoarsening", "false"),
    ("noRefinement", "false"),
    ("recoverFromParseErrors", "false"),
    ("supportCountThreshold", "0"),
    ("traceNormalization", "false"),
    ("usePerformanceInfo", "false"),
];

impl Format {
    /// Reads one of Synoptic's args files (`-c`). Later calls add patterns after the
    /// file's, and replace its other options.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is empty, or has an option that is unknown or not supported.
    pub fn from_args_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        read(path.as_ref()).map_err(Error::Format)
    }

    fn set_option(&mut self, option: &str, value: Setting) -> Result<(), String> {
        let name = option.trim_start_matches('-');
        let switch = || match &*value.text.trim().to_lowercase() {
            "" | "true" => Ok(true),
            "false" => Ok(false),
            _ => Err(format!(
                "{option} is true or false, not {}",
                excerpt(&value.text)
            )),
        };
        let given = || match &*value.text {
            "" => Err(format!("{option} needs a value")),
            _ => Ok(value.clone()),
        };
        match name {
            _ if name == option => {
                let option = excerpt(option);
                return Err(format!(
                    "{option} is not an option; logs cannot be named in this file"
                ));
            }
            "r" | "regExps" => self.patterns.push(given()?),
            "s" | "separatorRegExp" => self.separator = Some(given()?),
            "m" | "partitionRegExp" => self.trace_name = Some(given()?),
            "dateFormat" => self.date_format = Some(given()?),
            "i" | "ignoreNonMatchingLines" => self.ignore_unmatched = switch()?,
            "keepOrder" => self.keep_order = switch()?,
            "c" | "argsFilename" => return Err("an args file cannot name another".into()),
            // Alone, it tells Synoptic to be quiet.
            "q" if switch().is_ok() => {}
            "q" | "channelSpec" => self.channels = Some(given()?),
            _ if IGNORED.split_whitespace().any(|known| known == name) => {}
            _ => match UNSUPPORTED.iter().find(|(known, _)| *known == name) {
                Some((_, neutral)) if value.text.trim() == *neutral => {}
                Some(_) => return Err(format!("{option} is not supported")),
                None => return Err(format!("unknown option {}", excerpt(option))),
            },
        }
        Ok(())
    }
}

/// Lines of logs lose their trailing blanks, so values do too.
fn without_trailing_blanks(value: &str) -> &str {
    let trimmed = value.trim_end();
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    // A blank that is escaped, or is the whole value, is there on purpose.
    match trimmed.is_empty() || backslashes % 2 == 1 {
        true => value,
        false => trimmed,
    }
}

fn read(path: &Path) -> Result<Format, String> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| format!("{name}: {cause}"))?;
    let mut source = Lines::new(&name, file);
    let (mut text, mut comments) = (String::new(), Vec::new());
    while let Some((number, line)) = source.next()? {
        if line.trim_start().starts_with(['#', '!']) {
            comments.push(number as usize);
        }
        text.extend([line, "\n"]);
        if text.len() > MAX_BYTES {
            return Err(format!("{name}: an args file is at most 1 MiB"));
        }
    }
    if text.trim().is_empty() {
        return Err(format!("{name}: the args file is empty"));
    }
    let mut format = Format::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        let line = match line.map_err(|error| error.line_number().unwrap_or(1)) {
            Ok(line) => line,
            // The library reads escapes in comments, such as the `\u` of `C:\users`.
            Err(number) if comments.binary_search(&number).is_ok() => continue,
            Err(number) => {
                return Err(format!(
                    r"{name}:{number}: `\u` needs a character's four hex digits"
                ));
            }
        };
        let location = format!("{name}:{}", line.line_number());
        if let LineContent::KVPair(option, text) = line.consume_content() {
            let value = Setting {
                text: without_trailing_blanks(&text).into(),
                location: Some(location.clone()),
            };
            (format.set_option(&option, value)).map_err(|cause| format!("{location}: {cause}"))?;
        }
    }
    Ok(format)
}
