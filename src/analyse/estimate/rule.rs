//! The estimate for one rule, to show how its handler's comes about.

use super::pass::{self, Tests};
use super::prices::Steps;
use super::supply::Supplies;
use crate::analyse::merge::Analysis;
use crate::analyse::rules::RuleId;
use crate::drl::syntax::{Comparison, Operand, Pattern, RuleBody};
use crate::drl::traversal::patterns;
use crate::escape::quoted;
use crate::project::Project;
use crate::project::stats::Stats;

pub struct RuleEstimate {
    /// Of its handler's estimated work.
    pub share: f64,
    pub firings: f64,
    /// Each of its own patterns or comparisons, with the chance that a fact passes it.
    pub passes: Vec<(String, f64)>,
}

impl Analysis {
    /// The steps that each rule takes a second, by the rule's name.
    pub fn steps(&self, project: &Project, stats: &Stats) -> Vec<(&str, Steps)> {
        let mut supplies = self.supplies(project, stats);
        let of_handlers =
            self.handlers.iter().flat_map(|own| own.rules.iter().zip(self.follow_inserts(own, &mut supplies).0));
        of_handlers.map(|(rule, estimate)| (self.rules[rule.0].name.as_str(), estimate.steps)).collect()
    }

    /// The factor on the prices of those steps.
    pub fn cache_factor(&self, project: &Project, stats: &Stats) -> f64 {
        super::cache_factor(&self.longest_stays(&self.supplies(project, stats)))
    }

    pub fn estimate_rule(&self, project: &Project, rule: RuleId) -> RuleEstimate {
        let (stats, handler) = (&project.stats, &self.handlers[self.rules[rule.0].handler.0]);
        let mut supplies = self.supplies(project, stats);
        let (estimates, _) = self.follow_inserts(handler, &mut supplies);
        let own = estimates[handler.rules.partition_point(|&other| other < rule)];
        let all: f64 = estimates.iter().map(|estimate| estimate.steps.work()).sum();
        let supplies = &supplies[self.rules[rule.0].base];
        let in_base = RuleId(rule.0 - self.base_of(rule).first_rule);
        let passes = match supplies.bodies[in_base.0] {
            RuleBody::Drl { conditions, .. } => {
                patterns(conditions).filter_map(|pattern| of_pattern(supplies, in_base, pattern)).collect()
            }
            RuleBody::Shorthand { comparisons, .. } => {
                comparisons.iter().filter_map(|comparison| of_comparison(supplies, comparison)).collect()
            }
        };
        let share = if all > 0.0 { own.steps.work() / all } else { 1.0 / estimates.len() as f64 };
        RuleEstimate { share, firings: own.steps.firings, passes }
    }
}

/// Absent if the pattern does not read the session.
fn of_pattern(supplies: &Supplies, rule: RuleId, pattern: &Pattern) -> Option<(String, f64)> {
    let feeds = supplies.of_pattern(rule, pattern);
    let rate: f64 = feeds.iter().map(|(supply, _)| supply.rate).sum();
    let weighed = feeds.iter().map(|(supply, shares)| {
        let weight = if rate > 0.0 { supply.rate / rate } else { 1.0 / feeds.len() as f64 };
        weight * Tests::of(&pattern.constraints, shares, supplies.sources).pass
    });
    let tests: Vec<&str> = pattern.constraints.iter().map(|test| supplies.sources.text(test.span)).collect();
    Some((format!("{}({})", pattern.class.text, tests.join(", ")), weighed.reduce(|one, other| one + other)?))
}

fn of_comparison(supplies: &Supplies, comparison: &Comparison) -> Option<(String, f64)> {
    let shares = supplies.shares_of(*supplies.base.streams.by_name.get(&comparison.stream.text)?);
    let operand = match &comparison.operand {
        Operand::Number(number) => number.to_string(),
        Operand::Text(text) => quoted(text),
        Operand::Boolean(flag) => flag.to_string(),
        Operand::Stream(stream) => stream.text.clone(),
    };
    let text = format!("{} {} {operand}", comparison.stream.text, comparison.operator);
    Some((text, pass::of_comparison(comparison, shares)))
}
