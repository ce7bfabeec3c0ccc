//! What the first release wrote, as `tests/released/README.md` describes it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Bundle, Project, json_lines, repository};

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
    zip::ZipArchive::new(fs::File::open(path("reminders/bundle.zip")).unwrap()).unwrap().extract(&folder).unwrap();
    Bundle::at(folder)
}

pub fn copy(from: &str, to: &Path) {
    for entry in walkdir::WalkDir::new(path(from)).into_iter().map(Result::unwrap) {
        let copy = to.join(entry.path().strip_prefix(path(from)).unwrap());
        if entry.file_type().is_dir() { fs::create_dir_all(copy) } else { fs::copy(entry.path(), copy).map(drop) }
            .unwrap();
    }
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
