//! From rules and samples with no JSON to a bundle that verifies: the planner and the runtime read samples alike.

use cep_planner::infer::{Inferred, Notation, Sampler};
use cep_planner::project;
use serde_json::Value;

use crate::common::{Project, Results, json_lines};

#[test]
fn loose_files_and_samples_end_in_a_bundle_that_verifies() {
    let example = cep_planner::examples::with_events("fraud").unwrap();
    let dropped = example.iter().filter(|(path, _)| path.contains('/'));
    let mut dropped: project::Files =
        dropped.map(|(path, bytes)| (project::file_name(path).to_owned(), bytes.clone())).collect();
    // Beside them, a spreadsheet's file for a type that nothing defines.
    let rule = "package bank;\nrule \"Safe too warm\" when Safe(airTemp > 30.25, door == \"Süd\", !locked) then end";
    let table = b"Vault log;;;;\r\nDate;Time;Door;Air temp (\xb0C);Locked\r\n2024-05-14;09:10:00;S\xfcd;30,5;no\r\n\
        2024-05-14;09:10:01;S\xfcd;1.030,5;yes\r\n2024-05-14;09:10:02;Nord;30;no\r\n2024-05-14;soon;Nord;30;no\r\n";
    dropped.extend([("safe.drl".to_owned(), rule.into()), ("safe.csv".to_owned(), table.into())]);

    let opened = project::open(dropped).unwrap();
    let stated = Notation { encoding: Some("windows-1252".parse().unwrap()), ..Notation::default() };
    let mut sampler = Sampler::new(&opened.files, stated);
    opened.samples.iter().for_each(|(name, bytes)| sampler.read(name, &bytes[..]).unwrap());
    let inferred = sampler.finish().unwrap();
    let project = Project::of(&[(&inferred.path, &inferred.text)]);
    opened.files.iter().for_each(|(path, bytes)| project.write(path, bytes));
    opened.samples.iter().for_each(|(path, bytes)| project.write(&format!("events/{path}"), bytes));

    let bundle = project.bundle(&[]);
    let results = bundle.verify(&project.path("events"));
    let mut planted = vec![("Safe too warm".to_owned(), 1_715_677_800_000)];
    project.write("planted.jsonl", &example["planted.jsonl"]);
    let incident = |line: Value| (line["rule"].as_str().unwrap().to_owned(), line["time"].as_i64().unwrap());
    planted.extend(json_lines(&project.path("planted.jsonl")).into_iter().map(incident));
    planted.sort_by_key(|(_, time)| *time);
    assert_eq!(results.detections().into_iter().map(|found| (found.rule, found.time)).collect::<Vec<_>>(), planted);
    assert_same_counts(&inferred, &results);
}

fn assert_same_counts(inferred: &Inferred, results: &Results) {
    let stats = results.stats();
    for stream in stats["streams"].as_array().unwrap() {
        let found = inferred.streams.iter().find(|found| stream["name"] == found.name).unwrap();
        assert_eq!(stream["events"], found.events, "{}", found.name);
    }
    let left_out = inferred.remarks.iter().filter(|remark| remark.code == "rejected-records");
    let lines: Vec<Value> = results.rejected().iter().map(|record| record["line"].clone()).collect();
    assert_eq!(left_out.map(|remark| Value::from(remark.line)).collect::<Vec<_>>(), lines);
}
