//! Snapshots of the Java and DRL that a bundle is given. `INSTA_UPDATE=always` accepts a change.

use crate::common::{Project, files_below};

const RULES: &str = r#"/* The boiler house. */
package plant;

global java.util.List log;

// Shared by every session.
function boolean isOdd(double value) { return value % 2 == 1; }

// Too hot for the seals.
rule "Hot"
when
    Heat(value > 90) // degrees
then
    /* The night shift reads this. */
    channels["pager"].send("hot");
end

// Only when it is hot as well.
rule "Hot and tight" extends "Hot"
when
    Pressure(isOdd(value))
then
    log.add("tight");
end

// In the paper's shorthand.
Rule 3 when Heat < 5 && Pressure > Heat then Light the burner

Rule 4 when Pressure > 8 then Open the valve
"#;

const DATA: &str = r#"{"streams": [
  {"name": "Heat", "kind": "latest", "rate": 2, "fields": {"time": "long", "value": "double"}},
  {"name": "Pressure", "kind": "latest", "rate": 1, "fields": {"time": "long", "value": "double"}}
]}"#;

const PLAN: &str = r#"{"format": 1, "machines": [
  {"name": "boiler room", "rules": ["Hot", "Rule 3"], "sessions": [{"id": "s2", "core": 1, "rules": ["Rule 3"]}]},
  {"name": "office", "rules": ["Hot and tight", "Rule 4"]}
]}"#;

#[test]
fn generated_files_are_as_approved() {
    let project = Project::of(&[("rules.drl", RULES), ("data.json", DATA)]);
    std::fs::write(project.beside("plan.json"), PLAN).unwrap();
    let flink = project.bundle(&["--plan", "plan.json", "--target", "flink"]);
    insta::assert_snapshot!("flink_job", flink.read("app/src/main/java/cepplanner/app/PlanTopology.java"));
    insta::assert_snapshot!("flink_host", flink.read("deploy/taskmanagers/boiler_room.yaml"));
    let bundle = project.bundle(&["--plan", "plan.json"]);
    for (name, path) in [
        ("topology", "java/cepplanner/app/PlanTopology.java"),
        ("services", "java/cepplanner/app/Services.java"),
        ("streams", "resources/cep/streams/cep.streams.drl"),
        ("whole", "resources/cep/rules/rules.drl"),
        ("session_with_drl", "resources/cep/sessions/boiler_room_0/rules.drl"),
        ("session_with_shorthand", "resources/cep/sessions/boiler_room_1/rules.drl"),
        ("session_with_a_borrowed_parent", "resources/cep/sessions/office/rules.drl"),
    ] {
        insta::assert_snapshot!(name, bundle.read(&format!("app/src/main/{path}")));
    }
}

#[test]
fn a_bundle_has_nothing_of_the_other_engine_even_when_written_over_one() {
    let cluster = r#"{"machines": ["a.b", "a_b"]}"#;
    let project = Project::of(&[("rules.drl", RULES), ("data.json", DATA), ("cluster.json", cluster)]);
    for (target, others) in [("storm", ["flink", "taskmanager"]), ("flink", ["storm", "nimbus"])] {
        let bundle = project.bundle(&["--target", target]);
        for file in files_below(&bundle.folder) {
            let path = file.strip_prefix(&bundle.folder).unwrap().to_str().unwrap();
            // The runtime's core may speak of either in its comments, and its parent pom serves both.
            let is_core = path.starts_with("runtime/");
            let text = bundle.read(path).to_lowercase();
            let mut lines = text.lines().filter(|line| !is_core || line.starts_with("import ")).chain([path]);
            assert_eq!(lines.find(|line| others.iter().any(|other| line.contains(other))), None, "{target}: {path}");
        }
    }
    let tags = ["a_b", "a_b_2"].map(|file| project.read(&format!("../bundle/deploy/taskmanagers/{file}.yaml")));
    assert!(tags[0].contains("[cep-a_b]") && tags[1].contains("[cep-a_b_2]"));
}
