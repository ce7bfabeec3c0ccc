//! What a run says of itself, as docs/reference/results.md has it. A figure that is `None` is not known, which is never zero.

use cep_planner::app::protocol::{Excerpt, decode};
use cep_planner::bundle::Target;
use serde::{Deserialize, Serialize};

use crate::glue;

/// The version of `status.json` that this page reads.
const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Version {
    format: u32,
}

/// Times are milliseconds since 1970: `now` by the wall clock, and `clock` in event time.
#[derive(Deserialize)]
pub struct Status {
    pub run: String,
    pub state: String,
    /// The first release gives none.
    pub engine: Option<Target>,
    pub now: f64,
    pub clock: Option<f64>,
    pub backlog: Option<f64>,
    pub events: f64,
    pub late: f64,
    pub rejected: f64,
    pub detections: f64,
    /// The first release gives none.
    pub health: Option<Health>,
    pub problems: Vec<Problem>,
    pub machines: Vec<Machine>,
    pub history: Vec<Sample>,
}

#[derive(Deserialize)]
pub struct Health {
    pub verdict: String,
    pub reasons: Vec<Reason>,
}

#[derive(Deserialize)]
pub struct Reason {
    pub message: String,
}

#[derive(Deserialize)]
pub struct Problem {
    pub at: f64,
    pub from: Option<String>,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Sample {
    pub at: f64,
    pub machines: Vec<Machine>,
}

/// In a sample it has only the figures of that interval, and no totals.
#[derive(Deserialize)]
pub struct Machine {
    pub name: String,
    pub load: Option<f64>,
    pub predicted_load: Option<f64>,
    pub capacity: Option<f64>,
    pub execute_latency_ms: Option<f64>,
    pub events_per_second: Option<f64>,
    pub facts: Option<f64>,
    pub lag_ms: Option<f64>,
    pub heap_mb: Option<f64>,
    pub late: Option<f64>,
    pub rejected: Option<f64>,
}

impl Status {
    pub fn read(text: &str) -> Result<Self, String> {
        let foreign = |reason: String| format!("its status is not that of a run ({reason})");
        let json = js_sys::JSON::parse(text.trim_start_matches('\u{feff}')).map_err(glue::reason).map_err(foreign)?;
        match decode(json.clone()).map_err(foreign)? {
            Version { format: FORMAT } => decode(json).map_err(foreign),
            Version { format } => Err(format!("its status has format {format}, but this page reads format {FORMAT}")),
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state.as_str(), "stopped" | "finished")
    }
}

/// An empty name stands for all.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Filter {
    pub rule: String,
    pub machine: String,
    /// `detections` or `outputs`.
    pub kind: String,
}

/// The newest first.
#[derive(Deserialize)]
pub struct Latest {
    pub items: Vec<Detection>,
    /// The lines among them that are no detections.
    pub unreadable: usize,
    pub has_outputs: bool,
}

/// Or an output, whose value is its only fact.
#[derive(Deserialize)]
pub struct Detection {
    pub number: u64,
    pub rule: String,
    pub time: f64,
    pub machine: String,
    pub action: Option<String>,
    /// The type, global or channel that it came by.
    pub output: Option<String>,
    pub facts: Vec<Fact>,
}

/// Only an input event has a stream and a place that it is `from`. The result of an `accumulate` has no class.
#[derive(Deserialize)]
pub struct Fact {
    pub class: Option<String>,
    pub stream: Option<String>,
    pub from: Option<String>,
    /// Names, and values in JSON.
    pub fields: Excerpt<(String, String)>,
}
