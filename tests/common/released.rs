//! What the first release wrote, as `tests/released/README.md` describes it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Bundle, Project, copy_folder, json_lines, repository, unzip};

/// The time of the last line of each stream of `depots`.
pub const END: i64 = 1_750_000_160_000;

pub fn path(path: &str) -> PathBuf {
    repository("tests/released").join(path)
}

/// A project of that folder, with the plan that the release made for it beside it, as `plan.json`.
pub fn project(name: &str) -> Project {
    let project = Project::copy_of(&path(name).join("project"));
    fs::copy(path(name).join("plan.json"), project.beside("plan.json")).unwrap();
    project
}

/// Unpacks the bundle that the release wrote for `reminders`.
pub fn bundle(folder: PathBuf) -> Bundle {
    unzip(&path("reminders/bundle.zip"), &folder);
    Bundle::at(folder)
}

pub fn copy(from: &str, to: &Path) {
    copy_folder(&path(from), to);
}

/// The rule, time and fields of each detection in a folder, in order, and without the repeats of an id.
pub fn detections(out: &Path) -> Vec<String> {
    let mut found: Vec<(String, String)> = json_lines::<Value>(&out.join("detections.jsonl"))
        .iter()
        .map(|each| {
            let fields: Vec<&Value> = each["facts"].as_array().unwrap().iter().map(|fact| &fact["fields"]).collect();
            (format!("{} {} {}", each["time"], each["rule"], serde_json::json!(fields)), each["id"].to_string())
        })
        .collect();
    found.sort();
    found.dedup();
    found.into_iter().map(|(content, _)| content).collect()
}

/// Those of the release's one engine on all the events of `depots`.
pub fn unbroken() -> Vec<String> {
    detections(&path("depots/unbroken"))
}
