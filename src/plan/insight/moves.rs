//! What it would cost to move one handler.

use std::collections::{BTreeMap, BTreeSet};

use super::{Insight, MoveCost};
use crate::allocate::{self, Core, Handler, Objective, Problem};
use crate::analyse::HandlerId;
use crate::plan::Plan;

/// In a larger cluster, only moves to the machines with most room are priced.
const MOST_MACHINES: usize = 100;

impl Insight<'_> {
    /// The plan with this rule's handler on the least loaded core of that machine.
    pub fn moved(&self, rule: &str, machine: &str) -> Option<Plan> {
        let handler = self.analysis.rules[self.analysis.rule_named(rule)?.0].handler;
        self.placement.index_of(handler)?;
        let core = self.roomiest_cores().into_iter().find(|core| self.plan.machines[core.machine.0].name == machine)?;
        let mut homes = self.placement.homes.clone();
        homes[handler.0] = core;
        Some(Plan::with_shards(self.analysis, self.problem, &homes, &self.placement.shards, self.plan.method))
    }

    /// One for each machine, from the least loaded.
    fn roomiest_cores(&self) -> Vec<Core> {
        let (mut loads, mut seen) = (self.placement.figures(self.plan.model()).loads, BTreeSet::new());
        loads.sort_by(|one, other| one.load.total_cmp(&other.load));
        loads.into_iter().map(|load| load.core).filter(|core| seen.insert(core.machine)).collect()
    }

    pub(super) fn moves(&self, handler: HandlerId) -> Vec<MoveCost> {
        let Some(index) = self.placement.index_of(handler) else { return Vec::new() };
        let (flat, mut cores) = (&*self.placement.flat, self.placement.cores.clone());
        let (merged, mut merged_cores) = merged(flat, &cores, index);
        let rules = self.analysis.handlers[handler.0].rules.iter().map(|rule| &self.analysis.rules[rule.0]);
        let needed: BTreeSet<&str> =
            rules.flat_map(|rule| &rule.streams).map(|stream| self.analysis.streams.list[stream.0].name()).collect();
        let home = cores[index].machine;
        let price = |core: Core| {
            (cores[index], merged_cores[0]) = (core, core);
            let (figures, machine) =
                (allocate::figures(&merged, &merged_cores, self.plan.model()), &self.plan.machines[core.machine.0]);
            let sent: BTreeSet<&str> =
                machine.sessions.iter().flat_map(|session| &session.streams).map(String::as_str).collect();
            let broken = allocate::broken_limits(flat, &cores, &figures).into_iter();
            MoveCost {
                machine: machine.name.clone(),
                peak: figures.peak,
                total: figures.total,
                state_mb: flat.handlers[index].state_mb,
                new_streams: needed.difference(&sent).map(|&stream| stream.to_owned()).collect(),
                limits_broken: broken.filter(|limit| !self.plan.limits_broken.contains(limit)).collect(),
            }
        };
        let targets = self.roomiest_cores().into_iter().filter(|core| core.machine != home).take(MOST_MACHINES);
        let mut moves: Vec<MoveCost> = targets.map(price).collect();
        let by_total = self.plan.method.is_some_and(|method| method.objective == Objective::Total);
        let cost = |one: &MoveCost| if by_total { one.total } else { one.peak };
        moves.sort_by(|one, other| cost(one).total_cmp(&cost(other)).then(one.total.total_cmp(&other.total)));
        moves
    }
}

/// A problem with the same figures and few handlers: the one that moves, and then one for all others on each core.
fn merged(problem: &Problem, cores: &[Core], moving: usize) -> (Problem, Vec<Core>) {
    let mut sums: BTreeMap<Core, Handler> = BTreeMap::new();
    for (_, (handler, &core)) in problem.handlers.iter().zip(cores).enumerate().filter(|&(index, _)| index != moving) {
        let sum = sums.entry(core).or_default();
        sum.slices.extend(&handler.slices);
        sum.conditions += handler.conditions;
        sum.work += handler.work;
        sum.memory_mb += handler.memory_mb;
        sum.unbounded |= handler.unbounded;
    }
    for sum in sums.values_mut() {
        sum.slices.sort_unstable();
        sum.slices.dedup();
    }
    let (cores, handlers) = [(cores[moving], problem.handlers[moving].clone())].into_iter().chain(sums).unzip();
    let mut merged = Problem { handlers, delivery: problem.delivery, ..Problem::default() };
    merged.slices.clone_from(&problem.slices);
    merged.machines.clone_from(&problem.machines);
    (merged, cores)
}
