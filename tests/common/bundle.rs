//! Builds and runs a bundle with real Maven, Storm and Drools, and reads what it reports.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Condvar, Mutex};

use cep_planner::schema::Schema;
use serde::Deserialize;
use serde_json::Value;

use super::{Output, json_lines, read_json, read_text, repository, run};

/// Each run is several busy threads and most of a gigabyte, however many tests Cargo starts at once.
const MOST_AT_ONCE: usize = 2;

/// Runs this short end before the optimising compiler and the concurrent collector pay for themselves. A sixth of
/// such a run would go to verifying classes, which the runtime's own tests and `Jvm` do.
const QUICK_START: &str =
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn128m -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

static RUNNING: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

struct Turn;

impl Turn {
    fn wait() -> Self {
        *RUNNING.1.wait_while(RUNNING.0.lock().unwrap(), |running| *running >= MOST_AT_ONCE).unwrap() += 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *RUNNING.0.lock().unwrap() -= 1;
        RUNNING.1.notify_one();
    }
}

pub struct Bundle {
    pub folder: PathBuf,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Detection {
    pub id: String,
    pub rule: String,
    pub time: i64,
    pub machine: String,
    /// Of a shorthand rule.
    pub action: Option<String>,
    pub facts: Vec<Value>,
}

/// The files that a run left in its `--out` folder.
pub struct Results {
    pub folder: PathBuf,
}

impl Bundle {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn read(&self, path: &str) -> String {
        read_text(&self.folder.join(path))
    }

    pub fn manifest(&self) -> Value {
        read_json(self.folder.join("app/src/main/resources/cep/manifest.json"))
    }

    pub fn maven(&self, arguments: &[&str]) -> Output {
        self.in_its_folder(with_shortcut("mvn").args(["--batch-mode", "--quiet"]).args(arguments))
    }

    /// Runs a command that may start Maven or Java.
    pub fn in_its_folder(&self, command: &mut Command) -> Output {
        let _turn = Turn::wait();
        run(command.current_dir(&self.folder).envs([("MAVEN_OPTS", QUICK_START), ("JAVA_OPTS", QUICK_START)]))
    }

    /// The command of the bundle's README that has `word`, as a system without a shell runs it, with values in place of
    /// its words in capitals.
    pub fn readme_command(&self, word: &str, values: &[(&str, &Path)]) -> Command {
        let readme = self.read("README.md");
        let section = readme.split("\n## ").find(|section| section.starts_with("Without a shell")).unwrap();
        let lines = section.lines().filter_map(|line| line.strip_prefix("    "));
        let mut commands = lines.map(|line| line.split(' ').map(|word| word.trim_matches('"')).collect::<Vec<_>>());
        let words = commands.find(|words| words.contains(&word)).unwrap_or_else(|| panic!("no command has {word}"));
        let value = |word: &str| values.iter().find(|(name, _)| *name == word).map(|(_, value)| value.to_path_buf());
        let mut command = with_shortcut(words[0]);
        command.current_dir(&self.folder).envs([("MAVEN_OPTS", QUICK_START), ("JDK_JAVA_OPTIONS", QUICK_START)]);
        command.args(words[1..].iter().map(|word| value(word).unwrap_or_else(|| word.into())));
        command
    }

    /// Expects the README's `java` command for `verify` to pass. Its results are those of `verify/local`.
    #[track_caller]
    pub fn verify_without_a_shell(&self, events: &Path) -> Output {
        let _turn = Turn::wait();
        run(&mut self.readme_command("verify", &[("PATH", events), ("DIR", Path::new("out/verify"))])).succeeds()
    }

    /// `./run`, still without arguments.
    pub fn script(&self) -> Command {
        let mut script = with_shortcut(self.folder.join("run"));
        script.env("JAVA_OPTS", QUICK_START);
        script
    }

    /// As the first `./run` would.
    pub fn build(&self) {
        let _turn = Turn::wait();
        run(self.script().arg("--help")).succeeds();
    }

    /// `./run MODE --events EVENTS --out DIR FLAGS`, where `DIR` is what [`Self::results`] reads.
    pub fn run(&self, mode: &str, events: &Path, flags: &[&str]) -> Output {
        let _turn = Turn::wait();
        let out = self.results(mode).folder;
        run(self.script().args([mode, "--events"]).arg(events).arg("--out").arg(out).args(flags))
    }

    /// Of `local` or `single`; after `verify`, of `verify/local` or `verify/single`.
    pub fn results(&self, mode: &str) -> Results {
        Results { folder: self.folder.join("out").join(mode) }
    }

    /// Expects `verify` to pass, and gives the topology's results.
    #[track_caller]
    pub fn verify(&self, events: &Path) -> Results {
        self.run("verify", events, &[]).succeeds();
        self.results("verify/local")
    }
}

/// The program, with `shortcut/mvn` in Maven's place.
fn with_shortcut(program: impl AsRef<OsStr>) -> Command {
    let path = format!("{}:{}", repository("tests/common/shortcut").display(), env::var("PATH").unwrap());
    let mut command = Command::new(program);
    command.env("PATH", path).env("BUILD_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtime"));
    super::without_test_variables(command)
}

impl Results {
    /// In order of time, rule and id.
    pub fn detections(&self) -> Vec<Detection> {
        let mut detections: Vec<Detection> = json_lines(&self.folder.join("detections.jsonl"));
        detections.sort_by_cached_key(|detection| (detection.time, detection.rule.clone(), detection.id.clone()));
        detections
    }

    pub fn rejected(&self) -> Vec<Value> {
        json_lines(&self.folder.join("rejected.jsonl"))
    }

    pub fn stats(&self) -> Value {
        super::schema::fitting(Schema::Stats, read_json(self.folder.join("stats.json")))
    }
}
