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

const RULES: &str = r#"package p
declare Box w : int h : int end
declare Lot @role(event) @timestamp(ts) ts : long bad : int size : int spare : int maker : String box : Box end
rule Wide when Lot(box!.w > 2) then end
rule Bad when Lot(bad > 2) then end
rule Big when Lot(size > 2, maker == null) then end
rule Late when $a : Tick() Tick(this after[2s,2s] $a) then end
rule North when Visit(lat > 60) then end
rule "Soon after" when $t : Tick() Visit(this after[1s,1s] $t) then end
rule Rang when $t : Tick() Ring(this after[0s,0s] $t) then end
rule Stocked when Tick(ts == 1742292002000L) Stock() then end
"#;

const HEAD: &str = "package p; import com.fasterxml.jackson.annotation.*; import java.time.*; import java.util.*;
    import org.kie.api.definition.type.*;";

const EVENT: &str = r#"@Role(Role.Type.EVENT) @Timestamp("ts") @Expires("1h")"#;

const TICK: &str = "public class Tick { private long ts;
    public long getTs() { return ts; } public void setTs(long seconds) { ts = seconds * 1000; } }";

const VISIT: &str = r#"public class Visit { private long ts; private double lat;
    public long getTs() { return ts; } public double getLat() { return lat; } public void setLat(double v) { lat = v; }
    @JsonProperty("where") void unpack(double[] point) { lat = point[0]; }
    @JsonProperty("when") void parse(String text) { ts = Instant.parse(text.replace('@', 'T') + "Z").toEpochMilli(); } }"#;

const SIGNAL: &str = r#"@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Ring.class, name = "ring")) public interface Signal {}"#;

const RING: &str = r#"public class Ring implements Signal { private Date ts;
    @JsonFormat(pattern = "HH'h'mm ss dd.MM.yy", timezone = "GMT+1") public Date getTs() { return ts; } }"#;

const STOCK: &str = r#"public class Stock { private String sku;
    public String getSku() { return sku; } @JsonProperty("code") public void setSku(String v) { sku = v.toUpperCase(); } }"#;

/// All times are 2025-03-18T10:00:00Z, or seconds after it.
#[test]
fn a_class_decides_its_time_and_its_key_and_the_whole_project_what_may_be_missing() {
    let source =
        |name: &str, event: &str, code: &str| (format!("java/p/{name}.java"), format!("{HEAD} {event} {code}"));
    let classes = [
        source("Tick", EVENT, TICK),
        source("Visit", EVENT, VISIT),
        source("Signal", "", SIGNAL),
        source("Ring", EVENT, RING),
        source("Stock", "", STOCK),
    ];
    let data = r#"{"streams": [{"name": "Lot", "rate": 500000}, {"name": "Tick"}, {"name": "Visit"},
        {"name": "Signal"}, {"name": "Stock", "kind": "reference", "key": "sku"}]}"#;
    let lots = r#"{"ts": 1742292000000, "bad": 3, "size": 3}
        {"ts": 1742292000001, "bad": 3}
        {"ts": 1742292000002, "bad": 3.7, "size": 1}
        {"ts": 1742292000003, "bad": 4, "Bad": 0, "SIZE": 1, "spare": null, "box": {"w": 3}}
        {"ts": 1742292000003, "bad": 4, "size": 1, "box": {"h": 3}}
        {"ts": 1742292000004, "Bad": 4, "BAD": 0, "size": 1}"#;
    let stocks = "{\"code\": \"a\"}\n{\"code\": \"A\"}\n{\"code\": \"b\"}\n{\"code\": \"B\", \"@delete\": true}\n\
                  {\"code\": \"C\"}\n{\"code\": \"c\", \"@delete\": true}";
    let mut files = vec![
        ("rules.drl", RULES),
        ("data.json", data),
        ("events/Lot.jsonl", lots),
        ("events/Tick.csv", "ts\n1742292000\n1742292002"),
        ("events/Visit.jsonl", r#"{"when": "2025-03-18@10:00:01", "where": [61, 5]}"#),
        ("events/Signal.csv", "Kind,ts\nring,11h00 02 18.03.25"),
        ("events/Stock.jsonl", stocks),
    ];
    files.extend(classes.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    let case = Case::of(&files).built(&["--machines", "3"]);
    let mut run = case.run("verify", &[]).succeeds();
    let expected = [
        ("Bad", 2),
        ("Big", 1),
        ("Wide", 1),
        ("Late", 1),
        ("North", 1),
        ("Soon after", 1),
        ("Rang", 1),
        ("Stocked", 1),
    ];
    case.detects("verify/local", &expected);
    for said in [
        "(0 late, 4 rejected)",
        "the int `size` is missing",
        "`bad` is 3.7, which is no int",
        "the int `box.w` is missing",
        "warning[unfilled-field]: rules read `maker` of Lot, which no record fills",
    ] {
        run = run.says(said);
    }
    let rejected = std::fs::read_to_string(case.results("verify/local").folder.join("rejected.jsonl")).unwrap();
    assert!(rejected.contains(r#"the keys \"Bad\" and \"BAD\" could both be `bad`"#), "{rejected}");
}
