//! Places handlers on cores. This stage sees numbers, never DRL.
//!
//! It has no clock and no threads, and its random draws have a fixed width, so the same problem and options give the
//! same allocation on every platform.

mod baselines;
mod bound;
mod chance;
mod figures;
mod limits;
mod options;
mod problem;
#[cfg(test)]
mod samples;
mod search;
mod shards;
mod sizing;
#[cfg(test)]
mod tests;
mod throughput;

use std::borrow::Cow;

pub use bound::{Gain, fastest, gains, lower_bound};
pub use figures::*;
pub use limits::broken_limits;
pub use options::*;
pub use problem::*;
pub use shards::*;
pub use sizing::*;
pub use throughput::*;

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub struct Allocation {
    /// By handler; for one in shards, the core of the first.
    pub cores: Vec<Core>,
    pub shards: Vec<Shards>,
    /// The peak or the total, whichever the objective is.
    pub cost: f64,
    /// No allocation of these shards within the limits costs less.
    pub bound: f64,
    /// The allocation keeps the limits, and none that does costs less.
    pub optimal: bool,
}

impl Allocation {
    /// Judges cores that were chosen elsewhere, such as in a stored plan.
    pub fn of(problem: &Problem, cores: &[Core], shards: &[Shards], model: Model, objective: Objective) -> Self {
        let split = Split::of(problem, shards);
        let flat = split.flatten(problem, model);
        let bound = lower_bound(&flat, model, objective);
        split.lift(Self::judged(&flat, split.cores(cores, shards), model, objective, bound))
    }

    /// The problem with each shard as a handler, and the cores of those handlers: what figures are worked out from.
    pub fn flat<'a>(&self, problem: &'a Problem, model: Model) -> (Cow<'a, Problem>, Vec<Core>) {
        let split = Split::of(problem, &self.shards);
        (split.flatten(problem, model), split.cores(&self.cores, &self.shards))
    }

    /// A `bound` at or above the cost proves it the least.
    fn judged(problem: &Problem, cores: Vec<Core>, model: Model, objective: Objective, bound: f64) -> Self {
        let figures = figures(problem, &cores, model);
        let cost = if objective == Objective::Peak { figures.peak } else { figures.total };
        let optimal = cost <= bound * (1.0 + search::SAME) && broken_limits(problem, &cores, &figures).is_empty();
        Self { cores, shards: Vec::new(), cost, bound: if optimal { cost } else { bound.min(cost) }, optimal }
    }

    /// The share of the cost that a better allocation might still save, at most.
    pub fn gap(&self) -> f64 {
        if self.cost > self.bound { 1.0 - self.bound / self.cost } else { 0.0 }
    }
}

/// Runs a [`Search`] to its end. Only the strategy `search` is refused for breaking a hard limit; for the others, see
/// [`broken_limits`].
pub fn allocate(problem: &Problem, options: &Options) -> Result<Allocation, Diagnostic> {
    let mut search = Search::new(problem, options)?;
    while search.step() {}
    Ok(search.best())
}
