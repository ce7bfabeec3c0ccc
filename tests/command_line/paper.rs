//! The CEP-Wizard paper's results, under its own cost model.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Project, repository, run};

/// In this order, round-robin puts r1 with r2.
fn worked_example() -> Project {
    let rules = "Rule 1 when s1 > 0 && s2 > 0 then a\nRule 3 when s2 > 0 then c\nRule 2 when s1 > 0 then b\n";
    let data = r#"{"Names": [{"I": "s1"}, {"I": "s2"}], "InputRates": [{"s1": "1"}, {"s2": "10"}]}"#;
    Project::of(&[("rules.drl", rules), ("data.json", data), ("cluster.json", r#"{"NumofMachines": 2}"#)])
}

/// The cost, and the rules on r1's machine.
fn outcome(plan: &Value) -> String {
    let mut lists = plan["machines"].as_array().unwrap().iter().map(|machine| machine["rules"].as_array().unwrap());
    let with_first = lists.find(|rules| rules.contains(&json!("Rule 1"))).unwrap();
    let names: Vec<&str> = with_first.iter().map(|rule| rule.as_str().unwrap()).collect();
    format!("{}: {}", plan["figures"]["total"].as_f64().unwrap(), names.join(", "))
}

#[test]
fn the_worked_example_costs_34_against_43() {
    let project = worked_example();
    let plan = |flags: &[&str]| outcome(&project.plan(&[&["--model", "paper"], flags].concat()));
    let (right, wrong) = ("34: Rule 1, Rule 3".to_owned(), "43: Rule 1, Rule 2".to_owned());
    assert_eq!(plan(&["--strategy", "round-robin"]), wrong);
    assert_eq!(plan(&["--strategy", "search", "--objective", "total"]), right);
    // Greedy's result depends on which two rules it draws at the start.
    let greedy: BTreeSet<_> =
        (0..20).map(|seed| plan(&["--strategy", "greedy", "--seed", &seed.to_string()])).collect();
    assert_eq!(greedy, BTreeSet::from([right, wrong]));
}

#[test]
fn greedy_lowers_replication_by_about_a_third() {
    let savings = (1..=10).map(|seed| {
        let (project, instance) = (Project::of(&[]), format!("paper-{seed}"));
        let script = |command: &str, path| {
            let file = repository("benches/problems/instances.py");
            run(Command::new("python3").arg(file).args([command, &instance]).arg(path)).succeeds()
        };
        script("write", project.path(""));
        let [greedy, round_robin] = ["greedy", "round-robin"].map(|strategy| {
            let plan = project.plan(&["--model", "paper", "--strategy", strategy, "--out", "plan.json"]);
            let scored = script("score", project.beside("plan.json")).json();
            for figure in ["total", "peak", "replication"] {
                let (ours, theirs) = (plan["figures"][figure].as_f64().unwrap(), scored[figure].as_f64().unwrap());
                assert!((ours / theirs - 1.0).abs() < 1e-9, "{instance}, {strategy}: {figure} is {ours}, not {theirs}");
            }
            plan["figures"]["replication"].as_f64().unwrap()
        });
        1.0 - greedy / round_robin
    });
    let mean = savings.sum::<f64>() / 10.0;
    println!("greedy lowers replication by {:.1}%", 100.0 * mean);
    assert!((0.28..0.38).contains(&mean), "{mean}");
}
