//! The rules on which a session restored from Drools' snapshot can differ from one that never stopped.

use crate::analyse::effects::{Effect, How};
use crate::analyse::rules::RuleId;
use crate::analyse::ties::{Party, TieKind, Tied};
use crate::analyse::types::fields;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, Pattern};
use crate::drl::traversal::{nested, patterns};
use crate::source::Span;

/// By handler, whether one firing can undo or change another's match.
pub fn order_sensitive(tied: &Tied) -> Vec<bool> {
    let base = &tied.base;
    let changes = |rule: RuleId| {
        let mut effects = base.rules[rule.0].effects.all.keys();
        effects.any(|effect| matches!(effect, Effect::Change { how: How::Modify | How::Delete | How::Setter, .. }))
    };
    let mut found = vec![false; tied.handlers.len()];
    for (link, actor) in tied.ties.effective() {
        found[base.rules[actor.rule.0].handler.0] |= match link.kind {
            TieKind::Change => tied.ties.group(link.actors).iter().any(|party| changes(party.rule)),
            TieKind::Insert | TieKind::ActivationGroup | TieKind::Session => link.is_order_sensitive,
            _ => false,
        };
    }
    found
}

/// Whether it has a timer that others may share a millisecond with, or a result that depends on the order of its facts.
pub fn may_reorder(tied: &Tied, id: RuleId) -> bool {
    tied.base.rules[id.0].timer().is_some_and(|timer| !timer.value.contains("cron"))
        || accumulates(tied, id).any(|own| own.functions.iter().any(|function| !is_exact(tied, id, own, function)))
}

pub fn of_rule(tied: &Tied, id: RuleId) -> Option<Party> {
    let deed = "accumulates with code of its own, so a restored session may get another result";
    behind_a_query(tied, id)
        .or_else(|| accumulates(tied, id).find_map(|own| Some(Party::new(id, own.code.first()?.span, deed))))
}

fn accumulates<'p>(tied: &Tied<'p>, id: RuleId) -> impl Iterator<Item = &'p Accumulate> + use<'p> {
    tied.lineage(id).into_iter().flat_map(|member| nested(member.item.conditions())).filter_map(Condition::accumulate)
}

/// A query under `?` answers once, and a restored session has to ask again.
fn behind_a_query(tied: &Tied, id: RuleId) -> Option<Party> {
    let rule = &tied.base.rules[id.0];
    if !rule.inserts_logically() && rule.timer().is_none() {
        return None;
    }
    let all = tied.lineage(id).into_iter().flat_map(|member| patterns(member.item.conditions()));
    let is_asked_once = |span: &Span| tied.project.sources.file(span.file).text[..span.start].trim_end().ends_with('?');
    let span = all.map(|pattern| pattern.class.span).find(is_asked_once)?;
    let deed = "keeps matches of a query that it asks once, and a restored session may get another answer";
    Some(Party::new(id, span, deed))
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
