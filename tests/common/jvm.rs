//! A program among the runtime's tests, which answers each line of JSON with another.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{repository, run};

/// That of the runtime's tests, which are built first.
pub static CLASS_PATH: LazyLock<String> = LazyLock::new(|| {
    let runtime = repository("assets/runtime");
    run(Command::new("mvn").args(["--batch-mode", "--quiet", "test-compile"]).current_dir(&runtime)).succeeds();
    fs::read_to_string(runtime.join("tests/target/test-classpath.txt")).unwrap().trim().to_owned()
});

pub struct Jvm {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Jvm {
    pub fn start(class: &str, stderr: Stdio) -> Self {
        let flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx1g", "-cp", &CLASS_PATH, class];
        Self::of(Command::new("java").args(flags).stderr(stderr))
    }

    pub fn of(java: &mut Command) -> Self {
        let mut process = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("Java is on PATH");
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> T {
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("the JVM answered `{line}`: {error}"))
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
