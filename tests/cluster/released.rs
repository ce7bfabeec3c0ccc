//! A newly written bundle goes on from what the first release left of runs on Kafka: its own snapshots, and a savepoint.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::released::{self, END};
use crate::namespace::apart;
use crate::servers::{Servers, wait_for};
use crate::small::{self, RUNS, SmallCluster};
use crate::topics::Topics;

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
    apart(
        || small::built(released::project("depots"), &["--plan", "plan.json"]),
        |folder| {
            Servers::start_broker(folder);
            send_all_events();
            RUNS.iter().for_each(|name| released::copy(&format!("depots/{name}"), &folder.join(name)));
            let mut cluster = SmallCluster::start(folder, "idle=never\n");
            for name in RUNS {
                wait_for(name, || {
                    cluster.assert_running();
                    has_ended(&folder.join(name))
                });
                assert_eq!(released::detections(&folder.join(name).join("out")), released::unbroken(), "{name}");
                let run: Value =
                    serde_json::from_slice(&fs::read(folder.join(name).join("state/plan-1/run.json")).unwrap())
                        .unwrap();
                assert_eq!((&run["readers"], &run["lateness"]), (&json!(2), &json!(2000)));
            }
            // Without its state a run would read the topics from their beginnings, and come to the same.
            let said = cluster.said();
            assert!(said.contains("savepoints/savepoint-") && !said.contains("warning"), "{said}");
            let status: Value = wait_for("the count of events", || {
                let status: Value =
                    serde_json::from_slice(&fs::read(folder.join("on-kafka/out/status.json")).ok()?).ok()?;
                (status["clock"].as_i64()? > END - 10_000).then_some(status)
            });
            assert!(status["events"].as_u64() < Some(200), "of 242 events: {status}");
        },
    );
}
