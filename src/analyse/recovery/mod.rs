//! How a handler's state can be had again: by replaying a bounded past, or from a snapshot, which may be inexact.

mod bounded;
mod inexact;
mod lasting;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::lasting::{Keeper, Lasting};
use super::base::Base;
use super::effects::Effect;
use super::facts::{Facts, ReadIndex};
use super::keys::{Inserts, Obstacle};
use super::streams::StreamId;
use super::ties::Link;
use super::{Analysis, RuleBase, TieKind};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::data::StreamKind;
use crate::source::Sources;

/// A new session that is given the standing facts and the last `steps` × `millis` of events ends in the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct History {
    pub steps: usize,
    pub millis: i64,
}

#[derive(Clone, Debug)]
pub struct Recovery {
    /// Or why no past is long enough.
    pub history: Result<History, Obstacle>,
    /// What may differ after a snapshot is restored.
    pub inexact: Option<Obstacle>,
    /// State that no snapshot holds, so that every handover loses it.
    pub unsaved: Option<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Snapshot,
    Replay,
    Inexact,
}

/// That of a handler without state.
impl Default for Recovery {
    fn default() -> Self {
        Self { history: Ok(History { steps: 1, millis: 0 }), inexact: None, unsaved: None }
    }
}

impl Recovery {
    /// Of two handlers in one session.
    pub fn and(self, other: Self) -> Self {
        let longer = |one: History| {
            other.history.map(|two| History { steps: one.steps.max(two.steps), millis: one.millis.max(two.millis) })
        };
        Self {
            history: self.history.and_then(longer),
            inexact: self.inexact.or(other.inexact),
            unsaved: self.unsaved.or(other.unsaved),
        }
    }

    pub fn is_bounded(&self) -> bool {
        self.history.is_ok()
    }

    pub fn way(&self) -> Way {
        match (&self.inexact, self.is_bounded()) {
            (None, _) => Way::Snapshot,
            (Some(_), true) => Way::Replay,
            (Some(_), false) => Way::Inexact,
        }
    }
}

struct Context<'a> {
    analysis: &'a RuleBase,
    base: &'a Base<'a>,
    sources: &'a Sources,
    index: &'a ReadIndex,
    fed_by: BTreeMap<Facts, Vec<StreamId>>,
    inserts: Inserts<'a>,
    /// Those of the facts that rules change which may be `latest` or `reference` facts.
    changed_standing: BTreeSet<&'a Facts>,
}

/// By handler.
pub(super) fn find(analysis: &RuleBase, project: &Project, base: &Base, index: &ReadIndex) -> Vec<Recovery> {
    let (fed_by, inserts) =
        (analysis.streams.by_read(&analysis.types, index), Inserts::new(analysis, base, index, &project.sources));
    let effects = analysis.rules.iter().flat_map(|rule| rule.effects.all.keys());
    let mut changed_standing: BTreeSet<&Facts> = effects
        .filter_map(|effect| if let Effect::Change { facts, .. } = effect { Some(facts) } else { None })
        .collect();
    changed_standing.retain(|facts| {
        let reads = index.matching(&analysis.types, facts);
        let mut streams = reads.iter().filter_map(|read| fed_by.get(read)).flatten();
        streams.any(|stream| analysis.streams.list[stream.0].spec.kind != StreamKind::Events)
    });
    let context = Context { analysis, base, sources: &project.sources, index, fed_by, inserts, changed_standing };
    let is_insisted = |handler: usize| {
        analysis.handlers[handler].specs.iter().any(|&spec| project.cluster.handlers[spec].shard_by.is_some())
    };
    let mut unbounded = context.by_links(|link, handler| match link.kind {
        TieKind::ByHand if !is_insisted(handler) => Some("so it may share state that the planner cannot see"),
        TieKind::AgendaGroup | TieKind::Session if !analysis.settings.per_event => {
            Some("so matches can wait on the agenda for any length of time")
        }
        TieKind::Hook if !analysis.settings.per_event => Some("and what a hook does is not followed"),
        _ => None,
    });
    let mut ordered = inexact::order_sensitive(&context);
    let of_handler = |(h, [held, unsaved]): (usize, [Option<Obstacle>; 2])| {
        let handler = &analysis.handlers[h];
        let bound = || {
            if analysis.settings.per_event { Recovery::default().history } else { bounded::history(&context, handler) }
        };
        let history = held.clone().or(unbounded[h].take()).map_or_else(bound, Err);
        let in_session =
            || handler.rules.iter().find_map(|&rule| inexact::of_rule(&context, rule)).or(ordered[h].take());
        Recovery {
            history,
            inexact: if analysis.settings.per_event { held } else { held.or_else(in_session) },
            unsaved,
        }
    };
    held_outside(analysis).into_iter().enumerate().map(of_handler).collect()
}

/// By handler: the first state that is not in its facts, and the first that nothing keeps.
fn held_outside(analysis: &RuleBase) -> Vec<[Option<Obstacle>; 2]> {
    let mut found = vec![[None, None]; analysis.handlers.len()];
    for Lasting { mut obstacle, keeper } in analysis.lasting_state() {
        obstacle.deed += match keeper {
            Keeper::Snapshot => "; a snapshot holds only copies of its items",
            Keeper::Outside => "; calls since the last snapshot are made again",
            Keeper::Nothing => "; no snapshot holds that state",
        };
        let [held, unsaved] = &mut found[analysis.rules[obstacle.rule.0].handler.0];
        if keeper == Keeper::Nothing {
            unsaved.get_or_insert_with(|| obstacle.clone());
        }
        held.get_or_insert(obstacle);
    }
    found
}

impl Context<'_> {
    /// By handler, the first tie that `result` has something to say of.
    fn by_links(&self, result: impl Fn(&Link, usize) -> Option<&'static str>) -> Vec<Option<Obstacle>> {
        let RuleBase { ties, rules, handlers, .. } = self.analysis;
        let mut found = vec![None; handlers.len()];
        for link in ties.links.iter().filter(|link| !ties.group(link.affected).is_empty()) {
            let Some(actor) = ties.group(link.actors).first() else { continue };
            let handler = rules[actor.rule.0].handler.0;
            if let (None, Some(result)) = (&found[handler], result(link, handler)) {
                let deed = format!("{}, {result}", actor.deed);
                found[handler] = Some(Obstacle { rule: actor.rule, span: actor.span, deed });
            }
        }
        found
    }
}

pub(super) fn notes(analysis: &Analysis) -> Vec<Diagnostic> {
    let note = |recovery: &Recovery| {
        let (inexact, Err(unbounded)) = (recovery.inexact.as_ref()?, &recovery.history) else { return None };
        let name = |obstacle: &Obstacle| &analysis.rules[obstacle.rule.0].name;
        let message = format!("after a failure, detections may differ: rule \"{}\" {}", name(inexact), inexact.deed);
        let help = match unbounded.deed == inexact.deed {
            true => "state that is kept in facts is saved with the session".to_owned(),
            false => {
                format!("a replay cannot stand in for the snapshot, since \"{}\" {}", name(unbounded), unbounded.deed)
            }
        };
        Some(Diagnostic::note("inexact-recovery", inexact.span, message).help(help))
    };
    analysis.recovery.iter().filter_map(note).collect()
}
