//! Snapshots of the Java and DRL that a bundle is given. `INSTA_UPDATE=always` accepts a change.

use crate::common::Project;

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
        insta::assert_snapshot!(name, bundle.read(&format!("src/main/{path}")));
    }
}
