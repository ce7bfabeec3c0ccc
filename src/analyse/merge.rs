//! Puts the bases of a project side by side: one numbering of rules and handlers, and the ties between bases.

use std::collections::BTreeMap;

use super::across::Bridge;
use super::keys::{Keyed, Keys, Obstacle};
use super::recovery::Recovery;
use super::streams::Streams;
use super::ties::{Link, Ties};
use super::{Analysis, Handler, Rule, RuleBase, RuleId, TieKind, handlers};
use crate::diagnostic::Diagnostic;
use crate::project::Project;

pub fn merge(
    project: &Project,
    bases: Vec<RuleBase>,
    keep: impl Fn(TieKind) -> bool,
    out: &mut Vec<Diagnostic>,
) -> Analysis {
    let renumbered = bases.iter().flat_map(|base| {
        let ancestors = |rule: &Rule| rule.ancestors.iter().map(|&id| base.in_project(id)).collect();
        base.rules.iter().map(move |rule| Rule { ancestors: ancestors(rule), ..rule.clone() })
    });
    let (mut rules, ties, specs): (Vec<Rule>, _, _) = (renumbered.collect(), ties(&bases), &project.cluster.handlers);
    let first = |spec: usize| bases.iter().find_map(|base| Some(base.in_project(base.firsts[spec]?)));
    let firsts: Vec<Option<RuleId>> = (0..specs.len()).map(first).collect();
    let handlers = handlers::form(&mut rules, &ties, specs, &firsts, keep);
    let homes =
        bases[0].streams.list.iter().enumerate().map(|(id, stream)| bases[stream.base].streams.list[id].clone());
    let streams = Streams { list: homes.collect(), by_name: bases[0].streams.by_name.clone() };
    let (keys, recovery, diagnostics) = Default::default();
    let mut analysis = Analysis { bases, streams, rules, handlers, keys, recovery, diagnostics, ties };
    analysis.keys = keys_of(project, &analysis, out);
    analysis.recovery = analysis.handlers.iter().map(|handler| recovery_of(&analysis, handler)).collect();
    analysis
}

fn ties(bases: &[RuleBase]) -> Ties {
    let (mut ties, mut earlier) = (Ties::default(), BTreeMap::new());
    for base in bases {
        let renumber = ties.append(&base.ties, base.first_rule);
        for (bridge, group) in &base.bridges {
            let kind = if matches!(bridge, Bridge::State(_)) { TieKind::Global } else { TieKind::ByHand };
            let before = earlier.insert(bridge, renumber(*group));
            ties.links.extend(before.map(|before| Link::new(kind, before, renumber(*group))));
        }
    }
    ties
}

fn in_project(base: &RuleBase, obstacle: &Obstacle) -> Obstacle {
    Obstacle { rule: base.in_project(obstacle.rule), ..obstacle.clone() }
}

/// No family has handlers of two bases, since a session has rules of one.
fn keys_of(project: &Project, analysis: &Analysis, out: &mut Vec<Diagnostic>) -> Keys {
    let (mut keys, mut first_families) = (Keys::default(), Vec::new());
    for base in &analysis.bases {
        first_families.push(keys.families.len());
        keys.families.extend(base.keys.families.iter().cloned());
    }
    for handler in &analysis.handlers {
        let parts = analysis.parts(handler);
        let verdict = |&(index, own): &(usize, super::HandlerId)| match &analysis.bases[index].keys.verdicts[own.0] {
            Ok(keyed) => Ok(Keyed { family: first_families[index] + keyed.family, ..keyed.clone() }),
            Err(obstacle) => Err(in_project(&analysis.bases[index], obstacle)),
        };
        let mut verdict = parts.iter().map(verdict).collect::<Result<Vec<_>, _>>().map(|mut all| all.swap_remove(0));
        let insisted = handler.specs.iter().find_map(|&spec| project.cluster.handlers[spec].shard_by.as_ref());
        let is_alone = |&(index, own): &(usize, super::HandlerId)| analysis.bases[index].must_run_once(own);
        if let Some(insisted) = insisted.filter(|_| parts.len() > 1 || parts.iter().any(is_alone)) {
            let deed = "is in a handler that has a hook, an external global or rules of several bases".to_owned();
            let message = format!("`{}` cannot be sharded: its first rule {deed}", handler.name);
            out.push(Diagnostic::error("shard-by", insisted.span, message));
            verdict = Err(Obstacle { rule: handler.rules[0], span: insisted.span, deed });
        }
        keys.verdicts.push(verdict);
    }
    keys
}

fn recovery_of(analysis: &Analysis, handler: &Handler) -> Recovery {
    let parts = analysis.parts(handler).into_iter().map(|(index, own)| {
        let base = &analysis.bases[index];
        let (Recovery { history, inexact, unsaved }, renumber) = (&base.recovery[own.0], |own| in_project(base, own));
        let history = history.as_ref().copied().map_err(renumber);
        Recovery { history, inexact: inexact.as_ref().map(renumber), unsaved: unsaved.as_ref().map(renumber) }
    });
    parts.fold(Recovery::default(), Recovery::and)
}

impl RuleBase {
    /// Whether not even `shard_by` may make copies of the handler.
    fn must_run_once(&self, handler: super::HandlerId) -> bool {
        let outside = self.globals.by_name.values().filter(|global| global.is_outside).flat_map(|global| &global.users);
        let hooked = self.hooked_rule().filter(|_| !self.settings.per_event);
        outside.map(|&(rule, _)| rule).chain(hooked).any(|rule| self.rules[rule.0].handler == handler)
    }
}
