//! Leaves out the cores of a very large cluster that its handlers cannot use, so that the search's time follows them.

use super::exact::MOST_HANDLERS;
use crate::allocate::{Earlier, Problem};

/// Up to so many cores, all are searched.
const FEW: usize = 4096;

/// Keeps a fastest core for each handler, one on every machine, and those that pins and an earlier plan need.
pub fn drop_spare_cores(problem: &mut Problem, earlier: Option<&Earlier>) {
    let (machines, handlers) = (&problem.machines, &problem.handlers);
    if machines.iter().map(|machine| machine.cores).sum::<usize>() <= FEW.max(4 * handlers.len()) {
        return;
    }
    let has_limits = machines.iter().any(|machine| machine.memory_mb.is_some())
        || handlers.iter().any(|handler| !handler.apart_from.is_empty());
    // A limit may need any machine's cores, and a proof has to have seen them.
    let least = if has_limits && handlers.len() <= MOST_HANDLERS { handlers.len() } else { 0 };
    let mut kept = vec![least; machines.len()];
    handlers.iter().filter_map(|handler| handler.on).for_each(|on| kept[on.0] += 1);
    let mut cores = problem.cores();
    let speed = |m: usize| machines[m].speed;
    cores.select_nth_unstable_by(handlers.len(), |one, other| {
        speed(other.machine.0)
            .total_cmp(&speed(one.machine.0))
            .then((one.index, one.machine).cmp(&(other.index, other.machine)))
    });
    cores[..handlers.len()].iter().for_each(|core| kept[core.machine.0] += 1);
    for core in
        earlier.iter().flat_map(|earlier| earlier.cores.iter().flatten()).filter(|&&core| problem.has_core(core))
    {
        kept[core.machine.0] = kept[core.machine.0].max(core.index + 1);
    }
    problem.machines.iter_mut().zip(kept).for_each(|(machine, kept)| machine.cores = machine.cores.min(kept.max(1)));
}
