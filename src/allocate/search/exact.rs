//! Branch and bound, which proves the best allocation of a small problem optimal or finds a better one.

use std::sync::Arc;

use super::graph::{Graph, Places};
use super::record::Score;
use super::start::heaviest_first;
use super::tree::{Tree, Turn};
use crate::allocate::{Model, Objective};

/// With more handlers than this, the walk would not end within any effort.
pub const MOST_HANDLERS: usize = 48;

pub struct Exact {
    tree: Tree,
    objective: Objective,
    /// Every allocation has been seen or ruled out.
    pub is_complete: bool,
}

impl Exact {
    pub fn new(graph: &Arc<Graph>, objective: Objective) -> Self {
        Self { tree: Tree::new(graph, heaviest_first(graph)), objective, is_complete: false }
    }

    /// Walks on for about `work`, replacing `best` with anything better.
    pub fn run(&mut self, work: u64, best: &mut (Places, Score)) {
        let until = self.tree.work + work;
        while self.tree.work < until && !self.is_complete {
            let go_on = match self.tree.descend(|layout, group, core| layout.price_put(group, core)) {
                Turn::Down => self.bound().beats(best.1, self.objective),
                Turn::Stuck(_) => false,
                Turn::Leaf => {
                    let score = Score::of(&self.tree.layout);
                    if score.beats(best.1, self.objective) {
                        *best = (self.tree.layout.places.clone(), score);
                    }
                    false
                }
            };
            self.is_complete = !go_on && !self.tree.back();
        }
    }

    /// No way to place the remaining groups scores less, in total or in peak. Rates only grow from here, so under
    /// Eq. 1 each group adds at least its weight times the lowest rate that it can have on any core.
    fn bound(&mut self) -> Score {
        let (layout, graph) = (&self.tree.layout, &*self.tree.layout.graph);
        let (mut total, mut peak) = layout.loads().fold((0.0, 0.0), |(sum, peak), load| (sum + load, load.max(peak)));
        let mut unscaled: f64 = layout.loads().zip(&graph.speeds).map(|(load, speed)| load * speed).sum();
        // Groups can share a new slice, so only the dearest one's can be counted.
        let (mut delivery, mut work) = (0.0, 0);
        for &group in self.tree.unplaced() {
            let mut least = [f64::INFINITY; 4];
            for (core, speed) in graph.speeds.iter_enumerated() {
                let (missing, weight) = (layout.missing_rate(group, core), graph.weight(group));
                let own = match graph.model {
                    Model::Paper => weight * (layout.rate(core) + missing),
                    Model::Engine => weight,
                };
                let after = layout.load_with(core, missing, weight);
                let shared = after - layout.load(core) - own / speed;
                least.iter_mut().zip([own / speed, own, after, shared]).for_each(|(least, x)| *least = x.min(*least));
            }
            total += least[0];
            unscaled += least[1];
            peak = least[2].max(peak);
            delivery = least[3].max(delivery);
            work += graph.cores.len() as u64 * (graph.slices(group).len() as u64 + 4);
        }
        let peak = peak.max(unscaled / graph.speeds.iter().sum::<f64>());
        let bound = Score { total: (total + delivery) * (1.0 + layout.toll), peak: peak * (1.0 + layout.toll) };
        self.tree.work += work;
        bound
    }
}
