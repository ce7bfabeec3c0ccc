//! Tests of which handlers a replay can rebuild, from how much, and whose snapshots are inexact.

use serde_json::{Value, json};

use super::Way;
use crate::analyse::tests::{Analysed, analyse, messages, sound};

const TYPES: &str = "global java.util.List seen; global Tally tally;
declare A @role(event) @timestamp(ts) @expires(10s) ts : long  k : int  x : double end
declare B @role(event) @timestamp(ts) ts : long  k : int end
declare Span @role(event) @duration(length) @expires(1s) length : long end
declare Due @role(event) @timestamp(due) @expires(1s) ts : long  due : long end
declare Mark @role(event) @timestamp(ts) @expires(3s) ts : long end
declare Plain k : int end  declare Kept k : int end  declare Last k : int end  declare Limit k : int end
declare D @role(event) @expires(3s) k : int end  declare E @role(event) @expires(3s) k : int end  declare Fact k : int end
";

fn project(mut data: Value, rules: &[&str]) -> Analysed {
    data["streams"] = json!(["A", "B", "Span", "Plain", {"name": "Due", "time": "ts"}, {"name": "Kept", "retain": "1m"},
        {"name": "Last", "kind": "latest"}, {"name": "Limit", "kind": "reference"}]);
    let item = |(n, text): (usize, &&str)| {
        if text.starts_with("query") { format!("{text}\n") } else { format!("rule r{n} {text} end\n") }
    };
    let rules: String = rules.iter().enumerate().map(item).collect();
    sound(&[("types.drl", TYPES), ("rules.drl", &rules), ("data.json", &data.to_string())])
}

/// Of the first handler: `steps x millis`, or why there is none.
fn history(data: Value, rules: &[&str]) -> String {
    match &project(data, rules).1.recovery[0].history {
        Ok(history) => format!("{} x {}", history.steps, history.millis),
        Err(obstacle) => obstacle.deed.clone(),
    }
}

#[track_caller]
fn assert_histories(cases: &[(&[&str], &str)]) {
    for (rules, expected) in cases {
        let found = history(json!({}), rules);
        assert!(found == *expected || (!expected.contains(" x ") && found.contains(expected)), "{rules:?}: {found}");
    }
}

#[test]
fn rules_without_a_past_need_no_replay_whatever_their_events_expiry() {
    assert_histories(&[
        (&["when Plain(k > 1) then seen.add(1);"], "1 x 0"),
        (&["when (B() or Plain()) not Limit() then"], "1 x 0"),
        (
            &[
                "when $p : Plain(k < 3) Limit(k == $p.k) then modify($p) { setK(9) } insert(new Fact());",
                "when Fact() then",
            ],
            "1 x 0",
        ),
        (&["when Last(k > 1) not Last(k > 5) then"], "1 x 0"),
    ]);
    assert_eq!(history(json!({"session": "per_event"}), &["when B() not Fact() then insert(new Fact());"]), "1 x 0");
}

#[test]
fn the_past_that_matters_is_the_longest_lifetime_for_each_step_of_derivation() {
    assert_histories(&[
        (&["when accumulate(B() over window:time(5s); count(1)) then"], "1 x 5001"),
        (&["when $a : A() not B(this after[0s,20s] $a) then"], "1 x 20001"),
        (&["when Kept() Last() then"], "1 x 60001"),
        (&["timer(int: 2s) when A() then"], "2 x 12001"),
        (
            &[
                "when A() then insert(new D());",
                "when D() A() then insert(new E());",
                "when not E() then insert(new Fact());",
            ],
            "3 x 10001",
        ),
    ]);
}

#[test]
fn whatever_can_reach_back_without_limit_is_named() {
    assert_histories(&[
        (&["when A() B() then"], "`B`, which is not known to expire"),
        (&["when A() Span() then"], "`Span`, which is not known to expire"),
        (&["when A() Due() then"], "`Due`, which is not known to expire"),
        (&["when not B() over window:time(1s) then", "query all B() end"], "`B`, which is not known to expire"),
        (&["when A() ?all() then", "query all A() end"], "calls a query"),
        (&["when A() then insert(new Fact());", "when A() Fact() then"], "`Fact`, which is not known to expire"),
        (&["when A() over window:length(2) then"], "length window"),
        (&["when A() not D() then insert(new D());"], "its own inserts"),
        (&["when $a : A() A(k > $a.k) then delete($a);"], "deletes `A`, so each match depends"),
        (&["when $l : Last() then $l.setK(1);"], "a standing fact keeps that"),
        (&["when Last() then insert(new D());", "when D() A() then"], "derives facts from `Last`"),
        (&["when A() then insertLogical(new D());"], "inserts logically"),
        (&["when A() then seen.add(seen.size());"], "the global `seen`"),
        (&["when A() then drools.halt();"], "wait on the agenda"),
        (&["agenda-group \"g\" when A() then"], "wait on the agenda"),
        (&["timer(int: 1s 1s) when A() then"], "a timer that repeats"),
        (&["timer(cron: * * * * * ?) when A() then"], "a timer that repeats"),
    ]);
    assert_eq!(history(json!({"focus": "g"}), &["agenda-group \"g\" when A() then"]), "1 x 0");
    assert!(history(json!({"equals": "equality"}), &["when A() then"]).contains("under equality"));
    assert!(history(json!({"mode": "cloud"}), &["when A() A() then"]).contains("not known to expire"));
    assert!(history(json!({"hooks": [{"class": "H", "at": "start"}]}), &["when A() then"]).contains("hook"));
}

#[test]
fn an_inserted_event_with_a_timestamp_of_its_own_is_bounded_only_if_that_is_a_matched_events_time() {
    let reader = "when Mark() A() then";
    assert_histories(&[
        (&["when $a : A() then insert(new Mark($a.getTs()));", reader], "2 x 10001"),
        (&["when A($ts : ts) then insert(new Mark($ts + 3600000));", reader], "may lie any time ahead"),
        (&["when $due : Due() then insert(new Mark($due.getDue()));", reader], "may lie any time ahead"),
    ]);
}

#[test]
fn state_in_a_users_class_is_unsaved_and_that_in_a_collection_or_outside_is_not() {
    let is_unsaved = |data: Value, rule| project(data, &[rule]).1.recovery[0].unsaved.is_some();
    let counts = "when A() eval(tally.next() > 1) then";
    assert!(is_unsaved(json!({}), counts) && !is_unsaved(json!({"globals": {"tally": {"role": "external"}}}), counts));
    assert!(!is_unsaved(json!({}), "when A() then seen.add(seen.size());"));
    assert!(is_unsaved(json!({"globals": {"tally": {"inserts": "Fact"}}}), "when A() then tally.add();"));
    for (java, expected) in [
        ("class H { static final int MOST = 3; }", false),
        ("class H { int runs; }", true),
        ("class H { void accept() { Log.lines++; } } class Log { static int lines; }", true),
        ("class Other {}", true),
    ] {
        for session in ["continuous", "per_event"] {
            let data = json!({"session": session, "hooks": [{"class": "p.H", "at": "fired"}]}).to_string();
            let files = [
                ("r.drl", "rule r when A() then end"),
                ("data.json", &data),
                ("java/H.java", &format!("package p; {java}")),
            ];
            let (_, analysis) = analyse(&files);
            assert_eq!(analysis.recovery[0].unsaved.is_some(), expected, "{java}");
            assert_eq!(analysis.keys.verdicts[0].is_ok(), !expected && session == "per_event", "{java}");
        }
    }
}

#[test]
fn a_logical_fact_behind_a_query_is_restored_inexactly_only_if_that_is_asked_once() {
    for (call, expected) in [("q($k;)", Way::Snapshot), ("?q($k;)", Way::Inexact)] {
        let rule = format!("when Plain($k : k) {call} then insertLogical(new Fact());");
        assert_eq!(
            project(json!({}), &[&rule, "query q(int n) A(k == n) end"]).1.recovery[0].way(),
            expected,
            "{call}"
        );
    }
}

#[test]
fn an_inexact_snapshot_gives_way_to_a_replay_or_else_to_a_note() {
    for (rule, expected) in [
        ("when accumulate(A($k : k); sum($k), count(1)) then", Way::Snapshot),
        ("when accumulate($a : A(); average($a.getK())) then", Way::Snapshot),
        ("when Plain() B() then", Way::Snapshot),
        ("timer(cron: * * * * * ?) when A() then", Way::Snapshot),
        ("when Number() from accumulate(A($x : x), sum($x)) then", Way::Replay),
        ("when Number() from accumulate(A(), init(int n = 0;), action(n++;), result(n)) then", Way::Replay),
        ("duration(500) when A() then", Way::Replay),
        ("when accumulate(A($x : x) over window:length(9); average($x)) then", Way::Snapshot),
        ("timer(int: 1s 1s) when A() then", Way::Snapshot),
        ("when A() not Fact() then insert(new Fact());", Way::Snapshot),
        ("when Number() from accumulate(Plain(), init(int n = 0;), action(n++;), result(n)) B() then", Way::Inexact),
        ("when A() then seen.add(seen.size());", Way::Inexact),
    ] {
        let found = project(json!({}), &[rule]);
        let notes = messages(&found, "inexact-recovery");
        assert_eq!(
            (found.1.recovery[0].way(), notes.len()),
            (expected, usize::from(expected == Way::Inexact)),
            "{rule}"
        );
        assert!(notes.iter().all(|note| note.starts_with("1: after a failure, detections may differ: rule \"r0\" ")));
    }
}
