//! One selection across the views, and finding one's way in the graph.

use fantoccini::key::Key;
use serde_json::Value;

use crate::common::Project;
use crate::drive::Page;
use crate::{DATA, machine, machine_of, names, page_with, sorted};

const RULES: &str = "declare Alarm end
rule \"raise\" when Speed(value > 80) then insert(new Alarm()); end
rule \"sound\" when Alarm() Rpm(value > 10) then end
rule \"log\" when Rpm(value > 20) then end
";

#[test]
fn a_selection_made_in_any_view_shows_in_every_other() {
    let project = Project::of(&[("rules.drl", RULES), ("data.json", DATA), ("cluster.json", r#"{"machines": 2}"#)]);
    let (page, plan) = (page_with(&project), project.plan(&[]));
    let home = machine_of(&plan, "sound");

    page.type_keys("/sOu");
    page.shows("#hits span", &["sound"]);
    page.chord(&[Key::Enter.into()]);
    page.shows("#inspector h2", &["sound"]);
    page.shows("#project .cm-chosen", &[RULES.lines().nth(2).unwrap()]);
    assert_eq!(page.text("#placed .machine"), home);
    assert_eq!(page.attributes("#graph .machine.related", "data-machine"), [home.as_str()]);
    let reason = project.check()["handlers"][0]["ties"][0]["reason"].as_str().unwrap().replace('`', "");
    assert_eq!(page.texts("#ties .reasons li"), [reason]);
    page.show("rules");
    page.shows("#rules [aria-current] .rule", &["sound"]);
    assert_eq!(page.texts("#rules .related .rule"), ["raise", "sound"]);
    page.show("bundle");
    page.shows("#preview .cm-chosen", &[RULES.lines().nth(2).unwrap()]);

    page.focus("#preview .cm-content");
    page.chord(&[Key::Up.into()]);
    page.shows("#inspector h2", &["raise"]);
    page.click("#ties .handler");
    page.click("#ties [data-rule=sound]");
    page.shows("#inspector h2", &["sound"]);
    page.open_file("rules.drl");
    page.click("#project .cm-line:nth-child(4)");
    page.shows("#inspector h2", &["log"]);

    page.show("graph");
    page.show("streams");
    page.focus("#graph .stream[data-stream=Rpm]");
    page.chord(&[Key::Enter.into()]);
    page.shows("#inspector .names .rule", &["sound", "log"]);
    assert_eq!(page.attributes("#streams [aria-current]", "data-name"), ["Rpm"]);
    assert_eq!(page.attributes("#graph [aria-pressed=true]", "data-stream"), ["Rpm"]);
    // The stream has kept the focus.
    page.chord(&[' ']);
    page.shows("#inspector h2", &["The plan at a glance"]);
}

#[test]
fn the_graph_lists_a_machines_rules_and_pans_zooms_and_changes_its_view() {
    let (page, plan) = (Page::example("vehicles"), Project::example("vehicles").plan(&[]));
    let chosen = &plan["machines"][1];
    page.click(&machine(chosen["name"].as_str().unwrap()));
    page.wait_for("#handlers");
    page.show("rules");
    page.until("the rules", || (sorted(page.texts("#rules .related .rule")) == names(&chosen["rules"])).then_some(()));

    let measure =
        |what: &str| page.script(&format!("return document.querySelector('#graph'){what}"), &[]).as_f64().unwrap();
    let width = measure(".firstChild.offsetWidth");
    page.click(".zoom-in");
    page.focus("#graph");
    page.type_keys("+");
    assert!((measure(".firstChild.offsetWidth") / width - 1.25 * 1.25).abs() < 0.05);
    let top = measure(".scrollTop");
    page.drag("#graph", "#view");
    assert!(measure(".scrollTop") > top + 50.0);
    assert!(page.has("#handlers"), "a drag is no click");
    page.click(".zoom-fit");
    assert_eq!([measure(".firstChild.offsetWidth"), measure(".scrollTop")], [width, 0.0]);

    page.choose("#view", "Matrix");
    page.wait_for("#graph rect.edge.related");
    let edges = plan["edges"].as_array().unwrap().iter().filter(|edge| edge["machine"] == chosen["name"]);
    let streams: Value = edges.map(|edge| edge["stream"].clone()).collect();
    assert_eq!(sorted(page.attributes("#graph .edge.related", "data-stream")), names(&streams));
    let exported = std::fs::read_to_string(page.download("#download-svg", "/vehicles-plan.svg")).unwrap();
    assert!(
        roxmltree::Document::parse(&exported)
            .unwrap()
            .descendants()
            .any(|node| node.has_tag_name("rect") && node.attribute("class") == Some("edge"))
    );
}

#[test]
fn a_rule_shows_every_obstacle_to_shards_that_check_lists() {
    let project = Project::copy_of(&crate::common::repository("tests/cases/projects/first-obstacle-only"));
    let (page, report) = (page_with(&project), project.check());
    let handler = &report["handlers"][0];
    page.search(handler["rules"][0].as_str().unwrap());
    page.shows("#inspector h2", &[handler["rules"][0].as_str().unwrap()]);
    let (shown, listed) = (page.texts("#obstacles li"), handler["obstacles"].as_array().unwrap());
    assert!(listed.len() > 1 && shown.len() == listed.len(), "{shown:?}");
    for (text, obstacle) in shown.iter().zip(listed) {
        assert!(text.contains(&obstacle["rewrite"].as_str().unwrap().replace('`', "")), "{text}");
    }
    assert_eq!(page.inspect(crate::drive::LIGHT, "obstacles"), [""; 0]);
}
