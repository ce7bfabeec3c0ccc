//! A constraint has one answer, whatever shares its session and however often it has run.

use crate::case::Case;

#[test]
fn a_rule_alone_fires_for_what_passes_its_test() {
    let rules = "package p\ndeclare Lot @role(event) @timestamp(ts) ts : long bad : int end\n\
                 rule Bad when Lot(bad > 2) then end";
    let events = "ts,bad\n1000,2\n2000,3\n3000,4\n";
    Case::of(&[("rules.drl", rules), ("events/Lot.csv", events)]).built(&[]).verifies(&[("Bad", 2)]);
}
