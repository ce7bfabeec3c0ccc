//! Lower bounds that hold for every allocation. They ignore memory and `apart_from`, which can only raise the optimum.

use super::{Handler, HandlerId, Key, Model, Objective, Problem};

/// The rounds that improve the shares in [`root_sum`]; every round gives a valid bound.
const ROUNDS: usize = 24;

pub fn lower_bound(problem: &Problem, model: Model, objective: Objective) -> f64 {
    let alone = loads_alone(problem, model);
    let heaviest = alone.iter().copied().fold(0.0, f64::max);
    let speeds = || problem.machines.iter().map(|m| (m.speed, m.cores as f64));
    let all_speed: f64 = speeds().map(|(speed, cores)| speed * cores).sum();
    let (total, peak) = match model {
        // Every needed slice is delivered at least once, and all the work is done somewhere.
        Model::Engine => {
            let mut rates = vec![0.0; problem.slices.len()];
            problem.handlers.iter().flat_map(|h| &h.slices).for_each(|s| rates[s.0] = problem.slices[s.0].rate);
            let work = problem.handlers.iter().map(|h| h.work).sum();
            let load = model.load(rates.iter().sum(), problem.delivery_seconds(), work);
            (load / fastest(problem), load / all_speed)
        }
        // A handler's conditions are multiplied by its own rate at least; and Σ √(load × speed) ≥ `root_sum`.
        Model::Paper => {
            let (roots, apart) = (root_sum(problem), alone.iter().sum::<f64>());
            let even = roots / speeds().map(|(speed, cores)| libm::sqrt(speed) * cores).sum::<f64>();
            (apart.max(roots * roots / all_speed), even * even)
        }
    };
    let cores: f64 = speeds().map(|(_, cores)| cores).sum();
    let bound = match objective {
        Objective::Total => total,
        Objective::Peak => peak.max(total / cores),
    };
    // Adding zero turns the −0 of an empty sum into 0.
    bound.max(heaviest) + 0.0
}

/// The handler whose load is largest with a core to itself, or to its busiest shard, and that load: no number of
/// machines gets the peak below it.
pub fn heaviest_handler(problem: &Problem, model: Model, may_shard: bool) -> Option<(HandlerId, f64)> {
    let shares: Vec<f64> = problem.keys.iter().map(Key::least_share).collect();
    let share = |handler: &Handler| handler.key.filter(|_| may_shard).map_or(1.0, |key| shares[key.0]);
    let alone = loads_alone(problem, model).into_iter().zip(&problem.handlers).map(|(load, h)| load * share(h));
    alone.enumerate().min_by(|a, b| b.1.total_cmp(&a.1)).map(|(h, load)| (HandlerId(h), load))
}

/// What a handler puts on the busiest core, as shares of that core.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Gain {
    /// On the fastest core.
    pub whole: f64,
    /// If it could be spread evenly over all the `cores`.
    pub sharded: f64,
    pub cores: usize,
}

/// By handler.
pub fn gains(problem: &Problem) -> Vec<Gain> {
    let cores = problem.machines.iter().map(|machine| machine.cores).sum();
    let all: f64 = problem.machines.iter().map(|machine| machine.speed * machine.cores as f64).sum();
    let gain = |(whole, handler): (f64, &Handler)| {
        let speed = handler.on.map_or(fastest(problem), |on| problem.machines[on.0].speed);
        Gain { whole, sharded: whole * speed / all, cores }
    };
    loads_alone(problem, Model::Engine).into_iter().zip(&problem.handlers).map(gain).collect()
}

fn loads_alone(problem: &Problem, model: Model) -> Vec<f64> {
    let fastest = fastest(problem);
    let load = |handler: &Handler| {
        let rate = handler.slices.iter().map(|s| problem.slices[s.0].rate).sum();
        model.load(rate, problem.delivery_seconds(), model.weight(handler))
            / handler.on.map_or(fastest, |on| problem.machines[on.0].speed)
    };
    problem.handlers.iter().map(load).collect()
}

pub fn fastest(problem: &Problem) -> f64 {
    problem.machines.iter().map(|m| m.speed).fold(0.0, f64::max)
}

/// A lower bound on the sum over cores of √(rate × conditions).
///
/// Share each handler's conditions out among its slices, so that slice s gets a(s) in all. By Cauchy–Schwarz, a core's
/// √(rate × conditions) is at least Σ √(rate(s) × its part of a(s)), and roots of parts add up to at least the root of
/// the whole. Any sharing is valid; each round moves conditions towards the slices where they count most.
fn root_sum(problem: &Problem) -> f64 {
    let mut shares: Vec<f64> = problem.handlers.iter().flat_map(|h| h.slices.iter().map(|_| 1.0)).collect();
    let mut worth = vec![1.0; problem.slices.len()];
    let mut best = 0.0;
    for _ in 0..ROUNDS {
        let mut given = vec![0.0; problem.slices.len()];
        let mut rest = &mut shares[..];
        for handler in &problem.handlers {
            let own;
            (own, rest) = rest.split_at_mut(handler.slices.len());
            own.iter_mut().zip(&handler.slices).for_each(|(share, s)| *share *= worth[s.0]);
            let sum: f64 = own.iter().sum();
            for (share, s) in own.iter_mut().zip(&handler.slices).filter(|_| sum > 0.0) {
                *share /= sum;
                given[s.0] += *share * handler.conditions as f64;
            }
        }
        let pairs = || problem.slices.iter().map(|s| s.rate).zip(&given);
        best = pairs().map(|(rate, given)| libm::sqrt(rate * given)).sum::<f64>().max(best);
        worth = pairs().map(|(rate, &given)| if given > 1e-100 { rate / given } else { 0.0 }).collect();
    }
    best
}
