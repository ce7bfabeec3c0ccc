//! Faults of producers, clocks and the broker raise no false alarm, with the default settings for time.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::common::{Project, json_lines, read_json, run};
use crate::deployed::Endpoint;
use crate::namespace::apart;
use crate::servers::{BROKER, PASSWORD, Servers, java, wait_for};
use crate::small::{self, RUNS, SmallCluster};
use crate::topics::Topics;

const RULES: &str = r#"
declare Request @role(event) @timestamp(time) @expires(2m) time : long  id : int end
declare Reply @role(event) @timestamp(time) @expires(2m) time : long  id : int end
declare Note @role(event) @timestamp(time) @expires(2m) time : long  text : String end
rule "No reply" when $r : Request() not Reply(id == $r.id, this after[0s,2s] $r) then end
rule "Throws" when Reply(Math.floorDiv(1, id - 3) > 1) then end
rule "Twice" when Note() Note() then end
"#;

const TOKEN: &str = "a-token-of-twenty-letters";

/// Longer than `idle`, the lateness and the rule's two seconds together.
const LONG: u64 = 15;

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

struct Traffic {
    topics: Topics,
    sent: u64,
}

impl Traffic {
    /// Five requests a second, each given to `send` with its reply. `Note` gets only records that are rejected.
    fn flows(&mut self, seconds: u64, mut send: impl FnMut(&mut Topics, Value)) {
        for _ in 0..5 * seconds {
            self.sent += 1;
            self.topics.send("Note", 0, "broken");
            send(&mut self.topics, json!({"time": now(), "id": self.sent}));
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    fn flows_well(&mut self, seconds: u64) {
        self.flows(seconds, |topics, record| {
            ["Request", "Reply"].iter().for_each(|topic| topics.send(topic, 0, &record));
            topics.ask("flush");
        });
    }

    fn replies_wait_in_a_transaction(&mut self) {
        self.flows(LONG, |topics, record| {
            topics.send("Request", 0, &record);
            topics.tell(&format!("hold Reply 0 {record}"));
            topics.ask("flush");
        });
        self.topics.ask("commit");
    }

    /// The producer of the replies tries again later than that of the requests, and a second one later still.
    fn the_broker_is_away(&mut self, servers: &Servers) {
        let mut held = Vec::new();
        servers.signal("broker", "-STOP");
        self.flows(LONG, |_, record| held.push(record));
        servers.signal("broker", "-CONT");
        held.iter().for_each(|record| self.topics.send("Request", 0, record));
        self.topics.ask("flush");
        std::thread::sleep(Duration::from_secs(7));
        for producer in 0..2 {
            held.iter().skip(producer).step_by(2).for_each(|record| self.topics.send("Reply", 0, record));
        }
        self.topics.ask("flush");
    }

    /// Requests and replies go only to partitions that the run was not deployed with.
    fn partitions_are_added(&mut self) {
        ["Request", "Reply"].iter().for_each(|topic| _ = self.topics.ask(&format!("grow {topic} 2")));
        self.topics.send("Request", 1, json!({"time": now(), "id": -10}));
        self.flows(3, |topics, record| {
            topics.send("Request", 0, &record);
            topics.send("Reply", 1, &record);
            topics.ask("flush");
        });
    }

    /// The new one soon has more records than the run has read of the old.
    fn a_topic_is_made_again(&mut self) {
        std::thread::sleep(Duration::from_secs(1));
        self.topics.ask("delete Reply");
        wait_for("the topic to go", || (!self.topics.ask("topics").contains(&"Reply".to_owned())).then_some(()));
        self.topics.tell("create Reply 1");
        let time = now();
        for id in 10_000..11_000 {
            ["Request", "Reply"].iter().for_each(|topic| self.topics.send(topic, 0, json!({"time": time, "id": id})));
        }
        self.topics.send("Request", 0, json!({"time": time, "id": -11}));
        self.topics.ask("flush");
    }
}

fn start(folder: &Path) -> SmallCluster {
    fs::write(folder.join("secrets"), format!("password={PASSWORD}\n")).unwrap();
    let settings = format!(
        "kafka.bootstrap.servers={BROKER}\nkafka.security.protocol=SASL_PLAINTEXT\nkafka.sasl.mechanism=PLAIN\n\
         kafka.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"cep\" \
         password=\"${{file:{}/secrets:password}}\";\ndetections=alarms\nstatus=127.0.0.1:7780\nstatus.token={TOKEN}\n",
        folder.display()
    );
    let mut cluster = SmallCluster::start(folder, &settings);
    for name in RUNS {
        wait_for(name, || {
            cluster.assert_running();
            let status = fs::read_to_string(folder.join(name).join("out/status.json")).ok()?;
            status.contains(r#""state":"running""#).then_some(())
        });
    }
    cluster
}

#[test]
#[ignore = "takes three minutes by the wall clock, and needs Prometheus"]
fn faults_of_producers_clocks_and_the_broker_raise_no_false_alarm() {
    let project = || small::built(Project::of(&[("rules.drl", RULES)]), &["--machines", "1"]);
    apart(project, |folder| {
        let servers = Servers::start_broker(folder);
        servers.prometheus(&folder.join("bundle"), TOKEN);
        let topics = Topics::create(&[("Request", 1), ("Reply", 1), ("Note", 1), ("alarms", 1)]);
        let (mut traffic, mut cluster) = (Traffic { topics, sent: 0 }, start(folder));
        traffic.flows_well(1);
        // A clock that is four minutes fast, a wrong timestamp of Kafka's, and a detection too large for its topic.
        traffic.topics.send("Request", 0, json!({"time": now() + 240_000, "id": -1}));
        traffic.topics.tell(&format!("dated Reply {} {}", now() + 3_000_000, json!({"time": now(), "id": -2})));
        traffic.topics.send("Note", 0, json!({"time": now(), "text": "x".repeat(700_000)}));
        traffic.flows_well(2);
        traffic.topics.send("Reply", 0, json!({"time": now() - 60_000, "id": -3}));
        traffic.replies_wait_in_a_transaction();
        traffic.flows_well(2);
        traffic.partitions_are_added();
        traffic.the_broker_is_away(&servers);
        traffic.flows_well(LONG);
        traffic.a_topic_is_made_again();
        traffic.topics.send("Request", 0, json!({"time": now(), "id": 0}));

        let alarms = wait_for("the true alarm of both runs", || {
            traffic.flows_well(1);
            cluster.assert_running();
            let all: Vec<Value> =
                traffic.topics.ask("dump alarms").iter().map(|line| serde_json::from_str(line).unwrap()).collect();
            (all.iter().filter(|alarm| alarm["facts"][0]["fields"]["id"] == 0).count() >= 2).then_some(all)
        });
        let mut found = Vec::from_iter(
            alarms.iter().map(|one| json!([one["rule"], one["cut"], one["facts"][0]["fields"]["id"]]).to_string()),
        );
        found.sort();
        let each_run = [
            r#"["No reply",null,-10]"#,
            r#"["No reply",null,-11]"#,
            r#"["No reply",null,0]"#,
            r#"["Twice",true,null]"#,
        ];
        assert_eq!(found, each_run.map(|alarm| [alarm; 2]).concat());
        for out in RUNS.map(|name| folder.join(name).join("out")) {
            let [whole] = &json_lines::<Value>(&out.join("detections.jsonl"))[..] else { panic!("one is too large") };
            assert_eq!(whole["facts"][1]["fields"]["text"].as_str().unwrap().len(), 700_000);
            let [late] = &json_lines::<Value>(&out.join("late.jsonl"))[..] else { panic!("one is late") };
            assert!((1..=60_000).contains(&late["late_ms"].as_i64().unwrap()), "{late}");
            let [thrown] = &json_lines::<Value>(&out.join("thrown.jsonl"))[..] else {
                panic!("one reply has the id 3")
            };
            assert_eq!((&thrown["rule"], &thrown["events"]), (&json!("Throws"), &json!(["Reply-0:2"])));
            let reasons = read_json(out.join("status.json"))["health"]["reasons"].clone();
            assert_eq!([&reasons[0]["code"], &reasons[1]["code"]], ["rule-threw", "rejected"]);
            assert_eq!(fs::metadata(out.join("rejected.jsonl")).unwrap().permissions().mode() & 0o007, 0);
        }
        let script = |command: &str| {
            let mut script = java();
            script.args([
                "-cp",
                &fs::read_to_string(folder.join("class-path")).unwrap(),
                "cepplanner.app.PlanTopology",
            ]);
            script.args([command, "--settings"]).arg(folder.join("on-flink/settings.properties"));
            script
        };
        run(&mut script("status")).exits(1).says(": degraded").says("records were rejected");
        let lag = traffic.topics.ask("group cep");
        assert_eq!(BTreeSet::from_iter(lag.iter().map(|line| line.split(' ').next().unwrap())).len(), 4, "{lag:?}");
        let prometheus = Endpoint { address: "127.0.0.1:9090".to_owned(), token: String::new() };
        let pending = &prometheus.get("/api/v1/query?query=ALERTS%7Breason=%22rejected%22%7D")["data"]["result"];
        assert_eq!(pending[0]["metric"]["alertname"], "CepDegraded", "{pending}");

        for (topic, right) in [("Note", "READ"), ("alarms", "WRITE")] {
            traffic.topics.ask(&format!("deny {topic} {right}"));
        }
        run(script("deploy").env("CEP_STATE_TOPIC", "other"))
            .exits(1)
            .says("Read on the topic \"Note\"\n  Write on the topic \"alarms\"");
    });
}
