//! What Drools is certain to throw on, and divisions that it does in two ways. Plain Drools 10.1 gave the lists.

use super::{analyse, messages};

fn found(code: &str, rules: &str, more: &[(&str, &str)]) -> Vec<String> {
    let rules = format!("package p; import java.time.*; import java.util.*; import java.math.*;\n{rules}");
    messages(&analyse(&[&[("rules.drl", &*rules)], more].concat()), code)
}

#[test]
fn a_time_that_is_no_number_and_no_date_is_an_error() {
    let timed = |annotation: &str, class: &str| {
        found(
            "timestamp-type",
            &format!("declare E @role(event) @{annotation} at : {class} end rule r when E() then end"),
            &[],
        )
    };
    for annotation in ["timestamp(at)", "duration(at)"] {
        for class in "Instant LocalDate LocalDateTime LocalTime ZonedDateTime OffsetDateTime Duration Period Calendar String boolean".split(' ') {
            assert_eq!(timed(annotation, class).len(), 1, "{annotation} {class}");
        }
        for class in "long Long int short double char Object Number BigDecimal Date java.sql.Timestamp".split(' ') {
            assert!(timed(annotation, class).is_empty(), "{annotation} {class}");
        }
    }
    assert!(timed("timestamp(at.toInstant())", "ZonedDateTime")[0].contains("`at.toInstant().toEpochMilli()`"));
    assert!(timed("duration(at)", "Duration")[0].contains("`at.toMillis()`"));
    assert!(timed("timestamp(at.toEpochMilli())", "Instant").is_empty());
}

#[test]
fn the_time_is_judged_wherever_its_field_is_described() {
    let read = "rule r when E() then end";
    let class = |members: &str| {
        let source = format!(
            r#"package p; import java.time.*; @Role(EVENT) @Timestamp("at") class Base {{ {members} }} class E extends Base {{ }}"#
        );
        found("timestamp-type", read, &[("java/p/E.java", &source)]).len()
    };
    assert_eq!([class("Instant getAt() { return null; }"), class("Instant at; long getAt() { return 0; }")], [1, 0]);
    let data = [("data.json", r#"{"streams": [{"name": "E", "fields": {"at": "java.time.Instant"}, "time": "at"}]}"#)];
    assert_eq!(found("timestamp-type", &format!("declare E @timestamp(at) end {read}"), &data).len(), 1);
    assert!(found("timestamp-type", read, &data).is_empty());
    assert!(found("timestamp-type", &format!("declare E @timestamp(at) at : Instant end {read}"), &[]).is_empty());
}

#[test]
fn a_temporal_operator_needs_events() {
    let errors = |conditions: &str| {
        let types = "declare Fact at : long end declare Event @role(event) at : long end";
        found("not-an-event", &format!("{types} rule r when {conditions} then end"), &[]).len()
    };
    assert_eq!(errors("$a : Fact() not Event(this after[0s,5s] $a)"), 1);
    assert_eq!(errors("$a : Event() Fact(at > 0 && this during $a)"), 1);
    assert_eq!(errors("$a : Fact() Event(at after $a.at)") + errors("$a : Event() Event(this after $a)"), 0);
}

#[test]
fn an_entry_point_or_a_group_that_does_not_exist_is_named() {
    let rules =
        r#"declare A end rule r when A() then drools.getEntryPoint("in").insert(new A()); drools.setFocus("g"); end"#;
    assert_eq!(found("unknown-target", rules, &[]).len(), 2);
    let both = format!(r#"declare entry-point "in" end {rules} rule g agenda-group "g" when then end"#);
    assert!(found("unknown-target", &both, &[]).is_empty());
}

#[test]
fn a_division_of_whole_numbers_in_a_constraint_is_named() {
    let divided = |conditions: &str| {
        let lot = "declare Lot bad : int total : Long mass : double parts : List end";
        found("whole-division", &format!("{lot} rule r when {conditions} then int half = 1 / 2; end"), &[])
    };
    for (conditions, division) in [
        ("Lot(bad / total > 0.2)", "bad / total"),
        ("Lot(mass + 100 * bad / (total - 1) > 2)", "100 * bad / (total - 1)"),
        ("$a : Lot($b : bad) Lot(mass > $b / $a.getTotal())", "$b / $a.getTotal()"),
        ("not Lot(eval(parts.size() / 2 > mass))", "parts.size() / 2"),
        ("accumulate(Lot($b : bad); $n : count(1), $s : sum($b); $s / $n > 0.5)", "$s / $n"),
        ("Lot((int) (bad / total * 10) > 2)", "bad / total"),
    ] {
        assert!(divided(conditions).concat().contains(&format!("in `{division}`")), "{conditions}");
    }
    for conditions in [
        "Lot(1.0 * bad / total > 0.2, (double) bad / total > 0.2, bad / 10.0 > 0.2, mass / total > 1, bad % 2 == 0)",
        "Lot((long) (bad / total) > 0, $share : bad / total)",
        "Lot($b : bad) eval($b / 2 > 1)",
    ] {
        assert!(divided(conditions).is_empty(), "{conditions}");
    }
}
