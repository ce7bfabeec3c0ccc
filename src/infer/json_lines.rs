//! Reads a sample with a JSON object on each line, as the runtime's `JsonLines` does.

use serde_json::{Map, Value};

use super::known::{DEEPEST, Known};
use super::layout::STREAM;
use super::lines::{Lines, UNDECODABLE};
use super::numbers::Number;
use super::stream::{Record, TIME};
use super::tally::Cell;
use super::{Reading, Remark};

const CLOCK: &str = "@clock";
const DELETE: &str = "@delete";

pub fn read(lines: &mut Lines, known: &Known, reading: &mut Reading) -> Result<(), Remark> {
    let first = lines.head.iter().map(|line| line.trim()).find(|line| !line.is_empty()).unwrap_or_default();
    if first.starts_with('[') || first == "{" {
        let message = "this is a JSON array or indented JSON, and not one object on each line";
        let help = "convert it with `jq -c '.[]'` for an array, or `jq -c .`";
        return Err(Remark::error("sample", lines.file, Some(1), message).help(help));
    }
    let own = known.stream_of_file(lines.file);
    while let Some(text) = lines.next()? {
        let line = lines.number;
        match serde_json::from_str(&text) {
            _ if text.trim().is_empty() => {}
            _ if text.contains(UNDECODABLE) => {
                reading.reject(line, "the line holds bytes that are not text".to_owned())
            }
            Ok(Value::Object(object)) if object.contains_key(CLOCK) => match object.len() {
                1 => reading.tick(line, &plain(&object[CLOCK])),
                _ => reading.reject(line, "\"@clock\" stands alone; an event's time is \"@time\"".to_owned()),
            },
            // It has only the fields of the key, and says nothing of the values that facts have.
            Ok(Value::Object(object)) if object.get(DELETE) == Some(&Value::Bool(true)) => {}
            Ok(Value::Object(mut object)) => {
                let named = object.remove(STREAM).map(|name| plain(&name));
                let (time, mut fields) = (object.remove(TIME).map(|time| plain(&time)), Vec::new());
                flatten(object, "", &mut fields);
                let stream = named.as_deref().unwrap_or(own);
                reading.add(known, Record { stream, line, time, time_field: None, fields, is_one_cell: false })?;
            }
            Ok(_) => reading.reject(line, "the line is no JSON object".to_owned()),
            Err(error) => reading.reject(line, format!("the line is not JSON from column {}", error.column())),
        }
    }
    Ok(())
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn flatten(object: Map<String, Value>, prefix: &str, fields: &mut Vec<(String, Cell)>) {
    for (key, value) in object {
        let path = format!("{prefix}{key}");
        let cell = match value {
            Value::Null => continue,
            Value::Bool(flag) => Cell::Flag(flag),
            Value::Number(number) => {
                Cell::Number(Number { value: number.as_f64().unwrap_or_default(), is_whole: number.is_i64() })
            }
            Value::String(text) => Cell::Text(text),
            Value::Array(_) => Cell::List,
            Value::Object(inner) => {
                if path.matches('.').count() + 1 < DEEPEST {
                    flatten(inner, &format!("{path}."), fields);
                }
                Cell::Object
            }
        };
        fields.push((path, cell));
    }
}
