//! Our own strategy, in short steps so that a caller can show progress and stop at any time.
//!
//! It starts from the best baseline that keeps the limits, so it is never worse than one. Rounds of multilevel
//! annealing follow, then the tie-break for `peak`, then branch and bound if the problem is small.

mod anneal;
mod budget;
mod coarsen;
mod coverage;
mod exact;
mod graph;
mod layout;
mod moves;
mod record;
mod round;
mod spare;
mod start;
#[cfg(test)]
mod tests;
mod tree;
mod trial;

use std::sync::Arc;

use self::budget::Budget;
use self::exact::Exact;
use self::graph::{Graph, Places};
use self::layout::Layout;
pub(super) use self::record::SAME;
use self::record::Score;
use self::round::Round;
use super::chance::Chance;
use super::{Allocation, Effort, Objective, Options, Problem, Strategy};
use super::{baselines, limits, lower_bound};
use crate::diagnostic::Diagnostic;

/// The work of one step of branch and bound.
const EXACT_STEP: u64 = 2_000_000;

/// A run of any strategy on a problem without shards; a baseline is finished as soon as it is made.
pub struct Placing {
    /// With the sink as its last handler, if that needs room.
    problem: Problem,
    /// The problem as it was given, if that is another.
    without_sink: Option<Problem>,
    options: Options,
    graph: Arc<Graph>,
    budget: Budget,
    chance: Chance,
    stage: Stage,
    best: (Places, Score),
    bound: f64,
    is_proven: bool,
}

enum Stage {
    /// The index in [`Strategy::ALL`] of the next one to try.
    Baseline(usize),
    Round(u32, Box<Round>),
    TieBreak(Box<Round>),
    /// With the work that is left.
    Exact(u64, Box<Exact>),
    Done,
}

impl Placing {
    /// Finds a first allocation, or the reason why there is none.
    pub fn new(mut owned: Problem, options: &Options) -> Result<Self, Diagnostic> {
        let is_search = options.strategy == Strategy::Search;
        let sink = owned.sink_to_place(options);
        let without_sink = sink.is_some().then(|| owned.clone());
        owned.handlers.extend(sink);
        if is_search {
            spare::drop_spare_cores(&mut owned, options.earlier.as_ref());
        }
        let problem = &owned;
        if problem.machines.iter().all(|machine| machine.cores == 0) {
            return Err(limits::infeasible("the cluster has no machines"));
        }
        if is_search && let Some(cause) = limits::plain_cause(problem) {
            return Err(limits::infeasible(cause));
        }
        let graph = Arc::new(Graph::new(problem, options.model, options.earlier.as_ref()));
        let baseline = |strategy| baselines::place(problem, strategy, options).map(|c| graph.places(|h| Some(c[h.0])));
        let layout = match baseline(options.strategy) {
            Some(places) => Layout::of(&graph, &places),
            None => start::feasible(problem, &graph, options).or_else(|cause| {
                Strategy::ALL.iter().find_map(|&other| Layout::within_limits(&graph, &baseline(other)?)).ok_or(cause)
            })?,
        };
        let has_choice = graph.cores.len() > 1 && graph.len() > 0;
        Ok(Self {
            options: options.clone(),
            budget: Budget::new(&graph, options.objective, options.effort),
            chance: Chance::new(options.seed),
            stage: if is_search && has_choice { Stage::Baseline(0) } else { Stage::Done },
            best: (layout.places.clone(), Score::of(&layout)),
            bound: lower_bound(problem, options.model, options.objective),
            is_proven: !has_choice,
            graph,
            problem: owned,
            without_sink,
        })
    }

    /// A new run on the same problem.
    pub fn again(&self, effort: Effort) -> Option<Self> {
        Self::new(
            self.without_sink.as_ref().unwrap_or(&self.problem).clone(),
            &Options { effort, ..self.options.clone() },
        )
        .ok()
    }

    /// Does a little work; false once there is none left.
    pub fn step(&mut self) -> bool {
        self.stage = match std::mem::replace(&mut self.stage, Stage::Done) {
            Stage::Baseline(i) => match baselines::place(&self.problem, Strategy::ALL[i], &self.options) {
                Some(cores) => {
                    self.offer(&self.graph.places(|h| Some(cores[h.0])));
                    Stage::Baseline(i + 1)
                }
                None => {
                    self.offer_one_core();
                    self.round(0)
                }
            },
            Stage::Round(number, mut round) => {
                if self.advance(&mut round) {
                    Stage::Round(number, round)
                } else {
                    self.round(number + 1)
                }
            }
            Stage::TieBreak(mut round) => {
                if self.advance(&mut round) {
                    Stage::TieBreak(round)
                } else {
                    self.exact()
                }
            }
            Stage::Exact(left, mut exact) => {
                let work = left.min(EXACT_STEP);
                exact.run(work, &mut self.best);
                // With an earlier plan, the best trade of cost against moves is not the lowest cost.
                self.is_proven = exact.is_complete && self.graph.homes.is_none();
                if exact.is_complete || work == left { Stage::Done } else { Stage::Exact(left - work, exact) }
            }
            Stage::Done => Stage::Done,
        };
        !matches!(self.stage, Stage::Done)
    }

    /// From 0 to 1, and never falling.
    pub fn progress(&self) -> f64 {
        let Budget { rounds, round: each, exact, .. } = self.budget;
        let annealing = u64::from(rounds) * each;
        let last = if self.options.objective == Objective::Peak { each / 8 } else { 0 };
        let done = match &self.stage {
            Stage::Baseline(_) => 0,
            Stage::Round(number, round) => u64::from(*number) * each + round.work,
            Stage::TieBreak(round) => annealing + round.work / 8,
            Stage::Exact(left, _) => annealing + last + exact - left,
            Stage::Done => return 1.0,
        };
        done as f64 / (annealing + last + exact) as f64
    }

    /// The cost of [`Self::best`], raised a little for each move from an earlier plan. It takes no time to ask.
    pub fn cost(&self) -> f64 {
        self.best.1.value(self.options.objective)
    }

    /// The best allocation so far. Under the strategy `search` it always keeps the limits.
    pub fn best(&self) -> Allocation {
        let cores = self.graph.cores_by_handler(&self.best.0);
        if let Some(problem) = &self.without_sink {
            return Allocation::of(problem, &cores, &[], self.options.model, self.options.objective);
        }
        let bound = if self.is_proven { f64::INFINITY } else { self.bound };
        Allocation::judged(&self.problem, cores, self.options.model, self.options.objective, bound)
    }

    fn offer(&mut self, places: &Places) {
        if let Some(layout) = Layout::within_limits(&self.graph, places) {
            let score = Score::of(&layout);
            if score.beats(self.best.1, self.options.objective) {
                self.best = (layout.places, score);
            }
        }
    }

    /// Splitting adds work, so under the `engine` model the least total is everything on the fastest core.
    fn offer_one_core(&mut self) {
        let speeds = self.graph.speeds.iter_enumerated();
        if let Some((fastest, _)) = speeds.min_by(|a, b| b.1.total_cmp(a.1)) {
            self.offer(&self.graph.ids().map(|_| fastest).collect());
        }
    }

    fn advance(&mut self, round: &mut Round) -> bool {
        let goes_on = round.step(&self.budget, self.options.objective, &self.best.0, &mut self.chance);
        if let Some(record) = round.record().filter(|record| record.score.beats(self.best.1, self.options.objective)) {
            self.best = (record.places.clone(), record.score);
        }
        goes_on
    }

    /// The round of that number, or what comes after the rounds.
    fn round(&mut self, number: u32) -> Stage {
        let meets_bound = self.cost() <= self.bound * (1.0 + SAME);
        let from_best = |search: &mut Self, schedule| {
            Box::new(Round::flat(Layout::of(&search.graph, &search.best.0), schedule, &mut search.chance))
        };
        match self.options.objective {
            _ if number < self.budget.rounds && !meets_bound => match self.graph.homes {
                Some(_) => Stage::Round(number, from_best(self, self.budget.replanning(number))),
                None => Stage::Round(number, Box::new(Round::multilevel(&self.graph))),
            },
            Objective::Peak => {
                let Score { total, peak } = self.best.1;
                let has_room = total < 0.9 * peak * self.graph.cores.len() as f64;
                Stage::TieBreak(from_best(self, self.budget.tie_break(has_room)))
            }
            Objective::Total if meets_bound => Stage::Done,
            Objective::Total => self.exact(),
        }
    }

    fn exact(&self) -> Stage {
        match self.budget.exact {
            0 => Stage::Done,
            work => Stage::Exact(work, Box::new(Exact::new(&self.graph, self.options.objective))),
        }
    }
}
