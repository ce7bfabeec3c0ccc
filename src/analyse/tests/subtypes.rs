//! Streams whose records become subtypes.

use super::{Analysed, handlers, messages, sound};

const LISTED: &str =
    r#"@JsonTypeInfo(use = Id.NAME) @JsonSubTypes({@Type(value = Door.class, name = "d"), @Type(Moving.class)})"#;

fn signals(annotations: &str, members: &str, stream: &str, rules: &str) -> Analysed {
    let classes = format!(
        r#"package p;
        {annotations} interface Message {{ }}
        @Role(EVENT) @Timestamp("ts") @Expires("1m") abstract class Signal implements Message {{ long ts; String van; int level; {members} }}
        interface Urgent {{ }}
        class Door extends Signal implements Urgent {{ int getLevel() {{ return 7; }} }}
        @JsonSubTypes(@Type(Speeding.class)) class Moving extends Signal {{ }}
        @Expires("1h") class Speeding extends Moving {{ }}
        class Derived extends Signal {{ }}"#
    );
    let data = format!(r#"{{"streams": [{{"name": "Signal", "rate": 1 {stream}}}]}}"#);
    sound(&[("java/p/All.java", &classes), ("data.json", &data), ("rules.drl", &format!("package p; {rules}"))])
}

#[test]
fn a_rule_gets_the_stream_if_its_records_can_become_what_it_reads() {
    let rules = ["Door", "Urgent", "Speeding", "Derived"]
        .map(|class| format!("rule {class} when {class}() then end\n"))
        .concat();
    let all = "Door Urgent Speeding Derived";
    for (annotations, members, stream, expected) in [
        (LISTED, "", "", "Door Urgent Speeding"),
        ("@JsonTypeInfo(use = Id.DEDUCTION) @JsonSubTypes(@Type(p.Door.class))", "", "", "Door Urgent"),
        ("@JsonTypeInfo(use = Id.NAME, defaultImpl = Speeding.class)", "", "", "Speeding"),
        ("@JsonDeserialize(as = Door.class)", "", "", "Door Urgent"),
        ("@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)", "", "", all),
        ("@JsonTypeInfo(use = MINIMAL_CLASS)", "", "", all),
        ("@JsonTypeInfo(use = Id.SIMPLE_NAME) sealed", "", "", all),
        ("@JsonDeserialize(using = Reading.class)", "", "", all),
        ("@JsonDeserialize(builder = Maker.class)", "", "", all),
        ("", "@JsonCreator static Signal of(String kind) { return null; }", "", all),
        ("", "", r#", "decoder": "Lines""#, all),
        ("", "", r#", "subtypes": ["Door"]"#, "Door Urgent"),
        ("", "", "", ""),
    ] {
        let found = signals(annotations, members, stream, &rules);
        let fed: Vec<_> =
            found.1.rules.iter().filter(|rule| !rule.streams.is_empty()).map(|rule| &*rule.name).collect();
        assert_eq!(fed.join(" "), expected, "{annotations}{members}{stream}");
        assert_eq!(messages(&found, "unreachable-rule").len(), 4 - fed.len());
        assert_eq!(messages(&found, "unused-stream").is_empty(), !fed.is_empty());
    }
}

#[test]
fn only_a_field_that_is_plain_in_every_subtype_filters_or_is_a_key() {
    for (field, constant, is_plain) in [("van", "\"v\"", true), ("level", "1", false)] {
        let rules = format!(
            "rule one when Moving({field} == {constant}) then end rule two when $m : Moving() Door({field} == $m.{field}) then end"
        );
        let (_, analysis) = signals(LISTED, "", "", &rules);
        assert_eq!(!analysis.rules[0].filters.is_empty(), is_plain, "{field}");
        assert_eq!(analysis.keyed(analysis.rules[1].handler).is_some(), is_plain, "{field}");
    }
}

#[test]
fn a_subtype_has_its_own_ties_and_lifetime() {
    let rules = "rule clear when $u : Urgent() then delete($u); end rule any when Signal() then end
        rule doors when Door() Door() then end rule moves when Moving() Moving() then end";
    assert_eq!(
        handlers(&signals(LISTED, "", "", &rules.replace("rule any when Signal() then end", "")).1),
        "clear doors | moves"
    );
    assert_eq!(handlers(&signals(LISTED, "", "", rules).1), "clear any doors | moves");
    let (_, analysis) = signals(LISTED, "", "", &rules[rules.find("rule doors").unwrap()..]);
    let millis: Vec<_> = analysis.recovery.iter().map(|recovery| recovery.history.as_ref().unwrap().millis).collect();
    assert_eq!(millis, [60_001, 3_600_001]);
}
