//! Ties through shared joins.
//!
//! Drools shares the node for the first two patterns among the rules that begin alike, and a shared node hands on its
//! matches in another order. That matters to a rule whose firings cancel or change each other.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Party, TieKind, Ties};
use crate::analyse::bases::RuleBase;
use crate::analyse::items::{Items, Scoped};
use crate::analyse::rules::{Rule, RuleId, lineage};
use crate::analyse::streams::{Streams, streams_named};
use crate::analyse::types::jdk::simple_name;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Condition, Operand, Pattern, PatternSource};

/// A node of Drools' network, coarsely: nodes that differ here are never shared, though equal ones need not be.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    role: &'static str,
    class: String,
    entry_point: Option<String>,
    literals: BTreeSet<String>,
}

/// The first nodes of a rule, at most two, for each branch of its `or`s.
type Beginnings = BTreeSet<Vec<Node>>;

/// One `or` after another multiplies the beginnings. This many steps are free, and as many for each sixteen patterns.
const STEPS: usize = 512;

/// Those that are left.
struct Steps(usize);

pub fn tie(ties: &mut Ties, RuleBase { rules, streams, .. }: &RuleBase, items: &Items, sensitive: &BTreeSet<RuleId>) {
    if sensitive.is_empty() {
        return;
    }
    let (mut sharers, mut joining, mut unknown) = (BTreeMap::<_, Vec<RuleId>>::new(), Vec::new(), Vec::new());
    for rule in (0..rules.len()).map(RuleId) {
        let found = beginnings(items, rules, rule, streams);
        unknown.extend(found.is_none().then_some(rule));
        joining.extend(found.as_ref().is_none_or(|found| found.iter().any(|nodes| nodes.len() == 2)).then_some(rule));
        for join in found.into_iter().flatten().filter(|nodes| nodes.len() == 2) {
            sharers.entry(join).or_default().push(rule);
        }
    }
    let mut link = |among: &[RuleId], affected: &[RuleId], deed: &str| {
        let party = |deed: &str, &rule: &RuleId| Party::whole(rules, rule, deed);
        let actors = among.iter().filter(|rule| sensitive.contains(rule));
        let actors: Vec<_> = actors.map(|rule| party("depends on the order of its matches", rule)).collect();
        if !actors.is_empty() && !affected.is_empty() {
            let actors = ties.add_group(actors);
            let affected = ties.add_group(affected.iter().map(|rule| party(deed, rule)).collect());
            ties.link(TieKind::SharedJoin, actors, affected);
        }
    };
    for members in sharers.values().filter(|members| members.len() > 1) {
        link(members, members, "begins with the same two patterns, which changes that order");
    }
    link(&joining, &unknown, "has too many `or`s to tell whether it begins alike, which would change that order");
    link(&unknown, &joining, "may begin like one of its many `or`s, which would change that order");
}

/// The rules with side effects in each handler where the order of firing can matter.
pub fn order_sensitive(ties: &Ties, rule_count: usize) -> BTreeSet<RuleId> {
    let leaders = ties.leaders(rule_count, |_, _| true);
    let sensitive = ties.effective().filter(|(link, _)| link.is_order_sensitive);
    let handlers: BTreeSet<RuleId> = sensitive.map(|(_, actor)| leaders[actor.rule.0]).collect();
    let groups: BTreeSet<_> = ties.effective().map(|(link, _)| link.actors).collect();
    let actors = groups.into_iter().flat_map(|group| ties.group(group)).map(|party| party.rule);
    actors.filter(|rule| handlers.contains(&leaders[rule.0])).collect()
}

/// `None` if there are too many to list.
fn beginnings(items: &Items, rules: &[Rule], rule: RuleId, streams: &Streams) -> Option<Beginnings> {
    let mut steps = Steps(STEPS + STEPS / 16 * rules[rule.0].reads.len());
    let mut found = Beginnings::from([Vec::new()]);
    for Scoped { item, .. } in lineage(items, rules, rule) {
        found = steps.all(found, item.conditions())?;
        let comparisons = item.comparisons();
        for (id, _) in streams_named(comparisons, streams).into_iter().take(2) {
            let own = comparisons.iter().filter(|other| streams.by_name.get(&other.stream.text) == Some(&id));
            let literals = own.filter_map(|comparison| match &comparison.operand {
                Operand::Number(number) => Some(number.to_string()),
                Operand::Text(text) => Some(normal(text)),
                _ => None,
            });
            let stream = &streams.list[id.0];
            let (class, entry_point) = (simple_name(&stream.class_name).to_owned(), stream.spec.entry_point.clone());
            found = append(found, Node { role: "join", class, entry_point, literals: literals.collect() });
        }
    }
    Some(found)
}

impl Steps {
    fn all(&mut self, found: Beginnings, parts: &[Condition]) -> Option<Beginnings> {
        parts.iter().try_fold(found, |found, part| self.extend(found, part))
    }

    fn extend(&mut self, found: Beginnings, condition: &Condition) -> Option<Beginnings> {
        if found.iter().all(|nodes| nodes.len() == 2) {
            return Some(found);
        }
        self.0 = self.0.checked_sub(found.len())?;
        match condition {
            Condition::And(parts) => self.all(found, parts),
            Condition::Or(parts) => parts.iter().try_fold(Beginnings::new(), |mut all, part| {
                all.extend(self.extend(found.clone(), part)?);
                Some(all)
            }),
            Condition::Eval(_) => Some(append(found, Node { role: "eval", ..Node::default() })),
            Condition::Pattern(pattern) => match &pattern.source {
                PatternSource::Collect(input) => self.under("gather", found, input),
                PatternSource::Accumulate(accumulate) => self.under("gather", found, &accumulate.input),
                PatternSource::Expression(_) => Some(append(found, node("from", pattern))),
                // Drools joins a named window to the initial fact, and rules that begin with it share that join.
                PatternSource::Window(_) => Some(append(started(found), node("join", pattern))),
                _ => Some(append(found, node("join", pattern))),
            },
            Condition::Not(inner) | Condition::Exists(inner) => self.under("test", found, inner),
            Condition::Accumulate(accumulate) => self.under("gather", found, &accumulate.input),
            Condition::Forall(parts) => {
                let found = started(found);
                let mut all = self.all(found.clone(), parts)?;
                for part in parts {
                    self.0 = self.0.checked_sub(found.len())?;
                    all.extend(self.under("test", found.clone(), part)?);
                }
                Some(all)
            }
        }
    }

    fn under(&mut self, role: &'static str, found: Beginnings, inner: &Condition) -> Option<Beginnings> {
        match inner {
            Condition::Pattern(pattern)
                if matches!(pattern.source, PatternSource::Session | PatternSource::EntryPoint(_)) =>
            {
                Some(append(found, node(role, pattern)))
            }
            // Anything more becomes a network of its own, which begins with ordinary joins.
            _ => self.extend(started(found), inner),
        }
    }
}

/// A rule that does not begin with a plain pattern begins with Drools' initial fact.
fn started(found: Beginnings) -> Beginnings {
    found.into_iter().map(|nodes| if nodes.is_empty() { vec![Node::default()] } else { nodes }).collect()
}

fn append(found: Beginnings, node: Node) -> Beginnings {
    let found = if node.role == "join" { found } else { started(found) };
    found.into_iter().map(|nodes| nodes.into_iter().chain([node.clone()]).take(2).collect()).collect()
}

fn node(role: &'static str, pattern: &Pattern) -> Node {
    let mut literals = BTreeSet::new();
    pattern.positional.iter().chain(&pattern.constraints).for_each(|part| gather_literals(part, &mut literals));
    let entry_point = match &pattern.source {
        PatternSource::EntryPoint(name) if name != "DEFAULT" => Some(name.clone()),
        _ => None,
    };
    Node { role, class: simple_name(&pattern.class.text).to_owned(), entry_point, literals }
}

fn gather_literals(constraint: &Expr, literals: &mut BTreeSet<String>) {
    match &constraint.kind {
        ExprKind::Number(text) | ExprKind::Text(text) => _ = literals.insert(normal(text)),
        ExprKind::Inside { body, .. } => body.iter().for_each(|part| gather_literals(part, literals)),
        ExprKind::Compare { .. } | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Not(_) | ExprKind::Collection(_) => {
            constraint.parts().into_iter().for_each(|part| gather_literals(part, literals));
        }
        _ => {}
    }
}

/// Drools coerces, so `5`, `5.0`, `5L` and `"5"` may be one constant.
pub fn normal(literal: &str) -> String {
    let digits = literal.trim_end_matches(['l', 'L', 'd', 'D', 'f', 'F', 'B', 'I']);
    digits.parse::<f64>().map_or_else(|_| literal.to_owned(), |number| number.to_string())
}
