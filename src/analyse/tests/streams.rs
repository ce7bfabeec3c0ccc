//! Which streams reach a rule, and what is said when rules and streams do not meet.

use super::{Analysis, analyse, handlers, messages, with_types};

fn streams_of(analysis: &Analysis, rule: &str) -> Vec<String> {
    let rule = &analysis.rules[analysis.rule_named(rule).unwrap().0];
    rule.streams.iter().map(|stream| analysis.streams.list[stream.0].name().to_owned()).collect()
}

#[test]
fn a_rule_gets_the_streams_of_subtypes_parents_queries_and_windows() {
    let data = r#"{"streams": ["A", "Sub", "B", {"name": "Side", "type": "B", "entry_point": "side"}]}"#;
    let rules = r#"query has(int x) B(v == x) end
        declare window Last B() over window:length(2) from entry-point "side" end
        rule base when A() then end
        rule child extends base when B() from window Last then end
        rule ask when Sub($v : v) has($v;) then end
        rule any when Object() then end"#;
    let (_, analysis) = with_types(rules, &[("data.json", data)]);
    assert_eq!(streams_of(&analysis, "base"), ["A", "Sub"]);
    assert_eq!(streams_of(&analysis, "child"), ["A", "Sub", "Side"]);
    assert_eq!(streams_of(&analysis, "ask"), ["Sub", "B"]);
    assert_eq!(streams_of(&analysis, "any"), ["A", "Sub", "B"]);
    assert_eq!(handlers(&analysis), "base | child | ask | any");
}

#[test]
fn java_sources_give_supertypes_times_and_expiry() {
    let event = r#"package com.acme; import org.kie.api.definition.type.*;
        @Role(Role.Type.EVENT) @Timestamp("at") @Expires(value = "90s")
        public abstract class Event<T extends Comparable<T>> { protected long at, other[]; public static class Ping extends Event<String> {} }"#;
    let rules = "package p; import com.acme.*; rule all when Event() then end  rule ping when Event.Ping() then end";
    let (_, analysis) =
        analyse(&[("java/Event.java", event), ("r.drl", rules), ("data.json", r#"{"streams": ["Ping"]}"#)]);
    let stream = &analysis.streams.list[0];
    assert_eq!((&*stream.class_name, stream.time.as_deref()), ("com.acme.Event.Ping", Some("at")));
    assert_eq!(
        (streams_of(&analysis, "all"), streams_of(&analysis, "ping")),
        (vec!["Ping".into()], vec!["Ping".into()])
    );
    assert!(matches!(
        analysis.bases[0].lifetimes.of(&stream.facts, analysis.types_of(stream)),
        crate::analyse::rules::Lifetime::Bounded(90_000)
    ));
}

#[test]
fn a_class_in_a_jar_takes_its_supertypes_from_the_data_or_is_said_to_be_unknown() {
    let project = |extends: &str| {
        let data = format!(
            r#"{{"dependencies": ["a:b:1"], "streams": [{{"name": "R", "type": "com.acme.Reading"{extends}}}]}}"#
        );
        analyse(&[
            ("r.drl", "import com.acme.*;\nrule all when Event() then end\nrule one when Reading() then end"),
            ("data.json", &data),
        ])
    };
    let listed = project(r#", "extends": ["com.acme.Event"]"#);
    assert_eq!(streams_of(&listed.1, "all"), ["R"]);
    assert!(messages(&listed, "unknown-hierarchy").is_empty());
    let unlisted = project("");
    assert!(messages(&unlisted, "unknown-hierarchy")[0].contains("the supertypes of `com.acme.Reading` are unknown"));
    assert!(messages(&unlisted, "unreachable-rule")[0].starts_with("2: rule \"all\" reads `Event`"));
}

#[test]
fn rules_alone_imply_their_streams() {
    let project = with_types(
        "Rule 1 when Speed > 80 then Slow down\n\nrule x when A() not D() B() from entry-point e then insert(new D()); end",
        &[],
    );
    let streams: Vec<_> = project.1.streams.list.iter().map(|stream| (stream.name(), stream.rate)).collect();
    assert_eq!(streams, [("Speed", 1.0), ("A", 1.0), ("B@e", 1.0)]);
    assert_eq!(messages(&project, "assumed-rate").len(), 3);
}

#[test]
fn a_misspelt_stream_is_an_error_with_the_nearest_name() {
    let data = r#"{"streams": [{"name": "Speed", "kind": "latest", "rate": 1, "fields": {"value": "double"}}]}"#;
    let project = analyse(&[
        ("r.drl", "Rule 1 when Sped > 1 then x\nrule \"Idling\" when Spede() then end"),
        ("data.json", data),
    ]);
    assert_eq!(
        messages(&project, "unknown-stream"),
        [
            "1: rule \"Rule 1\" reads `Sped`, which data.json does not list (did you mean `Speed`?)",
            "2: rule \"Idling\" reads `Spede`, which data.json does not list (did you mean `Speed`?)",
        ]
    );
}

#[test]
fn shorthand_must_fit_its_streams() {
    let data = r#"{"streams": [{"name": "L", "kind": "latest", "fields": {"value": "double"}}, {"name": "E", "fields": {"value": "int"}}]}"#;
    let rules = "Rule 1 when E > 1 then fine\nRule 2 when L > 1 and E > 1 then x\nRule 3 when L == \"on\" then x";
    let found = messages(&analyse(&[("r.drl", rules), ("data.json", data)]), "shorthand");
    assert_eq!(found.len(), 2);
    assert!(found[0].starts_with("2: rule \"Rule 2\" reads `E`, which has no single latest value"));
    assert!(found[1].starts_with("3: `L` is a number, but is compared with a text"));
}

#[test]
fn conditions_are_tests_and_a_pattern_with_none_is_one() {
    let rules = "rule x when $a : A(v > 1 && < 5, $t : tags) B() not D(v == 1 || v == 2) eval(true) then end";
    assert_eq!(with_types(rules, &[]).1.rules[0].conditions, 6);
}
