//! Tests of Maven checkouts: their modules, their libraries, and what the rules reach of them.

use crate::project::{Files, Project, open};

fn pom(name: &str, body: &str) -> String {
    format!("<project><groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>{body}</project>")
}

/// From `GROUP:NAME:VERSION:SCOPE`, whose last parts may be missing.
fn dependencies(all: &[&str]) -> String {
    let one = |text: &&str| {
        let parts = ["groupId", "artifactId", "version", "scope"].into_iter().zip(text.split(':'));
        format!(
            "<dependency>{}</dependency>",
            String::from_iter(parts.map(|(tag, own)| format!("<{tag}>{own}</{tag}>")))
        )
    };
    format!("<dependencies>{}</dependencies>", String::from_iter(all.iter().map(one)))
}

fn read(files: &[(&str, &str)]) -> Project {
    let files: Files = files.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect();
    Project::read(&open(files).unwrap().files)
}

fn codes(project: &Project) -> Vec<&str> {
    project.diagnostics.iter().map(|found| found.code).collect()
}

fn classes(project: &Project) -> Vec<&str> {
    project.java_files.iter().map(|file| &*file.types[0].name.text).collect()
}

const RULE: &str = "package p; rule r when Scan() then end";
const SCAN: &str = "package p; public class Scan {}";

#[test]
fn libraries_come_from_the_modules_in_use_with_what_they_inherit() {
    let managed = dependencies(&["a:managed:${a.version}", "a:deep:3", "com.fasterxml.jackson.core:jackson-core:2.9"]);
    let top = format!(
        "<properties><a.version>2</a.version></properties><dependencyManagement>{managed}</dependencyManagement>{}",
        dependencies(&["a:common:${project.version}", "junit:junit:4:test", "org.drools:drools-core:7"])
    );
    let child = |name, own: &[&str]| {
        let parent = "<parent><groupId>g</groupId><artifactId>top</artifactId><version>1</version></parent>";
        pom(name, &(parent.to_owned() + &dependencies(own)))
    };
    let project = read(&[
        ("pom.xml", &pom("top", &top)),
        ("model/pom.xml", &child("model", &["a:servlet:1:provided"])),
        ("model/src/main/java/p/Scan.java", SCAN),
        ("rules/pom.xml", &child("rules", &["g:model:1", "a:managed"])),
        ("rules/src/main/resources/r.drl", RULE),
        ("web/pom.xml", &child("web", &["g:rules:1", "a:web:1"])),
    ]);
    let listed = project.libraries.poms.iter().flat_map(|pom| {
        pom.dependencies.iter().map(|one| format!("{} {}:{} {}", pom.own.name, one.name, one.version, one.scope))
    });
    assert_eq!(
        Vec::from_iter(listed),
        ["model servlet:1 compile", "model common:1 ", "rules managed: ", "rules common:1 "]
    );
    let pinned = Vec::from_iter(project.libraries.pinned.iter().map(|one| (&*one.name, &*one.version)));
    assert_eq!((pinned, codes(&project)), (vec![("managed", "2"), ("deep", "3")], vec![]));
}

#[test]
fn one_of_several_applications_must_be_chosen() {
    let with = |data| {
        read(&[
            ("data.json", data),
            ("pom.xml", &pom("top", "")),
            ("doors/pom.xml", &pom("doors", "")),
            ("doors/src/main/resources/d.drl", "this is broken"),
            (
                "tills/pom.xml",
                &pom("tills", "<build><resources><resource><directory>etc</directory></resource></resources></build>"),
            ),
            ("tills/etc/t.drl", RULE),
            ("tills/src/main/java/p/Scan.java", SCAN),
        ])
    };
    let unchosen = with("{}");
    assert_eq!(unchosen.diagnostics[0].message, "this checkout holds several applications: `doors`, `tills`");
    assert_eq!(codes(&with(r#"{"application": "till"}"#))[0], "unknown-module");
    let chosen = with(r#"{"application": "tills"}"#);
    assert_eq!((codes(&chosen), classes(&chosen), chosen.rule_files.len()), (vec![], vec!["Scan"], 1));
}

#[test]
fn only_what_is_reached_or_added_is_carried() {
    let with = |data| {
        read(&[
            ("data.json", data),
            ("pom.xml", &pom("a", "")),
            ("src/main/resources/r.drl", RULE),
            ("src/main/resources/limits.properties", "a=1"),
            ("src/main/resources/application.properties", "password=1"),
            ("src/main/java/p/Scan.java", "package p; import q.*; public class Scan { Part part; /* Main */ }"),
            (
                "src/main/java/q/Part.java",
                r#"package q; @JsonTypeInfo class Part { String f = "/limits.properties"; }"#,
            ),
            ("src/main/java/r/Bolt.java", "package r; class Bolt extends q.Part {}"),
            ("src/main/java/p/Main.java", r#"package p; class Main { Scan s; String f = "application.properties"; }"#),
            ("src/main/java/z/Plugin.java", "package z; class Plugin {}"),
            ("java/y/Extra.java", "package y; class Extra {}"),
        ])
    };
    let project = with("{}");
    assert_eq!(classes(&project), ["Extra", "Scan", "Part", "Bolt"]);
    assert_eq!(Vec::from_iter(project.resources.iter().map(|own| &*own.name)), ["limits.properties"]);
    assert_eq!(classes(&with(r#"{"classes": ["z.*"]}"#)), ["Extra", "Scan", "Part", "Bolt", "Plugin"]);
    assert_eq!(codes(&with(r#"{"classes": ["x.*"]}"#)), ["unknown-type"]);
    let copy = Project::read(&project.files().map(|(path, bytes)| (path, bytes.to_vec())).collect());
    assert_eq!((classes(&copy), copy.resources.len()), (classes(&project), 1));
}

#[test]
fn a_kind_of_rule_file_that_cannot_be_planned_is_an_error_by_name() {
    for name in ["a.gdst", "a.dmn", "a.drt", "a.bpmn2", "a.drl.yaml"] {
        let project = read(&[("r.drl", "rule r when then end"), (name, "x")]);
        assert!(project.diagnostics.iter().any(|found| found.is_error() && found.message.contains(name)), "{name}");
    }
}
