//! One change has one behaviour, whichever control makes it, and undoes no other.

use crate::common::Project;
use crate::drive::Page;
use crate::{DATA, machine_of, move_by_hand, page_with, placement};

const RULE: &str = "Bus speeding";

#[test]
fn a_move_by_hand_outlasts_rates_names_and_settings_and_ends_with_its_machine_and_a_word() {
    let page = Page::example("vehicles");
    let to = move_by_hand(&page, RULE);
    let moved = page.plan();
    page.show("machines");
    page.fill(&format!("[aria-label='name of {to}']"), "north");
    assert_eq!(placement(&page.plan()), placement(&moved));
    page.search("bus_speed");
    for _ in 0..3 {
        page.click("#double");
        assert_eq!(machine_of(&page.plan(), RULE), "north");
    }
    for strategy in ["round-robin", "search"] {
        page.set("strategy", strategy);
        assert_eq!(machine_of(&page.plan(), RULE), "north");
    }
    assert!(page.text("#footing").contains("keeps 1 move by hand"));

    page.search("Bus harsh braking");
    page.click("#pin:not([disabled])");
    let pinned_to = machine_of(&page.plan(), "Bus harsh braking");
    for (machine, rule) in [(pinned_to.as_str(), "Bus harsh braking"), ("north", RULE)] {
        page.click(&format!("#machines [data-name={machine}] .remove"));
        page.wait_for("#notices .close");
        assert!(page.text("#notices").contains(rule), "{}", page.text("#notices"));
        page.click("#notices .close");
        page.reaches("planned");
        page.click(".undo");
        page.reaches("planned");
    }
}

#[test]
fn a_table_and_a_what_if_give_one_plan() {
    let page = Page::example("vehicles");
    let first = page.plan();
    let after = |change: &dyn Fn()| {
        change();
        let plan = page.plan();
        page.click(".undo");
        assert!(page.plan() == first && plan != first);
        plan
    };
    page.show("machines");
    assert_eq!(after(&|| page.click("#one-more")), after(&|| page.click("#add-machine")));
    page.show("streams");
    page.search("bus_speed");
    assert_eq!(after(&|| page.click("#double")), after(&|| page.fill("[aria-label='rate of bus_speed']", "2")));

    page.fill("[aria-label='rate of bus_speed']", "7");
    page.reaches("planned");
    page.undo();
    page.until("the old rate", || (page.value("[aria-label='rate of bus_speed']") == "1").then_some(()));
    assert_eq!(page.plan(), first);
}

#[test]
fn a_double_click_does_it_once_and_a_pin_ties_nothing() {
    let rules = "rule \"star *\" when Speed() then end\nrule \"star two\" when Rpm() then end\n";
    let page =
        page_with(&Project::of(&[("rules.drl", rules), ("data.json", DATA), ("cluster.json", r#"{"machines": 4}"#)]));
    page.show("machines");
    page.double_click("#machines .remove");
    assert_eq!(placement(&page.plan()).len(), 3);

    page.search("star *");
    let to = page.attributes("#costs li", "data-to").remove(0);
    page.double_click("#costs .move");
    assert_eq!(machine_of(&page.plan(), "star *"), to);
    page.click("#pin");
    page.wait_for("#unpin");
    assert!(page.text("#ties").contains("None"));
    page.click("#unpin");
    page.wait_for("#pin");
    assert!(!page.file("cluster.json").contains("star"));
}

#[test]
fn a_move_during_a_search_is_kept_while_the_search_goes_on() {
    let page = Page::open();
    page.open_example("synthetic");
    page.shows("#projects", &["synthetic"]);
    page.set("effort", "quick");
    page.plan();
    page.search("Rule 1");
    // The page itself clicks, as soon as it shows a draft, so that a slow test cannot come too late.
    let move_when_shown = "new MutationObserver((_, observer) => {
            if (!document.querySelector('main:has([data-state=planning] progress) #plan .panel:not(.stale)')) return;
            observer.disconnect();
            window.to = document.querySelector('#costs li').dataset.to;
            document.querySelector('#costs .move').click();
        }).observe(document.body, {subtree: true, childList: true, attributes: true})";
    page.script(move_when_shown, &[]);
    page.set("effort", "thorough");
    page.until("the move", || page.texts("#footing p").concat().contains("stays close").then_some(()));
    assert!(page.text("#footing").contains("keeps 1 move by hand"));
    page.set("effort", "quick");
    assert_eq!(page.script("return to", &[]), machine_of(&page.plan(), "Rule 1"));
}
