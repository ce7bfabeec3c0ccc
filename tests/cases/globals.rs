//! Rules that reach each other through services share a session.

use crate::case::Case;

#[test]
fn a_card_that_one_global_blocks_is_found_through_another() {
    // Of the payments at 1000, 3000 and 4000, only the second is by the card that is blocked at 2000.
    Case::named("linked-globals").built(&["--machines", "4"]).verifies(&[("Block", 1), ("Blocked card used", 1)]);
}

#[test]
fn what_a_service_inserts_at_an_entry_point_reaches_its_readers() {
    // 19 of the sales are above 50.
    Case::named("service-entry-point").built(&["--machines", "3"]).verifies(&[("Book", 19), ("Booked", 19)]);
}

#[test]
fn what_a_hook_inserts_at_an_entry_point_reaches_its_readers() {
    let case = Case::named("service-entry-point");
    let hook = r#"package shop;
        public class Opening implements java.util.function.Consumer<org.kie.api.runtime.KieSession> {
          public void accept(org.kie.api.runtime.KieSession session) { session.getEntryPoint("opening").insert(new Cash()); }
        }"#;
    case.project.write("java/shop/Opening.java", hook);
    case.project.write("java/shop/Cash.java", "package shop; public class Cash { }");
    let rules = r#"package shop; declare Sale @role(event) @timestamp(ts) @expires(1m) ts : long amount : int end
        rule Large when Sale(amount > 50) then end
        rule Opened when Cash() from entry-point "opening" then end"#;
    case.project.write("rules.drl", rules);
    let data = r#"{"streams": ["Sale"], "hooks": [{"class": "Opening", "at": "start", "writes": ["Cash"]}]}"#;
    case.project.write("data.json", data);
    case.built(&["--machines", "2", "--strategy", "round-robin"]).verifies(&[("Large", 19), ("Opened", 1)]);
}
