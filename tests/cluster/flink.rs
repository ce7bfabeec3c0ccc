//! A Flink bundle on a JobManager, two TaskManagers and a broker.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::balancing::Balancing;
use crate::common::{Bundle, Detection};
use crate::deployed::Endpoint;
use crate::feeder::Feeder;
use crate::grid::{
    AT_FIRST, BRISK, TO_A_TOPIC, across, assert_same, changed_bundle, distinct, endpoint, handed_over, project,
    reported, script, settled, state, write_settings,
};
use crate::namespace::isolated;
use crate::servers::{Servers, wait_for};

fn rest(path: &str) -> Option<Value> {
    let endpoint = Endpoint { address: "127.0.0.1:8081".to_owned(), token: String::new() };
    endpoint.request(path, None).filter(|(code, _)| *code == 200).map(|(_, body)| body)
}

pub fn managers(count: usize) {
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

pub struct Scene {
    pub bundle: Bundle,
    pub servers: Servers,
    pub feeder: Feeder,
    folder: PathBuf,
    /// How often a TaskManager has been started.
    starts: Cell<u32>,
}

impl Scene {
    /// With the first TaskManager. One partition stays empty, and at the end all are quiet.
    pub fn start(folder: &Path, settings: &str) -> Self {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start_flink(folder);
        servers.task_manager(1, 1, &bundle.folder);
        let feeder = Feeder::start(3, AT_FIRST);
        feeder.set_gaps([50, 50, 10, 1000]);
        write_settings(folder, settings);
        managers(1);
        Self { bundle, servers, feeder, folder: folder.to_owned(), starts: Cell::new(1) }
    }

    pub fn deploy(&self) {
        self.servers.task_manager(2, 1, &self.bundle.folder);
        managers(2);
        script(&self.bundle, &self.folder, &["deploy"]).succeeds().says("m2 (\"m2\") on manager2-1");
        passes("the first start", self.feeder.time());
        wait_for("a checkpoint", || state().iter().any(|key| key.ends_with("latest.json")).then_some(()));
    }

    pub fn kill(&self, manager: u16) {
        self.servers.signal(&format!("taskmanager{manager}"), "-KILL");
        self.starts.set(self.starts.get() + 1);
        self.servers.task_manager(manager, self.starts.get(), &self.bundle.folder);
    }

    /// The TaskManagers come back to the next by themselves.
    pub fn kill_job_manager(&self) {
        self.servers.signal("jobmanager", "-KILL");
        wait_for("the JobManager to end", || rest("/taskmanagers").is_none().then_some(()));
    }

    /// Ends the events, and gives all that the run has written.
    pub fn finish(self) -> Vec<Detection> {
        passes("time to go on without events", self.feeder.finish(&self.folder.join("events"), false));
        assert_eq!(endpoint().get("/v1/stats")["late"], 0);
        reported(&self.folder)
    }
}

fn passes(what: &str, time: i64) {
    wait_for(what, || {
        endpoint().assert_sound();
        settled().filter(|&settled| settled >= time)
    });
}

#[test]
#[ignore = "takes some minutes"]
fn a_job_survives_a_kill_is_rebalanced_changes_its_rules_and_goes_on_in_application_mode() {
    isolated(project, "flink", |folder| {
        let scene = Scene::start(folder, &format!("{BRISK}{TO_A_TOPIC}idle=8s\n"));
        let bundle = Bundle::at(folder.join("bundle"));
        script(&bundle, folder, &["deploy"])
            .exits(1)
            .says("no TaskManager offers `cep-m2`")
            .says("deploy/taskmanagers/m2.yaml");
        scene.deploy();
        let hosts = placed();
        assert_eq!(hosts.len(), 4, "{hosts:?}");
        for (name, manager) in &hosts {
            assert_eq!(manager, if name == "m2" { "manager2-1" } else { "manager1-1" }, "{name}");
        }

        scene.kill(2);
        passes("recovery", scene.feeder.time());
        assert_eq!(placed()["m2"], "manager2-2");
        script(&bundle, folder, &["status"]).succeeds().says("cep is RUNNING").says("the job has failed before");
        let status = endpoint().wait_until("the status", |status| status["machines"][1]["capacity"].is_number());
        assert_eq!(status["state"], "running");

        let catch_up = &|| passes("the run to be current", scene.feeder.time());
        Balancing { folder, bundle: &bundle, feeder: &scene.feeder, catch_up }.parts_the_busy_rules_once();

        let changed = changed_bundle(folder, "flink");
        let handover = script(&changed, folder, &["handover"]).says("savepoint: ");
        let stamp = handed_over(handover.says("cep-sources-2"));
        passes("the changed rules", scene.feeder.time());
        script(&changed, folder, &["stop"]).succeeds().says("savepoint: ");

        scene.kill_job_manager();
        let (jar, settings) = (changed.folder.join("target/topology.jar"), folder.join("settings.properties"));
        let [jar, settings] = [&jar, &settings].map(|path| path.to_str().unwrap());
        let arguments =
            ["--jars", jar, "--job-classname", "cepplanner.app.PlanTopology", "deploy", "--settings", settings];
        scene.servers.job_manager("container.entrypoint.StandaloneApplicationClusterEntryPoint", &arguments);
        // They would take minutes to miss the old one.
        [1, 2].into_iter().for_each(|manager| scene.kill(manager));
        passes("the application", scene.feeder.time());
        assert!(fs::read_to_string(folder.join("servers/jobmanager.log")).unwrap().contains("note: restoring file:"));

        let reported = scene.finish();
        let expected = across(folder, [&bundle, &changed], stamp);
        assert!(["Unanswered", "Added"].iter().all(|rule| expected.iter().any(|each| each.0 == *rule)));
        println!("{} detections, and {} repeats", expected.len(), reported.len().saturating_sub(expected.len()));
        assert_same(distinct(reported), expected);
    });
}
