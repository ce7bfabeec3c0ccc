//! A run with state loses no detection: when its workers are killed, when it is rebalanced, and when its rules change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::balancing::Balancing;
use crate::common::{Bundle, Detection, run};
use crate::deployed::Endpoint;
use crate::feeder::Feeder;
use crate::grid::{
    AT_FIRST, BRISK, TO_A_TOPIC, across, assert_same, changed_bundle, distinct, endpoint, handed_over, project,
    reported, script, settled, state, write_settings,
};
use crate::namespace::isolated;
use crate::servers::{NIMBUS, QUICK_START, Servers, wait_for};

/// The components whose workers a kill takes.
pub const BOLT: &[&str] = &["m2"];
pub const READER: &[&str] = &["cep-sources"];
pub const SINK: &[&str] = &["cep-sink"];
pub const ALL: &[&str] = &["m1", "m2", "cep-sources", "cep-sink"];

pub struct Scene {
    folder: PathBuf,
    pub bundle: Bundle,
    pub servers: Servers,
    pub feeder: Feeder,
    pub endpoint: Endpoint,
    /// By component.
    ports: BTreeMap<String, String>,
}

#[test]
fn a_run_survives_kills_is_rebalanced_and_changes_its_rules() {
    isolated(project, "storm", |folder| {
        let scene = Scene::start(folder, 2, &format!("{BRISK}{TO_A_TOPIC}idle=never\n"), "");
        // The reader and the sink share the worker of m1.
        for victims in [BOLT, READER, ALL] {
            scene.kill(victims);
            scene.catches_up(&format!("recovery from a kill of {victims:?}"));
        }
        let calm = scene.feeder.time();
        let catch_up = &|| scene.catches_up("the run to be current");
        Balancing { folder, bundle: &scene.bundle, feeder: &scene.feeder, catch_up }.parts_the_busy_rules_once();
        let (changed, stamp) = scene.the_rules_change();

        let bundle = Bundle::at(scene.bundle.folder.clone());
        let reported = scene.finish(true);
        let expected = across(folder, [&bundle, &changed], stamp);
        for rule in ["East swings", "West swings", "Unanswered", "Reminder", "In mode", "First", "Retired", "Added"] {
            assert!(expected.iter().any(|each| each.0 == rule), "{rule} never fires");
        }
        let later: Vec<_> = reported.iter().filter(|each| each.time >= calm).cloned().collect();
        assert_eq!(distinct(later.clone()).len(), later.len(), "a handover has doubled detections");
        assert_same(distinct(reported), expected);
    });
}

impl Scene {
    pub fn start(folder: &Path, east_partitions: u32, more: &str, for_nimbus: &str) -> Self {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start_with(folder, &bundle.folder, for_nimbus);
        [1, 2].into_iter().for_each(|number| servers.supervisor_with_slots(number, &bundle.folder, QUICK_START, 5));
        let feeder = Feeder::start(east_partitions, AT_FIRST);
        write_settings(folder, &format!("nimbus={NIMBUS}\n{more}"));
        Servers::wait_for_port(NIMBUS);
        [1, 2].into_iter().for_each(Servers::wait_for_supervisor);
        let deploy = script(&bundle, folder, &["deploy"]).succeeds();
        let placed = deploy.stdout.lines().filter_map(|line| line.strip_prefix("  "));
        let ports = placed
            .map(|line| (line.split(' ').next().unwrap().to_owned(), line.rsplit(':').next().unwrap().to_owned()))
            .collect();
        let scene = Self { folder: folder.to_owned(), endpoint: endpoint(), bundle, servers, feeder, ports };
        scene.catches_up("the first start");
        wait_for("a snapshot of each bolt", || {
            let has_one =
                |bolt| state().iter().any(|key| key.contains(&format!("snapshots/{bolt}/")) && key.ends_with(".zip"));
            ["m1", "m2"].into_iter().all(has_one).then_some(())
        });
        scene
    }

    /// Until the run is past this moment, and at most a few seconds behind the events.
    pub fn catches_up(&self, what: &str) {
        let now = self.feeder.time();
        wait_for(what, || {
            self.endpoint.assert_sound();
            settled().filter(|&settled| settled > now.max(self.feeder.time() - 15_000))
        });
    }

    /// Events flow all the time, so every kill falls inside windows.
    pub fn kill(&self, components: &[&str]) {
        let workers = [1, 2].into_iter().flat_map(|supervisor| self.servers.workers(supervisor));
        let is_victim = |command: &str| {
            components.iter().any(|name| command.contains(&format!("-Dworker.port={}\0", self.ports[*name])))
        };
        let victims: Vec<String> = workers.filter(|(_, command)| is_victim(command)).map(|(id, _)| id).collect();
        let ports: BTreeSet<_> = components.iter().map(|name| &self.ports[*name]).collect();
        assert_eq!(victims.len(), ports.len(), "a worker has moved");
        run(Command::new("kill").arg("-KILL").args(victims)).succeeds();
    }

    /// While the run is stopped. Gives the new bundle, and the stamp from which it reports.
    fn the_rules_change(&self) -> (Bundle, i64) {
        let changed = changed_bundle(&self.folder, "storm");
        script(&self.bundle, &self.folder, &["stop"]).succeeds();
        let stamp = handed_over(script(&changed, &self.folder, &["deploy"]).says("cep-sources-2"));
        self.catches_up("the changed rules");
        (changed, stamp)
    }

    /// Ends the events, and gives all that the run has written.
    pub fn finish(self, sends_clock: bool) -> Vec<Detection> {
        let end = self.feeder.finish(&self.folder.join("events"), sends_clock);
        wait_for("the last detections", || settled().filter(|&settled| settled >= end));
        assert_eq!(self.endpoint.get("/v1/stats")["late"], 0);
        script(&self.bundle, &self.folder, &["stop", "--wait", "0"]).succeeds();
        reported(&self.folder)
    }
}
