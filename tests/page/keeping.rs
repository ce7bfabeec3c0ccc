//! A project is more than its files, and keeps all of it on every way in and out.

use std::fs;

use serde_json::json;

use crate::common::{Project, read_zip};
use crate::drive::Page;
use crate::{FILES, export, machine_of, move_by_hand, page_with, sorted};

#[test]
fn an_export_has_the_name_the_engine_the_settings_and_the_moves_in_the_page_and_on_the_command_line() {
    let project = Project::of(&FILES);
    let page = page_with(&project);
    page.click("#projects");
    page.fill("#name input", "Büro: Nord/Süd");
    page.click("dialog .close");
    page.show("bundle");
    page.click("[data-target=Flink]");
    page.set("strategy", "round-robin");
    page.reaches("planned");
    let to = move_by_hand(&page, "Rule 1");
    let plan = page.plan();
    assert_eq!((machine_of(&plan, "Rule 1"), &plan["strategy"]), (to, &json!("round-robin")));
    let bundle = fs::read(page.download("#download-bundle", "/Büro--Nord-Süd-flink.zip")).unwrap();
    export(&page, &project.beside("any.zip"));

    project.run_beside(&["bundle", "any.zip", "--out", "made.zip"]).succeeds();
    assert!(fs::read(project.beside("made.zip")).unwrap() == bundle, "the command line's bundle differs");
    let page = Page::open();
    page.drop_files(&[project.beside("any.zip")]);
    page.shows("#projects", &["Büro: Nord/Süd"]);
    assert_eq!(page.plan(), plan);
    assert!(fs::read(page.download("#download-bundle", "-flink.zip")).unwrap() == bundle, "the bundles differ");

    page.click("#project .add");
    for (path, objection) in
        [("Data.json", "Name it data.json"), ("src/test/x.drl", "A name is like"), ("A.java", "java/A.java")]
    {
        page.fill("#path", path);
        page.until(objection, || page.text("#fault").contains(objection).then_some(()));
    }
}

const SHOP: [(&str, &str); 2] = [
    ("rules/shop.drl", "package shop;\nglobal Limits limits;\nrule big when Order(amount > limits.most()) then end\n"),
    ("java/shop/Order.java", "package shop;\npublic record Order(long time, double amount) {}\n"),
];
const LIMITS: &str =
    "package shop;\n// When this is a class Wrong, then no.\npublic class Limits { public int most() { return 9; } }";

#[test]
fn a_new_version_of_a_file_takes_its_place_and_a_bundle_brings_its_edits_along() {
    let project = Project::of(&SHOP);
    let page = page_with(&project);
    page.clipboard("paste", LIMITS);
    assert_eq!(page.value("#pasted-name"), "Limits.java");
    page.click("#take-pasted");
    page.show("bundle");
    assert!(page.text("#stopping [data-code=missing-global]").contains("limits") && !page.has(".how pre"));

    for (path, text) in SHOP {
        let dropped = project.beside(path.rsplit('/').next().unwrap());
        fs::write(&dropped, format!("{text}// edited\n")).unwrap();
        page.drop_files(&[dropped]);
        page.shows("#replaced li", &[path]);
        page.click("#merge");
    }
    page.reaches("planned");
    assert_eq!(sorted(page.attributes("[data-file]", "data-file")), ["java/Limits.java", SHOP[1].0, SHOP[0].0]);

    let (folder, services) = (project.beside("made"), "app/src/main/java/cepplanner/app/Services.java");
    crate::common::unzip(&page.download("#download-bundle", ".zip"), &folder);
    let edited = fs::read_to_string(folder.join(services)).unwrap().replacen("-> null", "-> new shop.Limits()", 1);
    fs::write(folder.join(services), &edited).unwrap();
    page.drop_files(&[&folder]);
    page.click("#as-new");
    page.wait_for("#notices .close");
    assert!(page.text("#notices").contains("your edits to the bundle's Services.java"));
    page.reaches("planned");
    page.wait_for(".how pre");
    assert_eq!(read_zip(&page.download("#download-bundle", ".zip"))[services], edited.as_bytes());
}

#[test]
fn a_tab_says_when_another_deletes_its_project_and_follows_its_address() {
    let page = page_with(&Project::of(&FILES));
    page.wait_until_saved();
    let (first, address) = (page.tab(), page.script("return location.hash", &[]));
    page.open_tab();
    page.click("#projects");
    page.click("#saved .remove");
    page.click("#saved .danger");
    page.switch_to(&first);
    page.wait_for("#saving[data-state=failed]");
    page.click("#deleted .keep");
    page.wait_until_saved();
    page.reload();
    page.shows("#projects", &["project"]);

    page.open_example("fraud");
    page.shows("#projects", &["fraud"]);
    page.script("location.hash = arguments[0]", std::slice::from_ref(&address));
    page.shows("#projects", &["project"]);
    page.script("location.hash = 'nothing'", &[]);
    page.wait_for("#notices .bad");
    page.until("the address", || (page.script("return location.hash", &[]) == address).then_some(()));
}

#[test]
fn a_measurement_and_its_question_outlast_another_project_another_sample_and_a_reload() {
    let project = Project::of(&[FILES[0], FILES[2]]);
    let sample = |stream: &str, per_second: u32| {
        let row = |row| format!("03/04/2026 9:00:{:05.2},1\n", f64::from(row) / f64::from(per_second));
        let path = project.beside(&format!("{stream}.csv"));
        fs::write(&path, format!("time,{stream}\n{}", (0..=20 * per_second).map(row).collect::<String>())).unwrap();
        path
    };
    let page = page_with(&project);
    // The worker is never asked, as if it took long.
    let hold = "window.post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (message) { message.Ask?.[1].Amend || post.call(this, message) }";
    page.script(hold, &[]);
    page.drop_files(&[sample("Speed", 4)]);
    page.shows("#status p", &["Measuring the sample…"]);
    page.open_example("fraud");
    page.shows("#projects", &["fraud"]);
    page.script("Worker.prototype.postMessage = post", &[]);
    page.click("#projects");
    page.click("#saved [data-name=project] .open");
    page.wait_for("#findings [data-code=ambiguous-date]");
    assert!(!page.text("#findings").contains("--"));

    page.drop_files(&[sample("Rpm", 2)]);
    page.reaches("planned");
    page.wait_until_saved();
    page.reload();
    page.show("streams");
    page.click("#findings button");
    page.wait_for("#findings [data-code=inferred]");
    let plan = page.plan();
    for (stream, rate) in [("Speed", 4.0), ("Rpm", 2.0)] {
        let measured = crate::common::named(&plan["streams"], stream)["rate"].as_f64().unwrap();
        assert!((measured - rate).abs() < 0.1, "{stream}: {measured}");
    }
    assert!(!page.has("#findings .outdated"));
    page.undo();
    page.wait_for("#findings .outdated");
}
