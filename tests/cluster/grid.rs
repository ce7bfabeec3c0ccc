//! The project of the tests of recovery, and how its detections are held against those of one engine.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use crate::common::{Bundle, Detection, Output, Project, Results, planner, run};
use crate::deployed::Endpoint;
use crate::feeder::START;
use crate::namespace::inside;
use crate::servers::OPEN_BROKER;
use crate::topics::Topics;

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

const TOKEN: &str = "0123456789abcdef";

/// So that a test is soon over.
pub const BRISK: &str = "snapshot-every=4s\nlateness=0s\n";

pub const TO_A_TOPIC: &str = "detections=alarms\n";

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

/// The keys of the run's state, with the values of the acknowledgements. It is in the folder `state`, if there is one.
pub fn state() -> Vec<String> {
    static TOOL: LazyLock<Mutex<Topics>> = LazyLock::new(|| Mutex::new(Topics::create(&[])));
    let folder = inside().unwrap().join("state");
    if !folder.exists() {
        return TOOL.lock().unwrap().ask("state cep-state");
    }
    let key = |file: DirEntry| {
        let key = file.path().strip_prefix(&folder).ok()?.to_str()?.to_owned();
        Some(if key.ends_with("/stored.json") {
            format!("{key} {}", fs::read_to_string(file.path()).ok()?)
        } else {
            key
        })
    };
    WalkDir::new(&folder).into_iter().flatten().filter_map(key).collect()
}

/// The time before which the sink has stored all detections of the newest plan.
pub fn settled() -> Option<i64> {
    let stored = state().into_iter().filter_map(|line| {
        let (plan, value) = line.strip_prefix("plan-")?.split_once("/stored.json ")?;
        Some((plan.parse::<u32>().unwrap(), serde_json::from_str::<Value>(value).unwrap()))
    });
    let (_, stored) = stored.max_by_key(|(plan, _)| *plan)?;
    ["m1", "m2"].map(|bolt| stored["bolts"][bolt]["settled"].as_i64()).into_iter().min()?
}

/// All that the run has written, to its file or its topic.
pub fn reported(folder: &Path) -> Vec<Detection> {
    if !fs::read_to_string(folder.join("settings.properties")).unwrap().contains(TO_A_TOPIC) {
        return Results { folder: folder.join("out") }.detections();
    }
    let mut topics = Topics::create(&[]);
    let lines = ["dump alarms 0", "dump alarms 1"].map(|command| topics.ask(command));
    lines.iter().flatten().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// With `more` lines for the engine. Its events are old, so it says where they start.
pub fn write_settings(folder: &Path, more: &str) {
    if more.contains(TO_A_TOPIC) {
        Topics::create(&[("alarms", 2)]).ask("flush");
    }
    let settings = format!(
        "kafka.bootstrap.servers={OPEN_BROKER}\nfrom=earliest\nstart={START}\nout={}/out\nstatus.token={TOKEN}\n{more}",
        folder.display()
    );
    fs::write(folder.join("settings.properties"), settings).unwrap();
}

pub fn endpoint() -> Endpoint {
    Endpoint { address: "127.0.0.1:7780".to_owned(), token: TOKEN.to_owned() }
}

/// Writes the bundle `changed`, in which one rule has taken another's place, no handler moves, and the plan places
/// the readers, of which the settings then ask for two.
pub fn changed_bundle(folder: &Path, target: &str) -> Bundle {
    let retired = r#"rule "Retired" when West(v > 950) then end"#;
    let added = r#"rule "Added" when $a : West(v > 950) West(this after[1ms,1500ms] $a, v < 20) then end"#;
    fs::write(folder.join("project/rules.drl"), RULES.replace(retired, added)).unwrap();
    fs::write(folder.join("project/data.json"), DATA.replace(r#""rate": 100"#, r#""rate": 100, "partitions": 8"#))
        .unwrap();
    let settings = folder.join("settings.properties");
    fs::write(&settings, fs::read_to_string(&settings).unwrap() + "readers=2\n").unwrap();
    let arguments = ["bundle", "project", "--from", "bundle/plan.json", "--max-moves", "0", "--out", "changed"];
    run(planner().current_dir(folder).args(arguments).args(["--target", target])).succeeds();
    Bundle::at(folder.join("changed"))
}

/// The stamp from which the new plan reports, as a handover has printed it.
pub fn handed_over(output: Output) -> i64 {
    let output = output.succeeds().says("keeps its state").says("warms up by replaying");
    println!("{}", output.stdout);
    output.stdout.split("handed over at ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

/// What one engine detects with the first bundle's rules before the stamp, and with the second's from it on.
pub fn across(folder: &Path, [first, second]: [&Bundle; 2], stamp: i64) -> Found {
    let mut expected: Found = one_engine(first, folder).into_iter().filter(|each| each.1 < stamp).collect();
    expected.extend(one_engine(second, folder).into_iter().filter(|each| each.1 >= stamp));
    expected
}
