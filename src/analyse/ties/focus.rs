//! Agenda groups that the driver pushes in each round: which then need no tie, and which can leave matches waiting.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{GroupId, Party, TieKind, Ties};
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::{Effect, How};
use crate::analyse::rules::{Rule, numbered};
use crate::analyse::types::TypeId;

/// The groups to which rules give the focus; `None` if they or a hook may give it to any.
pub fn focused_groups(base: &RuleBase) -> Option<BTreeSet<&str>> {
    let mut groups = BTreeSet::new();
    for rule in &base.rules {
        if rule.attribute("auto-focus").is_some() {
            groups.insert(rule.group().map_or("MAIN", |group| &group.value));
        }
        for effect in rule.effects.all.keys() {
            match effect {
                Effect::Focus(group) => _ = groups.insert(group.as_deref()?),
                Effect::Anything(how) if !base.globals.is_harmless(how) => return None,
                _ => {}
            }
        }
    }
    base.driver.hooks.iter().all(|hook| !hook.mentions("setFocus")).then_some(groups)
}

/// Where nothing but the driver moves the focus, its groups only order the firings, as salience does.
pub fn settled_groups(base: &RuleBase) -> BTreeSet<String> {
    let is_settled = !base.settings.focus.is_empty() && focused_groups(base).is_some_and(|groups| groups.is_empty());
    base.settings.focus.iter().filter(|_| is_settled).map(|group| group.text.clone()).collect()
}

/// A rule whose result depends on when rounds take place, which any stream and any rule's timer decides.
pub fn waits_for_rounds(base: &RuleBase, ties: &Ties) -> Option<Party> {
    let (rules, focus) = (&base.rules, &base.settings.focus);
    if focus.is_empty() {
        return None;
    }
    let turns: BTreeMap<&str, usize> = focus.iter().map(|group| group.text.as_str()).zip(0..).collect();
    let (taken, last) = (focused_groups(base), focus.len());
    let turn = |rule: &Rule| rule.group().and_then(|group| turns.get(group.value.as_str())).copied().unwrap_or(last);
    let latest_turn = |rule: &Rule| {
        let is_retaken = |group: &str| taken.as_ref().is_none_or(|taken| taken.contains(group));
        if rule.group().is_some_and(|group| is_retaken(&group.value)) { last } else { turn(rule) }
    };
    let notifies = |rule: &Rule| {
        let mut effects = rule.effects.all.keys();
        effects.any(|effect| {
            matches!(effect, Effect::Insert { .. } | Effect::Change { how: How::Modify | How::Delete, .. })
        })
    };
    let (mut latest, mut earliest): (BTreeMap<GroupId, _>, BTreeMap<GroupId, _>) = Default::default();
    for link in ties.links.iter().filter(|link| matches!(link.kind, TieKind::Insert | TieKind::Change)) {
        let actor = *latest.entry(link.actors).or_insert_with(|| {
            let actors = ties.group(link.actors).iter().filter(|party| notifies(&rules[party.rule.0]));
            actors.map(|party| (latest_turn(&rules[party.rule.0]), party)).max_by_key(|&(turn, _)| turn)
        });
        let affected = *earliest
            .entry(link.affected)
            .or_insert_with(|| ties.group(link.affected).iter().map(|party| turn(&rules[party.rule.0])).min());
        if let Some(((_, actor), affected)) = actor.zip(affected).filter(|((late, _), early)| late > early) {
            let group = &focus[affected].text;
            let deed = format!("{}, for a rule of \"{group}\" that then waits for the next round", actor.deed);
            return Some(Party { deed, ..actor.clone() });
        }
    }
    // Drools lets events expire when the firing is over, and the groups have had their turns.
    let may_expire = |class: TypeId| {
        let types = &base.types;
        !base.settings.cloud
            && (types[class].is_jdk() || types.descendants(class).into_iter().any(|class| types.is_event(class)))
    };
    for (id, rule) in numbered(rules).filter(|(_, rule)| turn(rule) < last) {
        let is_logical = rule.inserts_logically();
        if let Some(read) =
            rule.reads.iter().find(|read| (read.can_cancel || is_logical) && may_expire(read.facts.class))
        {
            let what = read.facts.describe(&base.types);
            let deed = format!("is in a focused group, and notices the expiry of {what} only in the next round");
            return Some(Party { rule: id, span: read.span, deed });
        }
    }
    // What a hook writes is followed by a round, but a match that is locked depends on every push.
    numbered(rules).find_map(|(id, rule)| {
        let deed = "is locked while its group has the focus, which every round renews".to_owned();
        Some(Party { rule: id, span: rule.attribute("lock-on-active")?.span, deed })
    })
}
