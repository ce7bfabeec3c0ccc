//! The forms that a project may come in, and what is said of a wrong one.

use crate::common::{Project, planner, run, write_zip};

const RULES: &str = "Rule 1 when At0 > 0.5 then Turn on the alarm
Rule 2 when At1 < 0.2 && At2 > 0.1 then Turn on the alarm
Rule 3 when At0 < 0.1 && At2 > 0.9 then Turn on the alarm
";

const PAPER_DATA: &str = r#"{"Names": [{"I": "At0"}, {"I": "At1"}, {"I": "At2"}],
 "InputRates": [{"At0": "0.7"}, {"At1": "0.2"}, {"At2": "1"}]}"#;

const PAPER_CLUSTER: &str = r#"{"NumofMachines": 2, "NumofStreams": 3}"#;

const DEMONSTRATION: &str = r#"{"attribute_names": [{"speed": "At0"}, {"rpm": "At1"}, {"brake": "At2"}],
 "input_rates": [{"At0": "0.7"}, {"At1": "0.2"}, {"At2": "1"}],
 "number_of_attributes": 3, "number_of_workers": 2}"#;

const OUR_DATA: &str = r#"{"streams": [
  {"name": "At0", "kind": "latest", "rate": 0.7, "fields": {"time": "long", "value": "double"}},
  {"name": "At1", "kind": "latest", "rate": 0.2, "fields": {"time": "long", "value": "double"}},
  {"name": "At2", "kind": "latest", "rate": 1, "fields": {"time": "long", "value": "double"}}
]}"#;

const OURS: [(&str, &str); 3] = [("rules.drl", RULES), ("data.json", OUR_DATA), ("cluster.json", r#"{"machines": 2}"#)];

#[test]
fn every_spelling_gives_the_same_plan() {
    let ours = Project::of(&OURS).plan(&[]);
    assert_eq!(ours["machines"].as_array().unwrap().len(), 2);
    assert_eq!(ours["streams"][0], serde_json::json!({"name": "At0", "rate": 0.7}));
    let paper = Project::of(&[("rules.drl", RULES), ("data.json", PAPER_DATA), ("cluster.json", PAPER_CLUSTER)]);
    assert_eq!(paper.plan(&[]), ours);
    let demonstration = Project::of(&[("rules.drl", RULES), ("data.json", DEMONSTRATION)]);
    assert_eq!(demonstration.plan(&[]), ours);
    demonstration.write("rules.drl", RULES.replace("At0", "speed").replace("At2", "brake"));
    assert_eq!(demonstration.plan(&[]), ours);
}

#[test]
fn a_zip_is_read_as_its_folder_is() {
    let project = Project::of(&OURS);
    for top in ["", "my project/"] {
        write_zip(&project.beside("project.zip"), &OURS.map(|(path, text)| (format!("{top}{path}"), text)));
        let plan = run(planner().args(["plan", "--json"]).arg(project.beside("project.zip"))).succeeds().json();
        assert_eq!(plan, project.plan(&[]), "under `{top}`");
    }
}

#[test]
fn bad_input_gets_a_located_message_from_every_command() {
    let cases = [
        ("rules.drl", RULES.replace("At1", "At9"), (2, 13), "`At9`"),
        ("data.json", OUR_DATA.replace("0.2", "-0.2"), (3, 45), "the rate of `At1`"),
        ("data.json", PAPER_DATA.replace("0.2", "-0.2"), (2, 41), "the rate of `At1`"),
        ("cluster.json", "{\n  \"machines\": 0\n}".to_owned(), (2, 15), "the number of machines"),
        ("cluster.json", PAPER_CLUSTER.replace('2', "0"), (1, 19), "the number of machines"),
        ("data.json", OUR_DATA.replace("\"rate\": 1,", "\"rate\": ,"), (4, 45), "JSON"),
    ];
    for (file, text, (line, column), about) in cases {
        let project = Project::of(&OURS);
        project.write(file, &text);
        for (command, flags) in [("check", &[][..]), ("plan", &[]), ("bundle", &["--out", "bundle"])] {
            let output = project.run(command, flags).exits(1).says(&format!("{file}:{line}:{column}")).says(about);
            assert!(output.stdout.is_empty() && !output.stderr.contains("panicked"), "{output}");
        }
        assert!(!project.beside("bundle").exists());

        let report = project.run("check", &["--json"]).exits(1).json();
        let errors = report["diagnostics"].as_array().unwrap().iter().filter(|each| each["severity"] == "error");
        let places: Vec<_> =
            errors.map(|error| format!("{}:{}:{}", error["file"], error["line"], error["column"])).collect();
        assert_eq!(places, [format!("\"{file}\":{line}:{column}")]);
        assert_eq!(report["rules"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn a_missing_project_is_bad_input() {
    let project = Project::of(&[]);
    run(planner().arg("check").arg(project.beside("nowhere"))).exits(1).says("nowhere");
    project.run("plan", &[]).exits(1).says(".drl");
    project.write("data.json", "{}");
    run(planner().arg("check").arg(project.path("data.json"))).exits(1).says("a project is a folder, a zip or");
}

#[test]
fn a_wrong_call_exits_with_2() {
    let project = Project::of(&OURS);
    project.run("solve", &[]).exits(2);
    project.run("plan", &["--strategy", "luck"]).exits(2).says("round-robin");
    project.run("plan", &["--machines", "0"]).exits(2);
    project.run("bundle", &[]).exits(2).says("--out");
    project.run("bundle", &["--out", "bundle", "--plan", "plan.json", "--seed", "2"]).exits(2);
    run(planner().args(["example", "trains"]).arg(project.beside("trains"))).exits(2).says("vehicles");
    run(&mut planner()).exits(2);
}

#[test]
fn an_example_does_not_overwrite_other_files() {
    let project = Project::of(&OURS);
    run(planner().args(["example", "vehicles"]).arg(project.path(""))).exits(1).says("choose another folder");
    assert_eq!(project.read("rules.drl"), RULES);
}
