//! Where a plan's readers and its sink run, how many events it sustains with them, and what limits that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{count, percent, roughly};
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

    pub fn sustains(&self) -> Option<String> {
        let (rate, readers) = (roughly(self.events_per_second?), count(self.readers.len(), "reader"));
        Some(format!("It sustains about {rate} events a second at most, with {readers}."))
    }
}

/// Absent if the rules are the limit.
pub(super) fn limit(bottleneck: Bottleneck, io: &Io) -> Option<String> {
    Some(match bottleneck {
        Bottleneck::Rules => return None,
        Bottleneck::Readers => "The limit is reading the events, which more cores could share.".to_owned(),
        Bottleneck::Partitions if io.has_partitions() => {
            format!("The limit is too few partitions: they allow only {}.", count(io.most_readers(), "reader"))
        }
        Bottleneck::Partitions => format!(
            "The limit is the one reader, which takes {} of a core. With the streams' `partitions` in data.json, several \
             can share that.",
            percent(io.load() - io.sink)
        ),
        Bottleneck::Sink => {
            format!(
                "The limit is the sink: one thread writes all detections to a file, which takes {} of a core. Those that go to a Kafka topic do not pass through it.",
                percent(io.sink)
            )
        }
    })
}
