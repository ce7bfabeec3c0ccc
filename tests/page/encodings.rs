//! The page asks for the encoding of files that are not UTF-8.

use crate::common::Project;
use crate::drive::{LIGHT, Page};

const RULES: &str = "package p\ndeclare Stop @role(event) @timestamp(ts) ts : long city : String end\n\
                     rule \"In Łódź\" when Stop(city == \"Łódź\") then end\n";
const STOPS: &str = "ts,city\n1000,Kutno\n2000,Łódź\n3000,Kraków\n4000,Łódź\n";

fn windows_1250(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1250.encode(text).0.into()
}

#[test]
fn the_page_asks_about_rules_and_then_about_their_sample_unless_data_json_says() {
    let (page, project) = (Page::open(), Project::of(&[]));
    project.write("rules.drl", windows_1250(RULES));
    project.write("events/Stop.csv", windows_1250(STOPS));
    page.drop_files(&[project.beside("project")]);
    page.choose("dialog #encoding", "windows-1252");
    page.until("the wrong letters", || page.text("#undecoded").contains("In £ódŸ").then_some(()));
    // The question can be put off, and the file keeps its bytes.
    page.click("dialog .close");
    page.click("#ask-encoding");
    page.choose("dialog #encoding", "windows-1250");
    page.until("the right letters", || page.text("#undecoded").contains("In Łódź").then_some(()));
    assert_eq!(page.inspect(LIGHT, "encoding"), [""; 0]);
    page.click("#decode");

    assert!(page.text("#findings [data-code=encoding]").contains("Stop.csv:3"));
    assert_eq!(page.inspect(LIGHT, "sample-encoding"), [""; 0]);
    page.choose("#findings #encoding", "windows-1250");
    page.wait_for("#findings [data-code=inferred]");
    page.reaches("planned");
    assert_eq!(page.file("rules.drl"), RULES);
    let data = page.file("data.json");
    assert!(data.contains(r#""Łódź": 0.5"#) && data.contains(r#""encoding": {"events": "windows-1250"}"#), "{data}");

    project.write("data.json", r#"{"encoding": "windows-1250"}"#);
    page.drop_files(&[project.beside("project")]);
    page.click("#as-new");
    page.until("the copy", || (page.file("data.json") == r#"{"encoding": {"events": "windows-1250"}}"#).then_some(()));
    page.reaches("planned");
    assert_eq!(page.file("rules.drl"), RULES);
}
