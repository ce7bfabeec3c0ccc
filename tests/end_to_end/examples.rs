//! The examples, from `cep-planner example` to the detections of a real Storm topology and a real Flink job.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Detection, Project, json_lines, list, read_json, run};
use crate::thresholds::{self, Threshold};

#[test]
fn examples_check_without_a_warning() {
    for name in cep_planner::examples::names() {
        let report = Project::example(name).check();
        // Rules that change what they join always get this one.
        let is_expected = |found: &&Value| name == "alarms" && found["code"] == "order-dependent";
        assert_eq!(list(&report["diagnostics"]).iter().find(|found| !is_expected(found)), None, "{name}");
    }
}

#[test]
fn synthetic_detects_what_a_plain_evaluation_of_its_thresholds_does() {
    let project = Project::example("synthetic");
    let bundle = project.bundle(&["--strategy", "greedy", "--model", "paper"]);
    let detections = bundle.verify(&project.path("events")).detections();
    assert_eq!(machines(&detections).len(), 5);
    let identity = |found: &Detection| (found.id.clone(), found.facts.clone());
    let single = bundle.results("verify/single").detections();
    assert!(detections.iter().map(identity).eq(single.iter().map(identity)), "one engine gives other ids or facts");

    let rows = thresholds::rows(&project.read("events/values.csv"), |time| time.parse().unwrap());
    let (mut detected, rules) = (thresholds::detected(&detections), project.read("rules.drl"));
    for line in rules.lines().filter(|line| line.starts_with("Rule ")) {
        let (name, rest) = line.split_once(" when ").unwrap();
        let rule: Vec<_> = rest.split_once(" then ").unwrap().0.split(" && ").map(threshold).collect();
        assert_eq!(detected.remove(name).unwrap_or_default(), thresholds::firings(&rule, &rows), "{line}");
    }
    assert!(detected.is_empty(), "rules that the file does not have: {:?}", detected.keys());
    println!("synthetic: {} events, {} detections", bundle.results("verify/local").stats()["events"], detections.len());
}

/// From `At3 > 0.25`.
fn threshold(comparison: &str) -> Threshold {
    let words: Vec<&str> = comparison.split(' ').collect();
    Threshold { column: words[0][2..].parse().unwrap(), is_above: words[1] == ">", limit: words[2].parse().unwrap() }
}

#[test]
fn vehicles_fires_each_rule_at_its_planted_times_and_at_no_others() {
    let project = Project::example("vehicles");
    assert_eq!(project.plan(&[])["streams"].as_array().unwrap().len(), 22);
    let results = project.bundle(&[]).verify(&project.path("events"));
    assert_eq!(results.stats()["rejected"], 0);
    let detections = results.detections();
    assert_eq!(machines(&detections).len(), 3);
    assert_as_planted(&project, &detections, 33);
    println!("vehicles: {} events, {} detections", results.stats()["events"], detections.len());
}

#[test]
fn gateway_needs_a_cluster_and_detects_what_was_planted() {
    let project = Project::example("gateway");
    project
        .run("plan", &[])
        .succeeds()
        .says("One machine is not enough for 180,000 events a second, and these 6 keep up.");
    let detections = project.bundle(&[]).verify(&project.path("events")).detections();
    assert_as_planted(&project, &detections, 9);
    println!("gateway: {} detections", detections.len());
}

#[test]
fn fraud_builds_without_a_warning_and_detects_what_was_planted() {
    let project = Project::example("fraud");
    // Round-robin leaves no core idle, and parts the rule on the supertype from those on its subtypes.
    let bundle = project.bundle(&["--strategy", "round-robin"]);
    let plan = read_json(bundle.folder.join("plan.json"));
    let cores = |machine: &Value| list(&machine["sessions"]).chunk_by(|one, next| one["core"] == next["core"]).count();
    assert_eq!(list(&plan["machines"]).iter().map(cores).collect::<Vec<_>>(), [2, 1, 1]);
    bundle.maven(&["-Pstrict", "package"]).succeeds();
    assert!(bundle.folder.join("target/topology.jar").is_file());

    bundle.verify_without_a_shell(&project.path("events")).says("alert: watched merchant: 150.0 on card C102");
    let results = bundle.results("verify/local");
    assert_eq!(results.stats()["rejected"], 0);
    let detections = results.detections();
    assert_eq!(machines(&detections), BTreeSet::from(["main", "east", "west"]));
    assert_as_planted(&project, &detections, 11);
    println!("fraud: {} events, {} detections", results.stats()["events"], detections.len());
    assert_eq!(detections.len(), project.read("planted.jsonl").lines().count(), "an incident is reported twice");

    let watched = detections.iter().find(|found| found.rule == "Payment to a watched merchant").unwrap();
    assert_eq!(watched.facts[0]["type"], "bank.Payment");
    assert_eq!(watched.facts[0]["fields"]["channel"], "ONLINE");
    assert_eq!(watched.facts[0]["fields"]["merchant"]["fields"]["name"], "Quick Gold");
}

#[test]
fn fleet_verifies_as_filtered_shards_and_its_profile_makes_a_plan() {
    let project = Project::example("fleet");
    let bundle = project.bundle(&["--machines", "3", "--effort", "quick"]);
    let results = bundle.verify(&project.path("events"));
    let (detections, stats) = (results.detections(), results.stats());
    let of_rule = |rule: &str| detections.iter().filter(|found| found.rule == rule).cloned().collect::<Vec<_>>();
    assert_eq!(machines(&of_rule("speed high")).len(), 3);
    let readings = project.read("events/Reading.csv");
    let speeds = readings.lines().filter_map(|line| line.split_once(",speed,")?.1.parse::<f64>().ok());
    assert_eq!(of_rule("speed high").len(), speeds.filter(|&speed| speed > 129.35).count());
    let silent = stats["rules"].as_array().unwrap().iter().filter(|rule| rule["activations"] == 0);
    let silent: Vec<&str> = silent.map(|rule| rule["name"].as_str().unwrap()).collect();
    assert!(!silent.iter().any(|rule| rule.starts_with("rpm") || rule.starts_with(char::is_uppercase)), "{silent:?}");
    let delivered: u64 = stats["bolts"].as_array().unwrap().iter().map(|bolt| bolt["events"].as_u64().unwrap()).sum();
    assert!(2 * delivered < 3 * stats["events"].as_u64().unwrap(), "{delivered}; whole streams would take twice that");
    println!("fleet: {} events, {delivered} delivered, {} detections", stats["events"], detections.len());

    bundle.run("profile", &project.path("events"), &["--for", "0", "--max-events", "12000"]).succeeds();
    let profile = bundle.results("profile").stats();
    assert_eq!(profile["streams"][0]["distinct"]["vehicle"], 240);
    let plan = project.plan(&["--stats", "bundle/out/profile", "--machines", "1", "--model", "engine"]);
    let cpu: f64 = profile["handlers"].as_array().unwrap().iter().map(|each| each["cpu"].as_f64().unwrap()).sum();
    let delivery = plan["edges"][0]["rate"].as_f64().unwrap() * profile["delivery_us"].as_f64().unwrap() / 1e6;
    assert!((plan["figures"]["peak"].as_f64().unwrap() / (cpu + delivery) - 1.0).abs() < 1e-3, "{}", plan["figures"]);
}

#[test]
fn alarms_runs_as_eight_shards_and_detects_what_was_planted() {
    let project = Project::example("alarms");
    let detections = project.bundle(&[]).verify(&project.path("events")).detections();
    assert_eq!(machines(&detections).len(), 8);
    assert_as_planted(&project, &detections, 11);
}

#[test]
fn so_it_does_on_flink() {
    verify_on_flink("alarms", 8);
}

#[test]
#[ignore = "takes some minutes"]
fn every_example_verifies_on_flink() {
    cep_planner::examples::names().for_each(|name| verify_on_flink(name, 2));
}

fn verify_on_flink(name: &str, count: usize) {
    let project = Project::example(name);
    let bundle = project.bundle(&["--target", "flink", "--machines", &count.to_string(), "--effort", "quick"]);
    run(&mut bundle.readme_command("process-classes", &[])).succeeds();
    bundle.verify_without_a_shell(&project.path("events"));
    assert_eq!(machines(&bundle.results("verify/local").detections()).len(), count, "{name}");
    let class_path = bundle.read("target/classpath.txt");
    assert!(class_path.contains("flink-clients") && !class_path.contains("/storm/"), "{class_path}");
}

fn machines(detections: &[Detection]) -> BTreeSet<&str> {
    detections.iter().map(|found| found.machine.as_str()).collect()
}

#[track_caller]
fn assert_as_planted(project: &Project, detections: &[Detection], rules: usize) {
    let lines: Vec<Value> = json_lines(&project.path("planted.jsonl"));
    let planted: BTreeSet<_> =
        lines.iter().map(|line| (line["rule"].as_str().unwrap(), line["time"].as_i64().unwrap())).collect();
    assert_eq!(project.check()["rules"].as_array().unwrap().len(), rules);
    assert_eq!(planted.iter().map(|(rule, _)| rule).collect::<BTreeSet<_>>().len(), rules);

    let detected: BTreeSet<_> = detections.iter().map(|found| (found.rule.as_str(), found.time)).collect();
    let (missed, extra): (Vec<_>, Vec<_>) =
        (planted.difference(&detected).collect(), detected.difference(&planted).collect());
    assert!(missed.is_empty() && extra.is_empty(), "missed: {missed:?}\nnot planted: {extra:?}");
}
