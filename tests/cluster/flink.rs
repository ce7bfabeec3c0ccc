//! A Flink bundle on a JobManager, two TaskManagers and a broker.

use std::collections::BTreeMap;
use std::fs;
use std::time::Instant;

use serde_json::Value;

use crate::common::{Bundle, Results, run};
use crate::deployed::Endpoint;
use crate::feeder::Feeder;
use crate::grid::{AT_FIRST, assert_same, distinct, one_engine, project, script, settled, write_settings};
use crate::namespace::isolated;
use crate::servers::{Servers, wait_for};

fn rest(path: &str) -> Option<Value> {
    let endpoint = Endpoint { address: "127.0.0.1:8081".to_owned(), token: String::new() };
    endpoint.request(path, None).filter(|(code, _)| *code == 200).map(|(_, body)| body)
}

fn managers(count: usize) {
    wait_for("the TaskManagers", || (rest("/taskmanagers")?["taskmanagers"].as_array()?.len() == count).then_some(()));
}

/// The TaskManager of each vertex of the job that runs, as Flink's REST endpoint has it.
fn placed() -> BTreeMap<String, String> {
    wait_for("every operator to run", || {
        let jobs = rest("/jobs/overview")?;
        let id = jobs["jobs"].as_array()?.iter().find(|job| job["state"] == "RUNNING")?["jid"].as_str()?;
        let job = rest(&format!("/jobs/{id}"))?;
        let place = |vertex: &Value| {
            let task = rest(&format!("/jobs/{id}/vertices/{}", vertex["id"].as_str()?))?["subtasks"][0].take();
            (task["status"] == "RUNNING")
                .then_some((vertex["name"].as_str()?.to_owned(), task["taskmanager-id"].as_str()?.to_owned()))
        };
        job["vertices"].as_array()?.iter().map(place).collect()
    })
}

#[test]
#[ignore = "takes some minutes"]
fn operators_run_on_their_hosts_and_a_killed_task_manager_loses_no_detection() {
    isolated(project, "flink", |folder| {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start_flink(folder);
        servers.task_manager(1, 1, &bundle.folder);
        // One partition stays empty, and at the end all are quiet.
        let feeder = Feeder::start(3, AT_FIRST);
        feeder.set_gaps([50, 50, 10, 1000]);
        write_settings(folder, "idle=8s\nstatus.token=0123456789abcdef\n");
        let endpoint = Endpoint { address: "127.0.0.1:7780".to_owned(), token: "0123456789abcdef".to_owned() };
        let passes = |what: &str, time: i64| {
            wait_for(what, || {
                endpoint.assert_sound();
                settled(folder).filter(|&settled| settled >= time)
            })
        };
        managers(1);
        script(&bundle, folder, &["deploy"])
            .exits(1)
            .says("no TaskManager offers `cep-m2`")
            .says("deploy/taskmanagers/m2.yaml");
        servers.task_manager(2, 1, &bundle.folder);
        managers(2);
        script(&bundle, folder, &["deploy"]).succeeds().says("m2 (\"m2\") on manager2-1");
        let hosts = placed();
        assert_eq!(hosts.len(), 4, "{hosts:?}");
        for (name, manager) in &hosts {
            assert_eq!(manager, if name == "m2" { "manager2-1" } else { "manager1-1" }, "{name}");
        }
        passes("the first start", feeder.time());
        let kept = || fs::read_dir(folder.join("state/plan-1/checkpoints")).ok()?.next()?.ok();
        let is_complete = |entry: walkdir::DirEntry| entry.file_name() == "_metadata";
        wait_for("a checkpoint", || {
            walkdir::WalkDir::new(kept()?.path()).into_iter().flatten().any(is_complete).then_some(())
        });

        servers.signal("taskmanager2", "-KILL");
        let (began, killed) = (Instant::now(), feeder.time());
        servers.task_manager(2, 2, &bundle.folder);
        passes("recovery", killed);
        println!("past the time of the kill after {} s", began.elapsed().as_secs());
        assert_eq!(placed()["m2"], "manager2-2");
        script(&bundle, folder, &["status"]).succeeds().says("cep is RUNNING").says("the job has failed before");
        let status = endpoint.wait_until("the status", |status| status["machines"][1]["capacity"].is_number());
        assert_eq!(status["state"], "running");
        script(&bundle, folder, &["handover"]).exits(1).says("cannot be changed");

        script(&bundle, folder, &["stop"]).succeeds().says("savepoint: ");
        let mut deploy = bundle.readme_command("deploy", &[("FILE", &folder.join("settings.properties"))]);
        run(&mut deploy).succeeds().says("savepoints/savepoint-");
        let end = feeder.finish(&folder.join("events"), false);
        passes("time to go on without events", end);
        assert_eq!(endpoint.get("/v1/stats")["late"], 0);
        let reported = Results { folder: folder.join("out") }.detections();
        let expected = one_engine(&bundle, folder);
        assert!(expected.iter().any(|each| each.0 == "Unanswered"), "no absence was reported");
        println!("{} detections, and {} repeats", expected.len(), reported.len().saturating_sub(expected.len()));
        assert_same(distinct(reported), expected);
    });
}
