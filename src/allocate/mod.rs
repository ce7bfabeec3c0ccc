//! Places handlers on cores. This stage sees numbers, never DRL.

mod chance;
mod figures;
mod options;
mod problem;
mod wizard;

pub use figures::*;
pub use options::*;
pub use problem::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Allocation {
    /// By handler.
    pub cores: Vec<Core>,
}

/// Why no allocation keeps the hard limits.
#[derive(Clone, Debug, PartialEq)]
pub enum Infeasible {
    NoMachines,
}

impl std::fmt::Display for Infeasible {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the cluster has no machines")
    }
}

pub fn allocate(problem: &Problem, options: &Options) -> Result<Allocation, Infeasible> {
    if problem.cores().is_empty() {
        return Err(Infeasible::NoMachines);
    }
    let cores = match options.strategy {
        Strategy::RoundRobin => wizard::round_robin(problem),
        Strategy::Greedy => wizard::greedy(problem, options.seed),
    };
    Ok(Allocation { cores })
}
