//! A newly written bundle goes on from what the first release left of runs on Kafka: its own snapshots, and a savepoint.

use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::released::{self, END};
use crate::common::{CLASS_PATH, Jvm, Project};
use crate::namespace::apart;
use crate::servers::{OPEN_BROKER, Servers, java, wait_for};
use crate::topics::Topics;

const RUNS: [&str; 2] = ["on-flink", "on-kafka"];

/// With its bundle built, but not by Maven.
fn project() -> Project {
    let project = released::project("depots");
    let bundle = project.bundle(&["--plan", "plan.json", "--target", "flink"]).folder;
    let built: Value = Jvm::start("cepplanner.runtime.harness.BundleRunner", Stdio::inherit())
        .ask(&json!({"bundle": bundle, "arguments": []}));
    assert_eq!(built["code"], 0, "{built}");
    let class_path = format!("{}:{}", bundle.join("target/classes").display(), *CLASS_PATH);
    fs::write(project.beside("class-path"), class_path).unwrap();
    // Flink wants a jar, though it has the classes.
    zip::ZipWriter::new(File::create(project.beside("empty.jar")).unwrap()).finish().unwrap();
    project
}

/// So that the first half has the offsets that it had.
fn send_all_events() {
    let partitions = [("Reading", 2), ("Door", 1), ("Fuel", 1), ("Place", 1), ("Limit", 1)];
    let mut topics = Topics::create(&partitions);
    for (stream, count) in partitions {
        let text = fs::read_to_string(released::path(&format!("depots/events/{stream}.jsonl"))).unwrap();
        // The last line moves the clock, and both partitions need it.
        for (number, line) in (0..).zip(text.lines().chain(text.lines().last().filter(|_| count > 1))) {
            topics.send(stream, number % i64::from(count), line);
        }
    }
    topics.ask("flush");
}

fn has_ended(run: &Path) -> Option<()> {
    let stored: Value = serde_json::from_slice(&fs::read(run.join("state/plan-1/stored.json")).ok()?).ok()?;
    // The last rule fires long before that.
    stored["bolts"].as_object()?.values().all(|bolt| bolt["settled"].as_i64() > Some(END - 10_000)).then_some(())
}

#[test]
fn half_done_runs_go_on_with_their_readers_and_lateness_and_give_the_detections_of_an_unbroken_one() {
    apart(project, |folder| {
        Servers::start_broker(folder);
        send_all_events();
        let mut cluster = java();
        cluster.arg(format!("-Dcep.jar={}", folder.join("empty.jar").display()));
        cluster.args([
            "-cp",
            &fs::read_to_string(folder.join("class-path")).unwrap(),
            "cepplanner.runtime.harness.SmallCluster",
        ]);
        for name in RUNS {
            let run = folder.join(name);
            released::copy(&format!("depots/{name}"), &run);
            let settings = format!(
                "kafka.bootstrap.servers={OPEN_BROKER}\nout={0}/out\nstate={0}/state\nsnapshot-every=1s\nidle=never\nstatus=off\n",
                run.display()
            );
            fs::write(run.join("settings.properties"), settings).unwrap();
            cluster.arg(run.join("settings.properties"));
        }
        let log = folder.join("cluster.log");
        let mut cluster = cluster.stderr(File::create(&log).unwrap()).spawn().unwrap();
        let said = || fs::read_to_string(&log).unwrap();
        for name in RUNS {
            wait_for(name, || {
                assert!(cluster.try_wait().unwrap().is_none(), "{}", said());
                has_ended(&folder.join(name))
            });
            assert_eq!(released::detections(&folder.join(name).join("out")), released::unbroken(), "{name}");
            let run: Value =
                serde_json::from_slice(&fs::read(folder.join(name).join("state/plan-1/run.json")).unwrap()).unwrap();
            assert_eq!((&run["readers"], &run["lateness"]), (&json!(2), &json!(2000)));
        }
        // Without its state a run would read the topics from their beginnings, and come to the same.
        assert!(said().contains("savepoints/savepoint-") && !said().contains("warning"), "{}", said());
        let status: Value = wait_for("the count of events", || {
            let status: Value =
                serde_json::from_slice(&fs::read(folder.join("on-kafka/out/status.json")).ok()?).ok()?;
            (status["clock"].as_i64()? > END - 10_000).then_some(status)
        });
        assert!(status["events"].as_u64() < Some(200), "of 242 events: {status}");
        cluster.kill().and_then(|()| cluster.wait()).unwrap();
    });
}
