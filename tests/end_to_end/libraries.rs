//! Classes that are no sources: in a jar under `lib/`, and in a Maven dependency.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::common::{CLASS_PATH, Project, repository, run};

const SIGNAL: &str = "package acme; public abstract class Signal { public long time; public String site; }";
const SMOKE: &str = "package acme; public class Smoke extends Signal { public double density; }";
/// Each run of `verify` calls it once, and must have its own.
const SIREN: &str = "package acme; public class Siren { static boolean used;
    public static void sound() { if (used) throw new IllegalStateException(); used = true; } }";

const METER: &str = r#"package acme; import org.kie.api.definition.type.*;
    @Role(Role.Type.EVENT) @Timestamp("at") @Expires("1m") public class Meter { private long at; private String mId;
    public long getAt() { return at; } public String getId() { return mId; } public String getRack() { return mId + at; } }"#;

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

fn build_jar(project: &Project) {
    let (sources, classes) = (
        ["Signal", "Smoke", "Siren", "Meter"].map(|name| project.beside(&format!("{name}.java"))),
        project.beside("classes"),
    );
    sources.iter().zip([SIGNAL, SMOKE, SIREN, METER]).for_each(|(path, text)| fs::write(path, text).unwrap());
    fs::create_dir(project.path("lib")).unwrap();
    run(Command::new("javac").args(["--release", "17", "-cp", &CLASS_PATH, "-d"]).arg(&classes).args(sources))
        .succeeds();
    run(Command::new("jar").arg("cf").arg(project.path("lib/acme model.jar")).arg("-C").arg(classes).arg("."))
        .succeeds();
}

#[test]
fn a_jar_needs_no_description() {
    let data =
        r#"{"streams": [{"name": "Smoke", "rate": 1}], "dependencies": ["org.apache.commons:commons-text:1.13.0"]}"#;
    let project = Project::of(&[
        ("rules.drl", RULES),
        ("data.json", data),
        ("cluster.json", r#"{"machines": 2}"#),
        ("events/Smoke.jsonl", EVENTS),
    ]);
    build_jar(&project);
    assert_eq!(project.check()["diagnostics"], json!([]));
    let detections = project.bundle(&["--strategy", "round-robin"]).verify(&project.path("events")).detections();
    let found: Vec<_> = detections.iter().map(|found| (&*found.rule, found.time, &*found.machine)).collect();
    assert_eq!(found, [("Dense smoke", 1000, "m1"), ("Signal from the north hall", 2000, "m2")]);
}

#[test]
fn a_getter_in_a_jar_is_a_key_if_it_only_returns_its_field() {
    let project = Project::of(&[]);
    build_jar(&project);
    for (field, shardable) in [("id", 1), ("rack", 0)] {
        project.write(
            "r.drl",
            format!("import acme.Meter; rule r when $m : Meter() Meter({field} == $m.{field}) then end"),
        );
        let said = project.run("check", &[]).succeeds().says(&format!("Handlers that may be sharded: {shardable}"));
        assert!(!said.stderr.contains("never-expires") && !said.stderr.contains("unknown-"), "{said}");
    }
}

#[test]
fn a_dependencys_unknown_hierarchy_fails_the_build_with_the_line_to_add() {
    let rules = "package site; import org.apache.commons.text.similarity.SimilarityScore;
        import org.apache.commons.text.similarity.JaccardSimilarity;
        rule \"Raise\" when Tick() then insert(new JaccardSimilarity()); end
        rule \"Any\" when SimilarityScore() then end  declare Tick time : long end";
    let data = r#"{"dependencies": ["org.apache.commons:commons-text:1.13.0"]}"#;
    let project = Project::of(&[("rules.drl", rules), ("data.json", data), ("events/Tick.jsonl", "{\"time\": 1}")]);
    project.run("check", &[]).succeeds().says("JaccardSimilarity` are unknown");
    (project.bundle(&["--strategy", "round-robin"]).run("verify", &project.path("events"), &[]).exits(1))
        .says("rules.drl:3")
        .says(r#"{"extends": ["org.apache.commons.text.similarity.SimilarityScore"]}} to data.json"#);
}

#[test]
fn a_checkout_builds_with_what_its_pom_names_and_without_the_sources_that_no_rule_reaches() {
    for name in ["pom-ignored", "unreached-source"] {
        let project = Project::copy_of(&repository("tests/cases/projects").join(name));
        project.write("events/Scan.jsonl", "{\"ts\": 1, \"amount\": 90}\n{\"ts\": 2, \"amount\": 91}");
        let bundle = project.bundle(&[]);
        let times = Vec::from_iter(bundle.verify(&project.path("events")).detections().iter().map(|found| found.time));
        assert_eq!(times, [2]);
        assert!(!bundle.folder.join("app/src/main/java/shop/web").exists());
    }
}
