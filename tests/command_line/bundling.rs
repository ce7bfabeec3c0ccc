//! `bundle`: the zip, stored plans, and writing over an earlier bundle.

use std::fs;
use std::io::Read;

use serde_json::{Value, json};

use crate::common::{Output, Project, read_json, released};

const SERVICES: &str = "app/src/main/java/cepplanner/app/Services.java";

const RULES: &str = r#"package p;
declare Alarm end
rule "Raise" when Heat(value > 90) not Alarm() then insert(new Alarm()); end
rule "Ring" when Alarm() then end
rule "Cold" when Heat(value < 5) then end
"#;

fn project() -> Project {
    let data = r#"{"Names": [{"I": "Heat"}], "InputRates": [{"Heat": "1"}]}"#;
    Project::of(&[("rules.drl", RULES), ("data.json", data), ("cluster.json", r#"{"machines": 2}"#)])
}

#[test]
fn the_same_input_gives_the_same_zip() {
    let zips = [Project::example("fraud"), Project::example("fraud")].map(|project| {
        project.run("bundle", &["--out", "bundle.zip"]).succeeds();
        fs::read(project.beside("bundle.zip")).unwrap()
    });
    assert!(zips[0] == zips[1], "the zips differ");

    // Two runs within a second would agree even if the zip held the time of day.
    let project = Project::example("fraud");
    let (folder, mut zip) = (project.bundle(&[]), zip::ZipArchive::new(std::io::Cursor::new(&zips[0])).unwrap());
    for index in 0..zip.len() {
        let (mut file, mut text) = (zip.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        assert_eq!(file.last_modified(), Some(zip::DateTime::default()));
        let name = file.name().unwrap();
        assert_eq!(text, folder.read(&name), "{name}");
    }
    assert_eq!(zip.by_name("run").unwrap().unix_mode().unwrap() & 0o111, 0o111);
}

fn bundle_with(project: &Project, plan: &Value) -> Output {
    fs::write(project.beside("plan.json"), format!("{plan:#}")).unwrap();
    project.run("bundle", &["--plan", "plan.json", "--out", "bundle"])
}

fn placing(first: &[&str], second: &[&str]) -> Value {
    json!({"format": 1, "machines": [{"name": "m1", "rules": first}, {"name": "m2", "rules": second}]})
}

#[test]
fn a_stored_plan_is_followed() {
    let project = project();
    let bundled = || read_json(project.beside("bundle/plan.json"));
    let plan = project.plan(&["--strategy", "round-robin"]);
    bundle_with(&project, &plan).succeeds();
    assert_eq!((&bundled()["machines"], &bundled()["edges"]), (&plan["machines"], &plan["edges"]));
    assert_eq!(plan["machines"][1]["rules"], json!(["Cold"]));

    bundle_with(&project, &placing(&["Cold"], &["Raise", "Ring"])).succeeds();
    assert_eq!(bundled()["machines"][1]["rules"], json!(["Raise", "Ring"]));
}

#[test]
fn a_plan_of_other_rules_is_refused() {
    let project = project();
    bundle_with(&project, &placing(&["Raise", "Ring"], &[])).exits(1).says(r#"does not place the rule "Cold""#);
    bundle_with(&project, &placing(&["Raise", "Ring", "Cold"], &["Cold"])).exits(1).says(r#""Cold" twice"#);
    bundle_with(&project, &placing(&["Raise", "Ring"], &["Cold", "Warm"])).exits(1).says(r#""Warm""#);
    bundle_with(&project, &json!({"format": 2, "hosts": []})).exits(1).says("format 2");
    assert!(!project.beside("bundle").exists());
}

#[test]
fn bundling_again_keeps_the_users_edits_unless_forced() {
    let project = project();
    let bundle = project.bundle(&["--strategy", "round-robin"]);
    let generated = bundle.read(SERVICES);
    fs::write(bundle.folder.join("notes.txt"), "mine").unwrap();
    let second_session = bundle.folder.join("app/src/main/resources/cep/sessions/m2/rules.drl");
    assert!(second_session.exists());
    project.bundle(&["--machines", "1"]);
    assert!(!second_session.exists(), "a file of the earlier plan is left");

    fs::write(bundle.folder.join(SERVICES), "// edited").unwrap();
    project.run("bundle", &["--out", "bundle", "--machines", "1"]).succeeds().says("Kept your edits");
    fs::write(bundle.folder.join("plan.json"), "edited").unwrap();
    project.run("bundle", &["--out", "bundle"]).exits(1).says("plan.json").says("--force");
    assert_eq!(bundle.read(SERVICES), "// edited");
    assert!(!second_session.exists(), "a refused bundle was partly written");

    project.bundle(&["--force"]);
    assert_eq!((bundle.read(SERVICES), bundle.read("notes.txt")), (generated, "mine".to_owned()));
}

#[test]
fn a_released_bundle_opens_and_its_edits_move_to_where_they_are_built() {
    let project = released::project("reminders");
    let bundle = released::bundle(project.beside("bundle"));
    let edited = [SERVICES, "app/src/main/java/Mine.java"];
    edited.iter().for_each(|path| fs::write(bundle.folder.join(&path["app/".len()..]), "// mine").unwrap());
    assert_eq!(project.run_beside(&["check", "--json", "bundle"]).succeeds().json(), project.check());

    project.write("more.drl", "global java.util.List log;");
    project.run("bundle", &["--out", "bundle"]).exits(1).says("bundle/src/main/java/cepplanner/app/Services.java");
    fs::remove_file(project.path("more.drl")).unwrap();
    project.run("bundle", &["--out", "bundle"]).succeeds().says("Moved your src/main/java/Mine.java");
    assert_eq!(edited.map(|path| bundle.read(path)), ["// mine"; 2]);
    assert!(!bundle.folder.join("src").exists());
}

#[test]
fn a_bundle_made_from_a_bundle_has_the_sources_that_were_edited_or_added_there() {
    let project = project();
    let bundle = project.bundle(&["--target", "flink"]);
    let edited = bundle.read(SERVICES).replace("public final class", "// Mine.\npublic final class");
    fs::write(bundle.folder.join(SERVICES), &edited).unwrap();
    fs::write(bundle.folder.join("app/src/main/java/Mine.java"), "class Mine {}").unwrap();

    project.run_beside(&["bundle", "bundle", "--out", "second"]).succeeds().says("your edits");
    project.run_beside(&["bundle", "second", "--out", "third"]).succeeds();
    for folder in ["second", "third"].map(|name| project.beside(name)) {
        let read = |path| fs::read_to_string(folder.join(path)).unwrap();
        assert_eq!([SERVICES, "project/java/cepplanner/app/Services.java"].map(read), [edited.as_str(); 2]);
        assert_eq!(["app/src/main/java/Mine.java", "project/java/Mine.java"].map(read), ["class Mine {}"; 2]);
        assert!(folder.join("runtime/flink").is_dir() && !folder.join("runtime/storm").exists());
    }

    let second = project.beside("second");
    fs::write(second.join("app/src/main/java/Mine.java"), "class Mine { int a; }").unwrap();
    fs::write(second.join("project/java/Mine.java"), "class Mine { int b; }").unwrap();
    project.run_beside(&["bundle", "second", "--out", "fourth"]).exits(1).says("have both been edited");
}

#[test]
fn a_bundle_inside_the_project_is_not_read_as_rules() {
    let project = project();
    let before = project.check();
    project.run("bundle", &["--out", "project/bundle"]).succeeds();
    assert_eq!(project.check(), before);
}

#[test]
fn a_bundle_gives_back_its_project_and_plan() {
    let project = Project::example("fraud");
    project.run("bundle", &["--strategy", "round-robin", "--out", "first.zip"]).succeeds();
    let first = fs::read(project.beside("first.zip")).unwrap();
    let opened = cep_planner::project::open([("first.zip".to_owned(), first.clone())].into()).unwrap();
    let mut expected = cep_planner::examples::project("fraud").unwrap();
    expected.remove("README.md");
    assert_eq!(opened.files, expected);
    fs::write(project.beside("plan.json"), opened.plan.unwrap()).unwrap();
    fs::write(project.beside("exported.zip"), cep_planner::project::zip(&opened.files)).unwrap();
    project.bundle(&[]);
    for source in ["first.zip", "exported.zip", "bundle"] {
        project.run_beside(&["bundle", source, "--plan", "plan.json", "--out", "again.zip"]).succeeds();
        assert!(fs::read(project.beside("again.zip")).unwrap() == first, "{source}");
    }
}
