//! The first release's projects, plans and statistics open whole, and give the bundle that its state fits.

use serde_json::{Map, Value};

use crate::common::{list, named, read_json, released};

fn stored(path: &str) -> Value {
    read_json(released::path(path))
}

fn sessions(plan: &Value) -> Vec<(&Value, &Value)> {
    list(&plan["machines"]).iter().map(|machine| (&machine["name"], &machine["sessions"])).collect()
}

#[test]
fn a_released_plan_keeps_its_sessions_and_their_fingerprints() {
    for (name, target) in [("depots", "storm"), ("depots", "flink"), ("settings", "storm"), ("reminders", "storm")] {
        let project = released::project(name);
        let bundle = project.bundle(&["--plan", "plan.json", "--target", target]);
        let plan = read_json(bundle.folder.join("plan.json"));
        assert_eq!(sessions(&plan), sessions(&stored(&format!("{name}/plan.json"))), "{name}");

        let fingerprints: Map<String, Value> = (list(&bundle.manifest()["sessions"]).iter())
            .map(|session| (session["id"].as_str().unwrap().to_owned(), session["fingerprint"].clone()))
            .collect();
        let expected = stored(&format!("{name}/fingerprints.json"));
        assert_eq!(Value::from(fingerprints), expected, "stored state of `{name}` would be refused");
    }
}

#[test]
fn released_statistics_give_their_rates_to_a_plan() {
    let project = released::project("depots");
    for file in ["depots/stats.json", "depots/profile.json"] {
        let planned = project.run("plan", &["--json", "--stats", released::path(file).to_str().unwrap()]).succeeds();
        assert!(!planned.stderr.contains("unknown-key"), "{planned}");
        let (plan, stats) = (planned.json(), stored(file));
        for name in ["Reading", "Door", "Fuel", "Place"] {
            let rate = |of: &Value| named(&of["streams"], name)["rate"].as_f64().unwrap();
            assert!((rate(&plan) / rate(&stats) - 1.0).abs() < 1e-3, "{name} in {file}");
        }
    }
}
