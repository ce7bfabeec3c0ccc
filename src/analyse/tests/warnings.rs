//! Each warning, and the mended rule that no longer gets it.

use super::{analyse, assert_one, messages};

/// The messages of one code for rules over two event types with these annotations.
fn warnings(code: &str, [on_a, on_b]: [&str; 2], rules: &str) -> Vec<String> {
    let text = format!(
        "declare A @role(event) {on_a} v : int end\ndeclare B @role(event) {on_b} v : int end\ndeclare D end\n{rules}"
    );
    let project = analyse(&[
        ("r.drl", &text),
        ("data.json", r#"{"streams": [{"name": "A", "rate": 1}, {"name": "B", "rate": 1}]}"#),
    ]);
    messages(&project, code)
}

const PLAIN: [&str; 2] = ["", ""];

#[test]
fn an_absence_whose_blocker_expires_first() {
    let found = |annotations, rules: &str| warnings("false-absence", annotations, rules);
    let silent = "rule silent when $a : A() not B(this after[0s,5s] $a) then end";
    assert_one(&found(PLAIN, silent), &["4: rule \"silent\"", "give `B` `@expires(5s)` or more"]);
    assert_eq!(found(PLAIN, &silent.replace(" not ", " and not ")).len(), 1);
    assert!(found(["", "@expires(6s)"], silent).is_empty());
    assert!(found(PLAIN, &silent.replace("0s,", "1ms,")).is_empty());
    assert!(found(PLAIN, &format!("{silent} rule keep when B() then end")).is_empty());

    let fresh = "rule fresh when $a : A() not B(this before[0s,5s] $a) then end";
    assert!(found(PLAIN, fresh).is_empty());
    assert_one(&found(["@expires(10s)", ""], fresh), &["`@expires(15s)` or more, so that it outlives `A`"]);
}

#[test]
fn a_type_that_never_expires() {
    let near = "rule near when $a : A() B(this after[0s,2s] $a) then end";
    assert!(warnings("never-expires", PLAIN, near).is_empty());
    let kept = format!("{near}\nrule keep when A(v > 1) then end");
    assert_one(&warnings("never-expires", PLAIN, &kept), &["5: `A` never expires", "rule \"keep\"", "@expires"]);
    assert!(warnings("never-expires", ["@expires(1m)", ""], &kept).is_empty());
    assert!(warnings("never-expires", PLAIN, "rule use when $a : A() then delete($a); end").is_empty());
    assert_one(&warnings("never-expires", PLAIN, &near.replace("0s,", "1ms,")), &["`B` never expires"]);
}

#[test]
fn an_expiry_shorter_than_a_window() {
    let found = |annotations, rules: &str| warnings("expires-too-soon", annotations, rules);
    let rule = "rule count when accumulate(A() over window:time(1m30s); $n : count(1)) then end";
    assert_one(&found(["@expires(1m)", ""], rule), &["after 1m", "\"count\" needs it for 90s", "to 90s or more"]);
    assert!(found(["@expires(2m)", ""], rule).is_empty());
    assert!(found(["@expires(value = 1m, policy = TIME_SOFT)", ""], rule).is_empty());
}

#[test]
fn a_test_before_a_window_of_one() {
    let found = |rules: &str| warnings("length-window-filter", PLAIN, rules);
    let named = "declare window Last A(v > 5) over window:length(1) end  rule x when A() from window Last then end";
    assert_eq!(found(named).len(), 1);
    assert_one(&found("rule x when A(v > 5) over window:length(1) then end"), &["latest"]);
    assert!(found("rule x when A($v : v) over window:length(1) then end").is_empty());
}

#[test]
fn the_wall_clock() {
    for reading in ["System.currentTimeMillis()", "new java.util.Date()", "java.time.Instant.now()", "now()"] {
        let rules = format!(
            "rule x when A() eval({reading} != null) then end\nfunction Object now() {{ return System.nanoTime(); }}"
        );
        assert_one(&warnings("wall-clock", PLAIN, &rules), &["4: rule \"x\" reads the wall clock", "getSessionClock"]);
    }
    assert!(warnings("wall-clock", PLAIN, "rule x when A($v : v) then new java.util.Date($v); end").is_empty());
}

#[test]
fn rules_and_streams_that_never_meet() {
    let found = |rules: &str| warnings("unreachable-rule", PLAIN, rules);
    let rules = "rule x when A() D() then end";
    assert_one(&found(rules), &["4: rule \"x\" reads `D`"]);
    assert_one(&warnings("unused-stream", PLAIN, rules), &["`B`"]);
    assert!(found(&format!("{rules} rule y when B() then insert(new D()); end")).is_empty());
    assert_one(&found("rule x when A() from entry-point typo then end"), &["entry point \"typo\""]);
}

#[test]
fn rules_of_one_name() {
    let twice = analyse(&[("a.drl", "package p; rule x then end"), ("b.drl", "package p;\nrule x then end")]);
    assert_one(&messages(&twice, "duplicate-rule"), &["2: there is already a rule \"x\""]);
    assert!(twice.1.has_errors());
    let apart = analyse(&[("a.drl", "package p; rule x then end"), ("b.drl", "package q; rule x then end")]);
    assert_one(&messages(&apart, "duplicate-rule"), &["\"q/x\""]);
    assert!(!apart.1.has_errors() && apart.1.rules[0].name == "p/x");
}

#[test]
fn a_result_that_depends_on_the_order_of_matches() {
    for sensitive in ["$a : A() B() not D() then insert(new D());", "$a : A() $b : B() then delete($b);"] {
        assert_one(&warnings("order-dependent", PLAIN, &format!("rule x when {sensitive} end")), &["rule \"x\""]);
    }
    for safe in ["$a : A() B() then insert(new D());", "$a : A() then delete($a);"] {
        assert!(warnings("order-dependent", PLAIN, &format!("rule x when {safe} end")).is_empty(), "{safe}");
    }
}
