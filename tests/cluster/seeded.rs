//! Many faults in a row, by seeded chance and with the default settings. `SEED` draws others, and `FAULTS` sets how many.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::common::{Bundle, Detection};
use crate::feeder::Feeder;
use crate::grid::{assert_same, distinct, endpoint, one_engine, project, script, settled};
use crate::namespace::isolated;
use crate::recovering::{ALL, BOLT, READER, SINK};
use crate::servers::{Servers, wait_for};
use crate::{flink, recovering};

fn setting(name: &str, otherwise: u64) -> u64 {
    std::env::var(name).map_or(otherwise, |text| text.parse().unwrap())
}

/// Each of `kills` comes as often as an outage of the broker, and as a new partition. The next fault follows once the
/// run has reported further than it could have before this one.
fn make_faults(count: u64, servers: &Servers, feeder: &Feeder, kills: &[(&'static str, &dyn Fn())]) {
    let mut chance = Pcg64::seed_from_u64(setting("SEED", 1));
    let mut seconds: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    for fault in 1..=setting("FAULTS", count) {
        std::thread::sleep(Duration::from_millis(chance.random_range(0..2000)));
        let kind = match kills.get(chance.random_range(0..kills.len() + 2)) {
            Some((part, kill)) => {
                kill();
                *part
            }
            None if chance.random() => {
                servers.signal("broker", "-STOP");
                std::thread::sleep(Duration::from_millis(chance.random_range(3000..12_000)));
                servers.signal("broker", "-CONT");
                "the broker away"
            }
            None => {
                feeder.grow_east();
                "a new partition"
            }
        };
        let began = Instant::now();
        // A reader holds back the last five seconds.
        let before = Some(feeder.time() - 4000);
        wait_for(&format!("fault {fault}, {kind}"), || {
            endpoint().assert_sound();
            (settled() > before).then_some(())
        });
        seconds.entry(kind).or_default().push(began.elapsed().as_secs());
    }
    for (kind, mut took) in seconds {
        took.sort_unstable();
        let (count, median, most) = (took.len(), took[took.len() / 2], took[took.len() - 1]);
        println!("{kind}: {count} times; new results after {median} s ({} to {most})", took[0]);
    }
}

fn compare(folder: &Path, reported: Vec<Detection>) {
    let expected = one_engine(&Bundle::at(folder.join("bundle")), folder);
    println!("{} detections, and {} repeats", expected.len(), reported.len() - distinct(reported.clone()).len());
    assert_same(distinct(reported), expected);
}

#[test]
#[ignore = "takes half an hour"]
fn a_hundred_faults_on_storm() {
    isolated(project, "storm", |folder| {
        let scene = recovering::Scene::start(folder, 3, "storm.topology.ras.one.component.per.worker=true\n", "");
        scene.feeder.set_gaps([40, 40, 10, 1000]);
        let kills: [(&str, &dyn Fn()); 4] = [
            ("a rules task", &|| scene.kill(BOLT)),
            ("the reader", &|| scene.kill(READER)),
            ("the sink", &|| scene.kill(SINK)),
            ("all workers", &|| scene.kill(ALL)),
        ];
        make_faults(100, &scene.servers, &scene.feeder, &kills);
        compare(folder, scene.finish(false));
    });
}

#[test]
#[ignore = "takes ten minutes"]
fn twenty_faults_on_flink() {
    isolated(project, "flink", |folder| {
        let scene = flink::Scene::start(folder, "");
        scene.deploy();
        let lose_job_manager = || {
            scene.kill_job_manager();
            scene.servers.job_manager("runtime.entrypoint.StandaloneSessionClusterEntrypoint", &[]);
            [1, 2].into_iter().for_each(|manager| scene.kill(manager));
            flink::managers(2);
            script(&scene.bundle, folder, &["deploy"]).succeeds().says("note: restoring");
        };
        let kills: [(&str, &dyn Fn()); 3] = [
            ("the TaskManager with the reader and the sink", &|| scene.kill(1)),
            ("the other TaskManager", &|| scene.kill(2)),
            ("the whole cluster", &lose_job_manager),
        ];
        make_faults(20, &scene.servers, &scene.feeder, &kills);
        compare(folder, scene.finish());
    });
}
