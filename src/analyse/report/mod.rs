//! What `check` tells: streams, rules, handlers with their ties, and diagnostics.

mod explain;

use std::collections::BTreeMap;

use serde::Serialize;

use super::bases::RuleBase;
use super::merge::Analysis;
use super::recovery::{History, Way};
use super::rules::RuleId;
use super::streams::StreamId;
use super::ties::{Party, Tie, TieKind};
use crate::allocate::{Gain, Problem, gains};
use crate::diagnostic::{Diagnostic, Located};
use crate::project::data::StreamKind;
use crate::source::Sources;

#[derive(Serialize)]
pub struct Report<'a> {
    pub format: u32,
    pub bases: Vec<BaseReport<'a>>,
    pub streams: Vec<StreamReport<'a>>,
    pub rules: Vec<RuleReport<'a>>,
    pub handlers: Vec<HandlerReport<'a>>,
    /// The rules whose ties hold the largest handler together.
    pub knots: Vec<KnotReport<'a>>,
    pub diagnostics: Vec<Located>,
    /// The ties between the two rules that were asked about; empty if they are in different handlers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chain: Option<Vec<TieReport<'a>>>,
}

#[derive(Serialize)]
pub struct BaseReport<'a> {
    pub name: &'a str,
    pub rules: usize,
    pub streams: Vec<&'a str>,
    pub session: &'static str,
    pub mode: &'static str,
    pub equals: &'static str,
    pub focus: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
    pub hooks: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct StreamReport<'a> {
    pub name: &'a str,
    #[serde(rename = "type")]
    pub class: &'a str,
    pub entry_point: Option<&'a str>,
    pub kind: StreamKind,
    pub rate: f64,
}

#[derive(Serialize)]
pub struct RuleReport<'a> {
    pub name: &'a str,
    pub base: &'a str,
    pub file: &'a str,
    pub line: usize,
    pub types: &'a [String],
    pub streams: Vec<&'a str>,
    pub conditions: usize,
    /// By stream, the constant tests that an event must pass to matter to it.
    pub filters: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
pub struct HandlerReport<'a> {
    pub name: &'a str,
    pub rules: Vec<&'a str>,
    pub ties: Vec<TieReport<'a>>,
    /// By stream, the field by which it may be sharded; empty if it needs no key.
    pub key: Option<BTreeMap<&'a str, &'a str>>,
    /// Why it may not: the first reason, and all of them.
    pub unshardable: Option<ObstacleReport<'a>>,
    pub obstacles: Vec<ObstacleReport<'a>>,
    /// What shards would gain, where there are obstacles.
    pub gain: Option<Gain>,
    pub recovery: Way,
    /// How much of the past a replay needs, or else why none is enough.
    pub history: Option<History>,
    pub unbounded: Option<ObstacleReport<'a>>,
}

#[derive(Clone, Serialize)]
pub struct ObstacleReport<'a> {
    pub rule: &'a str,
    pub file: &'a str,
    pub line: usize,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewrite: Option<&'static str>,
}

#[derive(Serialize)]
pub struct TieReport<'a> {
    pub rules: [&'a str; 2],
    pub kind: TieKind,
    pub reason: String,
}

#[derive(Serialize)]
pub struct KnotReport<'a> {
    pub rule: &'a str,
    pub file: &'a str,
    pub line: usize,
    pub deed: String,
    /// The rules in the largest part left, without the ties of this rule and those listed before it.
    pub leaves: usize,
}

impl<'a> BaseReport<'a> {
    fn of(RuleBase { settings, rules, streams, types, driver, .. }: &'a RuleBase) -> Self {
        Self {
            name: &settings.name,
            rules: rules.len(),
            streams: streams.given().map(|(_, stream)| stream.name()).collect(),
            session: settings.sessions(),
            mode: if settings.cloud { "cloud" } else { "stream" },
            equals: if settings.equality { "equality" } else { "identity" },
            focus: settings.focus.iter().map(|group| group.text.as_str()).collect(),
            outputs: driver.outputs.iter().map(|&class| types[class].name.as_str()).collect(),
            hooks: driver.hooks.iter().map(|hook| hook.class.as_str()).collect(),
        }
    }
}

impl Analysis {
    pub fn report<'a>(
        &'a self,
        sources: &'a Sources,
        problem: Option<&Problem>,
        diagnostics: &[Diagnostic],
        why: Option<[RuleId; 2]>,
    ) -> Report<'a> {
        let name = |rule: RuleId| self.rules[rule.0].name.as_str();
        let stream_name = |id: &StreamId| self.streams.list[id.0].name();
        let tie = |tie: &Tie| TieReport {
            rules: [name(tie.actor.rule), name(tie.affected.rule)],
            kind: tie.kind,
            reason: tie.reason(&self.rules, sources),
        };
        let streams = self.streams.list.iter().map(|stream| StreamReport {
            name: stream.name(),
            class: &stream.class_name,
            entry_point: stream.facts.entry.name(),
            kind: stream.spec.kind,
            rate: stream.rate,
        });
        let rules = self.rules.iter().map(|rule| RuleReport {
            name: &rule.name,
            base: &self.bases[rule.base].settings.name,
            file: &sources.file(rule.span.file).path,
            line: sources.line(rule.span),
            types: &rule.own_types,
            streams: rule.streams.iter().map(stream_name).collect(),
            conditions: rule.conditions,
            filters: rule.filters.iter().map(|(id, filter)| (stream_name(id), filter.to_string())).collect(),
        });
        let obstacle = |party: &Party, rewrite| ObstacleReport {
            rule: name(party.rule),
            file: &sources.file(party.span.file).path,
            line: sources.line(party.span),
            reason: party.reason(&self.rules, sources),
            rewrite,
        };
        let gains = problem.map(gains).unwrap_or_default();
        let handlers = self.handlers.iter().enumerate().map(|(h, handler)| {
            let (verdict, recovery) = (self.keys.verdicts[h].as_ref(), &self.recovery[h]);
            let obstacles =
                Vec::from_iter(verdict.err().into_iter().flatten().map(|own| obstacle(&own.party, Some(own.rewrite))));
            HandlerReport {
                name: &handler.name,
                rules: handler.rules.iter().copied().map(name).collect(),
                ties: handler.ties.iter().map(tie).collect(),
                key: verdict.ok().map(|keyed| {
                    let fields = &self.keys.families[keyed.family].fields;
                    let streams = handler.rules.iter().flat_map(|rule| &self.rules[rule.0].streams);
                    streams.filter_map(|id| Some((stream_name(id), fields.get(id)?.as_deref()?))).collect()
                }),
                unshardable: obstacles.first().cloned(),
                obstacles,
                gain: gains.get(h).copied().filter(|_| verdict.is_err()),
                recovery: recovery.way(),
                history: recovery.history.as_ref().ok().copied(),
                unbounded: recovery.history.as_ref().err().map(|party| obstacle(party, None)),
            }
        });
        let largest = self.largest_handler().filter(|handler| handler.rules.len() > 1);
        let knots = largest.into_iter().flat_map(|handler| self.knots(handler)).map(|knot| KnotReport {
            rule: name(knot.party.rule),
            file: &sources.file(knot.party.span.file).path,
            line: sources.line(knot.party.span),
            deed: knot.party.deed,
            leaves: knot.leaves,
        });
        Report {
            format: 1,
            bases: self.bases.iter().map(BaseReport::of).collect(),
            streams: streams.collect(),
            rules: rules.collect(),
            handlers: handlers.collect(),
            knots: knots.collect(),
            diagnostics: diagnostics.iter().map(|diagnostic| diagnostic.locate(sources)).collect(),
            chain: why.map(|[from, to]| self.chain(from, to).iter().flatten().map(tie).collect()),
        }
    }
}
