//! Reads the status endpoint of a deployed run.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::common::Output;
use crate::servers::wait_for;

/// Statistics without the times of the rules, so that a plan made from them does not depend on how busy this machine is.
pub fn untimed(mut stats: Value) -> Value {
    for rule in stats["rules"].as_array_mut().unwrap() {
        rule.as_object_mut().unwrap().remove("p95_us");
    }
    stats
}

pub struct Endpoint {
    pub address: String,
    pub token: String,
}

impl Endpoint {
    /// From the link that `deploy` printed.
    pub fn of(deploy: &Output) -> Self {
        let link = deploy.stdout.lines().find_map(|line| line.strip_prefix("status: http://")).unwrap();
        let (address, token) = link.split_once("/#token=").unwrap();
        Self { address: address.to_owned(), token: token.to_owned() }
    }

    /// The status code and the body, if anything listens.
    pub fn request(&self, path: &str, token: Option<&str>) -> Option<(u16, Value)> {
        let mut stream = TcpStream::connect(&self.address).ok()?;
        let header = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n{header}\r\n").as_bytes()).ok()?;
        let mut answer = String::new();
        stream.read_to_string(&mut answer).ok()?;
        let (head, body) = answer.split_once("\r\n\r\n")?;
        // A server that is killed stops in the middle.
        Some((head.split(' ').nth(1)?.parse().unwrap(), serde_json::from_str(body).ok()?))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let (code, body) = self.request(path, Some(&self.token)).unwrap();
        assert_eq!(code, 200, "{body}");
        body
    }

    /// If it answers at all.
    #[track_caller]
    pub fn assert_sound(&self) {
        if let Some((_, status)) = self.request("/v1/status", Some(&self.token)) {
            assert!(status["state"] != "failed", "{}", status["problems"]);
        }
    }

    /// Gives the first status that passes the check. A run that fails must pass it.
    #[track_caller]
    pub fn wait_until(&self, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        wait_for(what, || {
            let (_, status) = self.request("/v1/status", Some(&self.token))?;
            let passes = check(&status);
            assert!(passes || status["state"] != "failed", "{}", status["problems"]);
            passes.then_some(status)
        })
    }
}
