//! What Drools knows of a type can come from several places, and must be the same in every session.

use crate::common::Project;

/// Drools gives a class the annotations of its supertype only once it has met a pattern on that supertype.
const BASE: &str = "package p;
import org.kie.api.definition.type.*;
@Role(Role.Type.EVENT) @Timestamp(\"time\") @Expires(\"5s\")
public class Base { public long time; }";

const RULES: &str = r#"package p;

// data.json has the fields.
declare Ping @role(event) @timestamp(time) @expires(5s) end

rule "Any" when Base() then end
rule "Two at once" when accumulate(Derived(); $count : count(); $count >= 2) then end
rule "Ping" when Ping(strength > 1) then end
rule "Dates of every class"
when
    $first : AtInstant()
    AtZoned(this after[1s, 1s] $first)
    AtLocal(this after[2s, 2s] $first)
then
end
"#;

const DATA: &str = r#"{"streams": [
  {"name": "Derived", "type": "p.Derived", "rate": 1},
  {"name": "Ping", "rate": 1, "fields": {"time": "long", "strength": "int"}},
  {"name": "AtInstant", "rate": 1, "expires": "1m", "fields": {"time": "java.time.Instant"}},
  {"name": "AtZoned", "rate": 1, "expires": "1m", "fields": {"time": "java.time.ZonedDateTime"}},
  {"name": "AtLocal", "rate": 1, "expires": "1m", "fields": {"time": "java.time.LocalDateTime"}}
]}"#;

const EVENTS: &str = r#"{"@stream": "Derived", "time": 1000}
{"@stream": "Derived", "time": 20000}
{"@stream": "Derived", "time": 21000}
{"@stream": "Ping", "time": 22000, "strength": 2}
{"@stream": "AtInstant", "time": "1970-01-01T00:00:30Z"}
{"@stream": "AtZoned", "time": "1970-01-01T02:00:31+02:00"}
{"@stream": "AtLocal", "time": "1970-01-01T00:00:32"}
"#;

#[test]
fn a_session_has_the_whole_rule_bases_types() {
    let project = Project::of(&[
        ("rules.drl", RULES),
        ("data.json", DATA),
        ("cluster.json", r#"{"machines": 3}"#),
        ("java/p/Base.java", BASE),
        ("java/p/Derived.java", "package p; public class Derived extends Base {}"),
        ("events.jsonl", EVENTS),
    ]);
    let bundle = project.bundle(&["--strategy", "round-robin"]);
    let detections = bundle.verify(&project.path("events.jsonl")).detections();
    let others = detections.iter().filter(|found| found.rule != "Any");
    let found: Vec<_> = others.map(|found| (&*found.rule, found.time, &*found.machine)).collect();
    assert_eq!(found, [("Two at once", 21_000, "m2"), ("Ping", 22_000, "m3"), ("Dates of every class", 32_000, "m1")]);
}
