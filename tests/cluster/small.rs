//! Runs a bundle on the broker twice in one JVM: on Flink's MiniCluster, and with the runtime's own state as on Storm.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::{CLASS_PATH, Jvm, Project};
use crate::servers::{OPEN_BROKER, java};

/// Each run has its `out` in a folder of this name. Its state is there too if that exists, or else in such a topic.
pub const RUNS: [&str; 2] = ["on-flink", "on-kafka"];

/// With its bundle built, but not by Maven.
pub fn built(project: Project, flags: &[&str]) -> Project {
    let bundle = project.bundle(&[flags, &["--target", "flink"]].concat()).folder;
    let built: Value = Jvm::start("cepplanner.runtime.harness.BundleRunner", Stdio::inherit())
        .ask(&json!({"bundle": bundle, "arguments": []}));
    assert_eq!(built["code"], 0, "{built}");
    let class_path = format!("{}:{}", bundle.join("target/classes").display(), *CLASS_PATH);
    fs::write(project.beside("class-path"), class_path).unwrap();
    // Flink wants a jar, though it has the classes.
    zip::ZipWriter::new(File::create(project.beside("empty.jar")).unwrap()).finish().unwrap();
    project
}

/// It ends with the namespace.
pub struct SmallCluster {
    process: Child,
    log: PathBuf,
}

impl SmallCluster {
    pub fn start(folder: &Path, more_settings: &str) -> Self {
        let (mut cluster, log) = (java(), folder.join("cluster.log"));
        cluster.arg(format!("-Dcep.jar={}", folder.join("empty.jar").display()));
        cluster.args(["-cp", &fs::read_to_string(folder.join("class-path")).unwrap()]);
        cluster.arg("cepplanner.runtime.harness.SmallCluster");
        for name in RUNS {
            let run = folder.join(name);
            let has_folder = run.join("state").exists();
            let state =
                if has_folder { format!("state={}/state", run.display()) } else { format!("state.topic={name}") };
            let settings = format!(
                "kafka.bootstrap.servers={OPEN_BROKER}\nout={0}/out\n{state}\nsnapshot-every=1s\n\
                 status=off\n{more_settings}",
                run.display()
            );
            crate::common::write_file(&run.join("settings.properties"), settings);
            cluster.arg(run.join("settings.properties"));
        }
        Self { process: cluster.stderr(File::create(&log).unwrap()).spawn().unwrap(), log }
    }

    pub fn said(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn assert_running(&mut self) {
        assert!(self.process.try_wait().unwrap().is_none(), "{}", self.said());
    }
}
