//! A run on Storm outlives a rule that hangs, a host that is gone and a state folder that fails, and recovers a million facts.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{Bundle, Project, Results, run};
use crate::feeder::START;
use crate::grid::{self, BRISK, RULES, assert_same, distinct, endpoint, one_engine, script, state, write_settings};
use crate::namespace::isolated;
use crate::recovering::Scene;
use crate::servers::{NIMBUS, Servers, wait_for};
use crate::topics::Topics;

#[test]
#[ignore = "takes some minutes"]
fn a_worker_that_hangs_is_restarted_and_the_tasks_of_a_lost_host_move() {
    let project = || {
        let project = grid::project();
        let trap = project.beside("trap");
        let hangs =
            format!(r#"West(v > 500) then if (new java.io.File({trap:?}).delete()) Thread.sleep(9999999); end"#);
        project.write("rules.drl", RULES.replace("West(v > 950) then end", &hangs));
        project
    };
    isolated(project, "storm", |folder| {
        let settings = format!("{BRISK}idle=never\nhang-timeout=40s\nhost-timeout=6s\n");
        let nimbus = "nimbus.supervisor.timeout.secs: 15\nnimbus.task.timeout.secs: 60\n";
        let scene = Scene::start(folder, 2, &settings, nimbus);
        fs::write(folder.join("trap"), "").unwrap();
        wait_for("the rule to hang", || (!folder.join("trap").exists()).then_some(()));
        scene.catches_up("the restart");
        script(&scene.bundle, folder, &["status"]).says("warning[hang]").says("Thread.sleep");

        scene.servers.signal("supervisor2", "-KILL");
        run(Command::new("kill").args(["-KILL", &scene.servers.worker(2).0])).succeeds();
        scene.catches_up("the move to the other host");
        script(&scene.bundle, folder, &["status"]).says("m2 (\"m2\") on 127.0.0.11").says("warning[placement]");
        let reported = scene.finish(true);
        assert_same(distinct(reported), one_engine(&Bundle::at(folder.join("bundle")), folder));
    });
}

#[test]
#[ignore = "takes two minutes"]
fn a_state_folder_that_is_unusable_for_a_while_costs_no_detection() {
    isolated(grid::project, "storm", |folder| {
        let (state, away) = (folder.join("state"), folder.join("away"));
        fs::create_dir(&state).unwrap();
        let settings = format!("state={}\nsnapshot-every=1s\nlateness=0s\nidle=never\n", state.display());
        let scene = Scene::start(folder, 2, &settings, "");
        // In one step, or a task would make the folder anew.
        let swap = || run(Command::new("python3").args(["-c", SWAP]).args([&state, &away])).succeeds();
        fs::write(&away, "").unwrap();
        // The first is waited out, and the second outlasts that, so that the tasks start anew.
        for millis in [600, 30_000] {
            swap();
            std::thread::sleep(Duration::from_millis(millis));
            swap();
            scene.catches_up("the folder to be used again");
        }
        let problems = endpoint().get("/v1/status")["problems"].to_string();
        assert!(problems.contains("warning[retry]"), "{problems}");
        let reported = scene.finish(true);
        assert_same(distinct(reported), one_engine(&Bundle::at(folder.join("bundle")), folder));
    });
}

/// Linux's `renameat2` with `RENAME_EXCHANGE`.
const SWAP: &str = "import ctypes, sys
sys.exit(ctypes.CDLL(None).renameat2(-100, sys.argv[1].encode(), -100, sys.argv[2].encode(), 2))";

const FACTS: i64 = 1_000_000;

const ORDERS: &str = r#"package shop;
declare Order @role(event) @timestamp(time) @expires(10d) time : long  id : long  customer : String end
declare Refund @role(event) @timestamp(time) @expires(1s) time : long  id : long end
rule "Refunded" when $order : Order() Refund(id == $order.id) then end
"#;

#[test]
#[ignore = "takes some minutes, and 4 GB"]
fn a_task_with_a_million_facts_recovers() {
    let project = || Project::of(&[("rules.drl", ORDERS), ("cluster.json", r#"{"machines": 1}"#)]);
    isolated(project, "storm", |folder| {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start(folder, &bundle.folder);
        servers.supervisor(1, &bundle.folder, "");
        let mut topics = Topics::create(&[("Order", 1), ("Refund", 1)]);
        for id in 0..FACTS {
            topics.send("Order", 0, json!({"time": START + id, "id": id, "customer": format!("c{}", id % 9973)}));
        }
        let mut refund = |id: i64, time: i64| {
            topics.send("Refund", 0, json!({"time": time, "id": id}));
            ["Order", "Refund"].iter().for_each(|topic| topics.send(topic, 0, json!({"@clock": time + 1})));
            topics.ask("flush");
            let is_reported = move || {
                let text = fs::read_to_string(folder.join("out/detections.jsonl")).ok()?;
                text.contains(&format!("\"time\":{time},")).then_some(())
            };
            move || wait_for("the refund", is_reported)
        };
        let first = refund(7, START + FACTS);
        write_settings(folder, &format!("nimbus={NIMBUS}\nidle=never\nheap.m1=3400\n"));
        Servers::wait_for_supervisor(1);
        script(&bundle, folder, &["deploy"]).succeeds();
        first();
        let snapshots = || endpoint().get("/v1/stats")["bolts"][0].take();
        let stored = || state().into_iter().filter(|key| key.contains("snapshots/") && key.ends_with(".zip")).max();
        let (before, last) = (snapshots(), stored());
        refund(8, START + FACTS + 10)();
        let after: Value = wait_for("a snapshot of all", || {
            let bolt = snapshots();
            (stored() != last
                && bolt["snapshots"].as_u64() > before["snapshots"].as_u64()
                && bolt["snapshot_bytes"] != before["snapshot_bytes"])
                .then_some(bolt)
        });
        let gained = |key: &str| after[key].as_f64().unwrap() - before[key].as_f64().unwrap_or(0.0);
        println!(
            "a pause of {:.1} s for {} bytes",
            gained("snapshot_seconds") / gained("snapshots"),
            after["snapshot_bytes"]
        );

        run(Command::new("kill").args(["-KILL", &servers.worker(1).0])).succeeds();
        let began = Instant::now();
        refund(9, START + FACTS + 20)();
        println!("recovered after {} s", began.elapsed().as_secs());
        let status =
            endpoint().wait_until("the facts", |status| status["machines"][0]["facts"].as_i64() >= Some(FACTS));
        assert!(status["events"].as_i64() < Some(FACTS / 2), "it has read all again: {}", status["events"]);
        let orders = distinct(Results { folder: folder.join("out") }.detections());
        assert_eq!(orders.len(), 3, "{orders:?}");
    });
}
