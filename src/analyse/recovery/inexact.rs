//! The rules on which a session restored from Drools' snapshot can differ from one that never stopped.

use super::Context;
use crate::analyse::effects::{Effect, How};
use crate::analyse::keys::Obstacle;
use crate::analyse::{RuleId, TieKind, fields};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, PatternSource};

/// By handler.
pub fn order_sensitive(context: &Context) -> Vec<Option<Obstacle>> {
    let analysis = context.analysis;
    let changes = |rule: RuleId| {
        let mut effects = analysis.rules[rule.0].effects.all.keys();
        effects.any(|effect| matches!(effect, Effect::Change { how: How::Modify | How::Delete | How::Setter, .. }))
    };
    context.by_links(|link, _| {
        let is_sensitive = match link.kind {
            TieKind::Change => analysis.ties.group(link.actors).iter().any(|party| changes(party.rule)),
            TieKind::Insert | TieKind::ActivationGroup | TieKind::Session => link.is_order_sensitive,
            _ => false,
        };
        is_sensitive.then_some("so the order of firing matters, and a restored session may fire another match first")
    })
}

pub fn of_rule(context: &Context, id: RuleId) -> Option<Obstacle> {
    let rule = &context.analysis.rules[id.0];
    if let Some(timer) = rule.timer().filter(|timer| !timer.value.contains("cron")) {
        let deed = "has a timer, which a restored session may run again or at another time".to_owned();
        return Some(Obstacle { rule: id, span: timer.span, deed });
    }
    if let Some(obstacle) = behind_a_query(context, id) {
        return Some(obstacle);
    }
    let mut accumulates = Vec::new();
    for member in context.analysis.lineage(id) {
        context.base.rules[member.0].item.conditions().iter().for_each(|part| gather(part, &mut accumulates));
    }
    accumulates.into_iter().find_map(|accumulate| {
        let rounds = accumulate.functions.iter().find(|function| !is_exact(context, id, accumulate, function));
        let (span, what) = match (accumulate.code.first(), rounds) {
            (Some(code), _) => (code.span, "with code of its own"),
            (None, function) => {
                (function?.span, "what may depend on the order of its facts, as a sum of fractions does")
            }
        };
        let deed = format!("accumulates {what}, so a restored session may get another result, and fire once more");
        Some(Obstacle { rule: id, span, deed })
    })
}

/// A query under `?` answers once, and a restored session has to ask again.
fn behind_a_query(context: &Context, id: RuleId) -> Option<Obstacle> {
    let rule = &context.analysis.rules[id.0];
    if !rule.effects.all.contains_key(&Effect::Justify) && rule.timer().is_none() {
        return None;
    }
    let mut found = None;
    for condition in context.analysis.lineage(id).flat_map(|member| context.base.rules[member.0].item.conditions()) {
        condition.each_pattern(false, &mut |pattern, _| {
            let span = pattern.class.span;
            let is_asked_once = context.sources.file(span.file).text[..span.start].trim_end().ends_with('?');
            found = found.or(is_asked_once.then_some(span));
        });
    }
    let deed = "keeps matches of a query that it asks once, and a restored session may get another answer".to_owned();
    Some(Obstacle { rule: id, span: found?, deed })
}

fn gather<'a>(condition: &'a Condition, found: &mut Vec<&'a Accumulate>) {
    let accumulate = match condition {
        Condition::And(parts) | Condition::Or(parts) | Condition::Forall(parts) => {
            return parts.iter().for_each(|part| gather(part, found));
        }
        Condition::Not(inner) | Condition::Exists(inner) => return gather(inner, found),
        Condition::Accumulate(accumulate) => accumulate,
        Condition::Pattern(pattern) => match &pattern.source {
            PatternSource::Accumulate(accumulate) => accumulate,
            PatternSource::Collect(input) => return gather(input, found),
            _ => return,
        },
        Condition::Eval(_) => return,
    };
    found.push(accumulate);
    gather(&accumulate.input, found);
}

fn is_exact(context: &Context, rule: RuleId, accumulate: &Accumulate, function: &Expr) -> bool {
    let call = if let ExprKind::Bind(_, call) = &function.kind { call } else { function };
    let ExprKind::Call { target: None, name, arguments } = &call.kind else { return false };
    let adds_exactly = |value: &Expr| {
        let mut is_whole = matches!(&value.kind, ExprKind::Number(number) if number.parse::<i64>().is_ok());
        accumulate.input.each_pattern(false, &mut |pattern, _| {
            let field = match fields::access(value) {
                Some((Some(owner), field)) => Some(field).filter(|_| pattern.binding.as_deref() == Some(owner)),
                Some((None, variable)) => pattern.constraints.iter().find_map(|constraint| match &constraint.kind {
                    ExprKind::Bind(name, own) if *name == variable => fields::own_field(own).map(str::to_owned),
                    _ => None,
                }),
                None => None,
            };
            let read = context.analysis.rules[rule.0].reads.iter().find(|read| read.span == pattern.class.span);
            let types = &context.analysis.types;
            is_whole |=
                read.zip(field).is_some_and(|(read, field)| fields::adds_exactly(types, read.facts.class, &field));
        });
        is_whole
    };
    match name.as_str() {
        "count" | "min" | "max" | "collectSet" | "collectList" => true,
        "sum" | "average" => arguments.iter().all(adds_exactly),
        _ => false,
    }
}
