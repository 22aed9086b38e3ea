//! Reads a history with one JSON object a line.

use std::path::Path;

use fugato::history::Call;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::specifications::{Action, RegisterOp, StoreOp};

pub enum History {
    Register(Vec<Call<RegisterOp>>),
    Store(Vec<Call<StoreOp>>),
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `call`, `return`, `op` and `output`")]
struct Line {
    call: u64,
    // Required: a misspelt `return` must not pass for an unknown outcome.
    #[serde(rename = "return", deserialize_with = "Option::deserialize")]
    end: Option<u64>,
    op: Op,
    #[serde(default, deserialize_with = "present")]
    output: Option<Value>,
}

// A `key` on a `write` would otherwise merge many registers into one.
#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "lowercase", deny_unknown_fields)]
enum Op {
    Read {},
    Write { value: i64 },
    Cas { from: i64, to: i64 },
    Get { key: String },
    Put { key: String, value: String },
    Append { key: String, value: String },
}

/// Tells `null` from a missing field.
fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

/// An error names the file, the line and the cause.
pub fn read(path: &Path) -> Result<History, String> {
    let name = path.display();
    let bytes = std::fs::read(path).map_err(|error| format!("{name}: {error}"))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let (mut register, mut store) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
        add(line, &mut register, &mut store).map_err(|why| format!("{name}:{number}: {why}"))?;
    }
    match (register.is_empty(), store.is_empty()) {
        // Linearizable, but more likely a failed recording than a pass.
        (true, true) => Err(format!("{name}: no operations")),
        (false, _) => Ok(History::Register(register)),
        (true, false) => Ok(History::Store(store)),
    }
}

fn add(
    line: &[u8],
    register: &mut Vec<Call<RegisterOp>>,
    store: &mut Vec<Call<StoreOp>>,
) -> Result<(), String> {
    let text = str::from_utf8(line).map_err(|_| "not UTF-8 text")?;
    if text.trim().is_empty() {
        return Ok(());
    }
    // Parsed alone, every line is line 1 to serde.
    let line: Line = serde_json::from_str(text)
        .map_err(|error| error.to_string().replace(" at line 1 column", " at column"))?;
    if let Some(end) = line.end.filter(|&end| end < line.call) {
        return Err(format!("`return` {end} is before `call` {}", line.call));
    }

    let mut keyed = |key: &String, action| {
        let key = key.clone();
        store.push(line.with(StoreOp { key, action }));
    };
    match &line.op {
        Op::Read {} => {
            let seen = line.output()?;
            register.push(line.with(seen.map_or(RegisterOp::LostRead, RegisterOp::Read)));
        }
        &Op::Write { value } => register.push(line.with(RegisterOp::Write(value))),
        &Op::Cas { from, to } => {
            let swapped = line.output()?;
            register.push(line.with(RegisterOp::Cas { from, to, swapped }));
        }
        Op::Get { key } => keyed(key, Action::Get(line.output()?)),
        Op::Put { key, value } => keyed(key, Action::Put(value.clone())),
        Op::Append { key, value } => keyed(key, Action::Append(value.clone())),
    }
    if !register.is_empty() && !store.is_empty() {
        return Err("register and key-value operations in one file".into());
    }
    Ok(())
}

impl Line {
    /// The output, or `None` if the call never returned.
    fn output<T: DeserializeOwned>(&self) -> Result<Option<T>, String> {
        if self.end.is_none() {
            return Ok(None);
        }
        let output = self.output.as_ref().ok_or("missing field `output`")?;
        let output = T::deserialize(output).map_err(|error| format!("`output`: {error}"))?;
        Ok(Some(output))
    }

    fn with<Op>(&self, operation: Op) -> Call<Op> {
        Call {
            operation,
            start: self.call,
            end: self.end,
        }
    }
}
