//! Seeded problems for the tests.

use super::chance::Chance;
use super::{Handler, HandlerId, Machine, MachineId, Problem, Slice, SliceId};

#[derive(Clone, Copy)]
pub struct Shape {
    pub handlers: usize,
    pub machines: usize,
    /// Whether to add memory limits, pins and `apart_from`, tight enough that some problems have no solution.
    pub limits: bool,
}

/// Machines of one or two cores and several speeds; now and then a slice is silent, or a handler reads none.
pub fn problem(seed: u64, shape: Shape) -> Problem {
    let mut chance = Chance::new(seed);
    let slice =
        |_| Slice { rate: chance.below(12) as f64 * 97.3, memory_mb: chance.below(3) as f64 * 0.7, ..Slice::default() };
    let slices: Vec<Slice> = (0..3 + shape.handlers / 4).map(slice).collect();
    let handler = |h| {
        let mut needs: Vec<SliceId> = (0..chance.below(4)).map(|_| SliceId(chance.below(slices.len()))).collect();
        needs.sort();
        needs.dedup();
        let memory_mb = 1.0 + chance.below(190) as f64 / 10.0;
        Handler {
            name: format!("h{h}"),
            rules: 1 + chance.below(3),
            conditions: needs.len() + chance.below(3),
            work: chance.exponential() * 1e-3,
            slices: needs,
            memory_mb,
            state_mb: memory_mb - 1.0,
            ..Default::default()
        }
    };
    let mut handlers: Vec<Handler> = (0..shape.handlers).map(handler).collect();
    let share_mb = handlers.iter().map(|h| h.memory_mb + 1.0).sum::<f64>() / shape.machines as f64;
    let machine = |m| Machine {
        name: format!("m{m}"),
        cores: 1 + chance.below(3) / 2,
        speed: [1.0, 1.0, 0.5, 2.0][chance.below(4)],
        memory_mb: shape.limits.then(|| share_mb * [1.0, 1.2, 1.2, 2.0][chance.below(4)]),
    };
    let machines = (0..shape.machines).map(machine).collect();
    for h in (0..shape.handlers).filter(|_| shape.limits) {
        let other = chance.below(shape.handlers);
        match chance.below(8) {
            0 => handlers[h].on = Some(MachineId(chance.below(shape.machines))),
            1 | 2 if other != h && !handlers[h].apart_from.contains(&HandlerId(other)) => {
                handlers[h].apart_from.push(HandlerId(other));
                handlers[other].apart_from.push(HandlerId(h));
            }
            _ => {}
        }
    }
    Problem { slices, handlers, machines, ..Problem::default() }
}

/// Equal one-core machines, and one-rule handlers with a condition on each slice that they name.
pub fn plain(rates: &[f64], reads: &[&[usize]], machines: usize) -> Problem {
    let handler = |(h, slices): (usize, &&[usize])| Handler {
        name: format!("h{h}"),
        slices: slices.iter().map(|&s| SliceId(s)).collect(),
        rules: 1,
        conditions: slices.len(),
        ..Default::default()
    };
    Problem {
        slices: rates.iter().map(|&rate| Slice { rate, ..Default::default() }).collect(),
        handlers: reads.iter().enumerate().map(handler).collect(),
        machines: (0..machines).map(|m| Machine::plain(format!("m{m}"))).collect(),
        ..Problem::default()
    }
}
