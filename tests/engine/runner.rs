//! Drives the runtime's `CaseRunner`, which verifies one plan after another in one JVM.

use std::collections::BTreeMap;
use std::process::Stdio;

use cep_planner::allocate::{Core, MachineId, Shards};
use cep_planner::analyse::Analysis;
use cep_planner::bundle::{Bundle, RESOURCES, Target};
use cep_planner::plan::{self, Plan};
use cep_planner::project::{Files, Project};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Jvm, json_lines, write_file};

#[derive(Debug, Deserialize)]
pub struct Answer {
    pub equal: bool,
    pub detections: usize,
    pub differences: Vec<String>,
    pub violations: Vec<String>,
    pub error: Option<String>,
    pub engine_failed: bool,
}

pub type Detections = BTreeMap<String, Vec<(i64, String)>>;

/// A plan's rules and events on disk.
pub struct Case {
    pub folder: TempDir,
    pub plan: Plan,
}

impl Case {
    /// `machines` has a machine for each handler. `files` holds the project, and events under `events/`.
    pub fn new(files: &Files, project: &Project, analysis: &Analysis, machines: &[usize]) -> Self {
        Self::of(files, project, analysis, Self::plan(project, analysis, machines, &[]))
    }

    pub fn plan(project: &Project, analysis: &Analysis, machines: &[usize], shards: &[Shards]) -> Plan {
        let errors = analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let errors: Vec<String> = errors.map(|error| error.render(&project.sources)).collect();
        assert!(errors.is_empty(), "{}", errors.join("\n"));
        let of_shards = shards.iter().flat_map(|shards| &shards.cores).map(|core| core.machine.0);
        let count = machines.iter().copied().chain(of_shards).max().map(|last| last + 1);
        let problem = plan::problem(project, analysis, count, &mut Vec::new()).unwrap();
        let cores: Vec<Core> = machines.iter().map(|&machine| Core { machine: MachineId(machine), index: 0 }).collect();
        Plan::with_shards(analysis, &problem, &cores, shards, None)
    }

    pub fn of(files: &Files, project: &Project, analysis: &Analysis, plan: Plan) -> Self {
        let folder = TempDir::new().unwrap();
        let bundle = Bundle::new(Target::Storm, project, analysis, &plan);
        for (path, bytes) in bundle.files.iter().filter(|(path, _)| path.starts_with(RESOURCES)).chain(files) {
            write_file(&folder.path().join(path), bytes);
        }
        Self { folder, plan }
    }

    /// Of the last run, `single` or `split`: by rule, the times and facts in order.
    pub fn detections(&self, run: &str) -> Detections {
        let mut found = Detections::new();
        for detection in self.firings(run) {
            let entry = (detection["time"].as_i64().unwrap(), detection["facts"].to_string());
            found.entry(detection["rule"].as_str().unwrap().to_owned()).or_default().push(entry);
        }
        found.values_mut().for_each(|own| own.sort());
        found
    }

    /// Whether both runs have the same detections, down to the last digits of sums, which `verify` lets pass.
    pub fn is_exact(&self) -> bool {
        self.detections("single") == self.detections("split")
    }

    /// The same as they were written.
    pub fn firings(&self, run: &str) -> Vec<Value> {
        json_lines(&self.folder.path().join(format!("out/{run}/detections.jsonl")))
    }
}

pub struct Runner(Jvm);

impl Runner {
    pub fn start() -> Self {
        Self(Jvm::start("cepplanner.runtime.harness.CaseRunner", Stdio::null()))
    }

    /// Runs from clock 0 without the safeguards named in `off`. The detections go to the case's `out/`.
    pub fn run(&mut self, case: &Case, off: &[&str]) -> Answer {
        self.ask(case, json!({"off": off}))
    }

    /// With these keys in the request.
    pub fn ask(&mut self, case: &Case, mut request: Value) -> Answer {
        for (key, path) in [("resources", RESOURCES), ("events", "events"), ("out", "out")] {
            request[key] = json!(case.folder.path().join(path));
        }
        request["start"] = json!(0);
        self.0.ask(&request)
    }
}
