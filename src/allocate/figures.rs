//! The two cost models, and what an allocation costs under them, worked out from scratch.

use std::collections::{BTreeMap, BTreeSet};

use super::{Core, Handler, Model, Problem, SliceId};

/// Seconds of a reference core for each event that reaches it: decoding it, inserting it and letting it expire.
/// This is for one whose fields are not known.
pub const DELIVERY_SECONDS: f64 = 4.6e-6;

impl Model {
    /// What a handler adds to its core, apart from the slices it needs.
    pub(super) fn weight(self, handler: &Handler) -> f64 {
        match self {
            Model::Engine => handler.work,
            Model::Paper => handler.conditions as f64,
        }
    }

    /// The load of a reference core that receives `rate` events a second, at `delivery` seconds each, and holds
    /// handlers of that `weight`.
    pub(super) fn load(self, rate: f64, delivery: f64, weight: f64) -> f64 {
        match self {
            Model::Engine => rate * delivery + weight,
            Model::Paper => rate * weight,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figures {
    /// The sum of the loads.
    pub total: f64,
    /// The largest load of a core.
    pub peak: f64,
    /// Events delivered to cores over events that some handler needs; 1 when none does.
    pub replication: f64,
    /// CEP-Wizard's Eq. 1 as printed, whatever the model and the machines' speeds.
    pub eq1: f64,
    /// Every core, idle ones too, in the order of [`Problem::cores`].
    pub loads: Vec<CoreLoad>,
    /// By machine.
    pub memory: Vec<Memory>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CoreLoad {
    pub core: Core,
    pub load: f64,
    /// Events a second that reach it.
    pub rate: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory {
    /// The part that has a bound.
    pub mb: f64,
    /// Something on top of that grows without end.
    pub unbounded: bool,
}

/// The figures of placing handler `i` on `cores[i]`.
pub fn figures(problem: &Problem, cores: &[Core], model: Model) -> Figures {
    let mut placed: BTreeMap<Core, Vec<&Handler>> = BTreeMap::new();
    for (handler, core) in problem.handlers.iter().zip(cores) {
        placed.entry(*core).or_default().push(handler);
    }
    let rate_of = |slices: &BTreeSet<SliceId>| sum(slices.iter().map(|s| problem.slices[s.0].rate));
    let mut memory = vec![Memory::default(); problem.machines.len()];
    let (mut loads, mut eq1, mut needed) = (Vec::new(), 0.0, BTreeSet::new());
    for core in problem.cores() {
        let handlers = placed.remove(&core).unwrap_or_default();
        let slices: BTreeSet<SliceId> = handlers.iter().flat_map(|h| &h.slices).copied().collect();
        let rate = rate_of(&slices);
        let load_under =
            |model: Model| model.load(rate, problem.delivery_seconds(), sum(handlers.iter().map(|h| model.weight(h))));
        eq1 += load_under(Model::Paper);
        loads.push(CoreLoad { core, load: load_under(model) / problem.machines[core.machine.0].speed, rate });

        let events = slices.iter().map(|s| &problem.slices[s.0]).map(|s| (s.memory_mb, s.unbounded));
        for (mb, unbounded) in events.chain(handlers.iter().map(|h| (h.memory_mb, h.unbounded))) {
            memory[core.machine.0].mb += mb;
            memory[core.machine.0].unbounded |= unbounded;
        }
        needed.extend(slices.into_iter().map(|s| problem.slices[s.0].shard_of.unwrap_or(s)));
    }
    let (needed, delivered) = (rate_of(&needed), sum(loads.iter().map(|l| l.rate)));
    Figures {
        total: sum(loads.iter().map(|l| l.load)),
        peak: loads.iter().map(|l| l.load).fold(0.0, f64::max),
        replication: if needed > 0.0 { delivered / needed } else { 1.0 },
        eq1,
        loads,
        memory,
    }
}

/// `Iterator::sum` of nothing is −0, which would be printed with its sign.
fn sum(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |a, b| a + b)
}
