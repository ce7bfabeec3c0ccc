//! Simulated annealing over one level, an epoch at a time.
//!
//! The peak is a poor guide, since most moves leave it as it is. So the walk lowers a sum of powers of the loads, and
//! after each epoch raises the price of cores that are busier than the rest: an augmented Lagrangian. Prices even out
//! the loads, so the power can stay low enough for compound moves to pass until late in the run.

use super::layout::{Goal, Layout};
use super::record::Record;
use super::trial::Trial;
use crate::allocate::Objective;
use crate::allocate::chance::Chance;

/// An epoch is one step of the search, so it has to be short enough for a page to stay responsive.
const LONGEST_EPOCH: u64 = 4_000_000;

/// From this point of a run on, the power rises from 2 to 64, which settles the last differences between loads.
const LATE: f64 = 0.85;

/// From this point on, the temperature falls to nothing.
const QUENCH: f64 = 0.95;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Total,
    Peak,
    /// Lower the total without raising the peak.
    TotalUnderPeak,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub aim: Aim,
    pub work: u64,
    /// The first and last temperatures, in mean costs of a group.
    pub hot: f64,
    pub cold: f64,
}

pub struct Anneal {
    trial: Trial,
    pub record: Record,
    schedule: Schedule,
    goal: Goal,
    epoch: u64,
    epochs: u64,
    /// What tolls are multiplied by to keep the moves within their limit.
    scarcity: f64,
}

impl Anneal {
    pub fn new(layout: Layout, schedule: Schedule, chance: Chance) -> Self {
        let mut goal = Goal::total(&layout.graph);
        if schedule.aim == Aim::TotalUnderPeak {
            goal.cap = layout.loads().fold(0.0, f64::max) * (1.0 + 1e-14);
        }
        let objective = if schedule.aim == Aim::Total { Objective::Total } else { Objective::Peak };
        let epochs = (schedule.work / (layout.graph.size() * 8 + 1000)).clamp(8, 400);
        Self {
            record: Record::new(&layout, objective),
            trial: Trial::new(layout, chance),
            epochs: epochs.max(schedule.work / LONGEST_EPOCH),
            schedule,
            goal,
            epoch: 0,
            scarcity: 1.0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.epoch == self.epochs
    }

    /// Runs one epoch, and returns the part of the schedule's work that it stands for.
    pub fn step(&mut self) -> u64 {
        let progress = self.epoch as f64 / (self.epochs - 1) as f64;
        self.epoch += 1;
        let Schedule { hot, cold, work, .. } = self.schedule;
        let mean_cost = self.aim(progress);
        let quench = ((1.0 - progress) / (1.0 - QUENCH)).min(1.0);
        // The floor lets moves that cost nothing through, and keeps rounding from deciding about them.
        let temperature = mean_cost * hot * libm::pow(cold / hot, progress) * quench.max(1e-6);
        // Summing the loads after every move would cost more than the moves, where there are many cores.
        let always = self.schedule.aim == Aim::Peak || self.trial.layout.graph.cores.len() <= 8;
        while self.trial.work < work / self.epochs * self.epoch {
            let allowance = temperature * self.trial.chance.exponential();
            if self.trial.attempt(allowance) {
                self.trial.lifted.iter().for_each(|&(group, _)| self.record.note(group));
                if always && self.trial.rise < 0.0 {
                    self.trial.work += self.record.consider(&self.trial.layout);
                }
                self.trial.keep();
            } else {
                self.trial.take_back();
            }
        }
        self.record.consider(&self.trial.layout);
        work / self.epochs
    }

    /// Sets the goal for the next epoch, and returns the mean cost of a group under it.
    fn aim(&mut self, progress: f64) -> f64 {
        let (layout, goal) = (&mut self.trial.layout, &mut self.goal);
        let (total, squares) =
            layout.loads().fold((0.0, 0.0), |(sum, squares), load| (sum + load, squares + load * load));
        // Weighting the mean by load keeps idle cores out of it.
        goal.unit = if squares > 0.0 { squares / total } else { 1.0 };
        let cost = total / goal.unit;
        if self.schedule.aim == Aim::Peak {
            goal.squarings = if progress < LATE { 1 } else { 2 + ((progress - LATE) / (1.0 - LATE) * 4.0) as u32 };
            let pace = 0.1 * f64::from(1u32 << goal.squarings.min(3));
            for (price, load) in goal.prices.iter_mut().zip(layout.loads()) {
                *price *= libm::pow((load / goal.unit).clamp(0.7, 1.4), pace);
            }
            let mean = goal.prices.iter().zip(layout.loads()).map(|(price, load)| price * load).sum::<f64>() / total;
            goal.prices
                .iter_mut()
                .for_each(|price| *price = if mean > 0.0 { (*price / mean).clamp(0.02, 50.0) } else { 1.0 });
        }
        if let Some(homes) = &layout.graph.homes {
            let spent = layout.moved as f64 >= 0.97 * homes.max_moves as f64;
            self.scarcity = (self.scarcity * if spent { 1.1 } else { 0.95 }).clamp(1.0, 1e6);
            goal.toll_price = cost * self.scarcity;
        }
        layout.aim(goal);
        cost / layout.graph.len() as f64
    }
}
