//! CEP-Wizard's greedy allocator and the baselines it was measured against.
//!
//! None of them rebalances: given an earlier plan, they place the new handlers and leave the rest.

use std::cmp::Reverse;

use super::{Draft, least};
use crate::allocate::{Handler, Problem};

/// How many more rules than the emptiest core `shared-streams` lets a core have.
const RULES_AHEAD: usize = 30;

pub fn round_robin(draft: &mut Draft) {
    let new = draft.unplaced();
    let turn = draft.places.len() - new.len();
    for (i, h) in new.into_iter().enumerate() {
        draft.places[h] = Some((turn + i) % draft.cores.len());
    }
}

/// Gives each idle core one of the `drawn` handlers, then puts the others where they raise Eq. 1 least.
pub fn greedy(draft: &mut Draft, drawn: &[usize]) {
    let problem = draft.problem;
    let mut inflow = Inflow::of(draft);
    let idle: Vec<usize> = (0..draft.cores.len()).filter(|&c| inflow.held[c].handlers == 0).collect();
    let drawn: Vec<usize> = drawn.iter().copied().filter(|&h| draft.places[h].is_none()).collect();
    for (core, h) in idle.into_iter().zip(drawn) {
        inflow.add(&problem.handlers[h], core);
        draft.places[h] = Some(core);
    }
    for h in draft.unplaced() {
        let handler = &problem.handlers[h];
        let shared = inflow.shared(handler, |rate| rate);
        let own: f64 = handler.slices.iter().map(|s| problem.slices[s.0].rate).sum();
        let core = least(0..draft.cores.len(), |c| {
            let (held, new) = (&inflow.held[c], own - shared[c]);
            new * held.conditions as f64 + (held.rate + new) * handler.conditions as f64
        });
        inflow.add(handler, core);
        draft.places[h] = Some(core);
    }
}

/// Among the cores that are not far ahead in rules, takes the one that receives most of the handler's slices.
pub fn shared_streams(draft: &mut Draft) {
    let mut inflow = Inflow::of(draft);
    for h in draft.unplaced() {
        let handler = &draft.problem.handlers[h];
        let shared = inflow.shared(handler, |_| 1.0);
        let most = inflow.held.iter().map(|held| held.rules).min().unwrap_or(0) + RULES_AHEAD;
        let open = (0..draft.cores.len()).filter(|&c| inflow.held[c].rules <= most);
        let core = least(open, |c| (Reverse(shared[c]), inflow.held[c].rules));
        inflow.add(handler, core);
        draft.places[h] = Some(core);
    }
}

/// Sorts by an index with one power of two per slice, and cuts the order into equal runs.
pub fn stream_index(draft: &mut Draft) {
    // Comparing the slices from the highest down orders the indexes without building numbers of that many bits.
    let index = |h: usize| draft.problem.handlers[h].slices.iter().rev();
    let mut order: Vec<usize> = (0..draft.places.len()).collect();
    order.sort_by(|&a, &b| index(a).cmp(index(b)));
    for (rank, &h) in order.iter().enumerate() {
        let run = rank as u64 * draft.cores.len() as u64 / order.len() as u64;
        draft.places[h].get_or_insert(run as usize);
    }
}

#[derive(Clone, Default)]
struct Held {
    rate: f64,
    conditions: usize,
    rules: usize,
    handlers: usize,
}

/// What each core receives so far.
struct Inflow<'a> {
    problem: &'a Problem,
    held: Vec<Held>,
    /// By slice, the cores that receive it.
    receivers: Vec<Vec<usize>>,
}

impl<'a> Inflow<'a> {
    fn of(draft: &Draft<'a>) -> Self {
        let (problem, held) = (draft.problem, vec![Held::default(); draft.cores.len()]);
        let mut inflow = Self { problem, held, receivers: vec![Vec::new(); problem.slices.len()] };
        draft.placed().for_each(|(h, core)| inflow.add(&problem.handlers[h], core));
        inflow
    }

    fn add(&mut self, handler: &Handler, core: usize) {
        let held = &mut self.held[core];
        for slice in &handler.slices {
            if !self.receivers[slice.0].contains(&core) {
                self.receivers[slice.0].push(core);
                held.rate += self.problem.slices[slice.0].rate;
            }
        }
        held.conditions += handler.conditions;
        held.rules += handler.rules;
        held.handlers += 1;
    }

    /// By core, the summed `worth` of the rates of the handler's slices that it already receives.
    fn shared(&self, handler: &Handler, worth: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut shared = vec![0.0; self.held.len()];
        for slice in &handler.slices {
            let worth = worth(self.problem.slices[slice.0].rate);
            self.receivers[slice.0].iter().for_each(|&core| shared[core] += worth);
        }
        shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::allocate::{Model, figures, samples};

    fn worked_example() -> Problem {
        samples::plain(&[1.0, 10.0], &[&[0, 1], &[0], &[1]], 2)
    }

    #[test]
    fn the_worked_example_costs_34_against_43() {
        let problem = worked_example();
        let [a, b] = problem.cores()[..] else { panic!("two cores") };
        let right = figures(&problem, &[a, b, a], Model::Paper);
        assert_eq!((right.total, right.peak, right.replication), (34.0, 33.0, 12.0 / 11.0));
        assert_eq!(figures(&problem, &[a, a, b], Model::Paper).total, 43.0);
    }

    #[test]
    fn greedy_finds_34_when_r2_is_drawn() {
        let problem = worked_example();
        let cost = |drawn: [usize; 2]| {
            let mut draft = Draft::new(&problem, None);
            greedy(&mut draft, &drawn);
            figures(&problem, &draft.finish(), Model::Paper).total
        };
        assert_eq!([[0, 1], [1, 0], [1, 2], [2, 1]].map(cost), [34.0; 4]);
        assert_eq!(cost([0, 2]), 43.0);
    }
}
