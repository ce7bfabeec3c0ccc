//! Estimates for small projects, against figures worked out by hand.

use super::prices::{EVENT, FIELD, FLAT_FIELD, SECONDS, Steps};
use super::{FACT_MB, RULE_MB};
use crate::allocate::{Machine, Problem};
use crate::analyse::tests::{Analysed, sound};
use crate::project::stats::Stats;

const READINGS: &str = r#"{"streams": [{"name": "Reading", "rate": 1000,
    "fields": {"time": "long", "car": "String", "signal": "String", "value": "double"},
    "shares": {"signal": {"speed": 0.6, "rpm": 0.4}}}]}"#;

fn analysed(data: &str, rules: &str, cluster: &str) -> Analysed {
    sound(&[("data.json", data), ("rules.drl", rules), ("cluster.json", cluster)])
}

fn estimated(data: &str, rules: &str, cluster: &str, stats: &Stats) -> Problem {
    let (project, analysis) = analysed(data, rules, cluster);
    let mut problem = analysis.problem(&project.cluster.handlers, vec![Machine::plain("m1")]).unwrap();
    analysis.estimate(&project, stats, &mut problem);
    problem
}

fn readings(rules: &str) -> Problem {
    estimated(READINGS, rules, "{}", &Stats::default())
}

/// Summed over the rules, to a thousandth.
fn count(data: &str, rules: &str, kind: fn(Steps) -> f64) -> f64 {
    let (project, analysis) = analysed(data, rules, "{}");
    let all: f64 = analysis.steps(&project, &Stats::default()).into_iter().map(|(_, steps)| kind(steps)).sum();
    (all * 1000.0).round() / 1000.0
}

fn matches(data: &str, rules: &str) -> f64 {
    count(data, rules, |steps| steps.partial + steps.firings)
}

fn matches_of(conditions: &str) -> f64 {
    matches(READINGS, &format!("rule a when {conditions} then end"))
}

#[test]
fn latest_values_follow_the_formula() {
    let data = r#"{"Names": [{"I": "A"}, {"I": "B"}], "InputRates": [{"A": "8"}, {"B": "4"}]}"#;
    let rules = "Rule 1 when A > 1 && B < 2 then Go";
    let problem = estimated(data, rules, "{}", &Stats::default());
    // 8 × 0.3 + (8 + 4) × 0.3²
    assert_eq!(matches(data, rules), 3.48);
    assert!(problem.slices.iter().all(|slice| !slice.unbounded && slice.memory_mb == FACT_MB));
}

#[test]
fn shares_decide_how_many_events_pass() {
    assert_eq!(matches_of("Reading()"), 1000.0);
    assert_eq!(matches_of(r#"Reading(signal == "speed", $v : value)"#), 600.0);
    assert_eq!(matches_of(r#"Reading(signal != "speed", value > 3)"#), 120.0);
    assert_eq!(matches_of(r#"Reading(signal in ("speed", "rpm"))"#), 1000.0);
    assert_eq!(matches_of(r#"Reading(signal == "oil")"#), 0.0);
    assert_eq!(matches_of(r#"Reading(car == "c1")"#), 100.0);
}

#[test]
fn quantiles_and_distinct_counts_decide_how_many_events_pass() {
    let data =
        READINGS.replace("\"shares\"", r#""distinct": {"car": 50}, "quantiles": {"value": [0, 10, 100]}, "shares""#);
    let passing = |tests| matches(&data, &format!("rule a when Reading({tests}) then end"));
    let tests = ["value > 55", "value >= 5 && < 10", "value > 5, value < 4", "!(value < 1.0d)", "car == \"c1\""];
    assert_eq!(tests.map(passing), [250.0, 250.0, 0.0, 950.0, 20.0]);
}

#[test]
fn a_threshold_is_held_against_the_quantiles_of_its_own_signal() {
    let by_signal = r#""quantiles_by": {"signal": {"speed": {"value": [0, 100]}, "rpm": {"value": [1000, 5000]}}}"#;
    let data = READINGS.replace("\"shares\"", &format!("{by_signal}, \"shares\""));
    let rules = r#"rule a when Reading(signal == "speed", value > 90) then end
                   rule b when Reading(value > 2000, signal == "rpm") then end"#;
    assert_eq!(matches(&data, rules), 60.0 + 300.0);
    let problem = estimated(&data, rules, "{}", &Stats::default());
    let sent = |h: usize| problem.handlers[h].slices.iter().map(|slice| problem.slices[slice.0].rate).sum::<f64>();
    assert_eq!([sent(0).round(), sent(1).round()], [60.0, 300.0]);
}

#[test]
fn each_kind_of_step_is_counted() {
    let data = READINGS.replace("\"shares\"", r#""expires": "10s", "distinct": {"car": 50}, "shares""#);
    let of = |conditions: &str, kind| count(&data, &format!("rule a when {conditions} then end"), kind);
    assert_eq!(of(r#"Reading(signal == "rpm", value > 1) Reading(value > 1)"#, |steps| steps.tests), 400.0 + 1000.0);
    // Each of the two finds 10 s of the other's events, of which a fiftieth has its key.
    let join = "$a : Reading() Reading(car == $a.car, this after[0s, 1s] $a)";
    assert_eq!((of(join, |steps| steps.pairs), of(join, |steps| steps.firings)), (1000.0 + 2.0 * 200_000.0, 20_000.0));
    assert_eq!([join, "Reading() Reading()"].map(|conditions| of(conditions, |steps| steps.filed)), [2000.0, 0.0]);
    let sum = r#"accumulate(Reading(signal == "rpm", $v : value) over window:time(5s); $s : sum($v))"#;
    assert_eq!((of(sum, |steps| steps.timers), of(sum, |steps| steps.gathered)), (400.0, 400.0));
    assert_eq!(of(r#"$a : Reading(signal == "rpm") not Reading(this after[1s, 2s] $a)"#, |steps| steps.timers), 400.0);
}

#[test]
fn a_delivery_costs_more_for_other_fields_than_plain_ones_and_among_many_facts() {
    let nanos = |value: &str, expires: &str| {
        let data =
            READINGS.replace("double", value).replace("\"shares\"", &format!(r#""expires": "{expires}", "shares""#));
        (estimated(&data, "rule a when Reading() then end", "{}", &Stats::default()).delivery_seconds() * 1e9).round()
    };
    let [flat, other] = [FLAT_FIELD, FIELD].map(|field| (EVENT + 4.0 * field) * 1e9);
    let found =
        [nanos("double", "5s"), nanos("java.math.BigDecimal", "5s"), nanos("double", "50s"), nanos("double", "9h")];
    assert_eq!(found, [flat, other, 1.35 * flat, 1.35 * flat].map(f64::round));
}

#[test]
fn only_flat_json_on_a_topic_is_cheap_to_read() {
    let nanos = |value: &str, keys: &str| {
        let data = READINGS.replace("double", value).replace("\"shares\"", &format!(r#"{keys} "shares""#));
        (estimated(&data, "rule a when Reading() then end", "{}", &Stats::default()).io.read_seconds * 1e9).round()
    };
    let found = [
        nanos("double", r#""partitions": 8,"#),
        nanos("double", r#""topic": "readings","#),
        nanos("double", ""),
        nanos("java.math.BigDecimal", r#""partitions": 8,"#),
    ];
    assert_eq!(found, [1500.0, 1500.0, 3000.0, 3000.0]);
}

#[test]
fn a_timed_absence_holds_as_often_as_no_partner_comes_by_chance() {
    let data = READINGS.replace("\"shares\"", r#""distinct": {"car": 50}, "shares""#);
    let firings = |quantifier: &str, ms: u32| {
        let partner = format!("{quantifier} Reading(car == $a.car, this after[0ms, {ms}ms] $a)");
        count(&data, &format!(r#"rule a when $a : Reading(signal == "rpm") {partner} then end"#), |steps| steps.firings)
    };
    // A car has one reading in 50 ms, so none comes in 1/e of 400 cases.
    assert_eq!([firings("not", 50), firings("exists", 50), firings("not", 5000)], [147.152, 252.848, 40.0]);
}

#[test]
fn an_inserted_event_meets_only_the_partners_of_its_key() {
    let data = READINGS.replace("\"shares\"", r#""distinct": {"car": 50}, "shares""#);
    let rules = r#"declare Alarm @role(event) car : String end
        rule raise when Reading(signal == "rpm", $car : car) then insert(new Alarm($car)); end
        rule again when $a : Alarm() Alarm(car == $a.car, this after[1ms, 1s] $a) then end"#;
    assert_eq!(count(&data, rules, |steps| steps.firings), 400.0 + 400.0 * 400.0 / 50.0);
}

#[test]
fn a_join_costs_more_with_a_longer_window_unless_it_has_a_key() {
    let join = |key, window| matches_of(&format!("$a : Reading() Reading({key} this after[0s, {window}] $a)"));
    assert_eq!((join("", "1s"), join("", "10s")), (1000.0 + 1e6, 1000.0 + 1e7));
    assert_eq!((join("car == $a.car,", "1s"), join("car == $a.car,", "10s")), (2000.0, 2000.0));
}

#[test]
fn events_take_memory_for_their_lifetime_or_without_bound() {
    let windowed = readings("rule a when accumulate(Reading($v : value) over window:time(30s); $s : sum($v)) then end");
    assert_eq!((windowed.slices[0].memory_mb, windowed.slices[0].unbounded), (30_000.0 * FACT_MB, false));
    assert!(windowed.handlers[0].state_mb >= windowed.slices[0].memory_mb);
    assert!(readings("rule a when Reading() then end").slices[0].unbounded);
    assert!(!readings("rule a when $r : Reading() then delete($r); end").slices[0].unbounded);
}

#[test]
fn inserted_facts_make_work_for_the_rules_that_read_them() {
    let rules = r#"declare Alarm @role(event) end
                   rule read when Alarm() then end
                   rule raise when Reading(signal == "rpm") then insert(new Alarm()); end"#;
    assert_eq!((matches(READINGS, rules), count(READINGS, rules, |steps| steps.inserts)), (400.0 + 400.0, 400.0));
    assert!(readings(rules).handlers[0].unbounded);
}

#[test]
fn measurements_replace_configuration_which_replaces_estimates() {
    let rules = "rule a when Reading(value > 1) then end";
    let data = READINGS.replace("\"shares\"", r#""expires": "1s", "shares""#);
    let cluster = |keys: &str| format!(r#"{{"handlers": [{{"name": "h", "rules": ["a"], {keys}}}]}}"#);
    let measured = |rule: &str| {
        let text = format!(r#"{{"seconds": 10, "streams": [{{"name": "Reading", "rate": 50}}], "rules": [{rule}]}}"#);
        Stats::read(text.as_bytes()).unwrap()
    };
    let with = |keys, stats: &Stats| estimated(&data, rules, &cluster(keys), stats);
    let frequency = r#""frequency": 20"#;
    let firings = |problem: Problem| {
        let tested = Steps { tests: problem.slices[0].rate, pairs: problem.slices[0].rate * 0.3, ..Steps::default() };
        ((problem.handlers[0].work - tested.work()) / SECONDS.firings).round()
    };
    assert_eq!(firings(with(frequency, &Stats::default())), 20.0);
    assert_eq!(firings(estimated(&data, rules, "{}", &measured(""))), 15.0);
    assert_eq!(firings(with(frequency, &measured(r#"{"name": "a", "activations": 70}"#))), 7.0);

    let timed = with(frequency, &measured(r#"{"name": "a", "activations": 80, "p95_us": 15625}"#));
    assert_eq!((timed.handlers[0].activity, timed.slices[0].rate), (Some(0.125), 50.0));
    let configured = &with(r#""cpu": 0.5, "memory_mb": 900"#, &measured("")).handlers[0];
    assert_eq!((configured.work, configured.memory_mb), (0.5, 900.0));
    assert!(configured.state_mb >= 900.0 - RULE_MB);

    let profile = r#"{"seconds": 10, "delivery_us": 2, "rules": [{"name": "a", "activations": 1, "cpu": 0.25}],
        "handlers": [{"name": "h", "facts": 1e6}]}"#;
    let profiled = with(r#""cpu": 0.5"#, &Stats::read(profile.as_bytes()).unwrap());
    assert_eq!((profiled.handlers[0].work, profiled.delivery_seconds()), (0.25, 2e-6));
    assert_eq!((profiled.handlers[0].memory_mb / FACT_MB / 1e6).floor(), 1.0);
}

#[test]
fn a_plan_from_a_run_starts_from_the_loads_that_it_measured() {
    let rules = "rule a when Reading(value > 1) then end rule b when Reading(value > 2) then end\n\
        rule c when Reading(value > 3) then end";
    let machine = |name, cpu, rules: &[&str]| {
        let rules: Vec<_> = rules.iter().map(|name| serde_json::json!({"name": name, "activations": 0})).collect();
        serde_json::json!({"name": name, "events": 500, "cpu_seconds": cpu, "rules": rules})
    };
    let run = serde_json::json!({"seconds": 10, "streams": [{"name": "Reading", "rate": 50}],
        "machines": [machine("slow", 6.0, &["a", "b"]), machine("m2", 0.5, &["c"])],
        "readers": [{"events": 500, "cpu_seconds": 0.01}], "sink_cpu_seconds": 0.2});
    let cluster = r#"{"machines": [{"name": "slow", "speed": 0.5}, {}]}"#;
    let problem = estimated(READINGS, rules, cluster, &Stats::read(run.to_string().as_bytes()).unwrap());
    let load = |handlers: &[crate::allocate::Handler]| {
        (1e6 * (50.0 * problem.delivery_seconds() + handlers.iter().map(|own| own.work).sum::<f64>())).round()
    };
    assert_eq!([load(&problem.handlers[..2]), load(&problem.handlers[2..])], [300_000.0, 50_000.0]);
    assert_eq!((problem.io.read_seconds, problem.io.sink, problem.io.rate()), (2e-5, 0.02, 50.0));
}
