//! Long runs of an example's events: one draw after another, each shifted to follow the one before.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use cep_planner::examples;
use serde_json::Value;

/// How many draws make a run, and the seconds that each covers.
fn extent(example: &str) -> (u64, u64) {
    match example {
        "vehicles" => (30, 760),
        "fraud" => (80, 7200),
        "synthetic" => (10, 2000),
        "alarms" => (20, 300),
        _ => (3, 32),
    }
}

pub fn write(example: &str, first_seed: u64, folder: &Path) {
    if example == "gateway" {
        return crate::traffic::write(example, first_seed, folder);
    }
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

/// So many fleets at once, each with its own vehicles, for their first seconds.
pub fn write_fleets(fleets: u64, seconds: u64, folder: &Path) {
    let (mut title, mut rows) = (String::new(), Vec::new());
    for fleet in 0..fleets {
        let text = String::from_utf8(examples::events("fleet", fleet).unwrap()["events/Reading.csv"].clone()).unwrap();
        let mut lines = text.lines();
        title = lines.next().unwrap().to_owned();
        let timed = lines.map(|line| (line[..13].parse::<u64>().unwrap(), line.replace(",V", &format!(",V{fleet}-"))));
        rows.extend(timed.take_while(|(time, _)| time % 100_000 < 1000 * seconds));
    }
    rows.sort_by_key(|(time, _)| *time);
    let lines: Vec<String> = std::iter::once(title).chain(rows.into_iter().map(|(_, line)| line)).collect();
    fs::write(folder.join("Reading.csv"), lines.join("\n")).unwrap();
}

/// Writes each table, none of whose cells is quoted, as so many files of JSON objects. The first column after the time
/// is the key, and chooses the file as it would a partition.
pub fn partition(tables: &Path, files: usize, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for path in fs::read_dir(tables).unwrap().map(|entry| entry.unwrap().path()) {
        let (text, mut parts) = (fs::read_to_string(&path).unwrap(), vec![String::new(); files]);
        let mut rows = text.lines().map(|row| row.split(','));
        let titles = rows.next().unwrap();
        let key = titles.clone().position(|title| title != "time").unwrap();
        for row in rows {
            let mut hash = DefaultHasher::new();
            row.clone().nth(key).hash(&mut hash);
            let value = |cell: &str| serde_json::from_str(cell).unwrap_or_else(|_| Value::from(cell));
            let record: Value = titles.clone().zip(row.map(value)).collect();
            writeln!(parts[hash.finish() as usize % files], "{record}").unwrap();
        }
        let stream = path.file_stem().unwrap().display();
        for (number, lines) in parts.iter().enumerate() {
            fs::write(folder.join(format!("{stream}-{number:02}.jsonl")), lines).unwrap();
        }
    }
}
