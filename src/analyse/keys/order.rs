//! Which handlers depend on the order of their matches, which Drools would let other keys change.

use super::solve::Solver;
use super::{Assignment, Order, ways};
use crate::analyse::rules::Rule;
use crate::analyse::ties::Tied;
use crate::project::data::StreamKind;

/// By handler, whether one firing can undo or change another's match.
pub fn sensitive_links(tied: &Tied) -> Vec<bool> {
    let mut found = vec![false; tied.handlers.len()];
    for (_, actor) in tied.ties.effective().filter(|(link, _)| link.is_order_sensitive) {
        found[tied.base.rules[actor.rule.0].handler.0] = true;
    }
    found
}

/// `ways` are absent if the handler's matches do not stay within a key.
pub fn of(solver: &Solver, has_sensitive_link: bool, ways: Option<&[Assignment]>) -> Order {
    let Solver { tied, handler, walks, .. } = *solver;
    let base = &tied.base;
    let feeds_itself = |rule: &Rule| {
        let mut matched = rule.effects.inserted().flat_map(|facts| base.index.matching(&base.types, facts));
        matched.any(|facts| rule.reads.iter().any(|read| read.facts == facts))
    };
    let is_sensitive = |rule: &Rule| {
        rule.inserts_logically()
            || rule.attribute("lock-on-active").is_some()
            || (rule.attribute("no-loop").is_some() && feeds_itself(rule))
    };
    let is_merged = base.settings.equality && !tied.inserted(handler).is_empty();
    let is_ordered = has_sensitive_link
        || is_merged
        || walks.iter().any(|walk| walk.is_ordered || is_sensitive(&base.rules[walk.rule.0]));
    match ways {
        _ if !is_ordered || !base.settings.has_one_session() => Order::Free,
        None => Order::Linked,
        Some(ways) => {
            let streams = tied.streams(handler).into_keys().map(|id| &base.streams.list[id.0]);
            let events = streams.filter(|stream| stream.spec.kind == StreamKind::Events).map(|stream| &stream.facts);
            let alone = events.chain(tied.inserted(handler)).map(|facts| (facts.clone(), None));
            Order::ByKey(alone.chain(ways::finest(ways).into_iter().map(|(facts, key)| (facts, Some(key)))).collect())
        }
    }
}
