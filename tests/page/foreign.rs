//! Files as other programs save them give in the page what they give on the command line.

use std::fs::{self, File};

use cep_planner::project::limits::LARGEST_TEXT;

use crate::common::{Project, unzip, write_zip};
use crate::drive::Page;
use crate::{FILES, FINISHED, page_with};

const RULES: &str = "// Größe in m³, Preis in €.\nRule \"Zu heiß\" when Wärme > 80 then Kühlen\n";
const MORE: &str = "Rule \"Давление\" when Druck > 4 then Открыть\n";
const DATA: &str = r#"{"Names": [{"I": "Wärme"}, {"I": "Druck"}], "InputRates": [{"Wärme": "2"}, {"Druck": "1"}]}"#;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    let byte = |letter| if letter == '€' { 0x80 } else { u8::try_from(letter).unwrap() };
    text.replace('\n', "\r\n").chars().map(byte).collect()
}

#[test]
fn a_zip_from_windows_gives_the_bundle_of_clean_files_and_a_file_too_large_is_refused() {
    let files = [("rules/wärme.drl", RULES), ("target/more.drl", MORE), ("data.json", DATA)];
    let (page, clean) = (Page::open(), Project::of(&files));
    let saved = [
        ("rules\\wärme.drl", windows_1252(RULES)),
        ("target\\more.drl", utf16(MORE)),
        ("data.json", [b"\xef\xbb\xbf", DATA.as_bytes()].concat()),
        ("Thumbs.db", vec![0; 9]),
    ];
    write_zip(&clean.beside("Meine Regeln.zip"), &saved.map(|(path, bytes)| (format!("Meine Regeln\\{path}"), bytes)));
    clean.run("bundle", &["--out", "clean.zip"]).succeeds();
    clean.run_beside(&["bundle", "Meine Regeln.zip", "--out", "saved.zip", "--encoding", "latin1"]).succeeds();
    let expected = fs::read(clean.beside("clean.zip")).unwrap();
    assert!(fs::read(clean.beside("saved.zip")).unwrap() == expected, "the command line's bundles differ");
    let gives_that_bundle = || {
        page.reaches("planned");
        assert!(fs::read(page.download("#download-bundle", ".zip")).unwrap() == expected, "the bundles differ");
    };

    page.drop_files(&[clean.beside("Meine Regeln.zip")]);
    page.choose("dialog #encoding", "windows-1252");
    page.click("#decode");
    page.reaches("planned");
    page.wait_until_saved();
    page.reload();
    gives_that_bundle();
    assert_eq!(page.file("rules/wärme.drl"), RULES);
    page.click("#projects");
    unzip(&page.download("#export", "Meine-Regeln.zip"), &clean.beside("exported"));
    assert_eq!(fs::read_to_string(clean.beside("exported/project/target/more.drl")).unwrap(), MORE);
    page.click("dialog .close");

    page.drop_files(&[clean.beside("project")]);
    page.click("#as-new");
    page.shows("#projects", &["project"]);
    gives_that_bundle();

    // It takes no room on the disk, and is more than the worker could load.
    File::create(clean.path("huge.drl")).unwrap().set_len(40 * LARGEST_TEXT).unwrap();
    page.drop_files(&[clean.beside("project")]);
    let refusal = page.text("#notices .bad");
    let reason = refusal.strip_prefix("Nothing was imported: ").unwrap();
    clean.run("check", &[]).exits(1).says(reason);
}

#[test]
fn a_runs_files_are_shown_after_powershell_has_saved_them() {
    let (page, folder) = (page_with(&Project::of(&FILES)), Project::of(&[]));
    let detection =
        |time: u32| format!(r#"{{"rule": "Zu heiß ਅĀ", "time": {time}, "machine": "m1", "facts": []}}"#) + "\n";
    // More than is read at once, and with the bytes of a line feed between two letters.
    folder.write("detections.jsonl", utf16(&(0..9000).map(detection).collect::<String>()));
    folder.write("stats.json", utf16(r#"{"format": 1, "seconds": 10, "streams": [{"name": "Speed", "rate": 77}]}"#));
    folder.write("status.json", utf16(FINISHED));
    page.drop_files(&[folder.beside("project")]);
    assert!(page.text("#run-rates").contains("77"));
    page.show("output");
    page.until("the detections", || (page.text("#detections").matches("Zu heiß ਅĀ").count() == 100).then_some(()));
    assert!(!page.text("#tally").contains("could not be read"));

    let damaged = [detection(1).as_bytes(), b"{\"rule\": \"Zu hei\xdf\"}\n", detection(2).as_bytes()].concat();
    folder.write("detections.jsonl", damaged);
    page.drop_files(&[folder.beside("project")]);
    page.show("output");
    page.until("the error", || page.text("body").contains("line 2 is not UTF-8").then_some(()));
}
