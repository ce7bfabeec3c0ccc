//! A plan's life on a cluster: mistakes, a run as planned, a lost worker, a plan from its statistics, a live run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Bundle, Detection, Output, Project, Results, json_lines, planner, run};
use crate::deployed::{Endpoint, untimed};
use crate::namespace::isolated;
use crate::servers::{BROKER, NIMBUS, PASSWORD, QUICK_START, Servers, class_path, host, java, wait_for};
use crate::topics::Topics;
use crate::watched::the_page_shows_the_run;

const RULES: &str = r#"package grid;

declare East @role(event) @timestamp(ts) @expires(1s) ts : long v : int end
declare West @role(event) @timestamp(ts) @expires(1s) ts : long v : int end
declare Pulse @role(event) @timestamp(ts) @expires(5s) ts : long v : int end
declare Limit most : int end

rule "East swings" when $a : East() East(this after[1ms,900ms] $a, v - $a.v > 985) then end
rule "West swings" when $a : West() West(this after[1ms,900ms] $a, v - $a.v > 985) then end
rule "High pulse" when Limit($most : most) Pulse(v > $most) then end
rule "Silence" when $p : Pulse() not Pulse(this after[1ms,2s] $p) then end
"#;

/// The rates are the wrong way round, so the plan gives `Pulse` a machine and the two busy streams the other.
const DATA: &str = r#"{"streams": [
  {"name": "East", "rate": 1, "topic": "east"}, {"name": "West", "rate": 1, "topic": "west"},
  {"name": "Pulse", "rate": 1000}, {"name": "Limit", "kind": "reference", "rate": 0, "topic": "limits"}
]}"#;

const CLUSTER: &str = r#"{"machines": 2, "handlers": [{"name": "pulse", "rules": ["High pulse", "Silence"]}]}"#;

/// In November 2023: quiet partitions must follow the events' time, not the wall clock's.
const START: i64 = 1_700_000_000_000;
const SECONDS: i64 = 60;
const EVENTS: i64 = 1 + SECONDS + 2 * SECONDS * 250;
const REJECTED: usize = 3;

/// Rule, time and facts, without the files or partitions that they came from.
type Found = Vec<(String, i64, String)>;

struct Scene {
    folder: PathBuf,
    bundle: Bundle,
    servers: Servers,
    topics: Topics,
    /// All that the bundles' commands have printed.
    printed: String,
}

#[test]
#[ignore = "takes some minutes"]
fn a_bundle_is_deployed_watched_and_replaced_by_a_better_one() {
    let project = || Project::of(&[("rules.drl", RULES), ("data.json", DATA), ("cluster.json", CLUSTER)]);
    isolated(project, "storm", |folder| {
        let mut scene = Scene::start(folder);
        let expected = scene.feed();
        scene.mistakes_are_explained();
        let endpoint = scene.bolts_run_on_their_planned_hosts();
        scene.detections_equal_those_of_one_engine(&endpoint, &expected);
        scene.the_endpoint_needs_its_token(&endpoint);
        let last_pulse = [("ts", json!(START + 59_000)), ("v", json!(59))];
        the_page_shows_the_run(&endpoint, "Silence", "2023-11-14 22:14:21.000", &last_pulse);
        let better = scene.a_lost_worker_is_reported(&endpoint);
        scene.the_jar_runs_unpinned_with_storms_own_client(&better, &expected);
        let live = scene.by_default_a_run_reads_what_happens_from_now_on();
        scene.time_stands_while_the_broker_is_silent(&live);
        scene.no_secret_is_written(&endpoint);
    });
}

fn found(detections: Vec<Detection>) -> Found {
    let fields = |facts: Vec<Value>| facts.iter().map(|fact| fact["fields"].to_string()).collect();
    let mut found: Found = detections.into_iter().map(|each| (each.rule, each.time, fields(each.facts))).collect();
    found.sort();
    found
}

fn login(password: &str) -> String {
    format!("org.apache.kafka.common.security.plain.PlainLoginModule required username=\"cep\" password={password};")
}

fn busiest(stats: &Value, key: &str) -> f64 {
    let machines = stats["machines"].as_array().unwrap().iter();
    machines.map(|machine| machine[key].as_f64().unwrap()).fold(0.0, f64::max)
}

/// Waits until the sink and every bolt have reported all detections, and gives the statistics then.
fn finished(endpoint: &Endpoint, expected: &Found) -> Value {
    endpoint.wait_until("the detections", |status| {
        let of_bolts = status["machines"].as_array().unwrap().iter().filter_map(|each| each["detections"].as_u64());
        status["events"] == EVENTS && of_bolts.sum::<u64>() >= expected.len() as u64
    });
    endpoint.get("/v1/stats")
}

impl Scene {
    fn start(folder: &Path) -> Self {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start(folder, &bundle.folder);
        servers.supervisor(1, &bundle.folder, QUICK_START);
        let topics = Topics::create(&[("east", 3), ("west", 1), ("pulses", 1), ("limits", 1), ("alarms", 1)]);
        let settings = format!(
            "nimbus={NIMBUS}\nkafka.bootstrap.servers={BROKER}\nkafka.security.protocol=SASL_PLAINTEXT\n\
             kafka.sasl.mechanism=PLAIN\nkafka.sasl.jaas.config={}\ntopic.Pulse=pulses\nfrom=earliest\nidle=1s\nlateness=0s\nstate=none\nout={}\n",
            login(&format!("\"{PASSWORD}\"")),
            folder.join("first").display()
        );
        fs::write(folder.join("settings.properties"), settings).unwrap();
        Self { folder: folder.to_owned(), bundle, servers, topics, printed: String::new() }
    }

    fn run(&mut self, mut command: Command, arguments: &[&str], environment: &[(&str, &str)]) -> Output {
        command.args(arguments).arg("--settings").arg(self.folder.join("settings.properties"));
        let output = run(command.envs(environment.iter().copied()));
        self.printed += &(output.stdout.clone() + &output.stderr);
        output
    }

    fn script(&mut self, arguments: &[&str], environment: &[(&str, &str)]) -> Output {
        self.run(self.bundle.script(), arguments, environment)
    }

    /// Fills the topics, leaving `east-2` empty, and gives what one engine detects in the same records.
    fn feed(&mut self) -> Found {
        let mut files: BTreeMap<String, String> = BTreeMap::new();
        let mut send = |topics: &mut Topics, topic: &str, partition: i64, stream: &str, mut record: Value| {
            topics.send(topic, partition, &record);
            record["@stream"] = stream.into();
            *files.entry(format!("{topic}-{partition}.jsonl")).or_default() += &format!("{record}\n");
        };
        let topics = &mut self.topics;
        send(topics, "limits", 0, "Limit", json!({"most": 50}));
        for step in 0..SECONDS * 250 {
            let (ts, v) = (START + step * 4, step * step % 997);
            send(topics, "east", step / 7 % 2, "East", json!({"ts": ts, "v": v}));
            send(topics, "west", 0, "West", json!({"ts": ts, "v": 996 - v}));
            if step % 250 == 0 {
                send(topics, "pulses", 0, "Pulse", json!({"ts": ts, "v": step / 250}));
            }
            if step == 5000 {
                // Ahead of the wall clock; years ahead of the events but in the past; and no JSON.
                topics.send("west", 0, json!({"ts": 4_000_000_000_000_i64, "v": 1}));
                topics.send("east", 1, json!({"ts": START + 50_000_000_000, "v": 1}));
                topics.send("pulses", 0, "beep");
            }
        }
        topics.ask("flush");
        files.insert("end.jsonl".to_owned(), json!({"@clock": START + (SECONDS + 10) * 1000}).to_string());
        let events = self.folder.join("events");
        fs::create_dir(&events).unwrap();
        files.iter().for_each(|(name, text)| fs::write(events.join(name), text).unwrap());
        self.bundle.run("single", &events, &["--start", &START.to_string()]).succeeds();
        let expected = found(self.bundle.results("single").detections());
        let count = |rule: &str| expected.iter().filter(|each| each.0 == rule).count();
        assert!(count("East swings") > 20 && count("West swings") > 20, "{}", expected.len());
        assert_eq!((count("High pulse"), count("Silence")), (9, 1));
        expected
    }

    fn mistakes_are_explained(&mut self) {
        Servers::wait_for_port(NIMBUS);
        Servers::wait_for_supervisor(1);
        (self.script(&["deploy"], &[]).exits(1))
            .says("no supervisor offers `cep.m2`, the host tag of \"m2\"; there are supervisors on [127.0.0.11]")
            .says("add deploy/supervisors/m2.yaml");
        self.servers.supervisor(2, &self.bundle.folder, QUICK_START);
        (self.script(&["deploy", "--unpinned"], &[("CEP_TOPIC_EAST", "eats")]).exits(1))
            .says("Kafka has no topic \"eats\", for the stream \"East\"")
            .says("alarms, east, limits");
        assert!(!self.topics.ask("topics").contains(&"eats".to_owned()));
        // Kafka's own message for this line holds the password.
        let broken = login(&format!("x {PASSWORD}"));
        self.script(&["deploy", "--unpinned"], &[("CEP_KAFKA_SASL_JAAS_CONFIG", &broken)]).exits(1).says("'***'");
        Servers::wait_for_supervisor(2);
        (self.script(&["deploy"], &[("CEP_HEAP_M2", "9000")]).exits(1))
            .says("\"m2\" needs a free slot and 9016 MB; 127.0.0.12 has 3 slots and 4096 MB free");
    }

    fn bolts_run_on_their_planned_hosts(&mut self) -> Endpoint {
        let deploy = self.script(&["deploy"], &[("CEP_DETECTIONS", "alarms")]).succeeds();
        let endpoint = Endpoint::of(&deploy);
        endpoint.wait_until("the first run", |status| status["state"] == "running");
        let mut status = self.script(&["status"], &[]).succeeds().says("cep is ACTIVE");
        let needs: Value = serde_json::from_str(&self.bundle.read("app/src/main/resources/cep/deploy.json")).unwrap();
        for number in [1, 2] {
            status = status.says(&format!("  m{number} (\"m{number}\") on {}:", host(number)));
            let (_, command) = self.servers.worker(number);
            let heap = command.split('\0').find_map(|word| word.strip_prefix("-Xmx")?.strip_suffix('m')?.parse().ok());
            assert!(heap >= needs["machines"][usize::from(number) - 1]["heap_mb"].as_u64(), "{command}");
        }
        endpoint
    }

    fn detections_equal_those_of_one_engine(&mut self, endpoint: &Endpoint, expected: &Found) {
        let stats = finished(endpoint, expected);
        let published = wait_for("the topic of detections", || {
            Some(self.topics.ask("dump alarms")).filter(|lines| lines.len() >= expected.len())
        });
        let published = found(published.iter().map(|line| serde_json::from_str(line).unwrap()).collect());
        assert!(published == *expected, "{} detections, and {} of one engine", published.len(), expected.len());
        assert_eq!((&stats["late"], &stats["rejected"]), (&json!(0), &json!(REJECTED)));
        assert_eq!(stats["streams"][0]["rate"].as_f64().unwrap().round(), 250.0);
        assert_eq!(busiest(&stats, "events"), (2 * SECONDS * 250) as f64, "the plan is not as bad as intended");

        let files = Results { folder: self.folder.join("first") };
        let rejected = wait_for("rejected.jsonl", || Some(files.rejected()).filter(|lines| lines.len() == REJECTED));
        let reason =
            |source: &str| rejected.iter().find(|line| line["source"] == source).unwrap()["reason"].to_string();
        assert!(reason("west-0").contains("in the future") && reason("east-1").contains("over a year after"));
        let moves: Vec<Value> = json_lines(&files.folder.join("clock-0.jsonl"));
        assert_eq!(moves.iter().filter(|line| line["source"] == "east-2" && line["offset"] == 0).count(), 1);
        wait_for("stats.json during the run", || (files.stats()["detections"] == expected.len()).then_some(()));
        fs::write(self.folder.join("stats.json"), untimed(files.stats()).to_string()).unwrap();
    }

    fn the_endpoint_needs_its_token(&self, endpoint: &Endpoint) {
        assert_eq!(endpoint.address, "127.0.0.1:7780");
        assert!(std::net::TcpStream::connect("127.0.0.11:7780").is_err(), "it listens beyond its address");
        for path in ["/v1/status", "/v1/stats", "/v1/detections", "/v1/plan"] {
            for token in [None, Some("0123456789abcdef")] {
                assert_eq!(endpoint.request(path, token).unwrap().0, 401);
            }
        }
        assert_eq!(endpoint.get("/v1/plan"), serde_json::from_str::<Value>(&self.bundle.read("plan.json")).unwrap());
        assert_eq!(endpoint.get("/v1/detections?rule=Silence")["detections"][0]["time"], START + 61_000);
        let status = endpoint.get("/v1/status");
        assert_eq!((&status["backlog"], &status["problems"]), (&json!(0), &json!([])));
        assert!(busiest(&status, "capacity") > 0.0 && busiest(&status, "predicted_load") > 0.0, "{status}");
    }

    /// Silence from the broker is no absence of events.
    fn time_stands_while_the_broker_is_silent(&self, endpoint: &Endpoint) {
        let after = |millis: i64| {
            let until = endpoint.get("/v1/status")["now"].as_i64().unwrap() + millis;
            endpoint.wait_until("some time", |status| status["now"].as_i64().unwrap() > until)
        };
        self.servers.signal("broker", "-STOP");
        let clock = after(4000)["clock"].as_i64();
        assert_eq!(after(3000)["clock"].as_i64(), clock);
        self.servers.signal("broker", "-CONT");
        endpoint.wait_until("the clock to go on", |status| status["clock"].as_i64() > clock);
    }

    /// Meanwhile plans again from the statistics, and gives that bundle.
    fn a_lost_worker_is_reported(&mut self, endpoint: &Endpoint) -> Bundle {
        run(Command::new("kill").args(["-KILL", &self.servers.worker(2).0])).succeeds();
        let arguments = ["bundle", "project", "--stats", "stats.json", "--out", "better"];
        run(planner().current_dir(&self.folder).args(arguments)).succeeds().says("`East`: 1 declared, 250 measured");
        let better = Bundle::at(self.folder.join("better"));
        better.maven(&["--offline", "package"]).succeeds();
        let status = wait_for("the gap", || {
            let status = endpoint.get("/v1/status");
            status["problems"].to_string().contains("error[gap]").then_some(status)
        });
        assert_eq!(status["state"], "failed");
        assert!(
            status["machines"][1]["capacity"].is_null() && status["machines"][0]["capacity"].is_number(),
            "{status}"
        );
        self.script(&["status"], &[]).exits(1).says("error[gap]: bolt m2").says("from reader 0");
        self.script(&["stop", "--wait", "0"], &[]).succeeds();
        wait_for("the workers to end", || endpoint.request("/", None).is_none().then_some(()));
        better
    }

    /// With a reader for each partition, so that one has only the empty one.
    fn the_jar_runs_unpinned_with_storms_own_client(&mut self, bundle: &Bundle, expected: &Found) {
        let jar = bundle.folder.join("target/topology.jar").display().to_string();
        // What `storm jar` runs.
        let storm_jar = || {
            let mut client = java();
            client.args([&format!("-Dstorm.jar={jar}"), "-cp", &format!("{}:{jar}", class_path("lib-worker"))]);
            client.arg("cepplanner.app.PlanTopology");
            client
        };
        let files = Results { folder: self.folder.join("second") };
        let environment = [("CEP_READERS", "5"), ("CEP_OUT", files.folder.to_str().unwrap())];
        self.servers.plain_nimbus();
        // It listens before it leads.
        wait_for("Nimbus to lead", || {
            self.run(storm_jar(), &["status"], &[]).stderr.contains("no topology").then_some(())
        });
        self.run(storm_jar(), &["deploy"], &[]).exits(1).says("scheduler ignores host tags").says("deploy/nimbus.yaml");
        let deploy = self.run(storm_jar(), &["deploy", "--unpinned"], &environment).succeeds();
        let stats = finished(&Endpoint::of(&deploy), expected);
        assert!(busiest(&stats, "events") < (SECONDS * 260) as f64, "{}", stats["machines"]);
        self.run(storm_jar(), &["stop", "--wait", "6"], &[]).succeeds();
        assert!(found(files.detections()) == *expected, "{} detections", files.detections().len());
        let last = files.stats();
        assert_eq!((&last["state"], &last["events"], &last["late"]), (&json!("stopped"), &json!(EVENTS), &json!(0)));
    }

    fn by_default_a_run_reads_what_happens_from_now_on(&mut self) -> Endpoint {
        let mut deploy = self.bundle.readme_command("deploy", &[("FILE", &self.folder.join("settings.properties"))]);
        let deploy = run(deploy.arg("--unpinned").env("CEP_FROM", "").env("CEP_STATE", "")).succeeds();
        self.printed += &(deploy.stdout.clone() + &deploy.stderr);
        let endpoint = Endpoint::of(&deploy);
        // Before the workers are up.
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
        self.topics.send("pulses", 0, json!({"ts": now, "v": 51}));
        self.topics.ask("flush");
        let status = endpoint.wait_until("the live run", |status| status["events"] == 2 && status["detections"] == 2);
        assert_eq!(status["late"], 0);
        let detections = found(serde_json::from_value(endpoint.get("/v1/detections")["detections"].take()).unwrap());
        let times: Vec<_> = detections.iter().map(|each| (each.0.as_str(), each.1 - now)).collect();
        assert_eq!(times, [("High pulse", 0), ("Silence", 2000)]);
        endpoint
    }

    fn no_secret_is_written(&self, endpoint: &Endpoint) {
        assert!(!self.printed.contains(PASSWORD), "{}", self.printed);
        let mut workers = 0;
        for entry in walkdir::WalkDir::new(&self.folder).into_iter().flatten() {
            let path = entry.path();
            let is_input = path.parent().is_some_and(|parent| parent == self.folder || parent == self.servers.folder)
                && path.extension().is_some_and(|extension| extension == "properties");
            // Storm keeps the submitted topology, and so the login, in its data folders.
            if entry.file_type().is_file() && !is_input && !path.iter().any(|part| part == "data") {
                let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
                assert!(!text.contains(PASSWORD) && !text.contains(&endpoint.token), "{}", path.display());
                workers += usize::from(text.contains("sasl.jaas.config = [hidden]") && path.ends_with("worker.log"));
            }
        }
        assert!(workers >= 2, "the workers' logs were not found");
    }
}
