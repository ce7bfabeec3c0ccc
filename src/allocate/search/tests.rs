//! Checks the search's running accounts against figures worked out from scratch.

use std::sync::Arc;

use super::graph::Graph;
use super::layout::{Goal, Layout};
use super::start;
use super::trial::Trial;
use crate::allocate::chance::Chance;
use crate::allocate::samples::{self, Shape};
use crate::allocate::{Earlier, Model, Objective, Options, broken_limits, figures};

#[test]
fn a_moves_price_equals_the_recomputed_cost() {
    let (mut kept, mut compound) = (0, 0);
    for seed in 0..60 {
        let mut chance = Chance::new(seed);
        let problem = samples::problem(seed, Shape { handlers: 30, machines: 4, limits: seed % 2 == 0 });
        let model = Model::ALL[chance.below(2)];
        let cores = problem.cores();
        let homes = problem.handlers.iter().map(|_| chance.pick(&cores)).collect();
        let earlier = (seed % 3 == 0).then_some(Earlier { shards: Vec::new(), cores: homes, max_moves: Some(20) });
        let graph = Arc::new(Graph::new(&problem, model, earlier.as_ref()));
        let options = Options { model, earlier, objective: Objective::Peak, ..Default::default() };
        let Ok(mut layout) = start::feasible(&problem, &graph, &options) else { continue };

        let goal = Goal {
            unit: layout.loads().fold(0.0, f64::max),
            squarings: chance.below(3) as u32,
            prices: cores.iter().map(|_| 0.5 + chance.exponential()).collect(),
            cap: f64::INFINITY,
            toll_price: 2.0,
        };
        layout.aim(&goal);
        let recomputed = |layout: &Layout| {
            let cores = graph.cores_by_handler(&layout.places);
            let figures = figures(&problem, &cores, model);
            assert_eq!(broken_limits(&problem, &cores, &figures), [""; 0], "seed {seed}");
            let power = f64::from(1 << goal.squarings);
            let loads = figures.loads.iter().zip(&goal.prices);
            let tolls = graph
                .homes
                .iter()
                .flat_map(|homes| graph.ids().filter(|&g| homes.cores[g] != layout.places[g]).map(|g| homes.tolls[g]));
            let tolls: Vec<f64> = tolls.collect();
            assert!(tolls.len() <= 20, "seed {seed}");
            loads.map(|(l, price)| price * libm::pow(l.load / goal.unit, power) / power).sum::<f64>()
                + goal.toll_price * tolls.iter().sum::<f64>()
        };

        let mut before = recomputed(&layout);
        let mut trial = Trial::new(layout, chance);
        for _ in 0..300 {
            let mut price = 0.0;
            if trial.attempt(0.3) {
                price = trial.rise;
                kept += 1;
                compound += usize::from(trial.lifted.len() > 2);
                trial.keep();
            } else {
                trial.take_back();
            }
            let after = recomputed(&trial.layout);
            assert!(
                (after - before - price).abs() < 1e-9 * (1.0 + before),
                "seed {seed}: {before} + {price} ≠ {after}"
            );
            before = after;
        }
    }
    assert!(kept > 1000 && compound > 100, "only {kept} moves were checked, {compound} of them compound");
}
