//! Names and actions may hold anything, and stay text in every language that the planner writes.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::common::{Bundle, Project};

/// `touch` would leave a file behind if a shell ever read this.
const TEXT: &str =
    r#"q" \ \u000a \users */ </script> ]]> --> & ' $(touch touched) `touch touched` ${user.home} {{ x }} %s Ж 車 🚌"#;

fn named(what: &str) -> String {
    format!("{what} {TEXT}")
}

/// DRL writes a text as JSON does.
fn literal(what: &str) -> String {
    json!(named(what)).to_string()
}

fn project() -> Project {
    let fields = json!({"time": "long", "value": "double"});
    let data = json!({"streams": [
        {"name": named("stream"), "kind": "latest", "rate": 1, "fields": fields},
        {"name": named("entry"), "type": "Датчик", "entry_point": named("point"), "rate": 1, "expires": "1s",
         "fields": {"time": "long", "текст": "String"}},
    ]});
    let rules = format!(
        "package p;\n\nRule {} when {} > 1 then {}\n\nrule {}\nwhen\n    Датчик(текст == {}) from entry-point {}\nthen\nend\n",
        literal("shorthand"),
        literal("stream"),
        named("action"),
        literal("drl"),
        literal("value"),
        literal("point"),
    );
    let events = [
        json!({"@stream": named("stream"), "time": 1000, "value": 2}),
        json!({"@stream": named("entry"), "time": 2000, "текст": named("value")}),
    ];
    Project::of(&[
        ("data.json", &data.to_string()),
        ("cluster.json", &json!({"machines": [named("one"), named("two")]}).to_string()),
        (&format!("{}.drl", named("file")), &rules),
        (&format!("events/{}", events_file()), &format!("{}\n{}\n", events[0], events[1])),
    ])
}

fn events_file() -> String {
    format!("{}.jsonl", named("events").replace('/', ""))
}

#[test]
fn hostile_text_comes_back_unchanged_from_a_real_run() {
    let project = project();
    let folder = "it's a $(touch touched) Ж";
    project.run("bundle", &["--strategy", "round-robin", "--out", folder]).succeeds();
    let detections = Bundle::at(project.beside(folder)).verify(&project.path("events")).detections();

    let [shorthand, drl] = &detections[..] else { panic!("expected two detections: {detections:?}") };
    assert_eq!((&shorthand.rule, &shorthand.machine), (&named("shorthand"), &named("one")));
    assert_eq!(shorthand.action, Some(named("action")));
    assert_eq!(shorthand.facts[0]["stream"], named("stream"));
    assert_eq!(shorthand.facts[0]["from"], format!("{}:1", events_file()));
    assert_eq!((&drl.rule, &drl.machine), (&named("drl"), &named("two")));
    assert_eq!(drl.facts[0]["fields"]["текст"], named("value"));

    let mut files = walkdir::WalkDir::new(project.beside("")).into_iter();
    assert!(!files.any(|entry| entry.unwrap().file_name() == "touched"), "a shell ran a name");
}

#[test]
fn hostile_text_stays_text_in_svg_xml_and_shell() {
    let project = project();
    project.write(&format!("lib/{}.jar", named("jar")), "not opened by the planner");
    let bundle = project.bundle(&["--strategy", "round-robin"]);

    let svg = bundle.read("plan.svg");
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert!(!svg.descendants().any(|node| node.has_tag_name("script") || node.is_comment()));
    let texts: Vec<&str> = svg.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text()).collect();
    for name in ["stream", "one", "shorthand", "drl"].map(named) {
        assert!(texts.iter().any(|text| text.contains(&name)), "{name} is not among {texts:?}");
    }

    let pom = bundle.read("app/pom.xml");
    let pom = roxmltree::Document::parse(&pom).unwrap();
    let jar = pom.descendants().find(|node| node.has_tag_name("systemPath")).and_then(|node| node.text()).unwrap();
    let jar = jar.strip_prefix("${project.basedir}/../").unwrap();
    assert!(!jar.contains('$'), "Maven would expand {jar}");
    assert_eq!(bundle.read(jar), "not opened by the planner");

    let plain = Project::example("vehicles");
    assert_eq!(bundle.read("run"), plain.bundle(&[]).read("run"), "the script must not depend on the project");

    let written: BTreeSet<_> =
        fs::read_dir(project.beside("")).unwrap().map(|each| each.unwrap().file_name()).collect();
    assert_eq!(written, BTreeSet::from(["bundle".into(), "project".into()]));
}
