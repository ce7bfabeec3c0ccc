//! The best allocation seen so far, and what "best" means.

use index_vec::{IndexVec, index_vec};

use super::graph::{CoreId, GroupId, Places};
use super::layout::Layout;
use crate::allocate::Objective;

/// Costs closer than this share differ only by rounding.
pub const SAME: f64 = 1e-12;

/// The cost of an allocation, raised by the tolls of its moves.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub total: f64,
    pub peak: f64,
}

impl Score {
    pub fn of(layout: &Layout) -> Self {
        let (total, peak) = layout.loads().fold((0.0, 0.0), |(total, peak), load| (total + load, load.max(peak)));
        Self { total: total * (1.0 + layout.toll), peak: peak * (1.0 + layout.toll) }
    }

    pub fn value(self, objective: Objective) -> f64 {
        match objective {
            Objective::Peak => self.peak,
            Objective::Total => self.total,
        }
    }

    pub fn beats(self, other: Self, objective: Objective) -> bool {
        let lower = |a: f64, b: f64| a < b * (1.0 - SAME);
        match objective {
            Objective::Peak => {
                lower(self.peak, other.peak) || (!lower(other.peak, self.peak) && lower(self.total, other.total))
            }
            Objective::Total => lower(self.total, other.total),
        }
    }
}

/// Follows a layout as it changes, copying only the groups that moved since its last best.
pub struct Record {
    pub places: Places,
    pub score: Score,
    objective: Objective,
    changed: Vec<GroupId>,
    is_changed: IndexVec<GroupId, bool>,
    /// A core that was too busy for a new best peak; while it still is, the others need no look.
    witness: CoreId,
}

impl Record {
    pub fn new(layout: &Layout, objective: Objective) -> Self {
        Self {
            places: layout.places.clone(),
            score: Score::of(layout),
            objective,
            changed: Vec::new(),
            is_changed: index_vec![false; layout.places.len()],
            witness: CoreId::new(0),
        }
    }

    pub fn note(&mut self, group: GroupId) {
        if !std::mem::replace(&mut self.is_changed[group], true) {
            self.changed.push(group);
        }
    }

    /// Keeps the layout if it is the best yet, and returns the number of cores that it took to tell.
    pub fn consider(&mut self, layout: &Layout) -> u64 {
        let cores = layout.graph.cores.len() as u64;
        if self.objective == Objective::Peak {
            let too_busy = |&core: &CoreId| layout.load(core) * (1.0 + layout.toll) > self.score.peak * (1.0 + SAME);
            if too_busy(&self.witness) {
                return 1;
            }
            if let Some(core) = layout.graph.cores.indices().find(too_busy) {
                self.witness = core;
                return core.raw().into();
            }
        }
        let score = Score::of(layout);
        if score.beats(self.score, self.objective) {
            self.score = score;
            for group in self.changed.drain(..) {
                self.places[group] = layout.places[group];
                self.is_changed[group] = false;
            }
        }
        cores
    }
}
