//! A run with state loses no detection: when its workers are killed, when it is rebalanced, and when its rules change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::common::{Bundle, Detection, Output, Project, Results, planner, run};
use crate::deployed::Endpoint;
use crate::feeder::{Feeder, START};
use crate::namespace::isolated;
use crate::servers::{NIMBUS, OPEN_BROKER, QUICK_START, Servers, wait_for};

/// Every way to come by a state: "Reminder" is replayed, "First" has no bounded history, and "In mode" needs standing facts.
const RULES: &str = r#"package grid;

declare East @role(event) @timestamp(ts) @expires(2s) ts : long v : int end
declare West @role(event) @timestamp(ts) @expires(2s) ts : long v : int end
declare Pulse @role(event) @timestamp(ts) @expires(2s) ts : long v : int end
declare Mode ts : long v : int end
declare Limit most : int end
declare Seen v : int end

// So that the load is the rules', and not the waiting's.
function int costly(int v) {
  double sum = v;
  for (int i = 0; i < 30000; i++) { sum = Math.sqrt(sum + i); }
  return sum > 0 ? v : 0;
}

rule "East swings" when $a : East(costly(v) > 900) East(this after[1ms,1500ms] $a, v < 8) then end
rule "West swings" when $a : West(costly(v) > 900) West(this after[1ms,1500ms] $a, v < 8) then end
rule "Unanswered" when $p : Pulse(v > 980) not Pulse(this after[1ms,1500ms] $p, v == $p.v - 900) then end
rule "Reminder" timer(int: 300ms 700ms) when Pulse(v < 20) then end
rule "In mode" when Limit($most : most) Mode(v > 300) Pulse(v > $most + 80) then end
rule "First" when Mode($v : v) not Seen(v == $v % 50) then insert(new Seen($v % 50)); end
rule "Retired" when West(v > 950) then end
"#;

const RETIRED: &str = r#"rule "Retired" when West(v > 950) then end"#;
const ADDED: &str = r#"rule "Added" when $a : West(v > 950) West(this after[1ms,1500ms] $a, v < 20) then end"#;

/// As [`AT_FIRST`] has them.
const DATA: &str = r#"{"streams": [{"name": "East", "rate": 5}, {"name": "West", "rate": 5}, {"name": "Pulse", "rate": 100},
  {"name": "Mode", "kind": "latest", "time": "ts", "rate": 1}, {"name": "Limit", "kind": "reference", "rate": 0}]}"#;

const CLUSTER: &str = r#"{"machines": 2}"#;

/// Milliseconds between the events of `East`, `West`, `Pulse` and `Mode`.
const AT_FIRST: [i64; 4] = [200, 200, 10, 1000];
const SHIFTED: [i64; 4] = [4, 4, 100, 1000];

/// The components whose workers a kill takes.
const BOLT: &[&str] = &["m2"];
const READER: &[&str] = &["cep-sources"];
const SINK: &[&str] = &["cep-sink"];
const ALL: &[&str] = &["m1", "m2", "cep-sources", "cep-sink"];

/// Rule, time and facts, without the files or partitions that they came from.
type Found = Vec<(String, i64, String)>;

struct Scene {
    folder: PathBuf,
    bundle: Bundle,
    servers: Servers,
    feeder: Feeder,
    endpoint: Endpoint,
    /// By component.
    ports: BTreeMap<String, String>,
}

fn project() -> Project {
    Project::of(&[("rules.drl", RULES), ("data.json", DATA), ("cluster.json", CLUSTER)])
}

#[test]
fn a_run_survives_kills_is_rebalanced_and_changes_its_rules() {
    isolated(project, |folder| {
        let scene = Scene::start(folder, 2, "idle=never\n");
        // The reader and the sink share the worker of m1.
        for victims in [BOLT, READER, ALL] {
            scene.kill(victims);
        }
        let calm = scene.feeder.time();
        scene.one_round_of_balance_lowers_the_peak_and_the_next_moves_nothing();
        let (changed, stamp) = scene.the_rules_change();

        let bundle = Bundle::at(scene.bundle.folder.clone());
        let reported = scene.finish();
        let mut expected: Found = one_engine(&bundle, folder).into_iter().filter(|each| each.1 < stamp).collect();
        expected.extend(one_engine(&changed, folder).into_iter().filter(|each| each.1 >= stamp));
        for rule in ["East swings", "West swings", "Unanswered", "Reminder", "In mode", "First", "Retired", "Added"] {
            assert!(expected.iter().any(|each| each.0 == rule), "{rule} never fires");
        }
        let later: Vec<_> = reported.iter().filter(|each| each.time >= calm).cloned().collect();
        assert_eq!(distinct(later.clone()).len(), later.len(), "a handover has doubled detections");
        assert_same(distinct(reported), expected);
    });
}

/// `cargo test --test cluster -- --ignored --nocapture twenty_kills`; `SEED` draws other victims and times.
#[test]
#[ignore = "takes some minutes"]
fn twenty_kills_lose_no_detection() {
    isolated(project, |folder| {
        // Each part has a worker of its own, and an empty partition is moved on by the wall clock.
        let scene = Scene::start(folder, 3, "idle=3s\nstorm.topology.ras.one.component.per.worker=true\n");
        scene.feeder.set_gaps([10, 10, 10, 1000]);
        let mut seed: u64 = std::env::var("SEED").map_or(1, |text| text.parse().unwrap());
        let mut seconds: BTreeMap<&[&str], Vec<f64>> = BTreeMap::new();
        for round in 0..20 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            std::thread::sleep(Duration::from_millis((seed >> 33) % 5000));
            let victims = [BOLT, READER, SINK, ALL][round % 4];
            seconds.entry(victims).or_default().push(scene.kill(victims).as_secs_f64());
        }
        seconds.iter().for_each(|(victims, took)| println!("{victims:?}: caught up after {took:.0?} s"));
        std::thread::sleep(Duration::from_secs(30));
        for bolt in scene.endpoint.get("/v1/stats")["bolts"].as_array().unwrap() {
            let each = bolt["snapshot_seconds"].as_f64().unwrap() / bolt["snapshots"].as_f64().unwrap();
            println!(
                "{}: {} snapshots, {:.0} ms each, {} bytes",
                bolt["name"],
                bolt["snapshots"],
                each * 1e3,
                bolt["snapshot_bytes"]
            );
        }
        let bundle = Bundle::at(scene.bundle.folder.clone());
        let reported = scene.finish();
        let expected = one_engine(&bundle, folder);
        println!("{} detections, and {} repeats", expected.len(), reported.len() - distinct(reported.clone()).len());
        assert_same(distinct(reported), expected);
    });
}

fn found(detection: Detection) -> (String, i64, String) {
    (detection.rule, detection.time, detection.facts.iter().map(|fact| fact["fields"].to_string()).collect())
}

/// One of each id. A repeat must be the same.
fn distinct(detections: Vec<Detection>) -> Found {
    let mut by_id = BTreeMap::new();
    for detection in detections {
        let (id, content) = (detection.id.clone(), found(detection));
        assert_eq!(*by_id.entry(id).or_insert_with(|| content.clone()), content);
    }
    by_id.into_values().collect()
}

fn one_engine(bundle: &Bundle, folder: &Path) -> Found {
    bundle.run("single", &folder.join("events"), &["--start", &START.to_string()]).succeeds();
    bundle.results("single").detections().into_iter().map(found).collect()
}

fn assert_same(mut reported: Found, mut expected: Found) {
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

fn script(bundle: &Bundle, folder: &Path, arguments: &[&str]) -> Output {
    run(bundle.script().args(arguments).arg("--settings").arg(folder.join("settings.properties")))
}

impl Scene {
    fn start(folder: &Path, east_partitions: u32, more: &str) -> Self {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start(folder, &bundle.folder);
        [1, 2].into_iter().for_each(|number| servers.supervisor_with_slots(number, &bundle.folder, QUICK_START, 5));
        let feeder = Feeder::start(east_partitions, AT_FIRST);
        let settings = format!(
            "nimbus={NIMBUS}\nkafka.bootstrap.servers={OPEN_BROKER}\nfrom=earliest\nstart={START}\nout={0}/out\nstate={0}/state\nsnapshot-every=4s\n{more}",
            folder.display()
        );
        fs::write(folder.join("settings.properties"), settings).unwrap();
        Servers::wait_for_port(NIMBUS);
        [1, 2].into_iter().for_each(Servers::wait_for_supervisor);
        let deploy = script(&bundle, folder, &["deploy"]).succeeds();
        let placed = deploy.stdout.lines().filter_map(|line| line.strip_prefix("  "));
        let ports = placed
            .map(|line| (line.split(' ').next().unwrap().to_owned(), line.rsplit(':').next().unwrap().to_owned()))
            .collect();
        let scene = Self { folder: folder.to_owned(), endpoint: Endpoint::of(&deploy), bundle, servers, feeder, ports };
        scene.catches_up("the first start");
        wait_for("a snapshot of each bolt", || {
            ["m1", "m2"]
                .iter()
                .all(|bolt| {
                    fs::read_dir(folder.join("state/plan-1/snapshots").join(bolt))
                        .is_ok_and(|mut files| files.any(|file| file.unwrap().path().extension().is_some()))
                })
                .then_some(())
        });
        scene
    }

    /// The time before which the sink has stored all detections of the newest plan.
    fn settled(folder: &Path) -> Option<i64> {
        let plan = fs::read_dir(folder.join("state")).ok()?.map(|entry| entry.unwrap().path()).max()?;
        let stored: Value = serde_json::from_slice(&fs::read(plan.join("stored.json")).ok()?).ok()?;
        ["m1", "m2"].map(|bolt| stored["bolts"][bolt]["settled"].as_i64()).into_iter().min()?
    }

    /// Until the run is past this moment, and at most a few seconds behind the events.
    fn catches_up(&self, what: &str) {
        let now = self.feeder.time();
        wait_for(what, || {
            if let Some((_, status)) = self.endpoint.request("/v1/status", Some(&self.endpoint.token)) {
                assert!(status["state"] != "failed", "{}", status["problems"]);
            }
            Self::settled(&self.folder).filter(|&settled| settled > now.max(self.feeder.time() - 8000))
        });
    }

    /// Events flow all the time, so every kill falls inside windows. Gives how long it took to catch up.
    fn kill(&self, components: &[&str]) -> Duration {
        let workers = [1, 2].into_iter().flat_map(|supervisor| self.servers.workers(supervisor));
        let is_victim = |command: &str| {
            components.iter().any(|name| command.contains(&format!("-Dworker.port={}\0", self.ports[*name])))
        };
        let victims: Vec<String> = workers.filter(|(_, command)| is_victim(command)).map(|(id, _)| id).collect();
        assert!(!victims.is_empty());
        run(Command::new("kill").arg("-KILL").args(victims)).succeeds();
        let began = Instant::now();
        self.catches_up(&format!("recovery from a kill of {components:?}"));
        began.elapsed()
    }

    /// The busiest machine's CPU seconds for a second of events, over the next ten of those.
    fn peak(&self) -> f64 {
        self.catches_up("the run to be current");
        let first = wait_for("statistics", || {
            Some(self.endpoint.request("/v1/stats", Some(&self.endpoint.token))?.1)
                .filter(|stats| stats["seconds"].as_f64() > Some(2.0))
        });
        let grown = |stats: &Value, at: &str| {
            stats.pointer(at).unwrap().as_f64().unwrap() - first.pointer(at).unwrap().as_f64().unwrap()
        };
        let last = wait_for("ten seconds", || {
            Some(self.endpoint.get("/v1/stats")).filter(|stats| grown(stats, "/seconds") > 10.0)
        });
        grown(&last, "/machines/0/cpu_seconds").max(grown(&last, "/machines/1/cpu_seconds")) / grown(&last, "/seconds")
    }

    fn balance(&self) -> Output {
        let mut balance = planner();
        balance.envs(self.bundle.script().get_envs().filter_map(|(name, value)| Some((name, value?))));
        let link = format!("http://{}/#token={}", self.endpoint.address, self.endpoint.token);
        balance
            .current_dir(&self.folder)
            .args(["balance", "bundle", "--every", "5s", "--rounds", "1", "--status", &link]);
        let output = run(balance.args(["--settings", "settings.properties"])).succeeds();
        println!("{}", output.stdout);
        output
    }

    fn one_round_of_balance_lowers_the_peak_and_the_next_moves_nothing(&self) {
        self.feeder.set_gaps(SHIFTED);
        let before = self.peak();
        self.balance().says("Handed over.");
        let after = self.peak();
        println!("the busiest machine's load: {before:.3} after the shift, {after:.3} after a round of balance");
        assert!(after < before);
        self.balance().says("Nothing moves");
    }

    /// Gives the new bundle, and the stamp from which it reports.
    fn the_rules_change(&self) -> (Bundle, i64) {
        fs::write(self.folder.join("project/rules.drl"), RULES.replace(RETIRED, ADDED)).unwrap();
        let arguments = ["bundle", "project", "--from", "bundle/plan.json", "--max-moves", "0", "--out", "changed"];
        run(planner().current_dir(&self.folder).args(arguments)).succeeds();
        let changed = Bundle::at(self.folder.join("changed"));
        let handover = script(&changed, &self.folder, &["handover"])
            .succeeds()
            .says("keeps its state")
            .says("warms up by replaying");
        println!("{}", handover.stdout);
        let stamp =
            handover.stdout.split("handed over at ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        self.catches_up("the changed rules");
        (changed, stamp)
    }

    /// Ends the events, and gives all that the sink has written.
    fn finish(self) -> Vec<Detection> {
        let end = self.feeder.finish(&self.folder.join("events"));
        wait_for("the last detections", || Self::settled(&self.folder).filter(|&settled| settled >= end));
        assert_eq!(self.endpoint.get("/v1/stats")["late"], 0);
        script(&self.bundle, &self.folder, &["stop", "--wait", "0"]).succeeds();
        Results { folder: self.folder.join("out") }.detections()
    }
}
