//! What a plan means: for a rule, for a handler, and as a whole.

mod answer;
mod assumptions;
mod moves;
mod placement;
#[cfg(test)]
mod tests;
mod together;
mod tree;

pub use answer::Answer;
use placement::Placement;
use serde::{Deserialize, Serialize};
pub use together::Together;

use super::{Machine, Plan, count, gain_text, memory_text};
use crate::allocate::{Model, Problem, gains};
use crate::analyse::keys::Obstacle;
use crate::analyse::{Analysis, Handler, Rule};
use crate::project::Project;

pub struct Insight<'a> {
    project: &'a Project,
    analysis: &'a Analysis,
    problem: &'a Problem,
    plan: &'a Plan,
    placement: Placement<'a>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleInsight {
    pub name: String,
    pub machines: Vec<String>,
    /// Its part of its handler's work, as a share of a reference core; delivery is not in it.
    pub work: f64,
    /// A second, as estimated.
    pub firings: f64,
    /// Each pattern, and how likely a fact is to pass its own tests, those on keys and times aside.
    pub passes: Vec<(String, f64)>,
    /// For each stream of which it can match only a part, as in `Reading: signal == "speed"`.
    pub filters: Vec<String>,
    /// Whether its handler runs as shards, could, or cannot, in a sentence.
    pub sharding: String,
    /// Each reason why it cannot, with the usual rewrite.
    pub obstacles: Vec<(String, String)>,
    /// Of its whole handler to each other machine, the cheapest first; none for shards.
    pub moves: Vec<MoveCost>,
}

/// The plan's figures after one move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveCost {
    pub machine: String,
    pub peak: f64,
    pub total: f64,
    /// What the handler would have to rebuild.
    pub state_mb: f64,
    /// Those that the machine is not sent yet.
    pub new_streams: Vec<String>,
    /// Those that are not broken yet.
    pub limits_broken: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineLoad {
    pub name: String,
    pub rules: usize,
    /// The load of its busiest core, in two parts. Eq. 1 has no part for delivery.
    pub delivery: f64,
    pub matching: f64,
    pub memory: String,
}

impl<'a> Insight<'a> {
    /// `plan` must be a plan of this very analysis and problem.
    pub fn new(project: &'a Project, analysis: &'a Analysis, problem: &'a Problem, plan: &'a Plan) -> Self {
        Self { project, analysis, problem, plan, placement: Placement::of(analysis, problem, plan) }
    }

    pub fn rule(&self, name: &str) -> Option<RuleInsight> {
        let id = self.analysis.rule_named(name)?;
        let rule = &self.analysis.rules[id.0];
        let estimate = self.analysis.estimate_rule(self.project, id);
        let machines = self.plan.machines.iter().filter(|machine| machine.rules.contains(&rule.name));
        Some(RuleInsight {
            name: rule.name.clone(),
            machines: machines.map(|machine| machine.name.clone()).collect(),
            work: self.problem.handlers[rule.handler.0].work * estimate.share,
            firings: estimate.firings,
            passes: estimate.passes,
            filters: (rule.filters.iter())
                .map(|(stream, filter)| format!("{}: {filter}", self.analysis.streams.list[stream.0].name()))
                .collect(),
            sharding: self.sharding(rule),
            obstacles: self.obstacles(rule),
            moves: self.moves(rule.handler),
        })
    }

    /// The rules to rewrite for a smaller handler, each in a sentence.
    pub fn knots(&self, handler: &Handler) -> Vec<String> {
        let knots = if handler.rules.len() > 1 { self.analysis.knots(handler) } else { Vec::new() };
        let knots = knots.into_iter().enumerate().map(|(index, knot)| {
            let name = &self.analysis.rules[knot.party.rule.0].name;
            let place = self.project.sources.place(knot.party.span);
            let (too, left) = (if index > 0 { " too" } else { "" }, count(knot.leaves, "rule"));
            format!("\"{name}\" {} ({place}). Without its ties{too}, the largest part has {left}.", knot.party.deed)
        });
        knots.collect()
    }

    /// A picture of the ties in this rule's handler, as a tree from the rule; absent if it has none.
    pub fn ties_svg(&self, rule: &str) -> Option<String> {
        let id = self.analysis.rule_named(rule)?;
        let handler = &self.analysis.handlers[self.analysis.rules[id.0].handler.0];
        (!handler.ties.is_empty()).then(|| tree::draw(self.analysis, &self.project.sources, handler, id))
    }

    pub fn loads(&self) -> Vec<MachineLoad> {
        let idle = |machine: &Machine| MachineLoad {
            name: machine.name.clone(),
            rules: machine.rules.len(),
            delivery: 0.0,
            matching: 0.0,
            memory: memory_text(machine.memory_mb, machine.unbounded),
        };
        let mut loads: Vec<_> = self.plan.machines.iter().map(idle).collect();
        let seconds = if self.plan.model() == Model::Engine { self.problem.delivery_seconds() } else { 0.0 };
        for core in self.placement.figures(self.plan.model()).loads {
            let (index, busiest) = (core.core.machine.0, &mut loads[core.core.machine.0]);
            if core.load > busiest.delivery + busiest.matching {
                busiest.delivery = core.rate * seconds / self.problem.machines[index].speed;
                busiest.matching = (core.load - busiest.delivery).max(0.0);
            }
        }
        loads
    }

    fn sharding(&self, rule: &Rule) -> String {
        let mut sessions = self.plan.machines.iter().flat_map(|machine| &machine.sessions);
        let shard =
            sessions.find(|session| session.rules.contains(&rule.name)).and_then(|session| session.shard.as_ref());
        match (shard, &self.analysis.keys.verdicts[rule.handler.0]) {
            (Some(shard), _) => format!("It runs as {} shards, by {}.", shard.count, shard.key_name()),
            (None, Ok(keyed)) => {
                let key = self.analysis.keys.families[keyed.family].name(&self.analysis.streams.list);
                format!("It runs whole, though it could be sharded by {key}.")
            }
            (None, Err(_)) => format!("It cannot be sharded. {}", gain_text(gains(self.problem)[rule.handler.0])),
        }
    }

    fn obstacles(&self, rule: &Rule) -> Vec<(String, String)> {
        let describe =
            |own: &Obstacle| (own.reason(&self.analysis.rules, &self.project.sources), own.rewrite.to_owned());
        self.analysis.keys.verdicts[rule.handler.0].as_ref().err().into_iter().flatten().map(describe).collect()
    }
}
