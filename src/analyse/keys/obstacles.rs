//! What forbids shards whatever the key: state across keys, and an agenda on which one key's matches wait for another's.

use std::collections::BTreeSet;

use super::{Keeper, Obstacle};
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::{Effect, How};
use crate::analyse::rules::{Rule, RuleId, numbered};
use crate::analyse::ties::{Bridge, Handler, TieKind, Tied, focused_groups, waits_for_rounds};
use crate::analyse::types::{Facts, equality};
use crate::drl::syntax::RuleBody;

pub const PER_KEY: &str = r#"if it is meant for each key alone, set `"session": "per_key"`"#;
pub const IN_FACTS: &str = "keep that state in a fact for each key, or say in data.json that the global is `read_only`, \
    an `output`, or `external` with a `key`";
const SALIENCE: &str = r#"order the rules by `salience` or `auto-focus`, or set `"session": "per_key"`"#;

/// By handler.
pub fn of_handlers(tied: &Tied) -> Vec<Vec<Obstacle>> {
    let (base, mut all) = (&tied.base, of_links(tied));
    if base.settings.has_one_session() {
        all.extend(of_focus(tied));
        all.extend(of_logical_facts(tied));
        all.extend(numbered(&base.rules).flat_map(|(id, _)| of_rule(tied, id)));
    } else {
        all.extend(of_sessions(base));
    }
    let mut found = vec![Vec::new(); tied.handlers.len()];
    all.into_iter().for_each(|obstacle| found[base.rules[obstacle.party.rule.0].handler.0].push(obstacle));
    found
}

pub fn of_placement(tied: &Tied, handler: &Handler) -> Option<Obstacle> {
    let mut specs = handler.specs.iter().map(|&spec| &tied.project.cluster.handlers[spec]);
    let limit = specs.find_map(|spec| spec.on.as_ref().or(spec.apart_from.first()))?;
    let deed = "is placed by hand, with `on` or `apart_from`";
    Some(Obstacle::new(handler.rules[0], limit.span, deed, "take that out of cluster.json"))
}

/// Gives all obstacles once, in the order of files and lines.
pub fn add_to<T>(found: Result<T, Vec<Obstacle>>, more: &[Obstacle]) -> Result<T, Vec<Obstacle>> {
    let mut all = match found {
        Ok(found) if more.is_empty() => return Ok(found),
        found => found.err().unwrap_or_default(),
    };
    all.extend_from_slice(more);
    all.sort_by(|Obstacle { party: a, .. }, Obstacle { party: b, .. }| {
        (a.rule, a.span, &a.deed).cmp(&(b.rule, b.span, &b.deed))
    });
    all.dedup_by(|a, b| (a.party.rule, &a.party.deed) == (b.party.rule, &b.party.deed));
    Err(all)
}

fn of_links(tied: &Tied) -> Vec<Obstacle> {
    let Tied { base, ties, .. } = tied;
    let keyed = base.globals.by_name.iter().filter(|(_, global)| global.spec.key.is_some());
    let mut seen: BTreeSet<_> = keyed.filter_map(|(name, _)| ties.bridges.get(&Bridge::State(name.clone()))).collect();
    let mut found = Vec::new();
    for (link, first) in ties.effective() {
        let (result, rewrite, most) = match link.kind {
            TieKind::ByHand if !tied.is_insisted(base.rules[first.rule.0].handler.0) => {
                ("so it may share state that the planner cannot see", "add `shard_by` if that state is kept by key", 1)
            }
            // What happens within one of many sessions is the same in any shard.
            _ if !base.settings.has_one_session() => continue,
            TieKind::Hook => ("and a hook runs in one session", "write what the hook does as a rule with a timer", 1),
            TieKind::Global => ("which all keys share", IN_FACTS, usize::MAX),
            TieKind::ActivationGroup => ("in which a firing cancels the matches of all keys", PER_KEY, usize::MAX),
            TieKind::Session => ("which acts on the matches of all keys", PER_KEY, usize::MAX),
            _ => continue,
        };
        let actors = ties.group(link.actors).iter().take(if seen.insert(&link.actors) { most } else { 0 });
        found.extend(actors.map(|own| Obstacle::new(own.rule, own.span, format!("{}, {result}", own.deed), rewrite)));
    }
    found
}

/// A group's matches fire in their own key's turn only if the driver or each of its rules gives it the focus.
fn of_focus(tied: &Tied) -> Vec<Obstacle> {
    let (base, mut found) = (&tied.base, Vec::new());
    found.extend(waits_for_rounds(base, &tied.ties).map(|party| {
        let rewrite = r#"move the rule to the main group, or set `"session": "per_key"`"#;
        Obstacle::new(party.rule, party.span, format!("{}, which any key can cause", party.deed), rewrite)
    }));
    let is_moved = focused_groups(base).is_none_or(|groups| !groups.is_empty());
    let effects = base.rules.iter().flat_map(|rule| rule.effects.all.keys());
    let modified = effects.filter_map(|effect| match effect {
        Effect::Change { facts, how: How::Modify, .. } => Some(facts),
        _ => None,
    });
    let modified: BTreeSet<Facts> = modified.flat_map(|facts| base.index.matching(&base.types, facts)).collect();
    for (id, rule) in numbered(&base.rules) {
        let mut add = |span, deed: &str| found.push(Obstacle::new(id, span, deed, SALIENCE));
        let is_pushed = |group: &str| base.settings.focus.iter().any(|own| own.text == group);
        match (rule.attribute("auto-focus"), rule.group()) {
            (None, Some(group)) if !is_pushed(&group.value) => {
                add(group.span, &format!("waits until \"{}\" gets the focus, which any key can give it", group.value));
            }
            // Drools gives the focus for a rule of one pattern when a fact comes, but not when it is modified.
            (Some(attribute), _) if matches!(&rule.reads[..], [only] if modified.contains(&only.facts)) => {
                add(
                    attribute.span,
                    "has one pattern and `auto-focus`, so after a `modify` it waits for any key's focus",
                );
            }
            _ => {}
        }
        if let Some(lock) = rule.attribute("lock-on-active").filter(|_| is_moved) {
            add(lock.span, "is locked while its group has the focus, which any key can move");
        }
        for (_, &span) in rule.effects.all.iter().filter(|(effect, _)| matches!(effect, Effect::Focus(_))) {
            add(span, "sets the focus, which releases the waiting matches of all keys");
        }
    }
    found
}

/// Drools begins to compare a class's facts with the first logical one, of whichever key.
fn of_logical_facts(tied: &Tied) -> Vec<Obstacle> {
    let base = &tied.base;
    let mut stated = BTreeSet::new();
    for rule in &base.rules {
        let is_stated = |span| !tied.project.sources.text(span).contains("insertLogical");
        let own = rule.effects.insertions.iter().filter(|(span, _)| !rule.inserts_logically() || is_stated(*span));
        stated.extend(own.map(|(_, facts)| facts.class));
    }
    let is_given = |facts: &Facts| base.streams.given().any(|(_, own)| own.built(&base.types).contains(facts));
    let mixed = |(id, rule): (RuleId, &Rule)| {
        let (span, facts) =
            rule.effects.insertions.iter().filter(|_| rule.inserts_logically()).find(|(span, facts)| {
                tied.project.sources.text(*span).contains("insertLogical")
                    && equality::is_by_value(&base.types, facts.class)
                    && (stated.contains(&facts.class) || is_given(facts))
            })?;
        let what = facts.describe(&base.types);
        let deed =
            format!("inserts {what} logically beside stated ones, which Drools compares once any key has done so");
        Some(Obstacle::new(id, *span, deed, "give the logical facts a class of their own"))
    };
    numbered(&base.rules).filter_map(mixed).collect()
}

fn of_rule(tied: &Tied, id: RuleId) -> Vec<Obstacle> {
    let (types, rule, mut found) = (&tied.base.types, &tied.base.rules[id.0], Vec::new());
    let mut add = |span, deed: &str, rewrite| found.push(Obstacle::new(id, span, deed, rewrite));
    let lineage = tied.lineage(id);
    if lineage.iter().any(|member| matches!(member.item.body, RuleBody::Shorthand { .. })) {
        add(rule.span, "is in the shorthand, which has no keys", "write it in DRL, with joins on the key");
    }
    if let Some(named) = lineage.iter().find_map(|member| member.item.consequences().get(1)) {
        let deed = "has a named consequence, which can fire before all its patterns are joined";
        add(named.span, deed, "write a rule for each consequence");
    }
    for (effect, &span) in &rule.effects.all {
        match effect {
            Effect::Justify if rule.timer().is_some() => {
                let deed = "inserts logically under a timer, and other keys can change when Drools takes that back";
                add(span, deed, "use `insert`, and a rule that deletes the fact");
            }
            Effect::Insert { is_exact: false, .. } => {
                let deed = "inserts an object that may not be new, and so may be one fact for several keys";
                add(span, deed, "make the fact with `new` in the rule, or in a function or class of the project");
            }
            Effect::Insert { facts, .. } if types.unknown_ancestor(facts.class).is_some() => {
                let deed = format!("inserts {}, whose supertypes are unknown", facts.describe(types));
                add(span, &deed, "add the source of that class, or say in data.json what it `extends`");
            }
            _ => {}
        }
    }
    found
}

/// With a session for each event or key: the state that outlasts or spans the sessions.
fn of_sessions(base: &RuleBase) -> impl Iterator<Item = Obstacle> {
    let result =
        if base.settings.per_event { "that state outlasts its sessions" } else { "all its sessions share that" };
    let shared = base.lasting_state().into_iter().filter(|(_, keeper)| *keeper != Keeper::Outside { is_by_key: true });
    shared.map(move |(party, _)| Obstacle::new(party.rule, party.span, format!("{}; {result}", party.deed), IN_FACTS))
}
