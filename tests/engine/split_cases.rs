//! Small rule bases that a naive split gets wrong, each with what one engine reports.

use std::fs;

use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};
use serde_json::{Value, json};

use crate::common::{json_lines, list, repository};
use crate::runner::{Case, Runner};

/// A fact as the expected files give it: `Type#id`, or a computed value.
fn brief(fact: &Value) -> Value {
    match (fact["type"].as_str(), fact["fields"].get("id")) {
        (Some(class), Some(id)) => json!(format!("{}#{id}", class.rsplit('.').next().unwrap())),
        _ => fact.get("value").unwrap_or(fact).clone(),
    }
}

fn summarise(detections: Vec<Value>) -> Vec<String> {
    let summarise = |detection: &Value| {
        let mut facts: Vec<String> = list(&detection["facts"]).iter().map(|fact| brief(fact).to_string()).collect();
        facts.sort();
        format!("{} at {}: {}", detection["rule"], detection["time"], facts.join(" "))
    };
    let mut summaries: Vec<String> = detections.iter().map(summarise).collect();
    summaries.sort();
    summaries
}

#[test]
fn every_case_gives_its_expected_detections_with_a_machine_for_each_handler() {
    let cases = repository("tests/split-cases");
    let folders: Vec<_> =
        fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(folders.len() >= 50, "only {} cases were found", folders.len());
    let mut runner = Runner::start();
    for folder in folders {
        let name = folder.file_name().unwrap().display();
        let read = |file: &str| fs::read(folder.join(file)).unwrap();
        let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut files: Files = names.map(|file| (file.clone(), read(&file))).collect();
        files.insert("events/events.jsonl".to_owned(), read("events.jsonl"));
        let project = Project::read(&files);
        let analysis = Analysis::of(&project);

        let about: Value = serde_json::from_slice(&read("case.json")).unwrap();
        let handler = |rule: &Value| analysis.rules[analysis.rule_named(rule.as_str().unwrap()).unwrap().0].handler;
        if about["needs"] == "same-machine" {
            let [one, other] = [0, 1].map(|machine| handler(&about["machines"][machine]["rules"][0]));
            assert_eq!(one, other, "{name}");
        } else {
            assert_eq!(analysis.handlers.len(), analysis.rules.len(), "{name} needs no tie");
        }

        let case = Case::new(&files, &project, &analysis, &(0..analysis.handlers.len()).collect::<Vec<_>>());
        for request in [json!({}), json!({"engine": "flink"})] {
            let answer = runner.ask(&case, request.clone());
            assert!(answer.equal && answer.violations.is_empty(), "{name}, {request}: {answer:?}");
            let out = case.folder.path().join("out");
            let found = summarise(json_lines(&out.join("split/detections.jsonl")));
            assert_eq!(found, summarise(json_lines(&folder.join("expected.jsonl"))), "{name}, {request}");
            fs::remove_dir_all(out).unwrap();
        }
    }
}
