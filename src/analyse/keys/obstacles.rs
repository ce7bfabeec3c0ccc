//! What forbids shards whatever the key: state across keys, and results that depend on the order of firing.

use super::{Context, Obstacle, per_event};
use crate::analyse::effects::Effect;
use crate::analyse::{Handler, RuleId, TieKind};
use crate::drl::syntax::RuleBody;
use crate::project::cluster::HandlerSpec;

const ORDER: &str = "so the result may depend on the order of firing, which other keys change";

/// The first one of each handler.
pub fn find(context: &Context, specs: &[HandlerSpec]) -> Vec<Option<Obstacle>> {
    let analysis = context.analysis;
    let is_fresh = analysis.settings.per_event;
    let own = |handler: &Handler| match is_fresh {
        true => per_event::obstacle(analysis),
        false => handler.rules.iter().find_map(|&rule| of_rule(context, rule)),
    };
    let mut found: Vec<Option<Obstacle>> = analysis.handlers.iter().map(own).collect();
    // What happens within a fresh session is the same in any shard.
    let links = analysis.ties.links.iter().filter(|link| !is_fresh || link.kind == TieKind::ByHand);
    for link in links.filter(|link| link.is_order_sensitive) {
        let (actors, affected) = (analysis.ties.group(link.actors), analysis.ties.group(link.affected));
        let (Some(actor), false) = (actors.first(), affected.is_empty()) else { continue };
        let handler = analysis.rules[actor.rule.0].handler.0;
        let is_insisted = analysis.handlers[handler].specs.iter().any(|&spec| specs[spec].shard_by.is_some());
        let result = match link.kind {
            // Such a tie only follows from another.
            TieKind::SharedJoin | TieKind::PerEvent => continue,
            TieKind::Hook => "and a hook runs in one session",
            TieKind::Equality => "whatever their keys",
            TieKind::ByHand if is_insisted => continue,
            TieKind::ByHand => "so it may share state that the planner cannot see",
            TieKind::Global => "which all keys share",
            TieKind::ActivationGroup | TieKind::AgendaGroup | TieKind::Session => {
                "which acts on the matches of all keys"
            }
            TieKind::Insert => {
                "which a rule counts or looks for the absence of, so the result may depend on the order of firing"
            }
            TieKind::Change => ORDER,
        };
        found[handler].get_or_insert_with(|| Obstacle {
            rule: actor.rule,
            span: actor.span,
            deed: format!("{}, {result}", actor.deed),
        });
    }
    for (handler, found) in analysis.handlers.iter().zip(&mut found) {
        let own = || handler.specs.iter().map(|&spec| &specs[spec]);
        let limit = own().find_map(|spec| spec.on.as_ref().or(spec.apart_from.first()));
        if let Some(limit) = limit.filter(|_| own().all(|spec| spec.shard_by.is_none())) {
            let deed = "is placed by hand, with `on` or `apart_from`".to_owned();
            found.get_or_insert(Obstacle { rule: handler.rules[0], span: limit.span, deed });
        }
    }
    found
}

fn of_rule(context: &Context, id: RuleId) -> Option<Obstacle> {
    let (analysis, rule) = (context.analysis, &context.analysis.rules[id.0]);
    let obstacle = |span, deed: &str| Some(Obstacle { rule: id, span, deed: deed.to_owned() });
    if analysis.settings.equality {
        return obstacle(rule.span, "is in a base under equality, where facts of two keys may be one");
    }
    if analysis.lineage(id).any(|member| matches!(context.base.rules[member.0].item.body, RuleBody::Shorthand { .. })) {
        return obstacle(rule.span, "is in the shorthand, which has no keys");
    }
    for member in analysis.lineage(id) {
        if let RuleBody::Drl { consequences, .. } = &context.base.rules[member.0].item.body
            && let Some(named) = consequences.get(1)
        {
            return obstacle(named.span, "has a named consequence, which can fire before all its patterns are joined");
        }
    }
    let feeds_itself = || {
        let mut matched = rule.effects.inserted().flat_map(|facts| context.index.matching(&analysis.types, facts));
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
        Effect::Insert { facts, .. } if analysis.types.unknown_ancestor(facts.class).is_some() => {
            obstacle(span, &format!("inserts {}, whose supertypes are unknown", facts.describe(&analysis.types)))
        }
        _ => None,
    })
}
