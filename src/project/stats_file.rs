//! `stats.json` as the runtime writes it. The planner uses only a part, but knows every key, to tell a misspelt one.

#![expect(dead_code, reason = "the other figures are for people")]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::json::{Amount, JsonFile};
use super::limits::{MOST_MACHINES, MOST_STREAMS};
use super::shares::Quantiles;

/// What a run of a bundle measured.
#[derive(Deserialize, JsonSchema)]
pub struct StatsFile {
    #[serde(rename = "$schema")]
    schema: Option<String>,
    pub format: Option<u64>,
    state: Option<String>,
    /// Why the run ended early, if it did.
    pub failure: Option<String>,
    pub start: Option<i64>,
    end: Option<f64>,
    /// The event time that the events span.
    pub seconds: f64,
    events: Option<f64>,
    late: Option<f64>,
    untimed: Option<f64>,
    skipped: Option<f64>,
    rejected: Option<f64>,
    detections: Option<f64>,
    outputs: Option<f64>,
    #[schemars(length(max = MOST_STREAMS))]
    pub streams: Option<Vec<StreamEntry>>,
    pub rules: Option<Vec<RuleEntry>>,
    #[schemars(length(max = MOST_MACHINES))]
    pub machines: Option<Vec<MachineEntry>>,
    pub readers: Option<Vec<TaskEntry>>,
    bolts: Option<Vec<TaskEntry>>,
    pub sink_cpu_seconds: Option<Amount>,
    /// What the guards found.
    violations: Option<Vec<serde_json::Value>>,
    /// From a profile: what an event costs before any rule sees it.
    pub delivery_us: Option<Amount>,
    /// From a profile: what an event costs a reader.
    pub reading_us: Option<Amount>,
    pub handlers: Option<Vec<HandlerEntry>>,
}

impl JsonFile for StatsFile {
    const NAME: &str = "stats.json";
    const KEY: &str = "seconds";
}

#[derive(Deserialize, JsonSchema)]
pub struct StreamEntry {
    pub name: String,
    pub events: Option<u64>,
    late: Option<u64>,
    /// Per second of event time; absent for reference facts.
    pub rate: Option<Amount>,
    /// For a field, the share of events with each value.
    pub shares: Option<BTreeMap<String, BTreeMap<String, Amount<0, 1>>>>,
    /// For a field, how many values it takes.
    pub distinct: Option<BTreeMap<String, Amount<1>>>,
    /// For a numeric field, rising values that part the events equally.
    pub quantiles: Option<Quantiles>,
    /// The same within each value of a text field.
    pub quantiles_by: Option<BTreeMap<String, BTreeMap<String, Quantiles>>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RuleEntry {
    pub name: String,
    pub activations: u64,
    consequence_seconds: Option<f64>,
    pub p95_us: Option<Amount>,
    /// From a profile: its share of a core.
    pub cpu: Option<Amount>,
}

#[derive(Deserialize, JsonSchema)]
pub struct MachineEntry {
    pub name: String,
    pub predicted_load: Option<f64>,
    pub load: Option<f64>,
    pub events: Option<f64>,
    facts: Option<f64>,
    pub cpu_seconds: Option<Amount>,
    matching_seconds: Option<f64>,
    consequence_seconds: Option<f64>,
    streams: Option<Vec<StreamEntry>>,
    pub rules: Option<Vec<RuleEntry>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct TaskEntry {
    name: Option<String>,
    machine: Option<String>,
    pub events: Option<f64>,
    tuples: Option<f64>,
    bytes: Option<f64>,
    wall_seconds: Option<f64>,
    pub cpu_seconds: Option<Amount>,
    execute_seconds: Option<f64>,
    snapshots: Option<f64>,
    snapshot_seconds: Option<f64>,
    snapshot_bytes: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct HandlerEntry {
    pub name: String,
    cpu: Option<f64>,
    pub facts: Amount,
    events: Option<f64>,
}
