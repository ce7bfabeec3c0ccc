//! Classes that the planner cannot see: in a jar under `lib/`, and in a Maven dependency.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::common::{Project, run};

const SIGNAL: &str = "package acme; public abstract class Signal { public long time; public String site; }";
const SMOKE: &str = "package acme; public class Smoke extends Signal { public double density; }";
/// Each run of `verify` calls it once, and must have its own.
const SIREN: &str = "package acme; public class Siren { static boolean used;
    public static void sound() { if (used) throw new IllegalStateException(); used = true; } }";

const RULES: &str = r#"package site;
import acme.Signal;
import acme.Smoke;
import org.apache.commons.text.WordUtils;

declare Signal @role(event) @timestamp(time) @expires(1m) end

rule "Dense smoke" when Smoke(density > 0.5) then acme.Siren.sound(); end
rule "Signal from the north hall" when Signal(WordUtils.initials(site) == "NH") then end
"#;

const EVENTS: &str = r#"{"time": 1000, "site": "South Hall", "density": 0.9}
{"time": 2000, "site": "North Hall", "density": 0.1}
"#;

fn data(smoke: &serde_json::Value) -> String {
    // Without the field's type, `site` might be a part of the fact that `WordUtils` changes.
    let types = json!({"acme.Signal": {"extends": [], "fields": {"site": "String"}}});
    json!({"streams": [smoke], "types": types, "dependencies": ["org.apache.commons:commons-text:1.13.0"]}).to_string()
}

fn build_jar(project: &Project) {
    let (sources, classes) =
        (["Signal.java", "Smoke.java", "Siren.java"].map(|name| project.beside(name)), project.beside("classes"));
    sources.iter().zip([SIGNAL, SMOKE, SIREN]).for_each(|(path, text)| fs::write(path, text).unwrap());
    fs::create_dir(project.path("lib")).unwrap();
    run(Command::new("javac").args(["--release", "17", "-d"]).arg(&classes).args(sources)).succeeds();
    run(Command::new("jar").arg("cf").arg(project.path("lib/acme model.jar")).arg("-C").arg(classes).arg("."))
        .succeeds();
}

#[test]
fn an_inserted_class_with_an_unknown_supertype_fails_the_build_with_the_line_to_add() {
    let rules = "package site; import acme.*; declare Tick time : long end
        rule \"Raise\" when Tick() then insert(new Smoke()); end  rule \"Any signal\" when Signal() then end";
    let project = Project::of(&[("rules.drl", rules), ("events/Tick.jsonl", "{\"time\": 1}")]);
    build_jar(&project);
    project.run("check", &[]).succeeds().says("the supertypes of `Smoke` are unknown");
    (project.bundle(&["--strategy", "round-robin"]).run("verify", &project.path("events"), &[]).exits(1))
        .says("rules.drl:2")
        .says(r#"add "types": {"acme.Smoke": {"extends": ["acme.Signal"]}} to data.json"#);
}

#[test]
fn a_jars_unknown_hierarchy_fails_the_build_until_data_json_states_it() {
    let mut smoke = json!({"name": "Smoke", "type": "acme.Smoke", "rate": 1});
    let project = Project::of(&[
        ("rules.drl", RULES),
        ("data.json", &data(&smoke)),
        ("cluster.json", r#"{"machines": 2}"#),
        ("events/Smoke.jsonl", EVENTS),
    ]);
    build_jar(&project);
    project.run("check", &[]).succeeds().says("unknown-hierarchy");
    (project.bundle(&["--strategy", "round-robin"]).run("verify", &project.path("events"), &[]).exits(1))
        .says("rules.drl:9")
        .says(r#"add "extends": ["acme.Signal"] to the stream "Smoke" in data.json"#);

    smoke["extends"] = json!(["acme.Signal"]);
    project.write("data.json", data(&smoke));
    let detections = project.bundle(&["--strategy", "round-robin"]).verify(&project.path("events")).detections();
    let found: Vec<_> = detections.iter().map(|found| (&*found.rule, found.time, &*found.machine)).collect();
    assert_eq!(found, [("Dense smoke", 1000, "m1"), ("Signal from the north hall", 2000, "m2")]);
}
