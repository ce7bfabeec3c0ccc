//! Puts the bases of a project side by side: one numbering of rules and handlers, and the ties between bases.

use std::collections::{BTreeMap, BTreeSet};

use super::bases::RuleBase;
use super::calendar::Reading;
use super::filter::Filter;
use super::keys::{Assignment, Keyed, Keys, Obstacle, Order};
use super::recovery::Recovery;
use super::rules::{HandlerId, Rule, RuleId};
use super::streams::{Stream, StreamId, Streams};
use super::ties::{Handler, Party, TieKind, Tied, Ties, handlers};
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
    let mut orders = Vec::new();
    for Part { tied: Tied { base, ties, firsts: own, .. }, keys, recovery, calendar } in parts {
        let ancestors = |rule: &Rule| rule.ancestors.iter().map(|&id| base.in_project(id)).collect();
        all.rules.extend(base.rules.iter().map(|rule| Rule { ancestors: ancestors(rule), ..rule.clone() }));
        all.ties.append(ties, base.first_rule);
        firsts.iter_mut().zip(own).for_each(|(first, own)| *first = first.or(own.map(|own| base.in_project(own))));
        let party = |own: Party| Party { rule: base.in_project(own.rule), ..own };
        let obstacles =
            |all: Vec<Obstacle>| Vec::from_iter(all.into_iter().map(|own| Obstacle { party: party(own.party), ..own }));
        // No family has handlers of two bases, since a session has rules of one.
        let keyed = |mut own: Keyed| {
            own.family += all.keys.families.len();
            own
        };
        verdicts.push(Vec::from_iter(keys.verdicts.into_iter().map(|own| own.map(keyed).map_err(obstacles))));
        orders.push(keys.orders);
        all.keys.families.extend(keys.families);
        recoveries.push(Vec::from_iter(recovery.into_iter().map(|own| Recovery {
            history: own.history.map_err(party),
            inexact: own.inexact.map(party),
            unsaved: own.unsaved.map(party),
            ..own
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
        let own = |&(base, own): &(usize, HandlerId)| (&verdicts[base][own.0], &orders[base][own.0]);
        let insisted = handler.specs.iter().find_map(|&spec| specs[spec].shard_by.as_ref());
        let (mut verdict, mut order) = (own(&parts[0]).0.clone(), own(&parts[0]).1.clone());
        if let Some(obstacle) = must_run_once(&all, handler, &parts).filter(|_| insisted.is_some() || parts.len() > 1) {
            out.extend(insisted.map(|insisted| {
                let why = obstacle.reason(&all.rules, &project.sources);
                Diagnostic::error("shard-by", insisted.span, format!("`{}` cannot be sharded: {why}", handler.name))
            }));
            let others = parts.iter().filter_map(|part| own(part).0.clone().err()).flatten();
            verdict = Err(others.chain([obstacle]).collect());
            order =
                if parts.iter().all(|part| matches!(own(part).1, Order::Free)) { Order::Free } else { Order::Linked };
        }
        all.keys.verdicts.push(verdict);
        all.keys.orders.push(order);
        let own = parts.iter().map(|&(base, own)| recoveries[base][own.0].clone());
        all.recovery.push(own.fold(Recovery::default(), Recovery::and));
    }
    all
}

/// Why not even `shard_by` may make copies of the handler.
fn must_run_once(all: &Analysis, handler: &Handler, parts: &[(usize, HandlerId)]) -> Option<Obstacle> {
    let (base, first) = (&all.bases[parts[0].0], handler.rules[0]);
    if let Some(&(other, _)) = parts.get(1) {
        let deed = format!("is tied to rules of the base `{}`", all.bases[other].settings.name);
        return Some(Obstacle::new(first, all.rules[first.0].span, deed, "give each base its own state"));
    }
    let hooked =
        base.hooked.filter(|rule| base.settings.has_one_session() && base.rules[rule.0].handler == parts[0].1)?;
    let hook = &base.driver.hooks[0];
    let deed = format!("runs beside the hook `{}`, which must run once", hook.class);
    Some(Obstacle::new(base.in_project(hooked), hook.span, deed, "write what the hook does as a rule with a timer"))
}

impl Analysis {
    /// The simple names of the types that rules insert and that no stream has.
    pub fn derived_types(&self) -> BTreeSet<&str> {
        let inserted =
            self.bases.iter().flat_map(|base| base.inserted().map(|facts| base.types.simple_name(facts.class)));
        let streams: BTreeSet<&str> =
            self.streams.list.iter().map(|stream| super::jdk::simple_name(&stream.class_name)).collect();
        inserted.filter(|name| !streams.contains(name)).collect()
    }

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

    /// The keys of a handler's facts in shards that have these fields by stream; `None` if those would part some match.
    pub fn keys_under(&self, handler: HandlerId, fields: &BTreeMap<String, String>) -> Option<&Assignment> {
        let rules = &self.handlers[handler.0].rules;
        let streams: BTreeSet<&StreamId> = rules.iter().flat_map(|rule| &self.rules[rule.0].streams).collect();
        self.keyed(handler)?.under(self.base_of(rules[0]), streams.iter().copied(), fields)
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
