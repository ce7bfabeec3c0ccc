//! A project of `projects/`, taken through the real command line and its bundle's commands, without Maven or Storm.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::json;

use crate::common::{Jvm, Output, Project, Results, repository};

/// One for all tests, since a JVM takes longer to start than a case to run.
static RUNNER: Mutex<Option<Jvm>> = Mutex::new(None);

#[derive(Deserialize)]
struct Answer {
    code: i32,
    stdout: String,
    stderr: String,
}

pub struct Case {
    pub project: Project,
}

impl Case {
    pub fn named(name: &str) -> Self {
        Self { project: Project::copy_of(&repository("tests/cases/projects").join(name)) }
    }

    /// From paths inside the project, with their texts.
    pub fn of(files: &[(&str, &str)]) -> Self {
        Self { project: Project::of(files) }
    }

    /// Writes the bundle with these flags, and expects it to build.
    #[track_caller]
    pub fn built(self, flags: &[&str]) -> Self {
        self.project.bundle(flags);
        self.command(&[]).succeeds();
        self
    }

    /// `./run MODE --events events --out DIR FLAGS`, where `DIR` is what [`Self::results`] reads.
    pub fn run(&self, mode: &str, flags: &[&str]) -> Output {
        let (events, out) = (self.project.path("events"), self.results(mode).folder);
        let places = [mode, "--events", events.to_str().unwrap(), "--out", out.to_str().unwrap()];
        let quiet: &[&str] = if mode == "local" { &["--status", "off"] } else { &[] };
        self.command(&[&places[..], quiet, flags].concat())
    }

    /// `./run ARGUMENTS`; without any, the build.
    pub fn command(&self, arguments: &[&str]) -> Output {
        let mut shared = RUNNER.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        // Taken out, so that the next test starts another if this one dies.
        let mut jvm =
            shared.take().unwrap_or_else(|| Jvm::start("cepplanner.runtime.harness.BundleRunner", Stdio::inherit()));
        let answer: Answer = jvm.ask(&json!({"bundle": self.project.beside("bundle"), "arguments": arguments}));
        *shared = Some(jvm);
        let command = format!("./run {}", arguments.join(" "));
        Output { command, code: Some(answer.code), stdout: answer.stdout, stderr: answer.stderr }
    }

    /// Of `local` or `single`; after `verify`, of `verify/local` or `verify/single`.
    pub fn results(&self, mode: &str) -> Results {
        Results { folder: self.project.beside("out").join(mode) }
    }

    /// Expects `verify` to pass, and the plan to give so many detections of each rule that fires.
    #[track_caller]
    pub fn verifies(&self, expected: &[(&str, usize)]) {
        self.run("verify", &[]).succeeds();
        self.detects("verify/local", expected);
    }

    #[track_caller]
    pub fn detects(&self, mode: &str, expected: &[(&str, usize)]) {
        let mut found = BTreeMap::new();
        self.results(mode).detections().into_iter().for_each(|each| *found.entry(each.rule).or_insert(0) += 1);
        assert_eq!(found, expected.iter().map(|&(rule, count)| (rule.to_owned(), count)).collect());
    }
}
