//! Whether a running topology should switch to a new plan: only for a gain, never at the price of state, and not to
//! and fro.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::Plan;
use super::replan::{Change, Place};

/// A plan that takes a switch back must be worth it in so many rounds in a row, and twice as many each further time.
const FIRST_PATIENCE: u32 = 3;
const MOST_PATIENCE: u32 = 48;
/// After so many rounds without a switch, the earlier ones are forgotten.
const MEMORY: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Switch,
    /// The plan is the running one.
    Unchanged,
    TooLittleGain,
    LosesState,
    BreaksLimits,
    /// It must be worth it for so many rounds more.
    Wait(u32),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    On(Place),
    Shards(usize),
}

pub struct Balancer {
    min_gain: f64,
    /// Where switches have taken each handler from.
    left: BTreeSet<(String, Position)>,
    has_failed: bool,
    patience: u32,
    /// The rounds in a row in which a switch was worth it, and all rounds since the last one.
    streak: u32,
    rounds: u32,
}

/// The share by which the predicted peak falls, in a plan that was made from an earlier one.
pub fn gain(plan: &Plan) -> f64 {
    let before = plan.change.as_ref().map_or(0.0, |change| change.before.peak);
    if before > 0.0 { 1.0 - plan.figures.peak / before } else { 0.0 }
}

/// For each handler that changes, where from and where to.
fn steps(change: &Change) -> impl Iterator<Item = [(String, Position); 2]> {
    let moves = change.moves.iter().map(|one| (&one.handler, [one.from.clone(), one.to.clone()].map(Position::On)));
    let cuts = change.resharded.iter().map(|one| (&one.handler, [one.from, one.to].map(Position::Shards)));
    moves.chain(cuts).map(|(handler, ends)| ends.map(|end| (handler.clone(), end)))
}

impl Balancer {
    pub fn new(min_gain: f64) -> Self {
        Self { min_gain, left: BTreeSet::new(), has_failed: false, patience: FIRST_PATIENCE, streak: 0, rounds: 0 }
    }

    /// Once a round, for a plan that was made from the running one.
    pub fn judge(&mut self, plan: &Plan) -> Verdict {
        if self.rounds >= MEMORY {
            *self = Self::new(self.min_gain);
        }
        self.rounds += 1;
        let streak = std::mem::take(&mut self.streak) + 1;
        match plan.change.as_ref().filter(|change| steps(change).next().is_some()) {
            None => Verdict::Unchanged,
            Some(change) if !change.lost.is_empty() => Verdict::LosesState,
            Some(_) if !plan.limits_broken.is_empty() => Verdict::BreaksLimits,
            Some(_) if gain(plan) <= self.min_gain => Verdict::TooLittleGain,
            Some(change) => {
                self.streak = streak;
                let needed = if self.is_wary(change) { self.patience } else { 1 };
                if streak < needed { Verdict::Wait(needed - streak) } else { Verdict::Switch }
            }
        }
    }

    /// Tells it how the switch to this plan went.
    pub fn tried(&mut self, plan: &Plan, has_switched: bool) {
        let Some(change) = &plan.change else { return };
        if self.is_wary(change) {
            self.patience = (2 * self.patience).min(MOST_PATIENCE);
        }
        self.left.extend(steps(change).filter(|_| has_switched).map(|[from, _]| from));
        (self.has_failed, self.streak, self.rounds) = (!has_switched, 0, 0);
    }

    fn is_wary(&self, change: &Change) -> bool {
        self.has_failed || steps(change).any(|[_, to]| self.left.contains(&to))
    }
}
