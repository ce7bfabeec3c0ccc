//! The allocator's whole input: slices with rates, handlers with their slices, work and memory, and machines.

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
}

/// The part of a stream that is delivered as one.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Events a second; finite and not negative.
    pub rate: f64,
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
    /// The machine that the user pinned it to.
    pub on: Option<MachineId>,
    /// Handlers that may not share its machine; symmetric.
    pub apart_from: Vec<HandlerId>,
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
