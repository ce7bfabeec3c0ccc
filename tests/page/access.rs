//! Every view under axe-core, in light and dark, in a wide window and a narrow one.

use fantoccini::key::Key;

use crate::common::Project;
use crate::drive::{DARK, LIGHT, Look, NARROW, NARROW_DARK, Page};

/// `watching.rs` inspects the views of a run.
fn tour(look: Look) {
    let page = Page::open();
    page.wear(look);
    let mut findings = Vec::new();
    let mut inspect = |name: &str, sign: &str| {
        page.wait_for(sign);
        findings.extend(page.inspect(look, name));
    };
    page.reaches("planned");
    inspect("first", ".cm-line");
    page.search("Password spraying");
    inspect("rule", "#recovery");
    page.click("#import");
    inspect("import", "#pasted");
    page.click("[data-example=fraud]");
    page.shows("#projects", &["fraud"]);
    page.reaches("planned");

    page.show("rules");
    page.show("load");
    page.click("#rules .handler");
    inspect("load", "#ties .names");
    page.search(&page.text("#ties .names .rule"));
    page.press("#other-rule", &page.attributes("#other-rules option", "value")[0]);
    page.show("driver");
    inspect("pair", "#pair li");
    page.search("Payment");
    page.click("#double");
    page.reaches("planned");
    page.show("streams");
    page.show("strategies");
    inspect("strategies", "#strategies");
    page.search("west");
    page.click("#remove-machine");
    page.reaches("planned");
    page.search("main");
    page.show("machines");
    page.show("changes");
    inspect("changes", "#before-after");
    page.open_file("data.json");
    page.show("bundle");
    page.click("#show-settings");
    inspect("bundle", "#preview .cm-line");
    page.click("#show-settings");

    page.show("graph");
    page.choose("#view", "Matrix");
    page.wait_for("#graph rect.edge");
    page.append("rules/cards.drl", "rule oops when Paymnt( then end");
    page.reaches("refused");
    page.press("#search", "a");
    inspect("mistake", "#hits li");
    page.chord(&[Key::Escape.into()]);
    page.click("#projects");
    inspect("projects", "#saved li");
    page.click("dialog .close");
    let other = Project::of(&[("data.json", "{}"), ("a.drl", "")]);
    page.drop_files(&[other.beside("project")]);
    inspect("arrival", "#replaced");
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

#[test]
fn every_view_is_usable_in_light() {
    tour(LIGHT);
}

#[test]
#[ignore = "the narrow dark window has the same colours"]
fn every_view_is_usable_in_dark() {
    tour(DARK);
}

#[test]
#[ignore = "the narrow dark window has the same layout"]
fn every_view_is_usable_in_a_narrow_window() {
    tour(NARROW);
}

#[test]
fn every_view_is_usable_in_a_narrow_dark_window() {
    tour(NARROW_DARK);
}

#[test]
fn the_tabs_follow_the_arrow_keys_and_axe_finds_a_planted_fault() {
    let page = Page::open();
    page.focus("#tab-graph");
    page.chord(&[Key::Left.into()]);
    page.wait_for("#tab-output[aria-selected=true]:focus");
    page.focus("#import");
    page.chord(&[Key::Enter.into()]);
    page.wait_for("dialog[open]:focus-within");
    page.chord(&[Key::Escape.into()]);
    page.wait_for("#import:focus");

    page.script("document.querySelector('main').append(document.createElement('button'))", &[]);
    let findings = page.inspect(LIGHT, "planted").concat();
    assert!(findings.contains("button-name"), "{findings}");
}
