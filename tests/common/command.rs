//! Runs a program to its end, and says what it printed when an expectation fails.

use std::fmt;
use std::process::{Command, Stdio};

use wait4::Wait4;

pub struct Output {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The `cep-planner` that Cargo built for this test.
pub fn planner() -> Command {
    without_test_variables(Command::new(env!("CARGO_BIN_EXE_cep-planner")))
}

/// A bundle would take the tests' own `CEP_*` variables for misspelt settings.
pub fn without_test_variables(mut command: Command) -> Command {
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CEP_")) {
        command.env_remove(name);
    }
    command
}

pub fn run(command: &mut Command) -> Output {
    let output =
        command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    Output {
        command: format!("{command:?}"),
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// The exit code, the seconds of CPU and the bytes of peak memory. That is never less than this process's own peak.
pub fn measure(command: &mut Command) -> (Option<i32>, f64, u64) {
    let used = command.spawn().unwrap().wait4().unwrap();
    (used.status.code(), (used.rusage.utime + used.rusage.stime).as_secs_f64(), used.rusage.maxrss)
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit code {code} from {self}");
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// On standard error or standard output.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text) || self.stdout.contains(text), "expected `{text}` from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("expected JSON ({error}) from {self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        write!(out, "{command}\nexit code: {code:?}\nstandard output:\n{stdout}\nstandard error:\n{stderr}")
    }
}
