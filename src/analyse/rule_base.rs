//! The analysis of one rule base, in two steps: reading its rules, and, once all bases are read, tying them.

use std::collections::{BTreeMap, BTreeSet};

use super::across::{Bridge, Findings, Shared};
use super::base::Base;
use super::classes::Classes;
use super::driver::{self, Driver};
use super::facts::{Facts, ReadIndex};
use super::globals::Globals;
use super::lifetime::Lifetimes;
use super::statics::Statics;
use super::streams::{StreamId, Streams};
use super::subtypes::Declarations;
use super::ties::{GroupId, Ties};
use super::types::{ScopeId, Types};
use super::{
    Handler, Rule, RuleId, TieKind, agenda, building, calendar, coverage, division, filter, handlers, joins, keys,
    links, recovery, rules, self_joins, shorthand, subtypes, throws, warnings, writes,
};
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::RuleBody;
use crate::project::{BaseSettings, Project};

/// Rules and handlers are numbered within the base here. Streams have the same numbers in all bases.
pub struct RuleBase {
    pub settings: BaseSettings,
    /// The number that its first rule has in the whole project.
    pub first_rule: usize,
    pub types: Types,
    /// The scope of each DRL package.
    pub packages: BTreeMap<String, ScopeId>,
    pub streams: Streams,
    pub rules: Vec<Rule>,
    pub globals: Globals,
    pub lifetimes: Lifetimes,
    pub driver: Driver,
    /// Where it reads the local calendar, if anywhere.
    pub calendar: Option<calendar::Reading>,
    pub(super) handlers: Vec<Handler>,
    pub(super) keys: keys::Keys,
    pub(super) recovery: Vec<recovery::Recovery>,
    pub(super) ties: Ties,
    /// Its rules that are tied to those of other bases, by what ties them.
    pub(super) bridges: Vec<(Bridge, GroupId)>,
    /// For each entry of the cluster's `handlers`, the first rule that it lists here.
    pub(super) firsts: Vec<Option<RuleId>>,
}

/// A base whose rules have been read.
pub(super) struct Draft<'p> {
    pub analysis: RuleBase,
    base: Base<'p>,
    declarations: Declarations<'p>,
}

impl<'p> Draft<'p> {
    /// With `infers`, what the rules read and nothing supplies is added to the streams.
    pub fn read(
        project: &'p Project,
        settings: &'p BaseSettings,
        (mut classes, mut streams): (Classes, Streams),
        infers: bool,
        findings: &mut Findings,
    ) -> Self {
        classes.limit_supertypes(&mut findings.sure);
        let base = Base::index(project, settings, &mut classes);
        let mut driver = Driver::read(project, settings, &base, &mut classes, findings);
        let mut rules = rules::read_rules(&base, &mut classes.types, &streams, &mut findings.sure);
        let links = links::find(project, &base, &Statics::new(&classes.types, &rules), &rules);
        driver.add_inserts(project, &classes.types, &links, &mut rules);
        if infers {
            streams.infer(project, settings, &mut classes, &rules, &mut findings.sure);
        }
        let declarations = Declarations::new(project, settings, &mut classes);
        subtypes::assign(&declarations, &mut classes, &mut streams, &mut findings.sure);
        let Classes { mut types, packages, .. } = classes;
        let lifetimes = Lifetimes::infer(&base, &mut types, &rules, &project.sources, settings.cloud);
        let globals = Globals::gather(&base, &types, &rules, &links, &project.data, findings);
        let (handlers, keys, recovery, ties, bridges, firsts) = Default::default();
        let analysis = RuleBase {
            settings: settings.clone(),
            first_rule: 0,
            types,
            packages,
            streams,
            rules,
            globals,
            lifetimes,
            driver,
            calendar: None,
            handlers,
            keys,
            recovery,
            ties,
            bridges,
            firsts,
        };
        Self { analysis, base, declarations }
    }

    pub fn finish(
        self,
        project: &Project,
        shared: &Shared,
        keep: impl Fn(TieKind) -> bool,
        findings: &mut Findings,
    ) -> RuleBase {
        let Self { mut analysis, base, declarations } = self;
        let RuleBase { types, rules, streams, globals, .. } = &mut analysis;
        let index = ReadIndex::new(types, rules.iter().flat_map(|rule| &rule.reads).map(|read| &read.facts));
        let mut unfed = coverage::assign(rules, streams, types, &index, globals);
        for facts in analysis.driver.written() {
            index.matching(&analysis.types, &facts).iter().for_each(|read| _ = unfed.remove(read));
        }
        let widened = analysis.tie(project, &base, &index, &unfed, shared, findings);
        let RuleBase { rules, ties, firsts, .. } = &mut analysis;
        analysis.handlers = handlers::form(rules, ties, &project.cluster.handlers, firsts, keep);
        // Under equality even an event that matches nothing can keep another out.
        if !analysis.settings.equality && !analysis.settings.per_event {
            filter::assign(&mut analysis, &base, &index, &project.sources);
        }
        widened.into_iter().for_each(|(rule, streams)| analysis.rules[rule.0].read_whole(streams));
        keys::assign(&mut analysis, project, &base, &index, &mut findings.sure);
        analysis.recovery = recovery::find(&analysis, project, &base, &index);
        analysis.calendar = calendar::find(&analysis, project, &base);
        // Without the streams, most of these would only repeat that they could not be read.
        if !project.data.is_broken {
            analysis.check(project, &base, &index, &unfed, &mut findings.sure);
            building::check(&analysis, project, &declarations, &mut findings.sure);
            throws::check(&analysis, project, &base, &declarations, &mut findings.sure);
            driver::check(&analysis, &base, findings);
            driver::kmodule::check(project, &analysis, &base, &mut findings.sure);
        }
        analysis
    }
}

impl RuleBase {
    /// Gives the streams that some rules must get whole, whether or not they read them.
    fn tie(
        &mut self,
        project: &Project,
        base: &Base,
        index: &ReadIndex,
        unfed: &BTreeSet<Facts>,
        shared: &Shared,
        findings: &mut Findings,
    ) -> Vec<(RuleId, Vec<StreamId>)> {
        let (mut ties, mut bridges) = (Ties::default(), Vec::new());
        if self.settings.per_event {
            driver::tie_all(&mut ties, &self.rules);
        }
        writes::tie(&mut ties, &self.rules, &self.types, index, &self.globals, unfed);
        self.globals.tie(&mut ties, &mut bridges);
        let settled = driver::settled_groups(self);
        agenda::tie(&mut ties, &self.rules, &self.globals, &settled);
        let specs = &project.cluster.handlers;
        self.firsts = handlers::tie_by_hand(&mut ties, &self.rules, specs, shared, &mut bridges, findings);
        let widened = driver::tie(&mut ties, self);
        if !self.settings.per_event {
            let sensitive = joins::order_sensitive(&ties, self.rules.len());
            joins::tie(&mut ties, base, &self.rules, &self.streams, &sensitive);
            let (rules, types, sources) = (&self.rules, &self.types, &project.sources);
            self_joins::tie(&mut ties, &self_joins::Context { base, rules, types, index, sources }, &sensitive);
        }
        (self.ties, self.bridges) = (ties, bridges);
        widened
    }

    fn check(
        &self,
        project: &Project,
        base: &Base,
        index: &ReadIndex,
        unfed: &BTreeSet<Facts>,
        out: &mut Vec<Diagnostic>,
    ) {
        for (rule, written) in self.rules.iter().zip(&base.rules) {
            if let RuleBody::Shorthand { comparisons, .. } = &written.item.body {
                shorthand::check(&rule.name, comparisons, &self.streams, &self.types, out);
            }
        }
        coverage::check_rules(project, self, unfed, out);
        coverage::check_inserts(project, &self.rules, &self.types, out);
        out.extend(warnings::find(self, base, index));
        out.extend(calendar::check(self.calendar.as_ref(), project));
        division::check(base, &self.types, &project.sources, out);
        out.extend(self.suggest_roles());
    }

    /// The number that one of its rules has in the whole project.
    pub fn in_project(&self, rule: RuleId) -> RuleId {
        RuleId(self.first_rule + rule.0)
    }

    /// The rule in whose session the base's hooks run, if it has any.
    pub fn hooked_rule(&self) -> Option<RuleId> {
        Some(self.ties.actors_of(TieKind::Hook).next()?.rule)
    }

    /// The rule's ancestors, eldest first, and then the rule.
    pub(super) fn lineage(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        self.rules[rule.0].ancestors.iter().rev().copied().chain([rule])
    }
}
