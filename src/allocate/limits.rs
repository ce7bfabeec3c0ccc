//! The hard limits: which ones an allocation breaks, and why none can keep them all.

use super::{Core, Figures, Handler, Machine, Problem};
use crate::diagnostic::Diagnostic;

/// The limits that an allocation with these `figures` breaks, in words.
pub fn broken_limits(problem: &Problem, cores: &[Core], figures: &Figures) -> Vec<String> {
    let mut broken = Vec::new();
    for (machine, memory) in problem.machines.iter().zip(&figures.memory) {
        // Twice the search's slack, so that rounding never condemns what it accepted.
        if let Some(has_mb) = machine.memory_mb.filter(|&mb| memory.mb > 2.0 * machine.room_mb() - mb) {
            broken.push(format!("machine {} needs {} but has {}", machine.name, mb(memory.mb), mb(has_mb)));
        }
    }
    for (h, (handler, core)) in problem.handlers.iter().zip(cores).enumerate() {
        let name = &handler.name;
        if let Some(on) = handler.on.filter(|&on| on != core.machine) {
            broken.push(format!("handler \"{name}\" is not `on` {}", problem.machines[on.0].name));
        }
        for other in handler.apart_from.iter().filter(|other| other.0 > h && cores[other.0].machine == core.machine) {
            let (other, machine) = (&problem.handlers[other.0].name, &problem.machines[core.machine.0].name);
            broken.push(format!("handlers \"{name}\" and \"{other}\" share {machine} despite `apart_from`"));
        }
    }
    broken
}

/// The error for a problem whose hard limits no allocation keeps.
pub(super) fn infeasible(cause: impl Into<String>) -> Diagnostic {
    Diagnostic::error("infeasible", None, cause)
        .help("add machines or memory, or loosen the handlers' limits, in cluster.json")
}

/// The causes that need no search to see.
pub(super) fn plain_cause(problem: &Problem) -> Option<String> {
    let largest = problem.machines.iter().min_by(|a, b| b.room_mb().total_cmp(&a.room_mb()))?;
    let mut is_needed = vec![false; problem.slices.len()];
    for handler in &problem.handlers {
        let machine: &Machine = handler.on.map_or(largest, |on| &problem.machines[on.0]);
        let (name, on) = (&handler.name, &machine.name);
        let needs_mb = handler.memory_mb + handler.slices.iter().map(|s| problem.slices[s.0].memory_mb).sum::<f64>();
        if let Some(has_mb) = machine.memory_mb.filter(|_| needs_mb > machine.room_mb()) {
            let (needs, has) = (mb(needs_mb), mb(has_mb));
            return Some(format!(
                "handler \"{name}\" needs {needs} of memory, but {on}, the largest machine it may use, has {has}"
            ));
        }
        let is_pinned_too = |other: &&Handler| other.on.is_some() && other.on == handler.on;
        if let Some(other) = handler.apart_from.iter().map(|other| &problem.handlers[other.0]).find(is_pinned_too) {
            let both = format!("handlers \"{name}\" and \"{}\"", other.name);
            return Some(format!("{both} are both `on` {on}, but must be apart (`apart_from`)"));
        }
        handler.slices.iter().for_each(|s| is_needed[s.0] = true);
    }
    let events = problem.slices.iter().zip(is_needed).filter(|(_, needed)| *needed).map(|(slice, _)| slice.memory_mb);
    let needs_mb: f64 = problem.handlers.iter().map(|h| h.memory_mb).chain(events).sum();
    let has_mb = problem.machines.iter().map(|m| m.memory_mb).sum::<Option<f64>>()?;
    (needs_mb > problem.machines.iter().map(Machine::room_mb).sum())
        .then(|| format!("the handlers need {} of memory, but the machines have {} in all", mb(needs_mb), mb(has_mb)))
}

fn mb(size: f64) -> String {
    format!("{} MB", libm::round(size * 100.0) / 100.0)
}
