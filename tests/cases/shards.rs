//! Rules as applications have them run as shards, and detect what arithmetic says.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::case::Case;
use crate::common::{list, read_json};

const TILLS: usize = 8;

/// So many records for each till, a tenth of a second apart, with the amounts 95, 2, 50, 40, 40, 95 and so on.
fn write(case: &Case, stream: &str, each: usize, fields: impl Fn(usize, usize) -> Value) {
    let record = |place: usize| {
        let (turn, till) = (place / TILLS, place % TILLS);
        let mut record = fields(till, [95, 2, 50, 40, 40][turn % 5]);
        record["ts"] = json!(1_700_000_000_000 + 100 * turn + till);
        format!("{record}\n")
    };
    case.project.write(&format!("events/{stream}.jsonl"), (0..each * TILLS).map(record).collect::<String>());
}

fn with(name: &str, stream: &str, each: usize) -> Case {
    let case = Case::named(name);
    write(&case, stream, each, |till, amount| json!({"till": format!("t{till}"), "amount": amount}));
    case
}

fn set(case: &Case, key: &str, value: Value) {
    let mut data = read_json(case.project.path("data.json"));
    data[key] = value;
    case.project.write("data.json", data.to_string());
}

/// Expects every rule to run as eight shards with these keys.
#[track_caller]
fn sharded(case: Case, keys: &Value) -> Case {
    let case = case.built(&["--machines", "8", "--effort", "quick"]);
    let plan = read_json(case.project.beside("bundle/plan.json"));
    let sessions: Vec<&Value> = list(&plan["machines"]).iter().flat_map(|machine| list(&machine["sessions"])).collect();
    let shards: Vec<_> =
        sessions.iter().map(|session| (&session["shard"]["count"], &session["shard"]["keys"])).collect();
    assert_eq!(shards, [(&json!(8), keys); 8]);
    case
}

fn handlers(case: &Case) -> Vec<Value> {
    list(&case.project.check()["handlers"]).to_vec()
}

#[test]
fn guarded_inserts_changes_and_counts_within_a_key() {
    for (name, expected) in [
        ("guarded-insert", ("Large, once for each till", TILLS)),
        ("handled-flag", ("Large", 2 * TILLS)),
        // The sixth sale of a till takes the count of all six above five.
        ("key-through-from", ("Count", 6 * TILLS)),
    ] {
        sharded(with(name, "Sale", 6), &json!({"Sale": "till"})).verifies(&[expected]);
    }
    let case = with("equality-no-shards", "Scan", 6);
    sharded(case, &json!({"Scan": "till"})).verifies(&[("Twice", 6 * 5 / 2 * TILLS)]);
}

#[test]
fn a_reference_fact_goes_to_the_shard_of_its_key() {
    for (name, expected) in [("modify-one-key", ("Busy", TILLS)), ("count-for-each-entity", ("Rush", 5 * TILLS))] {
        let case = with(name, "Sale", 30);
        let till = |till| format!("{}\n", json!({"id": format!("t{till}"), "state": "idle"}));
        case.project.write("events/Till.jsonl", (0..TILLS).map(till).collect::<String>());
        sharded(case, &json!({"Sale": "till", "Till": "id"})).verifies(&[expected]);
    }
}

#[test]
fn nine_ways_to_join_on_a_key() {
    let case = Case::named("key-shapes");
    let names = ["Plain", "Brackets", "Prefixed", "Computed", "Nested", "Uuid", "Getter", "Equals"];
    for name in names.into_iter().chain(["Held"]) {
        write(&case, name, 3, |till, amount| match name {
            "Computed" => json!({"line": format!("t{till};{amount}")}),
            "Nested" | "Held" => json!({"place": {"till": format!("t{till}")}}),
            "Uuid" => json!({"till": format!("00000000-0000-0000-0000-00000000000{till}")}),
            _ => json!({"till": format!("t{till}")}),
        });
    }
    case.project.write("events/Place.jsonl", "{\"till\": \"t1\"}\n");
    let keys = json!({
        "Plain": "till", "Brackets": "till", "Prefixed": "till", "Computed": "till", "Nested": "place.till", "Uuid": "till",
        "Getter": "till", "Equals": "till", "Held": "place.till", "Place": "till",
    });
    let found: Map<String, Value> =
        handlers(&case).iter().flat_map(|handler| handler["key"].as_object().unwrap().clone()).collect();
    assert_eq!(Value::Object(found), keys);
    // Nine handlers fill the machines without shards.
    let insisted = names.map(|name| json!({"name": name, "rules": [name], "shard_by": keys[name]}));
    case.project.write("cluster.json", json!({"machines": 2, "handlers": insisted}).to_string());
    assert_eq!(case.project.check()["diagnostics"], json!([]));
    // `Place` has no `equals`, so the one that a record holds is never the reference fact.
    case.built(&[]).verifies(&names.map(|name| (name, 3 * TILLS)));
}

const HOLD: &str = r#"package shop;
import org.kie.api.definition.type.*;
@Role(Role.Type.EVENT) @Timestamp("ts") @Expires("1m")
public record Hold(long ts, String till) {
    public static Builder builder() { return new Builder(); }
    public static class Builder {
        private long ts;
        private String till;
        public Builder ts(long ts) { this.ts = ts; return this; }
        public Builder till(String till) { this.till = till; return this; }
        public Hold build() { return new Hold(ts, till); }
    }
}"#;

#[test]
fn constructors_and_builders_carry_the_key() {
    let case = with("key-into-derived", "Scan", 6);
    let keys: Vec<Value> = handlers(&case).iter().map(|handler| handler["key"].clone()).collect();
    assert_eq!(keys, vec![json!({"Scan": "till"}); 3]);
    // These tests have no Lombok, so its builder gives way to a written one.
    case.project.write("java/shop/Hold.java", HOLD);
    let each = [
        ("From the fact", 2),
        ("After flag", 5),
        ("By builder", 1),
        ("After hold", 4),
        ("By overload", 1),
        ("After mark", 3),
    ];
    sharded(case, &json!({"Scan": "till"})).verifies(&each.map(|(rule, count)| (rule, count * TILLS)));
}

#[test]
fn a_rule_that_joins_nothing_needs_no_key() {
    let case = Case::named("stateless-needs-key");
    write(&case, "Weight", 6, |till, _| json!({"grams": till}));
    let case = sharded(case, &json!({}));
    // The sine is above a half at 1, 2 and 7.
    case.verifies(&[("Odd", 3 * 6)]);
    let machines: BTreeSet<_> = case.results("verify/local").detections().into_iter().map(|own| own.machine).collect();
    assert!(machines.len() > 4, "{machines:?}");
}

const COUNTERS: &str = "package cepplanner.app;
public final class Services implements cepplanner.runtime.ServiceProvider {
  private final java.util.Map<String, Integer> rows = new java.util.HashMap<>();
  @Override public Object global(String name) { return (shop.Counters) till -> rows.merge(till, 1, Integer::sum); }
}";

#[test]
fn an_external_store_may_be_insisted_on_or_kept_by_key() {
    let case = with("keyed-external-state", "Sale", 6);
    case.project.write("java/cepplanner/app/Services.java", COUNTERS);
    case.project.run("check", &[]).succeeds().says("warning[shard-by]").says("uses the external global `counters`");
    case.project.write("cluster.json", "{}");
    set(&case, "globals", json!({"counters": {"role": "external", "key": "till"}}));
    sharded(case, &json!({"Sale": "till"})).verifies(&[("Often", 6 * TILLS)]);
}

#[test]
fn pure_helpers_and_different_constants_tie_nothing() {
    let case = with("static-helper", "Sale", 6);
    let recoveries: Vec<Value> = handlers(&case).iter().map(|handler| handler["recovery"].clone()).collect();
    assert_eq!(recoveries, ["snapshot"; 3]);
    sharded(case, &json!({"Sale": "till"})).verifies(&[("Pad", 2 * TILLS), ("Trim", TILLS)]);

    let case = with("ties-despite-constants", "Sale", 6).built(&["--machines", "2", "--strategy", "round-robin"]);
    case.project.run("check", &["--why", "Large", "Small"]).succeeds().says("No tie joins these rules");
    case.verifies(&[("Large", 1), ("Small", 1)]);
}

#[test]
fn every_obstacle_is_listed_with_its_line_a_rewrite_and_the_gain() {
    let case = with("first-obstacle-only", "Sale", 6);
    case.project.write("cluster.json", r#"{"machines": 8}"#);
    let handler = &handlers(&case)[0];
    let lines: Vec<&Value> = list(&handler["obstacles"]).iter().map(|obstacle| &obstacle["line"]).collect();
    assert_eq!(lines, [5, 6]);
    assert_eq!(handler["gain"]["whole"].as_f64().map(|whole| whole / 8.0), handler["gain"]["sharded"].as_f64());
    (case.project.run("check", &[]).succeeds())
        .says("as 8 shards it would take")
        .says(r#""Last three" has a length window, which counts the events of all keys (rules.drl:5). Rewrite: "#)
        .says(r#""All tills" can fire without a fact of its own key"#);
    case.built(&[]).run("verify", &[]).succeeds();
}

#[test]
fn a_session_for_each_key_is_the_way_out_for_a_length_window() {
    let case = with("current-event-idiom", "Sale", 6);
    case.project.run("check", &[]).succeeds().says(r#"set `"session": "per_key"`"#);
    set(&case, "session", json!("per_key"));
    set(&case, "session_key", json!("till"));
    sharded(case, &json!({"Sale": "till"})).verifies(&[("Fifth sale of a till", TILLS)]);
}

const SILENCE: &str = r#"
rule "Silent" when $a : Pressure() not Pressure(this after[1ms,10s] $a) then end
"#;

#[test]
fn a_session_for_each_key_has_timers_and_goes_on_from_its_state() {
    let case = Case::named("session-per-key");
    set(&case, "session", json!("per_key"));
    let case = sharded(case, &json!({"Pressure": "pump"}));
    // The first pump falls from 9 to 4, which both of its earlier readings see.
    case.verifies(&[("Sudden drop", 2)]);

    case.project.write(
        "rules.drl",
        case.project.read("rules.drl")
            + SILENCE
            + "rule \"Last\" when Pressure(bar < 0) over window:length(1) then end",
    );
    let (case, reading) = (case.built(&["--machines", "2"]), |second: u64, pump: &str| {
        format!("{}\n", json!({"ts": 1_742_292_000_000 + 1000 * second, "pump": pump, "bar": 0}))
    });
    let state = case.project.beside("state");
    case.run("local", &["--state", state.to_str().unwrap()]).succeeds();
    let later = case.project.read("events/Pressure.jsonl") + &reading(6, "p1") + &reading(30, "p3");
    case.project.write("events/Pressure.jsonl", later);
    case.run("local", &["--state", state.to_str().unwrap()]).succeeds().says("2 events");
    let mut found: Vec<_> =
        case.results("local").detections().into_iter().map(|own| (own.time / 1000 % 100, own.rule)).collect();
    found.sort();
    let found: Vec<_> = found.iter().map(|(second, rule)| (*second, rule.as_str())).collect();
    assert_eq!(
        found,
        [
            (4, "Sudden drop"),
            (4, "Sudden drop"),
            (6, "Sudden drop"),
            (6, "Sudden drop"),
            (13, "Silent"),
            (16, "Silent")
        ]
    );
}

#[test]
fn the_expiry_of_another_keys_event_does_not_reorder_timers() {
    let rules = "declare Call @role(event) @timestamp(ts) @expires(1m) ts : long  k : int  id : int end
        declare Ping @role(event) @timestamp(ts) @expires(999ms) ts : long  k : int end  declare Taken k : int end
        rule first timer(int: 1s) when $c : Call() not Taken(k == $c.k) then insert(new Taken($c.getK())); end
        rule ping when $p : Ping() Taken(k == $p.k) then end";
    let call = |id| json!({"@stream": "Call", "ts": 1000, "k": 0, "id": id});
    let events = [call(1), json!({"@stream": "Ping", "ts": 1000, "k": 1}), call(2), json!({"@clock": 3000})];
    let case =
        Case::of(&[("rules.drl", rules), ("events/e.jsonl", &String::from_iter(events.map(|one| format!("{one}\n"))))]);
    sharded(case, &json!({"Call": "k", "Ping": "k"})).verifies(&[("first", 1)]);
}
