//! Tells the files that a run has left from those of a project or a sample.

use std::collections::BTreeSet;

use super::paths::{PLAN, STATS, file_name};

const STATUS: &str = "status.json";
const DETECTIONS: &str = "detections.jsonl";
const OUTPUTS: [&str; 8] =
    [STATUS, STATS, PLAN, DETECTIONS, "outputs.jsonl", "rejected.jsonl", "late.jsonl", "thrown.jsonl"];

/// The outputs among some files.
pub struct Runs {
    /// Each with its closing `/`.
    folders: BTreeSet<String>,
    /// One with a plan comes first, since the reference engine's run has none.
    first: Option<String>,
}

fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

impl Runs {
    /// A folder is a run's if it has a status and statistics. With nothing but outputs, detections or a status will do.
    pub fn among<'a>(paths: impl IntoIterator<Item = &'a String>) -> Self {
        let paths: BTreeSet<&str> = paths.into_iter().map(String::as_str).collect();
        let has = |folder: &str, name: &str| paths.contains(&*format!("{folder}{name}"));
        let is_alone = paths.iter().all(|path| OUTPUTS.contains(&file_name(path)));
        let is_run = |folder: &&str| match is_alone {
            true => has(folder, STATUS) || has(folder, DETECTIONS),
            false => has(folder, STATUS) && has(folder, STATS),
        };
        let folders: BTreeSet<&str> = paths.iter().map(|path| folder(path)).collect();
        let folders: BTreeSet<String> = folders.into_iter().filter(is_run).map(str::to_owned).collect();
        Self { first: folders.iter().find(|one| has(one, PLAN)).or(folders.first()).cloned(), folders }
    }

    pub fn hold(&self, path: &str) -> bool {
        OUTPUTS.contains(&file_name(path)) && self.folders.contains(folder(path))
    }

    /// Whether it is an output of the one run that is shown.
    pub fn first_holds(&self, path: &str) -> bool {
        self.hold(path) && self.first.as_deref() == Some(folder(path))
    }
}
