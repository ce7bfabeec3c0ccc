//! The built site in real Chromium. `./dev test --test page` builds the site and runs these alone.

mod access;
mod browsers;
mod changing;
#[path = "../common/mod.rs"]
mod common;
mod crashing;
mod drive;
mod driver;
mod editing;
mod encodings;
mod foreign;
mod import;
mod keeping;
mod marking;
mod offline;
mod planning;
mod reaching;
mod released;
mod saving;
mod selection;
mod sequences;
mod watching;
mod what_if;

use common::Project;
use drive::Page;
use serde_json::Value;

const RULES: &str = "// Two alarms, 🚨 and ü.\nRule 1 when Speed > 80 then Warn\nRule 2 when Rpm > 4000 then Warn\n";
const DATA: &str = r#"{
  "Names": [{"I": "Speed"}, {"I": "Rpm"}],
  "InputRates": [{"Speed": "2"}, {"Rpm": "1"}]
}"#;
const FILES: [(&str, &str); 3] = [("rules.drl", RULES), ("data.json", DATA), ("cluster.json", "{\n\"machines\": 2\n}")];

/// The `status.json` of a run that has ended, and has no figures.
const FINISHED: &str = r#"{"format": 1, "run": "a", "state": "finished", "now": 0, "events": 0, "late": 0, "rejected": 0,
    "detections": 9000, "problems": [], "machines": [], "history": []}"#;

/// A page on which the project's folder was dropped.
fn page_with(project: &Project) -> Page {
    let page = Page::open();
    page.drop_files(&[project.beside("project")]);
    page.reaches("planned");
    assert_eq!(page.text("#projects"), "project");
    page
}

/// A list of names in JSON, sorted.
fn names(list: &Value) -> Vec<String> {
    sorted(serde_json::from_value(list.clone()).unwrap())
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

fn machine(name: &str) -> String {
    format!("#graph .machine[data-machine='{name}']")
}

/// The first machine that runs the rule.
fn machine_of(plan: &Value, rule: &str) -> String {
    let runs = |machine: &&Value| names(&machine["rules"]).iter().any(|name| name == rule);
    plan["machines"].as_array().unwrap().iter().find(runs).unwrap()["name"].as_str().unwrap().to_owned()
}

/// The rules of each machine.
fn placement(plan: &Value) -> Vec<Vec<String>> {
    plan["machines"].as_array().unwrap().iter().map(|machine| names(&machine["rules"])).collect()
}

/// Moves the rule to the first machine that is offered, and gives that.
fn move_by_hand(page: &Page, rule: &str) -> String {
    page.search(rule);
    page.wait_for("#costs .move");
    let to = page.attributes("#costs li", "data-to").remove(0);
    page.click("#costs .move");
    to
}

/// Exports the open project to this path.
fn export(page: &Page, to: &std::path::Path) {
    page.click("#projects");
    std::fs::copy(page.download("#export", ".zip"), to).unwrap();
    page.click("dialog .close");
}
