//! Puts the bases of a project side by side: one numbering of rules and handlers, and the ties between bases.

use std::collections::BTreeMap;

use super::bases::RuleBase;
use super::calendar::Reading;
use super::filter::Filter;
use super::keys::{Keyed, Keys, Obstacle};
use super::recovery::Recovery;
use super::rules::{HandlerId, Rule, RuleId};
use super::streams::{Stream, StreamId, Streams};
use super::ties::{Handler, TieKind, Tied, Ties, handlers};
use super::types::Types;
use crate::diagnostic::Diagnostic;
use crate::project::Project;

/// The whole project. The classes that a rule or a stream mentions are those of its base.
#[derive(Default)]
pub struct Analysis {
    /// Never empty.
    pub bases: Vec<RuleBase>,
    pub streams: Streams,
    /// Base by base.
    pub rules: Vec<Rule>,
    pub handlers: Vec<Handler>,
    pub keys: Keys,
    /// By handler.
    pub recovery: Vec<Recovery>,
    /// Those of the project's files too. Errors come first; each severity is in the order of files and lines.
    pub diagnostics: Vec<Diagnostic>,
    /// Where the first base that reads the local calendar does so.
    pub calendar: Option<Reading>,
    pub(super) ties: Ties,
}

/// All that the steps before this one found of one base.
pub struct Part<'p> {
    pub tied: Tied<'p>,
    pub keys: Keys,
    pub recovery: Vec<Recovery>,
    pub calendar: Option<Reading>,
}

pub fn merge(
    project: &Project,
    parts: Vec<Part>,
    keep: impl Fn(TieKind) -> bool,
    out: &mut Vec<Diagnostic>,
) -> Analysis {
    let (mut all, specs) = (Analysis::default(), &project.cluster.handlers);
    // The verdicts and recoveries are by base, and then by that base's handler.
    let (mut firsts, mut verdicts, mut recoveries) = (vec![None; specs.len()], Vec::new(), Vec::new());
    for Part { tied: Tied { base, ties, firsts: own, .. }, keys, recovery, calendar } in parts {
        let ancestors = |rule: &Rule| rule.ancestors.iter().map(|&id| base.in_project(id)).collect();
        all.rules.extend(base.rules.iter().map(|rule| Rule { ancestors: ancestors(rule), ..rule.clone() }));
        all.ties.append(ties, base.first_rule);
        firsts.iter_mut().zip(own).for_each(|(first, own)| *first = first.or(own.map(|own| base.in_project(own))));
        let obstacle = |own: Obstacle| Obstacle { rule: base.in_project(own.rule), ..own };
        // No family has handlers of two bases, since a session has rules of one.
        let keyed = |own: Keyed| Keyed { family: all.keys.families.len() + own.family, ..own };
        verdicts.push(Vec::from_iter(keys.verdicts.into_iter().map(|own| own.map(keyed).map_err(obstacle))));
        all.keys.families.extend(keys.families);
        recoveries.push(Vec::from_iter(recovery.into_iter().map(|own| Recovery {
            history: own.history.map_err(obstacle),
            inexact: own.inexact.map(obstacle),
            unsaved: own.unsaved.map(obstacle),
        })));
        all.calendar = all.calendar.or(calendar);
        all.bases.push(base);
    }
    all.handlers = handlers::form(&mut all.rules, &all.ties, specs, &firsts, keep);
    let Streams { list, by_name } = &all.bases[0].streams;
    let homes = list.iter().enumerate().map(|(id, stream)| all.bases[stream.base].streams.list[id].clone());
    all.streams = Streams { list: homes.collect(), by_name: by_name.clone() };
    for handler in &all.handlers {
        let parts = Vec::from_iter(all.parts(handler).into_keys());
        let own = parts.iter().map(|&(base, own)| verdicts[base][own.0].clone());
        let mut verdict = own.collect::<Result<Vec<_>, _>>().map(|mut all| all.swap_remove(0));
        let insisted = handler.specs.iter().find_map(|&spec| specs[spec].shard_by.as_ref());
        let is_alone = |&(base, own): &(usize, HandlerId)| must_run_once(&all.bases[base], own);
        if let Some(insisted) = insisted.filter(|_| parts.len() > 1 || parts.iter().any(is_alone)) {
            let deed = "is in a handler that has a hook, an external global or rules of several bases";
            let message = format!("`{}` cannot be sharded: its first rule {deed}", handler.name);
            out.push(Diagnostic::error("shard-by", insisted.span, message));
            verdict = Err(Obstacle::new(handler.rules[0], insisted.span, deed));
        }
        all.keys.verdicts.push(verdict);
        let own = parts.iter().map(|&(base, own)| recoveries[base][own.0].clone());
        all.recovery.push(own.fold(Recovery::default(), Recovery::and));
    }
    all
}

/// Whether not even `shard_by` may make copies of the handler.
fn must_run_once(base: &RuleBase, handler: HandlerId) -> bool {
    let outside = base.globals.by_name.values().filter(|global| global.is_outside).flat_map(|global| &global.users);
    let hooked = base.hooked.filter(|_| !base.settings.per_event);
    outside.map(|&(rule, _)| rule).chain(hooked).any(|rule| base.rules[rule.0].handler == handler)
}

impl Analysis {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn base_of(&self, rule: RuleId) -> &RuleBase {
        &self.bases[self.rules[rule.0].base]
    }

    /// Those in which the class of one of [`Self::streams`] is found.
    pub fn types_of(&self, stream: &Stream) -> &Types {
        &self.bases[stream.base].types
    }

    pub fn keyed(&self, handler: HandlerId) -> Option<&Keyed> {
        self.keys.verdicts[handler.0].as_ref().ok()
    }

    /// The handlers of single bases that a handler is made of, by the index of their base, each with its rules there.
    pub(super) fn parts(&self, handler: &Handler) -> BTreeMap<(usize, HandlerId), Vec<RuleId>> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for &rule in &handler.rules {
            let (base, own) = (self.base_of(rule), rule.0 - self.base_of(rule).first_rule);
            parts.entry((self.rules[rule.0].base, base.rules[own].handler)).or_default().push(RuleId(own));
        }
        parts
    }

    /// The events of a stream that any of these rules could match.
    pub fn filters(&self, rules: impl IntoIterator<Item = RuleId>) -> BTreeMap<StreamId, Filter> {
        let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Rule { streams, filters, .. } in rules.into_iter().map(|rule| &self.rules[rule.0]) {
            for stream in streams {
                let own = filters.get(stream).cloned().unwrap_or_else(Filter::everything);
                parts.entry(*stream).or_default().push(own);
            }
        }
        parts.into_iter().map(|(stream, filters)| (stream, Filter::any(filters))).collect()
    }

    pub fn rule_named(&self, name: &str) -> Option<RuleId> {
        self.rules.iter().position(|rule| rule.name == name).map(RuleId)
    }
}
