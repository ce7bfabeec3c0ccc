//! What forbids shards whatever the key: state across keys, and results that depend on the order of firing.

use super::{Obstacle, per_event};
use crate::analyse::effects::Effect;
use crate::analyse::rules::RuleId;
use crate::analyse::ties::{Handler, TieKind, Tied};
use crate::drl::syntax::RuleBody;

const ORDER: &str = "so the result may depend on the order of firing, which other keys change";

/// The first one of each handler.
pub fn find(tied: &Tied) -> Vec<Option<Obstacle>> {
    let (specs, is_fresh) = (&tied.project.cluster.handlers, tied.base.settings.per_event);
    let linked = tied.first_links(|link, handler| match link.kind {
        _ if !link.is_order_sensitive => None,
        TieKind::ByHand => (!tied.is_insisted(handler)).then_some("so it may share state that the planner cannot see"),
        // What happens within a fresh session is the same in any shard.
        _ if is_fresh => None,
        // Such a tie only follows from another.
        TieKind::SharedJoin | TieKind::PerEvent => None,
        TieKind::Hook => Some("and a hook runs in one session"),
        TieKind::Equality => Some("whatever their keys"),
        TieKind::Global => Some("which all keys share"),
        TieKind::ActivationGroup | TieKind::AgendaGroup | TieKind::Session => {
            Some("which acts on the matches of all keys")
        }
        TieKind::Insert => {
            Some("which a rule counts or looks for the absence of, so the result may depend on the order of firing")
        }
        TieKind::Change => Some(ORDER),
    });
    let own = |handler: &Handler| match is_fresh {
        true => per_event::obstacle(&tied.base),
        false => handler.rules.iter().find_map(|&rule| of_rule(tied, rule)),
    };
    let placed = |handler: &Handler| {
        let own = || handler.specs.iter().map(|&spec| &specs[spec]);
        let limit = own().find_map(|spec| spec.on.as_ref().or(spec.apart_from.first()));
        let limit = limit.filter(|_| own().all(|spec| spec.shard_by.is_none()))?;
        Some(Obstacle::new(handler.rules[0], limit.span, "is placed by hand, with `on` or `apart_from`"))
    };
    let first = |(handler, linked)| own(handler).or(linked).or_else(|| placed(handler));
    tied.handlers.iter().zip(linked).map(first).collect()
}

fn of_rule(tied: &Tied, id: RuleId) -> Option<Obstacle> {
    let (base, rule) = (&tied.base, &tied.base.rules[id.0]);
    let obstacle = |span, deed: &str| Some(Obstacle::new(id, span, deed));
    if base.settings.equality {
        return obstacle(rule.span, "is in a base under equality, where facts of two keys may be one");
    }
    let lineage = tied.lineage(id);
    if lineage.iter().any(|member| matches!(member.item.body, RuleBody::Shorthand { .. })) {
        return obstacle(rule.span, "is in the shorthand, which has no keys");
    }
    if let Some(named) = lineage.iter().find_map(|member| member.item.consequences().get(1)) {
        return obstacle(named.span, "has a named consequence, which can fire before all its patterns are joined");
    }
    let feeds_itself = || {
        let mut matched = rule.effects.inserted().flat_map(|facts| tied.base.index.matching(&base.types, facts));
        matched.any(|facts| rule.reads.iter().any(|read| read.facts == facts))
    };
    for attribute in rule.attributes.iter().filter(|attribute| attribute.value != "false") {
        match attribute.name {
            "timer" | "duration" => return obstacle(attribute.span, "has a timer, whose turn other keys can change"),
            "lock-on-active" | "auto-focus" => {
                return obstacle(attribute.span, "depends on the focus, which all keys share");
            }
            "no-loop" if feeds_itself() => {
                return obstacle(attribute.span, &format!("reads what it inserts under `no-loop`, {ORDER}"));
            }
            _ => {}
        }
    }
    rule.effects.all.iter().find_map(|(effect, &span)| match effect {
        Effect::Justify => obstacle(span, "inserts logically, and equal facts of several keys would be one"),
        Effect::Focus(_) => obstacle(span, "sets the focus, which all keys share"),
        Effect::Insert { is_exact: false, .. } => {
            obstacle(span, "inserts an object that may not be new, and so may be one fact for several keys")
        }
        Effect::Insert { facts, .. } if base.types.unknown_ancestor(facts.class).is_some() => {
            obstacle(span, &format!("inserts {}, whose supertypes are unknown", facts.describe(&base.types)))
        }
        _ => None,
    })
}
