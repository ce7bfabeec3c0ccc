//! The built site in real Chromium. `./dev test --test page` builds the site and runs these alone.

mod bundle;
#[path = "../common/mod.rs"]
mod common;
mod drive;
mod editing;
mod planning;

use serde_json::Value;

/// A list of names in JSON, sorted.
fn names(list: &Value) -> Vec<String> {
    sorted(serde_json::from_value(list.clone()).unwrap())
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

fn machine(index: usize) -> String {
    format!("#graph .machine[data-machine='{index}']")
}
