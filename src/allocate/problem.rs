//! The allocator's whole input: slices with rates, handlers with their slices, work and memory, and machines.

use super::{DELIVERY_SECONDS, Io, Key, KeyId};

/// An index into [`Problem::slices`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SliceId(pub usize);

/// An index into [`Problem::handlers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HandlerId(pub usize);

/// An index into [`Problem::machines`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MachineId(pub usize);

/// One core of one machine: the place of a handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Core {
    pub machine: MachineId,
    /// Counted from 0 within the machine.
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub slices: Vec<Slice>,
    pub handlers: Vec<Handler>,
    /// Never empty.
    pub machines: Vec<Machine>,
    pub keys: Vec<Key>,
    /// What was measured or estimated in place of [`DELIVERY_SECONDS`].
    pub delivery: Option<f64>,
    pub io: Io,
}

/// The part of a stream that is delivered as one.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Events a second; finite and not negative.
    pub rate: f64,
    /// The events that each core receiving it keeps alive.
    pub memory_mb: f64,
    /// Its events never expire, so no figure describes their memory.
    pub unbounded: bool,
    /// The whole stream, unless this is one. Handlers need a stream either whole or in parts.
    pub part_of: Option<SliceId>,
    /// The slice of which this is one shard's share.
    pub shard_of: Option<SliceId>,
}

/// Rules that are placed as one.
#[derive(Clone, Debug, Default)]
pub struct Handler {
    pub name: String,
    /// Sorted, without repeats; may be empty.
    pub slices: Vec<SliceId>,
    pub rules: usize,
    /// The conditions of its rules, as Eq. 1 counts them.
    pub conditions: usize,
    /// The share of a reference core that its rules use, delivery aside: measured, configured or estimated.
    pub work: f64,
    /// Its compiled rules and its state, without the events that [`Slice::memory_mb`] counts.
    pub memory_mb: f64,
    /// The part of that which does not shrink in a shard.
    pub rules_mb: f64,
    /// The facts and events that a move would have to rebuild.
    pub state_mb: f64,
    /// Its own state grows without end.
    pub unbounded: bool,
    /// The share of a reference core that the user configured.
    pub cpu: Option<f64>,
    /// The firings a second that the user configured.
    pub frequency: Option<f64>,
    /// Activations a second times their 95th-percentile seconds, summed over its rules, from a run.
    pub activity: Option<f64>,
    /// The machine that the user pinned it to.
    pub on: Option<MachineId>,
    /// Handlers that may not share its machine; symmetric.
    pub apart_from: Vec<HandlerId>,
    /// Present if it may run as shards.
    pub key: Option<KeyId>,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: String,
    /// At least 1.
    pub cores: usize,
    /// The speed of each core, relative to the reference core.
    pub speed: f64,
    pub memory_mb: Option<f64>,
}

impl Machine {
    /// One reference core, with no limit on memory.
    pub fn plain(name: impl Into<String>) -> Self {
        Self { name: name.into(), cores: 1, speed: 1.0, memory_mb: None }
    }

    /// Its memory, with enough slack that the order in which a sum was rounded cannot decide whether it fits.
    pub(super) fn room_mb(&self) -> f64 {
        self.memory_mb.map_or(f64::INFINITY, |mb| mb * (1.0 + 1e-9))
    }
}

impl Problem {
    pub fn delivery_seconds(&self) -> f64 {
        self.delivery.unwrap_or(DELIVERY_SECONDS)
    }

    /// Every core, machine by machine.
    pub fn cores(&self) -> Vec<Core> {
        let machines = self.machines.iter().enumerate();
        machines
            .flat_map(|(m, machine)| (0..machine.cores).map(move |index| Core { machine: MachineId(m), index }))
            .collect()
    }

    pub fn stream_of(&self, slice: SliceId) -> SliceId {
        self.slices[slice.0].part_of.unwrap_or(slice)
    }

    pub fn has_core(&self, core: Core) -> bool {
        self.machines.get(core.machine.0).is_some_and(|machine| core.index < machine.cores)
    }
}
