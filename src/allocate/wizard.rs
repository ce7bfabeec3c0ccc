//! CEP-Wizard's greedy allocator and the baselines it was measured against.

use std::collections::BTreeSet;

use super::chance::Chance;
use super::{Core, Problem, SliceId};

pub fn round_robin(problem: &Problem) -> Vec<Core> {
    problem.cores().into_iter().cycle().take(problem.handlers.len()).collect()
}

pub fn greedy(problem: &Problem, seed: u64) -> Vec<Core> {
    greedy_from(problem, &Chance::new(seed).order(problem.handlers.len()))
}

/// Gives each core one of the `drawn` handlers, then puts the others where they raise Eq. 1 least.
pub fn greedy_from(problem: &Problem, drawn: &[usize]) -> Vec<Core> {
    let cores = problem.cores();
    let mut held: Vec<(BTreeSet<SliceId>, f64, f64)> = vec![Default::default(); cores.len()];
    let mut placed = vec![None; problem.handlers.len()];
    let first = drawn.iter().take(cores.len()).enumerate().map(|(core, &h)| (h, Some(core)));
    for (h, core) in first.chain((0..placed.len()).map(|h| (h, None))) {
        if placed[h].is_some() {
            continue;
        }
        let handler = &problem.handlers[h];
        let after = |(slices, rate, conditions): &(BTreeSet<SliceId>, f64, f64)| {
            let new = handler.slices.iter().filter(|s| !slices.contains(s));
            (rate + new.map(|s| problem.slices[s.0].rate).sum::<f64>(), conditions + handler.conditions as f64)
        };
        let rise = |c: usize| after(&held[c]).0 * after(&held[c]).1 - held[c].1 * held[c].2;
        let core = core.or_else(|| (0..cores.len()).min_by(|&a, &b| rise(a).total_cmp(&rise(b)))).unwrap_or(0);
        (held[core].1, held[core].2) = after(&held[core]);
        held[core].0.extend(&handler.slices);
        placed[h] = Some(cores[core]);
    }
    placed.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::super::{Handler, Machine, Model, Slice, figures};
    use super::*;

    fn worked_example() -> Problem {
        let rule = |slices: &[usize]| Handler {
            slices: slices.iter().map(|&s| SliceId(s)).collect(),
            rules: 1,
            conditions: slices.len(),
            ..Default::default()
        };
        Problem {
            slices: [1.0, 10.0].map(|rate| Slice { rate, ..Default::default() }).into(),
            handlers: vec![rule(&[0, 1]), rule(&[0]), rule(&[1])],
            machines: vec![Machine::plain("m1"), Machine::plain("m2")],
        }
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
        let cost = |drawn: [usize; 2]| figures(&problem, &greedy_from(&problem, &drawn), Model::Paper).total;
        assert_eq!([[0, 1], [1, 0], [1, 2], [2, 1]].map(cost), [34.0; 4]);
        assert_eq!(cost([0, 2]), 43.0);
    }
}
