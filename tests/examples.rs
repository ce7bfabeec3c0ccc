//! The examples, from `cep-planner example` to the detections of a real Storm topology.

mod common;

use std::collections::BTreeSet;

use common::Project;

#[test]
fn examples_check_without_a_warning() {
    for name in cep_planner::examples::names() {
        assert_eq!(Project::example(name).check()["diagnostics"], serde_json::json!([]), "{name}");
    }
}

#[test]
fn vehicles_fires_each_rule_at_its_planted_times_and_at_no_others() {
    let project = Project::example("vehicles");
    let plan = project.plan(&[]);
    assert_eq!([&plan["streams"], &plan["machines"]].map(|list| list.as_array().unwrap().len()), [22, 3]);
    let results = project.bundle(&[]).verify(&project.path("events"));

    let planted = planted(&project);
    assert_eq!(planted.iter().map(|(rule, _)| rule).collect::<BTreeSet<_>>().len(), 33);
    let detected: BTreeSet<_> = results.detections().into_iter().map(|found| (found.rule, found.time)).collect();
    assert_eq!(planted.difference(&detected).collect::<Vec<_>>(), [] as [&(String, i64); 0], "missed");
    assert_eq!(detected.difference(&planted).collect::<Vec<_>>(), [] as [&(String, i64); 0], "not planted");
    assert_eq!(results.rejected(), [] as [serde_json::Value; 0]);
}

fn planted(project: &Project) -> BTreeSet<(String, i64)> {
    let lines: Vec<serde_json::Value> = common::json_lines(&project.path("planted.jsonl"));
    lines.iter().map(|line| (line["rule"].as_str().unwrap().to_owned(), line["time"].as_i64().unwrap())).collect()
}
