//! A stored plan that is unsafe today opens, and says which rules moved and why.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Output, Project, list, read_json, released, repository};

const TYPES: &str = "package p\ndeclare A @role(event) @timestamp(ts) @expires(5s) ts : long k : String v : int end\n\
                     declare Alarm end\n";

fn project(rules: &str) -> Project {
    let data = r#"{"streams": [{"name": "A", "rate": 10}]}"#;
    Project::of(&[("rules.drl", &format!("{TYPES}{rules}")), ("data.json", data)])
}

fn bundle(project: &Project) -> (Output, Value) {
    let output = project.run("bundle", &["--plan", "plan.json", "--out", "bundle"]).succeeds();
    (output, read_json(project.beside("bundle/plan.json")))
}

/// As in `m1 s1: a, b`.
fn sessions(plan: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut found = Vec::new();
    for machine in list(&plan["machines"]) {
        for session in list(&machine["sessions"]) {
            let rules: Vec<String> = list(&session["rules"]).iter().map(text).collect();
            found.push(format!("{} {}: {}", text(&machine["name"]), text(&session["id"]), rules.join(", ")));
        }
    }
    found
}

/// Each machine has sessions, which are bounded or not, with their rules.
fn store(project: &Project, machines: &[&[(bool, &[&str])]]) {
    let mut ids = (1..).map(|number| format!("s{number}"));
    let machines = (1..).zip(machines).map(|(number, own)| {
        let rules: Vec<&str> = own.iter().flat_map(|(_, rules)| rules.iter().copied()).collect();
        let own =
            own.iter().map(|(bounded, rules)| json!({"id": ids.next(), "core": 0, "bounded": bounded, "rules": rules}));
        json!({"name": format!("m{number}"), "rules": rules, "sessions": own.collect::<Vec<_>>()})
    });
    project.write("../plan.json", json!({"format": 1, "machines": machines.collect::<Vec<_>>()}).to_string());
}

#[test]
fn released_plans_that_split_rules_are_repaired() {
    for (name, repaired, moved) in [
        ("linked-globals", "m1 s3: Block, Blocked card used", "`Block` from `m2` (session s2) to `m1`"),
        ("service-entry-point", "m1 s1: Book, Booked", "`Booked` from `m1` (session s2) to `m1` (session s1)"),
    ] {
        let project = Project::copy_of(&repository("tests/cases/projects").join(name));
        fs::copy(released::path(&format!("unsafe/{name}.json")), project.beside("plan.json")).unwrap();
        let (output, plan) = bundle(&project);
        output.says("warning[plan-repaired]: the stored plan splits rules that must share a session").says(moved);
        assert_eq!(sessions(&plan), [repaired]);
        project.run("plan", &["--from", "plan.json", "--max-moves", "0"]).succeeds().says("the stored plan splits");

        fs::copy(project.beside("bundle/plan.json"), project.beside("plan.json")).unwrap();
        assert!(!bundle(&project).0.stderr.contains("plan-repaired"));
    }
}

#[test]
fn the_smaller_part_of_a_handler_moves_unless_a_pin_holds_it() {
    let project = project(
        "rule raise when A(v > 9) then insert(new Alarm()); end\nrule ring when Alarm() then end\n\
         rule log when Alarm() then end\nrule other when A() then end",
    );
    store(&project, &[&[(true, &["raise", "other"])], &[(true, &["ring", "log"])]]);
    let (output, plan) = bundle(&project);
    output.says("\"raise\" inserts `Alarm` (rules.drl:4)").says("moving `raise` from `m1` (session s1) to `m2`");
    assert_eq!(sessions(&plan), ["m1 s1: other", "m2 s2: raise, ring, log"]);

    project.write("cluster.json", r#"{"machines": 2, "handlers": [{"name": "h", "rules": ["raise"], "on": "m1"}]}"#);
    let (output, plan) = bundle(&project);
    output.says("moving `ring`, `log` from `m2`");
    assert_eq!(sessions(&plan), ["m1 s1: raise, ring, log, other"]);
}

#[test]
fn sessions_stay_as_they_were_stored_unless_that_would_prevent_a_replay() {
    let project = project(
        "rule plain when A(v > 9) then end\nrule other when A(v < 2) then end\n\
         rule last when A() over window:length(2) A(v == 5) then end\n\
         rule late when Number() from accumulate(A(), init(int n = 0;), action(n++;), result(n)) then end",
    );
    store(&project, &[&[(false, &["plain"]), (true, &["other", "last"])], &[(true, &["late"])]]);
    let (output, plan) = bundle(&project);
    assert!(!output.stderr.contains("plan-repaired"), "{output}");
    assert_eq!(sessions(&plan), ["m1 s1: plain", "m1 s2: other, last", "m2 s3: late"]);

    store(&project, &[&[(false, &["last", "late"]), (true, &["plain", "other"])]]);
    let (output, plan) = bundle(&project);
    output.says("the handler of \"late\" moves to another session");
    assert_eq!(sessions(&plan), ["m1 s1: last", "m1 s2: plain, other, late"]);
}
