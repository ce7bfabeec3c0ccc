//! The incidents that an example puts into its events. They are noted as they are planted, never found by rules.

use std::collections::BTreeSet;

pub const FILE: &str = "planted.jsonl";

#[derive(Default)]
pub struct Planted(BTreeSet<(u64, String)>);

impl Planted {
    /// `rule` has to fire at `time`, in epoch milliseconds.
    pub fn note(&mut self, rule: &str, time: u64) {
        self.0.insert((time, rule.to_owned()));
    }

    pub fn to_json_lines(&self) -> String {
        self.0.iter().map(|(time, rule)| format!("{}\n", serde_json::json!({"rule": rule, "time": time}))).collect()
    }
}
