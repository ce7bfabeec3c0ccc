//! Events are built as plain Jackson would build them, and the clock has the time that the object has.

use crate::case::Case;

#[test]
fn a_bean_with_a_second_constructor_is_filled_through_its_setters() {
    Case::named("two-constructors").built(&["--machines", "3"]).verifies(&[("Heavy", 1), ("Heavy crate", 1)]);
}

fn one_engine(name: &str, expected: &[(&str, usize)]) {
    let case = Case::named(name).built(&[]);
    let run = case.run("single", &[]).succeeds();
    assert!(run.stdout.contains(" 0 rejected") && !run.stderr.contains("warning"), "{name}: {}", run.stderr);
    case.detects("single", expected);
}

#[test]
fn the_clock_reads_a_time_as_its_annotations_say() {
    one_engine("jsonformat-pattern", &[("Sorted soon", 1)]);
    one_engine("jsonformat-zone", &[("Paid in time", 2), ("Unpaid", 1)]);
    one_engine("renamed-timestamp", &[("Quiet after failure", 4)]);
    one_engine("date-arrays", &[("Acid", 2)]);
}

#[test]
fn scalars_are_coerced_and_a_primitive_that_no_rule_reads_may_be_missing() {
    one_engine("numeric-ids", &[("Large", 4)]);
}

#[test]
fn keys_match_fields_as_titles_do() {
    one_engine("snake-case", &[("Same card again", 1), ("Two countries", 1)]);
    one_engine("dotted-keys", &[("Telnet", 2)]);
}
