//! Bytes become text in UTF-8, or as a byte-order mark says, or in the encoding that the user names, and are never guessed at.

use std::fs;
use std::process::Stdio;

use cep_planner::project::{Decoder, Encoding};
use serde_json::json;

use crate::case::Case;
use crate::common::{Jvm, planner, run};

const RULES: &str = "package p\ndeclare Stop @role(event) @timestamp(ts) ts : long city : String end\n\
                     rule Home when Stop(city == \"Łódź\") then end\n";
const STOPS: &str = "ts,city\n1000,Kutno\n2000,Łódź\n3000,Kraków\n4000,Łódź\n";

/// From the code page's own chart.
fn windows_1250(text: &str) -> Vec<u8> {
    let byte = |letter| match letter {
        'Ł' => 0xa3,
        'ó' => 0xf3,
        'ź' => 0x9f,
        _ => u8::try_from(letter).unwrap(),
    };
    text.chars().map(byte).collect()
}

#[test]
fn events_in_a_code_page_are_an_error_until_it_is_named() {
    let case = Case::of(&[("rules.drl", RULES)]);
    case.project.write("events/Stop.csv", windows_1250(STOPS));
    let case = case.built(&[]);
    case.run("single", &[]).exits(1).says("error[encoding]").says("Stop.csv:3").says("--encoding");
    case.run("single", &["--encoding", "klingon"]).exits(2).says("a known encoding");
    case.run("single", &["--encoding", "CP1250"]).succeeds();
    case.detects("single", &[("Home", 2)]);

    let infer = |flags: &[&str]| case.project.run_inside(&[&["infer", "events", "--project", "."], flags].concat());
    infer(&[]).exits(1).says("error[encoding]").says("Stop.csv:3").says("--encoding");
    infer(&["--encoding", "windows-1250", "--out", "data.json"]).succeeds();
    assert!(case.project.read("data.json").contains("\"Łódź\": 0.5"));
    case.built(&[]).verifies(&[("Home", 2)]);
}

#[test]
fn a_bundle_opens_again_with_the_meaning_of_its_rules_and_its_events() {
    let case = Case::of(&[]);
    case.project.write("rules.drl", windows_1250(RULES));
    case.project.write("events/Stop.csv", windows_1250(STOPS));
    case.project.run("check", &[]).exits(1).says("error[encoding]").says("rules.drl:3:30").says("--encoding");
    case.project.write("data.json", r#"{"encoding": "windows-1250"}"#);
    let case = case.built(&[]);
    case.run("single", &[]).succeeds();
    case.detects("single", &[("Home", 2)]);
    run(planner().current_dir(case.project.beside("")).args(["bundle", "bundle", "--out", "again"])).succeeds();
    for path in ["app/src/main/resources/cep/manifest.json", "project/data.json", "project/rules.drl"] {
        let [first, again] =
            ["bundle", "again"].map(|folder| fs::read(case.project.beside(folder).join(path)).unwrap());
        assert!(first == again, "{path} differs");
    }

    // The one name does not fit events in UTF-8, which would be read as other letters.
    case.project.write("events/Stop.csv", STOPS.replace('Ł', "L"));
    case.run("single", &[]).exits(1).says("valid UTF-8").says("Stop.csv:3");
    case.project.write("events/Stop.csv", STOPS);
    case.run("single", &["--encoding", "utf-8"]).succeeds();
    case.detects("single", &[("Home", 2)]);
}

/// Java lacks a few rare characters of the larger encodings. It refuses those, and gives no other in their place.
#[test]
fn every_label_means_the_same_to_the_planner_and_to_the_runtime() {
    let mut java = Jvm::start("cepplanner.runtime.harness.EncodingsRunner", Stdio::inherit());
    let singles = || (0..=255_u8).map(|byte| vec![byte]);
    for (encoding, labels) in Encoding::all() {
        for label in &labels {
            let standard = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap();
            assert!(standard.name().eq_ignore_ascii_case(labels[0]) && label.parse() == Ok(encoding), "{label}");
        }
        let is_wide = !encoding_rs::Encoding::for_label(labels[0].as_bytes()).unwrap().is_single_byte();
        let pairs = (0x81..=0xfd_u8).filter(|_| is_wide).flat_map(|one| (0x40..=0xfe).map(move |two| vec![one, two]));
        let sequences: Vec<Vec<u8>> = singles().chain(pairs).collect();
        let texts: Vec<Option<String>> = java.ask(&json!({"label": labels.last(), "sequences": sequences}));
        let mut lacking = 0;
        for (bytes, in_java) in sequences.iter().zip(texts) {
            let mut text = String::new();
            let own = Decoder::new(Some(encoding)).push(bytes, true, &mut text).then_some(text);
            lacking += usize::from(in_java.is_none() && own.is_some());
            assert!(in_java.is_none() || in_java == own, "{encoding} {bytes:x?}: {own:?} and {in_java:?}");
        }
        assert!(lacking <= if is_wide { 130 } else { 1 }, "{encoding} lacks {lacking}");
    }
}
