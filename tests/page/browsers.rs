//! The main journey in other browsers: `xvfb-run ./dev test --test page -- --ignored browsers`.

use std::fs;

use crate::common::Project;
use crate::drive::{Kind, Page};
use crate::{FILES, move_by_hand};

/// Each browser saves files in its own way, so the file is taken from the link that would save it.
const CATCH: &str = "const make = URL.createObjectURL;
    URL.createObjectURL = blob => (blob.arrayBuffer().then(bytes => window.caught = [...new Uint8Array(bytes)]), make(blob));
    HTMLAnchorElement.prototype.click = () => {}";

fn journey(kind: Kind) {
    let (page, project) = (Page::open_in(kind), Project::of(&FILES));
    page.reaches("planned");
    assert!(page.text("#conclusion h2").starts_with("One machine is not enough"));
    page.wait_for(".cm-line");

    page.click("#import");
    page.press("#choose-files", &FILES.map(|(path, _)| project.path(path).display().to_string()).join("\n"));
    page.shows("#projects", &["rules"]);
    page.reaches("planned");
    page.script(CATCH, &[]);
    page.click("#download-bundle");
    let bundle: Vec<u8> =
        page.until("the bundle", || serde_json::from_value(page.script("return window.caught ?? null", &[])).ok());
    project.run("bundle", &["--out", "made.zip"]).succeeds();
    assert!(bundle == fs::read(project.beside("made.zip")).unwrap(), "the bundles differ");

    let to = move_by_hand(&page, "Rule 1");
    page.append("rules.drl", "// kept");
    page.reaches("planned");
    page.wait_until_saved();
    page.reload_in_any_browser();
    page.reaches("planned");
    page.until("the text", || page.text("#project .cm-content").ends_with("// kept").then_some(()));
    page.search("Rule 1");
    page.shows("#placed .machine", &[to]);
    page.wait_for("#saving[data-offline=true]");
}

#[test]
#[ignore = "needs Firefox and geckodriver"]
fn the_main_journey_works_in_firefox() {
    journey(Kind::Firefox);
}

#[test]
#[ignore = "needs WebKit's driver and a display"]
fn the_main_journey_works_in_webkit() {
    journey(Kind::WebKit);
}
