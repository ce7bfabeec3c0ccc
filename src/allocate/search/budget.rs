//! How much work each stage of the search gets, and how hot it runs. The figures come from the benchmark's families.

use super::anneal::{Aim, Schedule};
use super::exact;
use super::graph::Graph;
use crate::allocate::{Effort, Model, Objective};

/// The size of CEP-Wizard's experiment, 300 handlers and the 750 slices they name, and its work at normal effort.
const PAPER_SIZE: f64 = 1050.0;
const PAPER_WORK: f64 = 130e6;

pub struct Budget {
    /// Independent runs from start to finish. A small problem settles early, so several short runs beat a long one.
    pub rounds: u32,
    /// The work of each.
    pub round: u64,
    pub exact: u64,
    aim: Aim,
    hot: f64,
    /// What temperatures are multiplied by.
    scale: f64,
    is_replan: bool,
}

impl Budget {
    pub fn new(graph: &Graph, objective: Objective, effort: Effort) -> Self {
        // A few handlers leave few choices, however many slices they read.
        let size = graph.size().min(8 * graph.len() as u64) as f64 / PAPER_SIZE;
        // Small problems should feel instant, and on the largest a step costs more, as they outgrow the caches.
        let normal = PAPER_WORK * (size * size).min(libm::sqrt(size)).min(4.5 * libm::pow(size, 0.15));
        let (work, rounds, exact) = match effort {
            Effort::Quick => (normal / 12.0, 1, 300_000),
            Effort::Normal => (normal, 3, 2_000_000),
            Effort::Thorough => (normal * 8.0, 64, 400_000_000),
        };
        let rounds = match graph.homes {
            Some(_) => rounds.min(3),
            None if size < 4.0 => rounds,
            None => 1,
        };
        Self {
            rounds,
            round: (work as u64 / u64::from(rounds)).max(20_000),
            exact: if graph.len() <= exact::MOST_HANDLERS { exact } else { 0 },
            aim: if objective == Objective::Peak { Aim::Peak } else { Aim::Total },
            hot: 2.0 * libm::pow(size.max(1.0), 0.3),
            // Most of a handler's cost under `engine` is its work, which is the same wherever it goes.
            scale: if graph.model == Model::Engine { 0.15 } else { 1.0 },
            is_replan: graph.homes.is_some(),
        }
    }

    /// For one of `levels` coarse levels. They only have to hand a sound outline down.
    pub fn coarse(&self, levels: usize) -> Schedule {
        Schedule { aim: self.aim, work: self.round / 32 / levels as u64, hot: self.scale, cold: 0.1 * self.scale }
    }

    pub fn finest(&self) -> Schedule {
        Schedule { aim: self.aim, work: self.round, hot: self.hot * self.scale, cold: 0.25 * self.scale }
    }

    /// A large change, such as a new machine, needs heat; a small one is lost in it. So each round is cooler than the last.
    pub fn replanning(&self, round: u32) -> Schedule {
        let hot = self.scale * if self.rounds == 1 { 1.0 } else { 3.0 / f64::from(3u32.pow(round)) };
        Schedule { aim: self.aim, work: self.round, hot, cold: hot / 10.0 }
    }

    /// For lowering the total under the best peak. That takes a whole run only if the peak leaves other cores room.
    pub fn tie_break(&self, has_room: bool) -> Schedule {
        let work = if has_room { self.round } else { self.round / 16 };
        let heat = if self.is_replan { self.replanning(2) } else { self.finest() };
        Schedule { aim: Aim::TotalUnderPeak, work, ..heat }
    }
}
