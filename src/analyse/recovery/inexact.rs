//! The rules on which a session restored from Drools' snapshot can differ from one that never stopped.

use crate::analyse::effects::{Effect, How};
use crate::analyse::keys::Obstacle;
use crate::analyse::rules::RuleId;
use crate::analyse::ties::{TieKind, Tied};
use crate::analyse::types::fields;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, Pattern};
use crate::drl::traversal::{nested, patterns};
use crate::source::Span;

/// By handler.
pub fn order_sensitive(tied: &Tied) -> Vec<Option<Obstacle>> {
    let base = &tied.base;
    let changes = |rule: RuleId| {
        let mut effects = base.rules[rule.0].effects.all.keys();
        effects.any(|effect| matches!(effect, Effect::Change { how: How::Modify | How::Delete | How::Setter, .. }))
    };
    tied.first_links(|link, _| {
        let is_sensitive = match link.kind {
            TieKind::Change => tied.ties.group(link.actors).iter().any(|party| changes(party.rule)),
            TieKind::Insert | TieKind::ActivationGroup | TieKind::Session => link.is_order_sensitive,
            _ => false,
        };
        is_sensitive.then_some("so the order of firing matters, and a restored session may fire another match first")
    })
}

pub fn of_rule(tied: &Tied, id: RuleId) -> Option<Obstacle> {
    let rule = &tied.base.rules[id.0];
    if let Some(timer) = rule.timer().filter(|timer| !timer.value.contains("cron")) {
        let deed = "has a timer, which a restored session may run again or at another time".to_owned();
        return Some(Obstacle { rule: id, span: timer.span, deed });
    }
    if let Some(obstacle) = behind_a_query(tied, id) {
        return Some(obstacle);
    }
    let conditions = tied.lineage(id).into_iter().flat_map(|member| nested(member.item.conditions()));
    conditions.filter_map(Condition::accumulate).find_map(|accumulate| {
        let rounds = accumulate.functions.iter().find(|function| !is_exact(tied, id, accumulate, function));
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
fn behind_a_query(tied: &Tied, id: RuleId) -> Option<Obstacle> {
    let rule = &tied.base.rules[id.0];
    if !rule.inserts_logically() && rule.timer().is_none() {
        return None;
    }
    let all = tied.lineage(id).into_iter().flat_map(|member| patterns(member.item.conditions()));
    let is_asked_once = |span: &Span| tied.project.sources.file(span.file).text[..span.start].trim_end().ends_with('?');
    let span = all.map(|pattern| pattern.class.span).find(is_asked_once)?;
    let deed = "keeps matches of a query that it asks once, and a restored session may get another answer";
    Some(Obstacle::new(id, span, deed))
}

fn is_exact(tied: &Tied, rule: RuleId, accumulate: &Accumulate, function: &Expr) -> bool {
    let ExprKind::Call { target: None, name, arguments } = &function.unbound().kind else { return false };
    let adds_exactly = |value: &Expr| {
        let is_whole = matches!(&value.kind, ExprKind::Number(number) if number.parse::<i64>().is_ok());
        let is_exact_field = |pattern: &Pattern| {
            let field = match fields::access(value) {
                Some((Some(owner), field)) => Some(field).filter(|_| pattern.binding.as_deref() == Some(owner)),
                Some((None, variable)) => pattern.constraints.iter().find_map(|constraint| match &constraint.kind {
                    ExprKind::Bind(name, own) if *name == variable => fields::own_field(own).map(str::to_owned),
                    _ => None,
                }),
                None => None,
            };
            let read = tied.base.rules[rule.0].reads_at(pattern.class.span).next();
            read.zip(field)
                .is_some_and(|(read, field)| fields::adds_exactly(&tied.base.types, read.facts.class, &field))
        };
        is_whole || patterns(std::slice::from_ref(&accumulate.input)).any(is_exact_field)
    };
    match name.as_str() {
        "count" | "min" | "max" | "collectSet" | "collectList" => true,
        "sum" | "average" => arguments.iter().all(adds_exactly),
        _ => false,
    }
}
