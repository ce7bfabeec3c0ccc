//! Bringing a project in, and taking it and its bundle out again.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Bundle, Project, read_json, read_zip, unzip};
use crate::drive::{LIGHT, Page};
use crate::{FILES, RULES, machine_of, names, page_with};

#[test]
fn frauds_rules_classes_and_events_without_json_end_in_a_bundle_that_verifies() {
    let (page, project) = (Page::open(), Project::example("fraud"));
    page.drop_files(&["rules", "java", "events"].map(|folder| project.path(folder)));
    page.reaches("planned");
    assert!(page.text("#findings").contains("data.json"));
    assert!(page.has("#streams [data-name=Payment]") && !page.has("#streams [data-name=Payment] .badge"));
    let rate: f64 = page.value("#streams [data-name=Payment] .rate").parse().unwrap();
    assert!((0.2..0.3).contains(&rate), "the example's payments come at about 0.25 a second, not {rate}");
    assert!(page.text("#assumptions").contains("machines"));

    unzip(&page.download("#download-bundle", ".zip"), &project.beside("bundle"));
    let resources = "return performance.getEntriesByType('resource').map(entry => entry.name)";
    let resources = names(&page.script(resources, &[]));
    assert!(!resources.is_empty() && resources.iter().all(|url| url.starts_with(&page.site.url)), "{resources:?}");
    assert_eq!(page.site.missed(), [""; 0]);
    drop(page);

    let detections = Bundle::at(project.beside("bundle")).verify(&project.path("events")).detections();
    let rules = project.check()["rules"].as_array().unwrap().clone();
    let silent: Vec<_> = rules.iter().filter(|rule| detections.iter().all(|one| one.rule != rule["name"])).collect();
    assert_eq!(silent, [&Value::Null; 0], "the events make every rule fire");
}

#[test]
fn a_checkout_or_a_folder_with_workbooks_gives_the_bundle_that_the_command_line_does() {
    let page = Page::open();
    for folder in ["tests/end_to_end/applications/payments", "tests/cases/projects/table-features"] {
        let project = Project::copy_of(&crate::common::repository(folder));
        project.write("cluster.json", r#"{"machines": 1}"#);
        page.drop_files(&[project.path("")]);
        if folder.ends_with("features") {
            page.click("#as-new");
        }
        page.reaches("planned");
        let ours = read_zip(&page.download("#download-bundle", ".zip"));
        project.run("bundle", &["--out", "made.zip"]).succeeds();
        let theirs = read_zip(&project.beside("made.zip"));
        assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
        // The page measures the events at once, so its rates differ.
        let is_code = |path: &&String| !path.ends_with(".json");
        assert_eq!(theirs.keys().filter(is_code).find(|path| ours[*path] != theirs[*path]), None);
    }
}

#[test]
fn a_bundle_reopens_with_its_project_and_its_plan() {
    let (page, project) = (Page::open(), Project::example("fraud"));
    // Only the bundle knows of this plan: no search gives it, and cluster.json has other machines.
    let flags = ["--strategy", "round-robin", "--machines", "2", "--target", "flink", "--out", "made.zip"];
    project.run("bundle", &flags).succeeds();
    unzip(&project.beside("made.zip"), &project.beside("made"));
    let made = read_json(project.beside("made/plan.json"));
    page.drop_files(&[project.beside("made.zip")]);
    // Until then, the plan is the first example's.
    page.wait_for("#notices .close");
    assert!(page.text("#notices").contains("for 2 equal machines"));
    assert_eq!(page.plan()["machines"], made["machines"]);
    assert_eq!(page.file("rules/cards.drl"), project.read("rules/cards.drl"));
    page.show("bundle");
    page.shows("[data-target][aria-pressed=true]", &["Flink"]);

    page.open_example("vehicles");
    page.reaches("planned");
    page.search("Bus speeding");
    let to = page.attributes("#costs li", "data-to").remove(0);
    page.click("#costs .move");
    assert_eq!(machine_of(&page.plan(), "Bus speeding"), to);
    fs::copy(page.download("#download-bundle", "/vehicles-storm.zip"), project.beside("moved-storm.zip")).unwrap();
    page.drop_files(&[project.beside("moved-storm.zip")]);
    page.click("#as-new");
    page.reaches("planned");
    assert_eq!(page.text("#projects"), "moved");
    let again = fs::read(page.download("#download-bundle", ".zip")).unwrap();
    assert!(again == fs::read(project.beside("moved-storm.zip")).unwrap(), "the bundles differ");
}

#[test]
fn pasted_rules_plan_at_once_and_an_import_replaces_nothing_unasked() {
    let page = Page::open();
    page.clipboard("paste", RULES);
    page.click("#take-pasted");
    page.reaches("planned");
    let assumed = page.text("#assumptions");
    assert!(assumed.contains("Speed") && assumed.contains("machines"), "{assumed}");

    let other = Project::of(&[("rules.drl", "Rule 9 when Heat > 1 then Cool\n"), ("notes.txt", "")]);
    page.drop_files(&[other.path("rules.drl")]);
    page.shows("#replaced li", &["rules.drl"]);
    page.click("dialog .close");
    assert_eq!(page.file("rules.drl"), RULES);
    page.click("#import");
    page.press("#choose-folder", other.beside("project").to_str().unwrap());
    page.click("#merge");
    assert_eq!(page.file("rules.drl"), other.read("rules.drl"));
    assert!(page.text("#notices").contains("notes.txt"));
    page.undo();
    assert_eq!(page.file("rules.drl"), RULES);

    other.write("broken.zip", "PK and no more");
    page.drop_files(&[other.path("broken.zip")]);
    assert!(page.text("#notices .bad").contains("broken.zip"));
    assert_eq!(page.file("rules.drl"), RULES);
}

#[test]
fn a_sample_whose_dates_and_numbers_are_ambiguous_asks_and_the_export_is_a_project_for_the_command_line() {
    let project = Project::of(&[FILES[0], FILES[2]]);
    // As Windows saves it, and a file that only its bytes can keep.
    let utf16 = "\u{feff}Rule 3 when Speed > 1 then Warnung ü\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("more.drl", utf16.collect::<Vec<u8>>());
    project.write("lib/model.jar", [0x50, 0x4b, 0xff, 0x00]);
    let page = page_with(&project);
    assert_eq!(page.file("more.drl"), "Rule 3 when Speed > 1 then Warnung ü\n");

    let rows: String =
        (0..101).map(|row| format!("03/04/2026 9:00:{:05.2}\t1,{:03}\t5\n", f64::from(row) / 4.0, row + 100)).collect();
    fs::write(project.beside("trip.csv"), format!("time\tSpeed\tRpm\n{rows}")).unwrap();
    page.drop_files(&[project.beside("trip.csv")]);
    for question in ["ambiguous-date", "ambiguous-number"] {
        page.wait_for(&format!("#findings [data-code={question}]"));
        assert_eq!(page.inspect(LIGHT, question), [""; 0]);
        page.click("#findings button:last-child");
    }
    page.wait_for("#findings [data-code=inferred]");
    let plan = page.plan();
    assert!((plan["streams"][0]["rate"].as_f64().unwrap() - 4.0).abs() < 0.05, "{}", plan["streams"]);

    page.click("#projects");
    let exported = Project::of(&[]);
    unzip(&page.download("#export", "project.zip"), &exported.beside(""));
    assert_eq!(exported.plan(&[]), plan);
    assert_eq!(json!(fs::read(exported.path("lib/model.jar")).unwrap()), json!([0x50, 0x4b, 0xff, 0x00]));
}
