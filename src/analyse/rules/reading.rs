//! What each rule reads, through its parents, queries and windows too, and how many conditions it has.

use std::collections::BTreeSet;

use super::{Rule, RuleId};
use crate::analyse::effects;
use crate::analyse::findings::unless_flooded;
use crate::analyse::items::{Items, Scoped};
use crate::analyse::streams::{Streams, streams_named};
use crate::analyse::types::{Read, Types};
use crate::diagnostic::Diagnostic;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{self, Condition, PatternSource, RuleBody};
use crate::drl::traversal::{nested, patterns, unquantified};
use crate::drl::{MOST_PATTERNS, too_many_patterns};
use crate::source::Span;

/// A longer chain of `extends` can only be a loop, or a mistake.
const LONGEST_LINEAGE: usize = 100;

pub fn read_rules(items: &Items, types: &mut Types, streams: &Streams, out: &mut Vec<Diagnostic>) -> Vec<Rule> {
    (0..items.rules.len()).map(|index| read_rule(items, types, streams, index, out)).collect()
}

fn read_rule(items: &Items, types: &mut Types, streams: &Streams, index: usize, out: &mut Vec<Diagnostic>) -> Rule {
    let own = items.rules[index];
    let package = types.scope(own.scope).package.clone();
    let name = unique_name(items, index, &package, out);
    let mut rule =
        Rule { name, package, span: own.item.name.span, ancestors: ancestors(items, own, out), ..Rule::default() };
    if rule.ancestors.iter().map(|id| items.rules[id.0].item.patterns).sum::<usize>() + own.item.patterns
        > MOST_PATTERNS
    {
        out.push(too_many_patterns(rule.span));
        rule.ancestors.clear();
    }
    let inherited = items.package_attributes[&own.scope].iter().copied();
    let inherited = inherited.filter(|default| own.item.attributes.iter().all(|other| other.name != default.name));
    rule.attributes = own.item.attributes.iter().chain(inherited).cloned().collect();

    let lineage: Vec<_> = rule.ancestors.iter().rev().map(|id| items.rules[id.0]).chain([own]).collect();
    for Scoped { item, .. } in &lineage {
        rule.conditions += item.comparisons().len() + count_conditions(item.conditions());
        rule.own_types
            .extend(streams_named(item.comparisons(), streams).into_iter().map(|(_, word)| word.text.clone()));
    }
    for pattern in patterns(own.item.conditions()) {
        let is_computed = pattern.input().is_some() || matches!(pattern.source, PatternSource::Expression(_));
        if !is_computed && items.queries_called(pattern, own.scope).is_empty() {
            rule.own_types.push(pattern.class.text.clone());
        }
    }
    let Some(reads) = reads(items, types, streams, &lineage) else {
        out.push(too_many_patterns(rule.span));
        return rule;
    };
    rule.reads = reads;
    if lineage.iter().any(|member| matches!(member.item.body, RuleBody::Drl { .. })) {
        rule.effects = effects::of_rule(items, types, &lineage, &rule.reads, &rule.attributes);
    }
    rule
}

fn unique_name(items: &Items, index: usize, package: &str, out: &mut Vec<Diagnostic>) -> String {
    let Scoped { item, scope } = items.rules[index];
    let (name, namesakes) = (&item.name, &items.rule_indices[item.name.text.as_str()]);
    if namesakes.len() == 1 {
        return name.text.clone();
    }
    if namesakes.iter().find(|&&other| items.rules[other].scope == scope) != Some(&index) {
        let message = format!("there is already a rule \"{}\" in this package", name.text);
        out.push(Diagnostic::error("duplicate-rule", name.span, message).help("rename one: Drools cannot run both"));
        return name.text.clone();
    }
    if namesakes.iter().all(|&other| items.rules[other].scope == scope) {
        return name.text.clone();
    }
    let qualified = format!("{package}/{}", name.text);
    if namesakes[0] != index {
        let message =
            format!("another package has a rule \"{}\" too, so this one is called \"{qualified}\"", name.text);
        out.push(
            Diagnostic::warning("duplicate-rule", name.span, message).help("rename one to tell their detections apart"),
        );
    }
    qualified
}

fn ancestors(items: &Items, rule: Scoped<&syntax::Rule>, out: &mut Vec<Diagnostic>) -> Vec<RuleId> {
    let chain = std::iter::successors(items.parent(rule), |&index| items.parent(items.rules[index]));
    let ancestors: Vec<RuleId> = chain.take(LONGEST_LINEAGE).map(RuleId).collect();
    let Some(parent) = &rule.item.parent else { return ancestors };
    if ancestors.is_empty() {
        let message =
            format!("rule \"{}\" extends \"{}\", which is not in its package", rule.item.name.text, parent.text);
        let error = Diagnostic::error("unknown-rule", parent.span, message);
        out.push(error.suggest(&parent.text, unless_flooded(out.len(), items.rule_indices.keys().copied().take(2000))));
    } else if ancestors.len() == LONGEST_LINEAGE {
        let message = format!("rule \"{}\" extends itself, or {LONGEST_LINEAGE} rules in a row", rule.item.name.text);
        out.push(Diagnostic::error("unknown-rule", parent.span, message));
        return Vec::new();
    }
    ancestors
}

/// `None` if the queries that the rule calls have too many patterns.
fn reads(items: &Items, types: &mut Types, streams: &Streams, lineage: &[Scoped<&syntax::Rule>]) -> Option<Vec<Read>> {
    // Queries may call each other, so each is followed once.
    let (mut reads, mut followed, mut queried) = (Vec::new(), BTreeSet::new(), 0);
    for Scoped { item, scope } in lineage {
        for (stream, word) in streams_named(item.comparisons(), streams) {
            reads.push(Read { facts: streams.list[stream.0].facts.clone(), span: word.span, can_cancel: false });
        }
        let mut pending = vec![(item.conditions(), *scope, false)];
        while let Some((conditions, scope, is_query)) = pending.pop().filter(|_| queried <= MOST_PATTERNS) {
            let plain = unquantified(conditions).into_iter().filter_map(Condition::pattern);
            let plain: BTreeSet<Span> = plain.map(|pattern| pattern.class.span).collect();
            for pattern in patterns(conditions) {
                queried += usize::from(is_query);
                let (called, span) = (items.queries_called(pattern, scope), pattern.class.span);
                if called.is_empty() {
                    let is_windowed = pattern.has_length_window() || matches!(pattern.source, PatternSource::Window(_));
                    // What a query finds depends on when it is asked.
                    let can_cancel = is_query || is_windowed || !plain.contains(&span);
                    let read = items.facts_read(types, pattern, scope).into_iter();
                    reads.extend(read.map(|facts| Read { facts, span, can_cancel }));
                }
                let new = called.into_iter().filter(|query| followed.insert(query.item.name.span));
                pending.extend(new.map(|query| (query.item.conditions.as_slice(), query.scope, true)));
            }
        }
    }
    (queried <= MOST_PATTERNS).then_some(reads)
}

/// Each comparison or other test is a condition, and a pattern with none is one.
fn count_conditions(conditions: &[Condition]) -> usize {
    let tests = |expressions: &[Expr]| expressions.iter().map(count_tests).sum::<usize>();
    let count = |condition: &Condition| match condition {
        Condition::Pattern(pattern) => {
            let literals = pattern.positional.iter().filter(|value| value.name().is_none()).count();
            (tests(&pattern.constraints) + literals).max(1)
        }
        Condition::Eval(test) => count_tests(test),
        Condition::Accumulate(accumulate) => tests(&accumulate.constraints),
        _ => 0,
    };
    nested(conditions).map(count).sum()
}

fn count_tests(constraint: &Expr) -> usize {
    match &constraint.kind {
        ExprKind::And(parts) | ExprKind::Or(parts) | ExprKind::Inside { body: parts, .. } => {
            parts.iter().map(count_tests).sum()
        }
        ExprKind::Not(inner) => count_tests(inner),
        ExprKind::Bind(..) => 0,
        _ => 1,
    }
}
