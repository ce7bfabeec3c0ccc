//! From the page to a running topology.

use std::fs::{self, File};
use std::path::Path;

use serde_json::json;
use zip::ZipArchive;

use crate::common::{Bundle, Detection, Project};
use crate::drive::Page;
use crate::{machine, names, sorted};

fn unzip(zip: &Path, folder: &Path) {
    ZipArchive::new(File::open(zip).unwrap()).unwrap().extract(folder).unwrap();
}

#[test]
fn an_edited_rule_reaches_a_topology_that_agrees_with_one_engine() {
    let (page, project) = (Page::open(), Project::example("synthetic"));
    page.choose("#example", "synthetic");
    page.reaches("planned");
    let rules = project.read("rules.drl");
    let old = rules.lines().find(|line| line.starts_with("Rule 1 when")).unwrap();
    let new = "Rule 1001 when At7 > 0.97 then Call the keeper";
    page.type_over(old, new);
    page.reaches("planned");
    project.write("rules.drl", rules.replace(old, new));
    assert_eq!(page.value("#editor"), project.read("rules.drl"));

    let plan = project.plan(&[]);
    let mut machines = plan["machines"].as_array().unwrap().iter().map(|machine| names(&machine["rules"])).enumerate();
    let (index, expected) = machines.find(|(_, rules)| rules.contains(&"Rule 1001".to_owned())).unwrap();
    page.click(&machine(index));
    assert_eq!(sorted(page.texts("#rules .rule")), expected);

    let zip = page.download("#download-bundle", "bundle.zip");
    project.run("bundle", &["--out", "expected.zip"]).succeeds();
    assert!(fs::read(&zip).unwrap() == fs::read(project.beside("expected.zip")).unwrap(), "the zips differ");
    unzip(&zip, &project.beside("bundle"));
    unzip(&page.download("#download-events", "events.zip"), &project.beside(""));
    let resources = "return performance.getEntriesByType('resource').map(entry => entry.name)";
    let resources = names(&page.script(resources, &[]));
    assert!(!resources.is_empty() && resources.iter().all(|url| url.starts_with(&page.site.url)), "{resources:?}");
    assert_eq!(page.site.missed(), [""; 0]);
    drop(page);

    let bundle = Bundle::at(project.beside("bundle"));
    let local = bundle.verify(&project.beside("events")).detections();
    let ids = |detections: &[Detection]| detections.iter().map(|detection| detection.id.clone()).collect::<Vec<_>>();
    assert!(ids(&local) == ids(&bundle.results("verify/single").detections()), "the detections differ");
    assert!(local.iter().all(|detection| detection.rule != "Rule 1"));
    let fired: Vec<_> = local.iter().filter(|detection| detection.rule == "Rule 1001").collect();
    assert!(!fired.is_empty());
    assert_eq!(fired.iter().map(|detection| detection.time).collect::<Vec<_>>(), times_above(&project, "At7", 0.97));
    assert!(fired.iter().all(|detection| json!(detection.machine) == plan["machines"][index]["name"]));
}

/// When a column of the example's events is above the limit, worked out without Drools.
fn times_above(project: &Project, stream: &str, limit: f64) -> Vec<i64> {
    let table = project.read("events/values.csv");
    let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let column = rows.next().unwrap().iter().position(|&name| name == stream).unwrap();
    rows.filter(|row| row[column].parse().is_ok_and(|value: f64| value > limit))
        .map(|row| row[0].parse().unwrap())
        .collect()
}

#[test]
fn the_preview_shows_the_bundles_files_with_the_runtime_folded_away() {
    let page = Page::open();
    let project = Project::example(&page.value("#example"));
    let bundle = project.bundle(&[]);
    assert_eq!(page.text("#preview"), bundle.read("src/main/java/cepplanner/app/PlanTopology.java"));
    page.click("[data-path='pom.xml']");
    assert_eq!(page.text("#preview"), bundle.read("pom.xml"));

    assert!(!page.has("#generated [data-path*='/runtime/'], #runtime[open]"));
    page.click("#runtime summary");
    page.click("#runtime button");
    assert_eq!(page.text("#preview"), bundle.read(&page.attributes("#runtime button", "data-path")[0]));

    let zip = ZipArchive::new(File::open(page.download("#download-top", "bundle.zip")).unwrap()).unwrap();
    assert_eq!(sorted(page.attributes("[data-path]", "data-path")), sorted(zip.file_names().map(Into::into).collect()));
}

#[test]
fn a_narrow_window_needs_no_sideways_scrolling() {
    let page = Page::open();
    page.resize(500, 900);
    page.click(&machine(0));
    assert!(page.has("#rules .rule"));
    let overflow = "const root = document.documentElement; return [innerWidth, root.scrollWidth - root.clientWidth]";
    assert_eq!(page.script(overflow, &[]), json!([500, 0]));
}
