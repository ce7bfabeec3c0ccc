//! Zorin and Chernetskaya's approaches C and D: score every core for each handler, and take the best.

use super::{Draft, least};
use crate::allocate::{Core, Problem};

/// What Kubernetes assumes, for scoring only, of a pod that requests no CPU.
const UNCONFIGURED_CPU: f64 = 0.1;

/// An advantage smaller than this share is rounding, and no reason to move.
const ROUNDING: f64 = 1e-9;

trait Scheduler {
    /// Books a handler on a core with `sign` 1, and takes it off with −1.
    fn book(&mut self, handler: usize, core: Core, index: usize, sign: f64);

    /// How many filters the core fails, how full it would be, and a tie-break. Lower is better.
    fn score(&self, draft: &Draft, handler: usize, index: usize) -> (u8, f64, f64);
}

/// Places the new handlers, then rebalances by scheduling each of the earlier ones again.
fn schedule(draft: &mut Draft, mut scheduler: impl Scheduler, order: &[usize]) {
    draft.placed().for_each(|(h, c)| scheduler.book(h, draft.cores[c], c, 1.0));
    let (old, new): (Vec<usize>, Vec<usize>) = order.iter().partition(|&&h| draft.places[h].is_some());
    for h in new.into_iter().chain(old) {
        let home = draft.places[h];
        home.into_iter().for_each(|c| scheduler.book(h, draft.cores[c], c, -1.0));
        let mut core = least(0..draft.cores.len(), |c| scheduler.score(draft, h, c));
        if let Some(home) = home {
            let (there, here) = (scheduler.score(draft, h, core), scheduler.score(draft, h, home));
            let is_better = (there.0, there.1 * (1.0 + ROUNDING)) < (here.0, here.1);
            if !(core != home && is_better && draft.try_move(h, core)) {
                core = home;
            }
        }
        draft.places[h] = Some(core);
        scheduler.book(h, draft.cores[core], core, 1.0);
    }
}

/// Filters by the configured CPU and memory, then prefers the least allocated core, as Kubernetes does.
/// Where Kubernetes would leave a handler pending, it goes to the core that fails the fewest filters.
pub fn resources(draft: &mut Draft) {
    let problem = draft.problem;
    let all_frequency: f64 = problem.handlers.iter().filter_map(|h| h.frequency).sum();
    let all_speed: f64 = problem.machines.iter().map(|m| m.speed * m.cores as f64).sum();
    let scheduler = Resources {
        problem,
        cores: vec![Requests::default(); draft.cores.len()],
        memory_mb: vec![0.0; problem.machines.len()],
        per_firing: if all_frequency > 0.0 { all_speed / all_frequency } else { 0.0 },
    };
    schedule(draft, scheduler, &(0..problem.handlers.len()).collect::<Vec<_>>());
}

#[derive(Clone, Default)]
struct Requests {
    cpu: f64,
    scored: f64,
}

struct Resources<'a> {
    problem: &'a Problem,
    cores: Vec<Requests>,
    memory_mb: Vec<f64>,
    /// Scales frequencies so that all of them together fill the cluster, since a machine states no limit for them.
    per_firing: f64,
}

impl Resources<'_> {
    fn requests(&self, handler: usize) -> Requests {
        let handler = &self.problem.handlers[handler];
        let scored = handler.cpu.unwrap_or(UNCONFIGURED_CPU) + handler.frequency.unwrap_or(0.0) * self.per_firing;
        Requests { cpu: handler.cpu.unwrap_or(0.0), scored }
    }
}

impl Scheduler for Resources<'_> {
    fn book(&mut self, handler: usize, core: Core, index: usize, sign: f64) {
        let requests = self.requests(handler);
        self.cores[index].cpu += sign * requests.cpu;
        self.cores[index].scored += sign * requests.scored;
        self.memory_mb[core.machine.0] += sign * self.problem.handlers[handler].memory_mb;
    }

    fn score(&self, draft: &Draft, handler: usize, index: usize) -> (u8, f64, f64) {
        let (requests, id) = (self.requests(handler), draft.cores[index].machine);
        let (handler, machine) = (&self.problem.handlers[handler], &self.problem.machines[id.0]);
        let memory_mb = self.memory_mb[id.0] + handler.memory_mb;
        let mut rivals = handler.apart_from.iter().filter_map(|other| draft.places[other.0]);
        let hard = [
            handler.on.is_some_and(|on| on != id),
            rivals.any(|core| draft.cores[core].machine == id),
            memory_mb > machine.room_mb(),
        ];
        let overbooked = self.cores[index].cpu + requests.cpu > machine.speed * (1.0 + ROUNDING);
        let failed = hard.iter().map(|&fails| 2 * u8::from(fails)).sum::<u8>() + u8::from(overbooked);
        let memory = if memory_mb > 0.0 { memory_mb / machine.room_mb() } else { 0.0 };
        (failed, (self.cores[index].scored + requests.scored) / machine.speed + memory, -machine.speed)
    }
}

/// Deals the heaviest handlers first, each to the core with the most strength left.
/// A handler weighs its activations times their 95th-percentile time, or its estimated work until a run has measured it.
pub fn statistics(draft: &mut Draft) {
    let weights: Vec<f64> = draft.problem.handlers.iter().map(|h| h.activity.unwrap_or(h.work)).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    schedule(draft, Statistics { weights, cores: vec![(0.0, 0.0); draft.cores.len()] }, &order);
}

struct Statistics {
    weights: Vec<f64>,
    /// The weight and the number of the handlers on each.
    cores: Vec<(f64, f64)>,
}

impl Scheduler for Statistics {
    fn book(&mut self, handler: usize, _: Core, index: usize, sign: f64) {
        self.cores[index].0 += sign * self.weights[handler];
        self.cores[index].1 += sign;
    }

    fn score(&self, draft: &Draft, handler: usize, index: usize) -> (u8, f64, f64) {
        let (weight, handlers) = self.cores[index];
        let speed = draft.problem.machines[draft.cores[index].machine.0].speed;
        (0, (weight + self.weights[handler]) / speed, (handlers + 1.0) / speed)
    }
}
