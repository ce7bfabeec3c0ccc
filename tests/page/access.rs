//! Every view under axe-core, in light and dark, in a wide window and a narrow one.
//!
//! With `SCREENSHOTS=FOLDER` it also leaves a picture of each there.

use std::path::PathBuf;
use std::{env, fs};

use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::common::{Project, repository};
use crate::drive::Page;

const FINDINGS: &str = "return axe.run({resultTypes: ['violations']}).then(({violations}) => violations
    .filter(({impact}) => impact === 'serious' || impact === 'critical')
    .flatMap(({id, nodes}) => nodes.slice(0, 3).map(node => `${id} at ${node.target}: ${node.failureSummary}`)))";

fn with_axe(page: &Page) {
    page.script(&fs::read_to_string(repository("node_modules/axe-core/axe.min.js")).unwrap(), &[]);
}

fn tour(look: &str, scheme: &str, (width, height): (u32, u32)) {
    let page = Page::open();
    page.resize(width, height);
    page.dev_tools(
        "Emulation.setEmulatedMedia",
        json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
    );
    with_axe(&page);
    let mut findings = Vec::new();
    let mut inspect = |name: &str, sign: &str| {
        page.wait_for(sign);
        if let Some(folder) = env::var_os("SCREENSHOTS").map(PathBuf::from) {
            fs::write(folder.join(format!("{look}-{name}.png")), page.screenshot()).unwrap();
        }
        let found: Vec<String> = serde_json::from_value(page.script(FINDINGS, &[])).unwrap();
        findings.extend(found.into_iter().map(|finding| format!("{name}: {finding}")));
        let overflow =
            page.script("const root = document.documentElement; return root.scrollWidth - root.clientWidth", &[]);
        findings.extend((overflow != 0).then(|| format!("{name}: the page scrolls {overflow} pixels sideways")));
    };
    inspect("first", ".cm-line");
    page.search("Bus harsh braking");
    inspect("rule", "#costs");
    page.click("#import");
    inspect("import", "#pasted");
    page.click("[data-example=fraud]");
    page.shows("#projects", &["fraud"]);
    page.reaches("planned");

    page.show("rules");
    page.show("load");
    page.click("#rules .handler");
    inspect("load", "#ties .names");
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
    tour("light", "light", (1440, 860));
}

#[test]
fn every_view_is_usable_in_dark() {
    tour("dark", "dark", (1100, 860));
}

#[test]
fn every_view_is_usable_in_a_narrow_window() {
    tour("narrow", "light", (380, 1500));
}

#[test]
fn the_tabs_follow_the_arrow_keys_and_axe_finds_a_planted_fault() {
    let page = Page::open();
    page.focus("#tab-graph");
    page.chord(&[Key::Left.into()]);
    page.wait_for("#tab-bundle[aria-selected=true]:focus");
    page.focus("#import");
    page.chord(&[Key::Enter.into()]);
    page.wait_for("dialog[open]:focus-within");
    page.chord(&[Key::Escape.into()]);
    page.wait_for("#import:focus");

    with_axe(&page);
    page.script("document.querySelector('main').append(document.createElement('button'))", &[]);
    let findings: Value = page.script(FINDINGS, &[]);
    assert!(findings.to_string().contains("button-name"), "{findings}");
}
