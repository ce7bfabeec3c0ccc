//! The planning flags, `compare` and `size`.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Output, Project, list, read_json};

/// The paper's worked example.
fn project(cluster: Value) -> Project {
    let data = r#"{"Names": [{"I": "s1"}, {"I": "s2"}], "InputRates": [{"s1": "1"}, {"s2": "10"}]}"#;
    let rules = "Rule 1 when s1 > 0 && s2 > 0 then a\nRule 2 when s1 > 0 then b\nRule 3 when s2 > 0 then c\n";
    Project::of(&[("data.json", data), ("rules.drl", rules), ("cluster.json", &cluster.to_string())])
}

impl Project {
    /// Runs a command with its flags inside the project.
    fn call(&self, line: &str) -> Output {
        let words: Vec<&str> = line.split_whitespace().collect();
        self.run_inside(&[&[words[0], "."], &words[1..]].concat())
    }

    fn json(&self, line: &str) -> Value {
        self.call(&format!("{line} --json")).succeeds().json()
    }

    #[track_caller]
    fn fails(&self, line: &str, code: i32, message: &str) {
        assert_eq!(self.call(line).exits(code).says(message).stdout, "");
    }
}

fn machine_of<'p>(plan: &'p Value, rule: &str) -> &'p Value {
    list(&plan["machines"]).iter().find(|machine| list(&machine["rules"]).contains(&json!(rule))).unwrap()
}

/// A handler for each rule, named `h1` to `h3`, with the given keys.
fn handlers(keys: [Value; 3]) -> Value {
    let handler = |(mut keys, n): (Value, u32)| {
        (keys["name"], keys["rules"]) = (json!(format!("h{n}")), json!([format!("Rule {n}")]));
        keys
    };
    keys.into_iter().zip(1..).map(handler).collect()
}

#[test]
fn the_defaults_are_search_engine_peak_and_normal() {
    let plan = project(json!({"machines": 2})).json("plan");
    let method = ["strategy", "model", "objective", "effort"].map(|key| plan[key].as_str().unwrap());
    assert_eq!(method, ["search", "engine", "peak", "normal"]);
    assert!(
        plan["figures"]["peak"].as_f64().unwrap() < 1e-3 && plan["machines"][0]["memory_mb"].as_f64().unwrap() > 0.0
    );
}

#[test]
fn the_objective_decides_the_plan_and_its_bound() {
    let project = project(json!({"machines": 2}));
    let total = &project.json("plan --model paper --objective total")["figures"];
    assert_eq!(
        [&total["total"], &total["bound"], &total["gap"], &total["optimal"]],
        [&json!(34.0), &json!(34.0), &json!(0.0), &json!(true)]
    );
    assert_eq!(project.json("plan --model paper --objective peak --effort quick")["figures"]["peak"], 22.0);

    assert_eq!(project.call("plan --model paper --objective total").says("The total is proven optimal.").stderr, "");
    project.call("plan --model paper --strategy round-robin").says("No plan has a peak below 22: a gap of 33.3%.");
}

#[test]
fn search_keeps_the_limits_and_other_strategies_are_warned() {
    let limits = handlers([json!({"on": "m2"}), json!({}), json!({"apart_from": ["h1"]})]);
    let project = project(json!({"machines": 2, "handlers": limits}));
    let plan = project.json("plan --objective total");
    assert_eq!([&machine_of(&plan, "Rule 1")["name"], &machine_of(&plan, "Rule 3")["name"]], ["m2", "m1"]);
    assert_eq!(plan["limits_broken"], json!([]));
    assert_eq!(list(&project.json("plan --strategy round-robin")["limits_broken"]).len(), 2);
    for line in ["plan --strategy round-robin --out stored", "bundle --plan stored --out bundle"] {
        project.call(line).succeeds().says("warning[limit-broken]: handler \"h1\" is not `on` m2");
    }
}

#[test]
fn when_nothing_fits_the_handler_is_named() {
    let limits = handlers([json!({}), json!({"memory_mb": 900}), json!({})]);
    let project = project(json!({"machines": [{"name": "small", "memory_mb": 512}], "handlers": limits}));
    project.fails(
        "plan",
        1,
        "handler \"h2\" needs 900 MB of memory, but small, the largest machine it may use, has 512 MB",
    );
    let comparison = project.json("compare");
    assert!(comparison["strategies"][8]["error"].as_str().unwrap().contains("\"h2\""));
    assert_eq!(list(&comparison["strategies"][0]["limits_broken"]).len(), 1);
    project.call("size").says("Nothing fits: handler \"h2\"");
}

#[test]
fn compare_shows_all_nine_strategies() {
    let project = project(json!({"machines": 2}));
    let comparison = project.json("compare --model paper --objective total");
    let rows = list(&comparison["strategies"]);
    let names = "round-robin greedy shared-streams stream-index even-handlers even-rules resources statistics search";
    assert_eq!(rows.iter().map(|row| row["strategy"].as_str().unwrap()).collect::<Vec<_>>().join(" "), names);
    assert!(rows.iter().all(|row| row["figures"]["eq1"].as_f64().unwrap() >= 34.0 && row["seconds"].is_number()));
    assert_eq!(rows[8]["figures"]["eq1"], 34.0);
    let text = project.call("compare").stdout;
    assert!(
        text.starts_with("strategy") && names.split(' ').all(|name| text.contains(&format!("\n{name} "))),
        "{text}"
    );
}

#[test]
fn size_says_how_many_machines_it_takes_and_what_stops_more() {
    project(json!({"machines": 5})).call("size").says("One machine is enough");

    let cpu =
        |shares: [f64; 3]| project(json!({"machines": 1, "handlers": handlers(shares.map(|cpu| json!({"cpu": cpu})))}));
    let project = cpu([0.5, 0.3, 0.3]);
    let report = project.json("size");
    assert_eq!((&report["fewest"], list(&report["rows"]).len()), (&json!(2), 3));
    assert!(report["limit"].as_str().unwrap().starts_with("More machines than 3 cannot help: handler \"h1\""));
    assert_eq!(project.json("size --target 55%")["fewest"], 3);
    assert_eq!(project.json("size --up-to 1")["fewest"], Value::Null);
    project.call("plan").says("would not keep up");
    cpu([0.1, 0.9, 0.1]).call("size").says("No number of machines keeps the busiest core within 70%");
    project.fails("size --target 70", 2, "such as 70% or 0.7");
}

#[test]
fn events_that_never_expire_are_called_unbounded() {
    let project = project(json!({"machines": 1}));
    project.write("data.json", r#"{"streams": [{"name": "Tick", "rate": 5, "fields": {"time": "long"}}]}"#);
    project.write("rules.drl", "rule a when Tick() then end");
    assert_eq!(project.json("plan")["machines"][0]["unbounded"], true);
    assert!(["plan", "compare", "size"].iter().all(|command| project.call(command).stdout.contains("unbounded")));
}

#[test]
fn measured_statistics_replace_the_estimates() {
    let project = project(json!({"machines": 2}));
    let streams = json!([{"name": "s1", "rate": 2.0}, {"name": "s2", "rate": null}, {"name": "gone", "rate": 1.0}]);
    let rules = json!([{"name": "Rule 2", "activations": 5_000_000}]);
    project.write(
        "stats.json",
        json!({"format": 1, "failure": null, "seconds": 10, "streams": streams, "rules": rules}).to_string(),
    );
    let plan = project.json("plan --stats stats.json");
    assert_eq!(project.json("plan"), plan, "a project's own stats.json needs no flag");
    assert_eq!(plan["streams"], json!([{"name": "s1", "rate": 2.0}, {"name": "s2", "rate": 10.0}]));
    assert_eq!(machine_of(&plan, "Rule 2")["rules"], json!(["Rule 2"]));
    assert!(plan["figures"]["peak"].as_f64().unwrap() > 0.5);
    project.call("plan --stats .").says("the project does not have: `gone`");

    // A bundle carries the statistics that it was planned from, wherever they were.
    let elsewhere = tempfile::tempdir().unwrap();
    let [stats, bundle] = ["run.json", "bundle"].map(|name| elsewhere.path().join(name).display().to_string());
    fs::rename(project.path("stats.json"), &stats).unwrap();
    assert_ne!(project.json("plan"), plan);
    project.write("measured", plan.to_string());
    let bundled = |flags: &str| {
        let messages = project.call(&format!("bundle --plan measured --out bundle {flags}")).succeeds().stderr;
        let kept = read_json(project.path("bundle/plan.json"));
        (kept["machines"] == plan["machines"], messages.contains("made for 2 events a second of `s1`"))
    };
    assert_eq!([bundled(&format!("--stats {stats}")), bundled("")], [(true, false), (false, true)]);
    project.call(&format!("bundle --stats {stats} --out {bundle}")).succeeds();
    fs::copy(format!("{bundle}/project/stats.json"), project.path("stats.json")).unwrap();
    assert_eq!(project.json("plan"), plan);

    project.fails("plan --stats data.json", 1, "this is not a stats.json: it has no `seconds`");
    project.write("stats.json", r#"{"format": 2}"#);
    project.fails("plan --stats stats.json", 1, "has format 2");
    project.write("stats.json", r#"{"seconds": 0}"#);
    project.fails("plan --stats stats.json", 1, "covers no time");
    project.write("stats.json", r#"{"seconds": 1, "streams": [{"name": "s1", "rate": -1}]}"#);
    project.fails("plan --stats stats.json", 1, "`rate` is -1, but must be at least 0");
}

#[test]
fn replanning_lists_its_moves_and_keeps_the_sessions_ids() {
    let project = project(json!({"machines": ["new", "old"]}));
    let rules = json!(["Rule 1", "Rule 2", "Rule 3", "Rule 9"]);
    let sessions = json!([{"id": "s7", "core": 0, "rules": rules}]);
    project.write("earlier", json!({"machines": [{"name": "old", "rules": rules, "sessions": sessions}]}).to_string());

    let plan = project.json("plan --model paper --from earlier --max-moves 1");
    assert_eq!([&plan["before"]["peak"], &plan["figures"]["peak"]], [44.0, 22.0]);
    let [only] = list(&plan["moves"]) else { panic!("{plan}") };
    assert_eq!([&only["handler"], &only["from"]["machine"], &only["to"]["machine"]], ["Rule 1", "old", "new"]);
    assert_eq!([0, 1].map(|m| plan["machines"][m]["sessions"][0]["id"].clone()), ["s8", "s7"]);
    let output = project.call("plan --model paper --from earlier");
    output.says("Moves: 1. Peak 44 before and 22 after").says("old core 0  new core 0  0.0 MB  warmed up");
    assert_eq!(project.json("plan --from earlier --max-moves 0")["moves"], json!([]));
    assert_eq!(project.json("compare --from earlier")["strategies"][1]["moves"], 0);

    let plan = project.json("plan --machines 1 --from earlier --max-moves 0");
    assert_eq!(list(&plan["moves"]).iter().filter(|one| one["forced"] == true).count(), 3);
    project.fails("plan --max-moves 1", 2, "--from");
    project.fails("plan --from data.json", 1, "this is not a plan");
}

#[test]
fn a_new_tie_forces_a_move() {
    let project = project(json!({"machines": 2}));
    project.json("plan --model paper --out earlier");
    project.write("cluster.json", r#"{"machines": 2, "handlers": [{"name": "all", "rules": ["Rule *"]}]}"#);
    let plan = project.json("plan --from earlier --max-moves 0");
    let [only] = list(&plan["moves"]) else { panic!("{plan}") };
    assert_eq!([&only["rules"], &only["forced"]], [&json!(["Rule 1"]), &json!(true)]);
}

#[test]
fn before_and_after_are_priced_on_the_same_machines() {
    let project = project(json!({"machines": [{"speed": 0.5}, {"speed": 4}]}));
    project.json("plan --machines 2 --out earlier");
    let plan = project.json("plan --machines 2 --from earlier");
    assert_eq!((&plan["moves"], &plan["before"]["peak"]), (&json!([]), &plan["figures"]["peak"]));
}
