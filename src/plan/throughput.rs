//! Where a plan's readers and its sink run, how many events it sustains with them, and what limits that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::count;
use crate::allocate::{self, Bottleneck, Core, Io, MachineId, Model, Problem};

/// Always under the `engine` model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Throughput {
    /// The most that the plan sustains; absent without events.
    pub events_per_second: Option<f64>,
    /// The load of the busiest core, with the readers and the sink.
    pub peak: f64,
    /// Where that is.
    pub machine: String,
    pub bottleneck: Bottleneck,
    /// Whether the streams' `partitions` have placed the readers. Otherwise one runs beside the sink.
    pub spread: bool,
    pub readers: Vec<Task>,
    pub sink: Task,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Task {
    pub machine: String,
    /// A share of a core.
    pub load: f64,
}

impl Throughput {
    /// `flat` has each shard as a handler.
    pub(super) fn of(flat: &Problem, cores: &[Core]) -> Self {
        let found = allocate::Throughput::of(flat, cores, &allocate::figures(flat, cores, Model::Engine));
        let task = |(machine, load): (MachineId, f64)| Task { machine: flat.machines[machine.0].name.clone(), load };
        Self {
            events_per_second: found.events_per_second(&flat.io),
            peak: found.peak,
            machine: flat.machines[found.machine.0].name.clone(),
            bottleneck: found.bottleneck,
            spread: flat.io.has_partitions(),
            readers: found.readers.iter().copied().map(task).collect(),
            sink: task(found.sink),
        }
    }
}

pub(super) const ADD_MACHINES: &str = "add machines";

/// What keeps a plan from sustaining more.
pub(super) struct Limit {
    /// To follow "The limit is".
    pub what: String,
    /// In the imperative.
    pub cure: &'static str,
}

impl Limit {
    /// Absent if the rules are the limit.
    pub fn outside_the_rules(bottleneck: Bottleneck, io: &Io) -> Option<Self> {
        let (what, cure) = match bottleneck {
            Bottleneck::Rules => return None,
            Bottleneck::Readers => ("reading the events, which more cores could share".to_owned(), ADD_MACHINES),
            Bottleneck::Partitions if io.has_partitions() => (
                format!("too few partitions, which allow only {}", count(io.most_readers(), "reader")),
                "give the topics more partitions, and state them in data.json",
            ),
            Bottleneck::Partitions => (
                "the one reader of all events".to_owned(),
                "state the streams' `partitions` in data.json, so that several readers share the events",
            ),
            Bottleneck::Sink => (
                "the sink, whose one thread writes all detections to a file".to_owned(),
                "send the detections to a Kafka topic, which they reach without the sink",
            ),
        };
        Some(Self { what, cure })
    }
}
