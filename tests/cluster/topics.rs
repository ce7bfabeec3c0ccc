//! Writes to the broker and reads from it, through the runtime's `TopicTool`.

use std::fmt::Display;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};

use crate::common::repository;
use crate::servers::{OPEN_BROKER, Servers, class_path, java};

pub struct Topics {
    requests: BufWriter<ChildStdin>,
    answers: BufReader<ChildStdout>,
}

impl Topics {
    #[expect(clippy::zombie_processes, reason = "it ends with the namespace")]
    pub fn create(topics: &[(&str, u32)]) -> Self {
        Servers::wait_for_port(OPEN_BROKER);
        let mut tool = java();
        tool.args(["-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", &class_path("kafka")]);
        tool.arg(repository("assets/runtime/tests/src/test/java/cepplanner/runtime/harness/TopicTool.java"))
            .arg(OPEN_BROKER);
        let mut tool = tool.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut this = Self {
            requests: BufWriter::new(tool.stdin.take().unwrap()),
            answers: BufReader::new(tool.stdout.take().unwrap()),
        };
        for (topic, partitions) in topics {
            writeln!(this.requests, "create {topic} {partitions}").unwrap();
        }
        this.ask("flush");
        this
    }

    pub fn send(&mut self, topic: &str, partition: i64, value: impl Display) {
        writeln!(self.requests, "send {topic} {partition} {value}").unwrap();
    }

    pub fn send_bytes(&mut self, topic: &str, (header, value): (&str, &str), hexadecimal: &str) {
        writeln!(self.requests, "bytes {topic} {header}={value} {hexadecimal}").unwrap();
    }

    /// For a request without an answer.
    pub fn tell(&mut self, request: &str) {
        writeln!(self.requests, "{request}").unwrap();
    }

    /// Such as `flush`, `topics` or `dump TOPIC`.
    pub fn ask(&mut self, request: &str) -> Vec<String> {
        writeln!(self.requests, "{request}").and_then(|()| self.requests.flush()).unwrap();
        let mut lines = (&mut self.answers).lines();
        std::iter::from_fn(|| Some(lines.next().expect("the tool has ended").unwrap()).filter(|line| !line.is_empty()))
            .collect()
    }
}
