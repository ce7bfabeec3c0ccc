//! The figures that a machine reports over time, and how each is worded.

use crate::run::Machine;
use crate::view::words::{rough, whole};

pub const NO_DATA: &str = "no data";

#[derive(Clone, Copy)]
pub struct Figure {
    /// As in `status.json`.
    pub key: &'static str,
    pub name: &'static str,
    pub meaning: &'static str,
    pub of: fn(&Machine) -> Option<f64>,
    pub words: fn(f64) -> String,
}

pub const LOAD: Figure = Figure {
    key: "load",
    name: "Load",
    meaning: "The share of a core that the busiest rules task would need at the events' own pace.",
    of: |machine| machine.load,
    words: |share| format!("{}%", rough(share * 100.0)),
};

pub const RATE: Figure = Figure {
    key: "events_per_second",
    name: "Events/s",
    meaning: "Events that the machine takes in a second, by the wall clock.",
    of: |machine| machine.events_per_second,
    words: rough,
};

pub const FIGURES: [Figure; 7] = [
    LOAD,
    Figure {
        key: "capacity",
        name: "Capacity",
        meaning: "The share of the time that the busiest rules task is executing. Near 1 it falls behind.",
        of: |machine| machine.capacity,
        words: rough,
    },
    Figure {
        key: "execute_latency_ms",
        name: "Latency",
        meaning: "The mean time that a rules task takes for a batch of events. Storm calls it execute latency.",
        of: |machine| machine.execute_latency_ms,
        words: |ms| format!("{} ms", rough(ms)),
    },
    RATE,
    Figure {
        key: "facts",
        name: "Facts",
        meaning: "Facts that the machine's sessions hold.",
        of: |machine| machine.facts,
        words: whole,
    },
    Figure {
        key: "lag_ms",
        name: "Lag",
        meaning: "The time from a reader to the sessions.",
        of: |machine| machine.lag_ms,
        words: |ms| format!("{} ms", whole(ms)),
    },
    Figure {
        key: "heap_mb",
        name: "Heap",
        meaning: "The worker's heap in use, garbage included.",
        of: |machine| machine.heap_mb,
        words: |mb| format!("{} MB", whole(mb)),
    },
];

impl Figure {
    pub fn text(&self, machine: &Machine) -> String {
        (self.of)(machine).map_or_else(|| NO_DATA.to_owned(), self.words)
    }
}
