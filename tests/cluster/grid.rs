//! The project of the tests of recovery, and how its detections are held against those of one engine.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{Bundle, Detection, Output, Project, run};
use crate::feeder::START;
use crate::servers::OPEN_BROKER;

/// Every way to come by a state: "Reminder" is replayed, "First" has no bounded history, and "In mode" needs standing facts.
pub const RULES: &str = r#"package grid;

declare East @role(event) @timestamp(ts) @expires(2s) ts : long v : int end
declare West @role(event) @timestamp(ts) @expires(2s) ts : long v : int end
declare Pulse @role(event) @timestamp(ts) @expires(2s) ts : long v : int end
declare Mode ts : long v : int end
declare Limit most : int end
declare Seen v : int end

rule "East swings" when $a : East(v > 900) East(this after[1ms,1500ms] $a, v < 8) then end
rule "West swings" when $a : West(v > 900) West(this after[1ms,1500ms] $a, v < 8) then end
rule "Unanswered" when $p : Pulse(v > 980) not Pulse(this after[1ms,1500ms] $p, v == $p.v - 900) then end
rule "Reminder" timer(int: 700ms) when Pulse(v < 20) then end
rule "In mode" when Limit($most : most) Mode(v > 300) Pulse(v > $most + 80) then end
rule "First" when Mode($v : v) not Seen(v == $v % 50) then insert(new Seen($v % 50)); end
rule "Retired" when West(v > 950) then end
"#;

/// As [`AT_FIRST`] has them.
const DATA: &str = r#"{"streams": [{"name": "East", "rate": 5}, {"name": "West", "rate": 5}, {"name": "Pulse", "rate": 100},
  {"name": "Mode", "kind": "latest", "time": "ts", "rate": 1}, {"name": "Limit", "kind": "reference", "rate": 0}]}"#;

const CLUSTER: &str = r#"{"machines": 2}"#;

/// Milliseconds between the events of `East`, `West`, `Pulse` and `Mode`.
pub const AT_FIRST: [i64; 4] = [200, 200, 10, 1000];

/// Rule, time and facts, without the files or partitions that they came from.
pub type Found = Vec<(String, i64, String)>;

pub fn project() -> Project {
    Project::of(&[("rules.drl", RULES), ("data.json", DATA), ("cluster.json", CLUSTER)])
}

fn found(detection: Detection) -> (String, i64, String) {
    (detection.rule, detection.time, detection.facts.iter().map(|fact| fact["fields"].to_string()).collect())
}

/// One of each id. A repeat must be the same.
pub fn distinct(detections: Vec<Detection>) -> Found {
    let mut by_id = BTreeMap::new();
    for detection in detections {
        let (id, content) = (detection.id.clone(), found(detection));
        assert_eq!(*by_id.entry(id).or_insert_with(|| content.clone()), content);
    }
    by_id.into_values().collect()
}

pub fn one_engine(bundle: &Bundle, folder: &Path) -> Found {
    bundle.run("single", &folder.join("events"), &["--start", &START.to_string()]).succeeds();
    bundle.results("single").detections().into_iter().map(found).collect()
}

pub fn assert_same(mut reported: Found, mut expected: Found) {
    reported.sort();
    expected.sort();
    let only = |one: &Found, other: &Found| {
        one.iter().filter(|each| other.binary_search(each).is_err()).take(5).cloned().collect::<Vec<_>>()
    };
    assert!(
        reported == expected,
        "{} for {}; lost {:?}; made up {:?}",
        reported.len(),
        expected.len(),
        only(&expected, &reported),
        only(&reported, &expected)
    );
}

pub fn script(bundle: &Bundle, folder: &Path, arguments: &[&str]) -> Output {
    run(bundle.script().args(arguments).arg("--settings").arg(folder.join("settings.properties")))
}

/// The time before which the sink has stored all detections of the newest plan.
pub fn settled(folder: &Path) -> Option<i64> {
    let plan = fs::read_dir(folder.join("state")).ok()?.map(|entry| entry.unwrap().path()).max()?;
    let stored: Value = serde_json::from_slice(&fs::read(plan.join("stored.json")).ok()?).ok()?;
    ["m1", "m2"].map(|bolt| stored["bolts"][bolt]["settled"].as_i64()).into_iter().min()?
}

/// With `more` lines for the engine.
pub fn write_settings(folder: &Path, more: &str) {
    let settings = format!(
        "kafka.bootstrap.servers={OPEN_BROKER}\nfrom=earliest\nstart={START}\nout={0}/out\nstate={0}/state\nsnapshot-every=4s\nlateness=0s\n{more}",
        folder.display()
    );
    fs::write(folder.join("settings.properties"), settings).unwrap();
}
