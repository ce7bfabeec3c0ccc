//! Getting to the details, to the rest of a list, and to the reason why two rules share a machine.

use fantoccini::key::Key;
use serde_json::json;

use crate::common::Project;
use crate::drive::{LIGHT, NARROW_DARK};
use crate::{DATA, machine, page_with};

#[test]
fn the_reason_for_a_tie_is_a_few_keys_from_a_search_and_the_focus_is_never_dropped() {
    let rules = "declare Alarm end\ndeclare Siren end\nrule raise when Speed() then insert(new Alarm()); end
rule sound when Alarm() then insert(new Siren()); end\nrule log when Siren() Rpm() then end\n";
    let page = page_with(&Project::of(&[("rules.drl", rules), ("data.json", DATA)]));
    for (rule, other, first_line) in [("raise", "log", "rules.drl:3"), ("log", "raise", "rules.drl:4")] {
        page.search(rule);
        page.wait_for("#details:focus");
        let keys = (1..=12).find(|_| {
            page.chord(&[Key::Tab.into()]);
            page.has("#other-rule:focus")
        });
        assert!(keys.is_some(), "it takes more than a dozen keys");
        page.type_keys(other);
        page.shows("#pair li strong", &["To part them: "; 2]);
        assert_eq!(page.text("#pair .place"), first_line);
    }
    page.click("#pair .place");
    page.wait_for("#project .cm-content:focus");

    for gone in ["#costs .move", "#ties .handler", "#inspector .close", "#footing button", ".undo", ".undo"] {
        page.focus(gone);
        page.chord(&[Key::Enter.into()]);
        page.reaches("planned");
        assert!(!page.has("body:not(:focus-within)"), "{gone} has dropped the focus");
    }
    assert!(page.has(".undo:disabled"));

    page.wear(NARROW_DARK);
    page.click(&machine("m1"));
    let is_in_view = "const {top} = document.querySelector('#inspector h2').getBoundingClientRect(); return top > 0 && top < innerHeight";
    page.until("the details", || (page.script(is_in_view, &[]) == true).then_some(()));
}

#[test]
fn long_lists_open_and_long_host_names_differ() {
    let rules: String = (0..313).map(|number| format!("Rule {number} when Speed > {number} then Warn\n")).collect();
    let hosts =
        [7, 8, 17].map(|number| json!({"name": format!("storm-supervisor-rack-{number}.prod.eu-west.example.org")}));
    let cluster = json!({"machines": hosts}).to_string();
    let page = page_with(&Project::of(&[("rules.drl", &*rules), ("data.json", DATA), ("cluster.json", &cluster)]));
    page.search("Speed");
    for (button, shown) in [("Show 200 of 213 more", 300), ("Show 13 more", 313)] {
        page.shows("#details .more", &[button]);
        page.click("#details .more");
        page.until(button, || (page.texts("#details .names li").len() == shown).then_some(()));
    }
    assert!(!page.has("#details .more"));

    page.wear(LIGHT);
    page.show("machines");
    for view in ["Every stream", "Matrix"] {
        page.choose("#view", view);
        page.until(view, || (page.has("#graph rect.edge") == (view == "Matrix")).then_some(()));
        for (host, part) in hosts.iter().zip(["rack-7", "rack-8", "rack-17"]) {
            let drawn = page.texts(&format!("{} text", machine(host["name"].as_str().unwrap()))).concat();
            assert!(drawn.contains(part), "{view}: {drawn}");
        }
    }
    assert_eq!(page.inspect(LIGHT, "hosts"), [""; 0]);
}
