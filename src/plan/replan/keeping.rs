//! What a search must leave in place: what no replay can rebuild, so that no state is lost, and what was moved by hand.

use std::collections::BTreeSet;

use super::EarlierPlan;
use crate::allocate::{Allocation, Core, HandlerId, Key, KeyId, MachineId, Options, Problem, Shards};
use crate::analyse::Analysis;

/// The part of an earlier plan that must stay as it is, as far as its cores are still there.
#[derive(Default)]
pub struct Held {
    /// Each on any core of its machine.
    moved: Vec<(HandlerId, MachineId)>,
    whole: Vec<(HandlerId, Core)>,
    /// These may move, but only with the same handlers and the same ranges of keys.
    shards: Vec<Shards>,
}

impl EarlierPlan {
    pub fn held(&self, analysis: &Analysis, problem: &Problem) -> Held {
        let earlier = self.allocation(problem, None);
        let is_unbounded = |h: &HandlerId| !analysis.recovery[h.0].is_bounded();
        let whole = (0..problem.handlers.len()).map(HandlerId).filter(is_unbounded);
        let shards = earlier.shards.iter().filter(|shards| shards.handlers.iter().any(is_unbounded)).filter(|shards| {
            // The rules may have changed so that they no longer share a key.
            let keys: BTreeSet<_> = shards.handlers.iter().map(|h| problem.handlers[h.0].key).collect();
            keys.len() == 1 && !keys.contains(&None)
        });
        let placed = |shards: &Shards<Option<Core>>| {
            let cores = shards.cores.iter().map(|core| core.unwrap_or_else(|| problem.cores()[0]));
            Shards { handlers: shards.handlers.clone(), cores: cores.collect() }
        };
        Held {
            moved: Vec::new(),
            whole: whole.filter_map(|h| Some((h, earlier.core_of(problem, h)?))).collect(),
            shards: shards.map(placed).collect(),
        }
    }
}

impl Held {
    /// State comes before a move.
    pub fn with_moves(self, moves: &[(HandlerId, MachineId)]) -> Self {
        let is_free = |&&(h, _): &&(HandlerId, MachineId)| {
            self.whole.iter().all(|held| held.0 != h) && self.shards.iter().all(|held| !held.handlers.contains(&h))
        };
        Self { moved: moves.iter().filter(is_free).copied().collect(), ..self }
    }

    /// The problem to search in place of this one.
    pub fn constrain(&self, problem: &Problem) -> Problem {
        let mut held = problem.clone();
        for (h, machine) in self.whole.iter().map(|&(h, core)| (h, core.machine)).chain(self.moved.iter().copied()) {
            (held.handlers[h.0].on, held.handlers[h.0].key) = (Some(machine), None);
        }
        for Shards { handlers, cores } in &self.shards {
            let own = problem.handlers[handlers[0].0].key.map(|key| problem.keys[key.0].clone()).unwrap_or_default();
            handlers.iter().for_each(|h| held.handlers[h.0].key = Some(KeyId(held.keys.len())));
            held.keys.push(Key { is_insisted: true, count: Some(cores.len()), ..own });
        }
        held
    }

    /// What that search found, with all put back that it should have left: a handler's `on` names no core, and only
    /// the strategy `search` heeds it.
    pub fn enforce(&self, problem: &Problem, found: Allocation, options: &Options) -> Allocation {
        let Allocation { mut cores, mut shards, .. } = found;
        self.whole.iter().for_each(|&(h, core)| cores[h.0] = core);
        for &(h, machine) in &self.moved {
            cores[h.0] = if cores[h.0].machine == machine { cores[h.0] } else { Core { machine, index: 0 } };
        }
        for held in &self.shards {
            let is_same = |other: &Shards| other.handlers == held.handlers && other.cores.len() == held.cores.len();
            if !shards.iter().any(is_same) {
                shards.iter_mut().for_each(|other| other.handlers.retain(|h| !held.handlers.contains(h)));
                shards.retain(|other| !other.handlers.is_empty());
                shards.push(held.clone());
            }
        }
        Allocation::of(problem, &cores, &shards, options.model, options.objective)
    }
}
