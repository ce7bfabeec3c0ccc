//! Seeded tests of the allocator through its interface.

mod baselines;
mod limits;
mod properties;
mod replanning;
mod sizing;
mod throughput;

use super::{Core, Effort, Model, Objective, Options, Problem, Strategy, allocate};

/// Every model with every objective, at quick effort.
fn every_goal(seed: u64) -> impl Iterator<Item = Options> {
    let goals = Model::ALL.iter().flat_map(|&model| Objective::ALL.iter().map(move |&objective| (model, objective)));
    goals.map(move |(model, objective)| Options { model, objective, seed, effort: Effort::Quick, ..Default::default() })
}

/// The machine of each handler.
fn machines(problem: &Problem, strategy: Strategy, options: &Options) -> Vec<usize> {
    let allocation = allocate(problem, &Options { strategy, ..options.clone() }).unwrap();
    allocation.cores.iter().map(|core| core.machine.0).collect()
}

fn earlier(machines: &[usize], max_moves: Option<usize>) -> Options {
    let cores = machines.iter().map(|&m| Some(Core { machine: super::MachineId(m), index: 0 })).collect();
    Options {
        earlier: Some(super::Earlier { shards: Vec::new(), cores, max_moves }),
        model: Model::Paper,
        ..Default::default()
    }
}
