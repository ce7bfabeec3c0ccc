//! `infer`, on the examples' events.

use serde_json::{Value, json};

use crate::common::Project;

#[test]
fn the_examples_rates_are_found_again_without_their_json() {
    for name in ["fraud", "vehicles"] {
        let project = Project::example(name);
        let stated = project.check()["streams"].take();
        std::fs::remove_file(project.path("data.json")).unwrap();
        project
            .run_inside(&["infer", "events", "--project", ".", "--out", "data.json"])
            .succeeds()
            .says("Wrote data.json");
        let check = project.check();
        let warnings = check["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] != "note");
        let codes: Vec<&Value> = warnings.map(|found| &found["code"]).collect();
        // A rule waits on the tyres' pressures, so they are events, and no sample tells for how long they are kept.
        assert_eq!(codes, Vec::from_iter((name == "vehicles").then_some("never-expires")), "{name}");
        for found in check["streams"].as_array().unwrap() {
            let stated = stated.as_array().unwrap().iter().find(|stream| stream["name"] == found["name"]).unwrap();
            let (rate, truth) = (found["rate"].as_f64().unwrap(), stated["rate"].as_f64().unwrap());
            assert!((rate - truth).abs() <= truth * 0.15, "{found} for {stated}");
        }
    }
}

#[test]
fn a_refusal_leaves_the_file_as_it_was() {
    let project = Project::of(&[("A.csv", "time;v\n0;1,234\n1000;2\n"), ("data.json", "{\"streams\": [")]);
    let infer = |flags: &[&str]| project.run_inside(&[&["infer", "A.csv"], flags].concat());
    project.write("~$A.csv", [0; 9]);
    project.run_inside(&["infer", "."]).says("data.json is not read").says("/A.csv:2");
    infer(&[]).exits(1).says("A.csv:2").says("--decimal-mark");
    assert_eq!(infer(&["--decimal-mark", "point"]).succeeds().json()["streams"][0]["shares"]["v"]["1234"], json!(0.5));
    infer(&["--decimal-mark", "point", "--out", "data.json"]).exits(1).says("data.json cannot be read");
    assert_eq!(project.read("data.json"), "{\"streams\": [");
}

#[test]
fn findings_are_not_written_over_another_file_of_the_project() {
    let files =
        [("r.drl", "rule r when A() then end"), ("cluster.json", "{\"machines\": 2}"), ("A.csv", "time,v\n0,1\n9,2")];
    let project = Project::of(&files);
    for (name, text) in &files[..2] {
        let refused = project.run_inside(&["infer", "A.csv", "--project", ".", "--out", name]);
        refused.exits(1).says("its streams go in data.json");
        assert_eq!(project.read(name), *text);
    }
}
