//! What a plan means: for a rule, for a handler, and as a whole.

mod conclusion;
mod moves;
mod placement;
#[cfg(test)]
mod tests;
mod tree;

use placement::Placement;
use serde::{Deserialize, Serialize};

use super::Plan;
use crate::allocate::{Model, Problem};
use crate::analyse::{Analysis, Handler, Rule, Tie};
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
    pub handler: String,
    pub machines: Vec<String>,
    pub streams: Vec<String>,
    /// Its part of its handler's work, as a share of a reference core; delivery is not in it.
    pub work: f64,
    /// A second, as estimated.
    pub firings: f64,
    pub passes: Vec<Pass>,
    /// For each stream of which it can match only a part, as in `Reading: signal == "speed"`.
    pub filters: Vec<String>,
    /// Whether its handler runs as shards, could, or why it cannot, in a sentence.
    pub sharding: String,
    /// Its own, among those that hold its handler together.
    pub ties: Vec<TieInsight>,
    /// Of its whole handler to each other machine, the cheapest first; none for shards.
    pub moves: Vec<MoveCost>,
}

/// How likely a fact is to pass a pattern's own tests, those on keys and times aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub pattern: String,
    pub chance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TieInsight {
    /// The rule that causes it, and the one that it affects.
    pub rules: [String; 2],
    pub kind: String,
    pub reason: String,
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
pub struct HandlerInsight {
    pub name: String,
    pub rules: Vec<String>,
    /// Just enough to hold it together.
    pub ties: Vec<TieInsight>,
    /// The rules to rewrite for a smaller handler, each in a sentence.
    pub knots: Vec<String>,
    /// The machine that `cluster.json` pins it to.
    pub pinned: Option<String>,
}

/// The load of a machine's busiest core, in two parts. Eq. 1 has no part for delivery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineLoad {
    pub machine: String,
    pub delivery: f64,
    pub matching: f64,
}

impl<'a> Insight<'a> {
    /// `plan` must be a plan of this very analysis and problem.
    pub fn new(project: &'a Project, analysis: &'a Analysis, problem: &'a Problem, plan: &'a Plan) -> Self {
        Self { project, analysis, problem, plan, placement: Placement::of(analysis, problem, plan) }
    }

    pub fn rule(&self, name: &str) -> Option<RuleInsight> {
        let id = self.analysis.rule_named(name)?;
        let rule = &self.analysis.rules[id.0];
        let (handler, estimate) =
            (&self.analysis.handlers[rule.handler.0], self.analysis.estimate_rule(self.project, id));
        let machines = self.plan.machines.iter().filter(|machine| machine.rules.contains(&rule.name));
        let ties = handler.ties.iter().filter(|tie| tie.actor.rule == id || tie.affected.rule == id);
        Some(RuleInsight {
            name: rule.name.clone(),
            handler: handler.name.clone(),
            machines: machines.map(|machine| machine.name.clone()).collect(),
            streams: rule.streams.iter().map(|stream| self.analysis.streams.list[stream.0].name().to_owned()).collect(),
            work: self.problem.handlers[rule.handler.0].work * estimate.share,
            firings: estimate.firings,
            passes: estimate.passes.into_iter().map(|(pattern, chance)| Pass { pattern, chance }).collect(),
            filters: (rule.filters.iter())
                .map(|(stream, filter)| format!("{}: {filter}", self.analysis.streams.list[stream.0].name()))
                .collect(),
            sharding: self.sharding(rule),
            ties: ties.map(|tie| self.tie(tie)).collect(),
            moves: self.moves(rule.handler),
        })
    }

    /// Of the handler that holds this rule.
    pub fn handler(&self, rule: &str) -> Option<HandlerInsight> {
        let (handler, rules) = (self.handler_of(rule)?, &self.analysis.rules);
        let knots = if handler.rules.len() > 1 { self.analysis.knots(handler) } else { Vec::new() };
        let knots = knots.into_iter().enumerate().map(|(index, knot)| {
            let (name, place) = (&rules[knot.party.rule.0].name, self.project.sources.place(knot.party.span));
            let (too, left) = (if index > 0 { " too" } else { "" }, super::svg::count(knot.leaves, "rule"));
            format!("\"{name}\" {} ({place}). Without its ties{too}, the largest part has {left}.", knot.party.deed)
        });
        Some(HandlerInsight {
            name: handler.name.clone(),
            rules: handler.rules.iter().map(|rule| rules[rule.0].name.clone()).collect(),
            ties: handler.ties.iter().map(|tie| self.tie(tie)).collect(),
            knots: knots.collect(),
            pinned: handler.specs.iter().find_map(|&spec| Some(self.project.cluster.handlers[spec].on.clone()?.text)),
        })
    }

    /// A picture of the ties in this rule's handler, as a tree from the rule; absent if it has none.
    pub fn ties_svg(&self, rule: &str) -> Option<String> {
        let handler = self.handler_of(rule).filter(|handler| !handler.ties.is_empty())?;
        Some(tree::draw(self.analysis, &self.project.sources, handler, self.analysis.rule_named(rule)?))
    }

    pub fn loads(&self) -> Vec<MachineLoad> {
        let mut loads: Vec<_> = (self.plan.machines.iter())
            .map(|machine| MachineLoad { machine: machine.name.clone(), delivery: 0.0, matching: 0.0 })
            .collect();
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
                format!(
                    "It runs whole, though it could be sharded by {}.",
                    self.analysis.keys.families[keyed.family].name()
                )
            }
            (None, Err(obstacle)) => {
                format!("It cannot be sharded: {}.", obstacle.reason(&self.analysis.rules, &self.project.sources))
            }
        }
    }

    fn handler_of(&self, rule: &str) -> Option<&'a Handler> {
        Some(&self.analysis.handlers[self.analysis.rules[self.analysis.rule_named(rule)?.0].handler.0])
    }

    fn tie(&self, tie: &Tie) -> TieInsight {
        TieInsight {
            rules: [&tie.actor, &tie.affected].map(|party| self.analysis.rules[party.rule.0].name.clone()),
            kind: kind_of(tie),
            reason: tie.reason(&self.analysis.rules, &self.project.sources),
        }
    }
}

/// As `check --json` has it.
fn kind_of(tie: &Tie) -> String {
    serde_json::json!(tie.kind).as_str().unwrap_or_default().to_owned()
}
