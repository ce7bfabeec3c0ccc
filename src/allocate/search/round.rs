//! One multilevel run: coarsen, place the coarsest groups, then anneal at each level on the way back down.

use std::sync::Arc;

use super::anneal::{Anneal, Schedule};
use super::budget::Budget;
use super::coarsen::Level;
use super::graph::{Graph, Places};
use super::layout::Layout;
use super::record::Record;
use super::start;
use crate::allocate::Objective;
use crate::allocate::chance::Chance;

#[derive(Default)]
pub struct Round {
    /// The finest first. The last is being worked on; none is left once the round anneals single handlers.
    levels: Vec<Level>,
    coarse_levels: usize,
    anneal: Option<Anneal>,
    /// The work done at the finest level.
    pub work: u64,
}

impl Round {
    pub fn multilevel(graph: &Arc<Graph>) -> Self {
        Self { levels: vec![Level::finest(graph)], ..Self::default() }
    }

    /// A round that only anneals the given allocation.
    pub fn flat(layout: Layout, schedule: Schedule, chance: &mut Chance) -> Self {
        Self { anneal: Some(Anneal::new(layout, schedule, chance.fork())), ..Self::default() }
    }

    /// The best allocation of single handlers so far.
    pub fn record(&self) -> Option<&Record> {
        self.anneal.as_ref().filter(|_| self.levels.is_empty()).map(|anneal| &anneal.record)
    }

    /// Does a little work; false once there is none left.
    /// Coarse levels know no limits; if what they find cannot be repaired, the round goes on from `fallback`.
    pub fn step(&mut self, budget: &Budget, objective: Objective, fallback: &Places, chance: &mut Chance) -> bool {
        let layout = match (&mut self.anneal, &self.levels[..]) {
            (Some(anneal), levels) if !anneal.is_done() => {
                let work = anneal.step();
                self.work += if levels.is_empty() { work } else { 0 };
                return true;
            }
            (Some(anneal), [.., finer, coarse]) => {
                let layout = start::settle(&finer.graph, &coarse.project(&anneal.record.places), objective);
                self.levels.pop();
                layout
            }
            (None, [.., coarsest]) => match coarsest.coarser(chance) {
                Some(level) => {
                    self.levels.push(level);
                    self.coarse_levels += 1;
                    return true;
                }
                None => start::greedy(&coarsest.graph, objective),
            },
            _ => return false,
        };
        let layout = layout.unwrap_or_else(|| Layout::of(&self.levels[0].graph, fallback));
        let schedule = if self.levels.len() > 1 {
            budget.coarse(self.coarse_levels)
        } else {
            self.levels.clear();
            budget.finest()
        };
        self.anneal = Some(Anneal::new(layout, schedule, chance.fork()));
        true
    }
}
