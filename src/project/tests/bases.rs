//! Tests of the settings that describe an application's driver, and of `kmodule.xml`.

use super::{complaints, read};
use crate::project::{Files, Project, open, unzip, zip};

const KMODULE: &str = r#"<?xml version="1.0"?>
<kmodule xmlns="http://www.drools.org/xsd/kmodule">
  <!-- <kbase name="old"> -->
  <kbase name="common" packages="shop.common"/>
  <kbase name="orders" packages="!shop.orders.old, shop.orders.*" includes="common" eventProcessingMode="stream">
    <ksession name="a" type="stateless"/>
  </kbase>
  <kbase name="stock" packages="by.folder" equalsBehavior="equality"/>
</kmodule>"#;

const RULES: [(&str, &str); 5] = [
    ("a.drl", "shop.common"),
    ("orders/b.drl", "shop.orders"),
    ("orders/new/c.drl", "shop.orders.fresh"),
    ("orders/old.drl", "shop.orders.old"),
    ("src/main/resources/by/folder/d.drl", "stock"),
];

fn files(more: &[(&str, &str)]) -> Files {
    let rules =
        RULES.map(|(path, package)| (path.to_owned(), format!("package {package} rule r when then end").into()));
    rules.into_iter().chain(more.iter().map(|&(path, text)| (path.to_owned(), text.into()))).collect()
}

/// Each base's name, files and the settings that are on; then the diagnostics.
fn outline(more: &[(&str, &str)]) -> Vec<String> {
    let project = Project::read(&files(more));
    let bases = project.bases.iter().map(|base| {
        let flags = [(base.per_event, " per_event"), (base.cloud, " cloud"), (base.equality, " equality")];
        let on: String = flags.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)).collect();
        format!("{} {:?}{on}", base.name, base.files)
    });
    let located = project.diagnostics.iter().map(|diagnostic| diagnostic.locate(&project.sources));
    bases.chain(located.map(|at| format!("{}:{} {}", at.file.unwrap(), at.line.unwrap(), at.code))).collect()
}

#[test]
fn a_project_that_names_no_base_has_one_with_the_top_levels_settings() {
    assert_eq!(outline(&[]), ["main [0, 1, 2, 3, 4]"]);
    let data = r#"{"session": "per_event", "equals": "equality"}"#;
    assert_eq!(
        outline(&[("data.json", data), ("kmodule.xml", "<kmodule/>")]),
        ["main [0, 1, 2, 3, 4] per_event equality"]
    );
}

#[test]
fn kmodule_gives_the_bases_and_data_json_adds_to_them() {
    let kmodule = ("src/main/resources/META-INF/kmodule.xml", KMODULE);
    assert_eq!(
        outline(&[kmodule, ("src/test/resources/META-INF/kmodule.xml", KMODULE)]),
        ["common [0] cloud", "orders [0, 1, 2] per_event", "stock [3] cloud equality", "orders/old.drl:1 unused-file"]
    );
    let data = r#"{"mode": "stream", "equals": "identity",
        "bases": [{"name": "orders", "session": "continuous"}, {"name": "old", "files": "orders/old.drl"}]}"#;
    assert_eq!(
        outline(&[kmodule, ("data.json", data)]),
        ["common [0]", "orders [0, 1, 2]", "stock [4]", "old [3]", "@:5 ignored-setting", "@:8 ignored-setting"]
            .map(|line| line.replace('@', kmodule.0))
    );
}

#[test]
fn files_are_paths_folders_or_globs() {
    let data = r#"{"bases": [{"name": "a", "files": ["./orders/", "a.drl"]}, {"name": "b", "files": "orders/*.drl"},
        {"name": "c", "files": ["**/d.drl", "or*/new"], "mode": "cloud"},
        {"name": "d", "files": ["order"]},
        {"name": "e"}]}"#;
    assert_eq!(
        outline(&[("data.json", data)]),
        [
            "a [0, 1, 2, 3]",
            "b [1, 3]",
            "c [2, 4] cloud",
            "data.json:3 unknown-file",
            "data.json:4 missing-key",
            "data.json:3 empty-base"
        ]
    );
}

#[test]
fn kmodule_comes_through_a_zip_a_drop_and_a_bundles_copy() {
    let files = files(&[("META-INF/kmodule.xml", KMODULE)]);
    assert_eq!(unzip(&zip(&files)).unwrap(), files);
    assert_eq!(open(files.clone()).unwrap().files, files);
    assert_eq!(Project::read(&files).files().map(|(path, bytes)| (path, bytes.to_vec())).collect::<Files>(), files);
}

#[test]
fn every_mistake_in_a_kmodule_is_located() {
    let found = |text: &str| complaints("kmodule.xml", text).into_iter().filter(|one| !one.ends_with("empty-base"));
    let wrong = "<kmodule>\n<kbase/>\n<kbase name='a' includes='b' equalsBehavior='é'/>\n<kbase name='a'/></kmodule>";
    assert_eq!(
        found(wrong).collect::<Vec<_>>(),
        ["2:1 missing-key", "3:30 bad-value", "3:17 unknown-base", "4:8 duplicate-name"]
    );
    let entity = "<!DOCTYPE k [<!ENTITY a 'b'>]><kmodule/>";
    for broken in ["", "<kmodule>", "<kmodule a='é' é></kmodule>", "<project/>", entity] {
        let found: Vec<_> = found(broken).collect();
        assert!(found.len() == 1 && found[0].starts_with("1:") && found[0].ends_with(" xml"), "{found:?}");
    }
    assert_eq!(Vec::from_iter(found(&"<a b='/>'>".repeat(100_000))), ["1:1001 too-deep"]);
}

#[test]
fn every_mistake_in_a_drivers_settings_is_located() {
    for (data, expected) in [
        (r#"{"session": "stateless"}"#, "1:13 bad-value"),
        (r#"{"focus": ["a", "a"]}"#, "1:17 duplicate-name"),
        (r#"{"outputs": ["a b"]}"#, "1:14 bad-value"),
        (r#"{"hooks": [{"class": "H"}]}"#, "1:12 missing-key"),
        (r#"{"hooks": [{"class": "H", "at": "tick"}]}"#, "1:12 missing-key"),
        (r#"{"hooks": [{"class": "H", "at": "tick", "every": "0s"}]}"#, "1:50 bad-value"),
        (r#"{"hooks": [{"class": "H", "at": "start", "every": "1s"}]}"#, "1:51 bad-value"),
        (r#"{"hooks": [{"class": "H", "at": "tick", "every": "1s"}], "session": "per_event"}"#, "1:22 per-event"),
        (r#"{"globals": {"g": {"role": "input"}}}"#, "1:28 bad-value"),
        (r#"{"globals": {"g": {"drain": true, "read_only": true}}}"#, "1:14 bad-value"),
        (r#"{"streams": [{"name": "A", "live": true}]}"#, "1:36 bad-value"),
        (r#"{"streams": [{"name": "A", "retain": 5}]}"#, "1:38 bad-value"),
        (r#"{"streams": [{"name": "A", "retain": "1h", "kind": "reference"}]}"#, "1:38 bad-value"),
        (r#"{"streams": [{"name": "A", "key": ["a", "a"]}]}"#, "1:41 duplicate-name"),
    ] {
        assert_eq!(complaints("data.json", data), [expected], "{data}");
    }
}

#[test]
fn a_globals_value_keeps_its_digits_and_loses_its_comments() {
    let data = br#"{"globals": {"g": {"value": {"a\"": [0.10, /* many */ 123456789012345678901234567890, null,]}}}}"#;
    let project = read(&[("data.json", data)]);
    assert_eq!(
        project.data.globals["g"].value.as_deref(),
        Some(r#"{"a\"":[0.10,123456789012345678901234567890,null]}"#)
    );
}

#[test]
fn an_import_from_drools_5_is_told_its_successor() {
    let rules =
        b"import org.drools.runtime.rule.*;\nimport org.drools.spi.KnowledgeHelper\nimport org.drools.examples.Fire";
    let java = b"import org.drools.builder.KnowledgeBuilder; import org.drools.event.Own; class A {}";
    let own = b"package org.drools.event; class Own {}";
    let project = read(&[("r.drl", rules), ("java/A.java", java), ("java/Own.java", own)]);
    let located = project.diagnostics.iter().map(|diagnostic| diagnostic.locate(&project.sources));
    assert_eq!(
        located.map(|at| format!("{}:{} {}", at.file.unwrap(), at.line.unwrap(), at.help.unwrap())).collect::<Vec<_>>(),
        [
            "r.drl:1 use `org.kie.api.runtime.rule.*` instead",
            "r.drl:2 use `org.kie.api.runtime.rule.RuleContext` instead",
            "java/A.java:1 the bundle builds and drives the sessions: leave this code out, and describe it in data.json",
        ]
    );
}
