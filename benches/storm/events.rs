//! Long runs of an example's events: one draw after another, each shifted to follow the one before.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use cep_planner::examples;
use serde_json::Value;

/// How many draws make a run, and the seconds that each covers.
fn extent(example: &str) -> (u64, u64) {
    match example {
        "vehicles" => (30, 900),
        "fraud" => (80, 7200),
        "synthetic" => (10, 2000),
        "alarms" => (20, 300),
        _ => (3, 32),
    }
}

pub fn write(example: &str, first_seed: u64, folder: &Path) {
    let ((draws, seconds), mut files) = (extent(example), BTreeMap::<String, String>::new());
    for draw in 0..draws {
        for (path, bytes) in examples::events(example, first_seed + draw).unwrap() {
            let Some(name) = path.strip_prefix("events/") else { continue };
            let all = files.entry(name.to_owned()).or_default();
            for line in String::from_utf8(bytes).unwrap().lines() {
                // Headers and reference facts have no time, and stand once.
                if let Some(line) = shifted(line, 1000 * seconds * draw).or((draw == 0).then(|| line.to_owned())) {
                    writeln!(all, "{line}").unwrap();
                }
            }
        }
    }
    fs::create_dir_all(folder).unwrap();
    files.into_iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
}

/// A row that starts with epoch milliseconds, or an object whose `time` is a date within one day.
fn shifted(line: &str, millis: u64) -> Option<String> {
    let Ok(mut record) = serde_json::from_str::<Value>(line) else {
        let (time, rest) = line.split_once(',')?;
        return Some(format!("{},{rest}", time.parse::<u64>().ok()? + millis));
    };
    let of_day =
        record["time"].as_str()?[11..19].split(':').fold(0, |sum, part| 60 * sum + part.parse::<u64>().unwrap());
    record["time"] = (1_715_644_800_000 + 1000 * of_day + millis).into();
    Some(record.to_string())
}

/// Replaces each table in the folder, none of whose cells is quoted, by a file with a JSON object for each row.
pub fn turn_to_json(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>() {
        let (text, mut lines) = (fs::read_to_string(&path).unwrap(), String::new());
        let mut rows = text.lines().map(|row| row.split(','));
        let titles = rows.next().unwrap();
        for row in rows {
            let value = |cell: &str| serde_json::from_str(cell).unwrap_or_else(|_| Value::from(cell));
            let record: Value = titles.clone().zip(row.map(value)).collect();
            writeln!(lines, "{record}").unwrap();
        }
        fs::write(path.with_extension("jsonl"), lines).unwrap();
        fs::remove_file(path).unwrap();
    }
}
