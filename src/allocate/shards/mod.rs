//! Shards: copies of handlers, each for a range of keys. The search tries a few choices of them quickly, and then
//! places the best with its full effort.

mod candidates;
mod key;
mod split;
#[cfg(test)]
mod tests;

pub use key::{Key, KeyId, MOST_SHARDS, shard_of};
pub use split::{Group, Split};

use super::search::Placing;
use super::{Allocation, Core, Effort, HandlerId, Options, Problem, lower_bound};
use crate::diagnostic::Diagnostic;

/// More sessions have to lower the cost to this share. They have costs of their own, which no model counts.
const GAIN: f64 = 0.95;
/// The part of the progress that trying the choices stands for.
const TRYING: f64 = 0.3;

/// Handlers that run together in one session for each range of keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Shards<Place = Core> {
    /// Sorted.
    pub handlers: Vec<HandlerId>,
    /// By range.
    pub cores: Vec<Place>,
}

/// A run of any strategy, in short steps so that a caller can show progress and stop at any time.
/// The steps are fixed by the problem and the options, so pausing between them changes nothing.
pub struct Search {
    running: (Split, Placing),
    /// The best of the finished runs.
    leader: Option<(Split, Placing)>,
    /// The last one is next.
    untried: Vec<(Split, Problem, Options)>,
    choices: usize,
    /// That of the last run, until it starts.
    effort: Option<Effort>,
}

impl Search {
    /// Finds a first allocation, or the reason why there is none.
    pub fn new(problem: &Problem, options: &Options) -> Result<Self, Diagnostic> {
        let candidates = candidates::candidates(problem, options);
        let choices = candidates.len();
        let prepare = |groups| {
            let split = Split::new(problem, groups);
            let earlier = options.earlier.as_ref().map(|earlier| split.earlier(earlier));
            let effort = if choices > 1 { Effort::Quick } else { options.effort };
            let flat = split.flatten(problem, options.model).into_owned();
            (split, flat, Options { effort, earlier, ..options.clone() })
        };
        let mut untried: Vec<_> = candidates.into_iter().rev().map(prepare).collect();
        let mut first_cause = None;
        while let Some((split, flat, trial)) = untried.pop() {
            match Placing::new(flat, &trial) {
                Ok(placing) => {
                    let effort = Some(options.effort).filter(|&effort| effort != trial.effort);
                    return Ok(Self { running: (split, placing), leader: None, untried, choices, effort });
                }
                Err(cause) => _ = first_cause.get_or_insert(cause),
            }
        }
        Err(first_cause.expect("there is always a choice to try"))
    }

    /// Does a little work, some tens of milliseconds' on all but the largest problems; false once there is none left.
    pub fn step(&mut self) -> bool {
        if self.running.1.step() {
            return true;
        }
        let (split, best) = self.leading();
        let (split, aim) = (split.clone(), best.cost() * GAIN);
        let next = match self.untried.pop() {
            Some((_, flat, options)) if lower_bound(&flat, options.model, options.objective) >= aim => None,
            Some((split, flat, options)) => Placing::new(flat, &options).ok().map(|placing| (split, placing)),
            None => match self.effort.take() {
                Some(effort) => self.leading().1.again(effort).map(|placing| (split, placing)),
                None => return false,
            },
        };
        if let Some(next) = next {
            let leads = self.running_leads();
            let finished = std::mem::replace(&mut self.running, next);
            self.leader = if leads { Some(finished) } else { self.leader.take() };
        }
        true
    }

    /// From 0 to 1, and never falling.
    pub fn progress(&self) -> f64 {
        match self.choices {
            1 => self.running.1.progress(),
            _ if self.untried.is_empty() && self.effort.is_none() => {
                TRYING + (1.0 - TRYING) * self.running.1.progress()
            }
            _ => TRYING * (self.choices - 1 - self.untried.len()) as f64 / self.choices as f64,
        }
    }

    /// The cost of [`Self::best`], raised a little for each move from an earlier plan. It takes no time to ask.
    pub fn cost(&self) -> f64 {
        self.leading().1.cost()
    }

    /// The best allocation so far. Under the strategy `search` it always keeps the limits.
    pub fn best(&self) -> Allocation {
        let (split, placing) = self.leading();
        split.lift(placing.best())
    }

    fn running_leads(&self) -> bool {
        let (split, placing) = &self.running;
        self.leader
            .as_ref()
            .is_none_or(|(other, leader)| placing.cost() <= leader.cost() * if split == other { 1.0 } else { GAIN })
    }

    fn leading(&self) -> &(Split, Placing) {
        self.leader.as_ref().filter(|_| !self.running_leads()).unwrap_or(&self.running)
    }
}
