//! What each rule reads and writes; the ties and handlers that follow; and warnings.

mod agenda;
mod base;
mod classes;
mod coverage;
pub mod effects;
mod estimate;
mod explain;
pub mod facts;
mod fields;
pub mod filter;
pub mod globals;
mod handlers;
pub mod jdk;
mod joins;
pub mod keys;
pub mod lifetime;
mod problem;
pub mod report;
mod rules;
mod self_joins;
mod shorthand;
pub mod streams;
#[cfg(test)]
mod tests;
mod ties;
pub mod types;
mod warnings;
mod writes;

use std::collections::BTreeMap;

pub use handlers::{Handler, HandlerId};
pub use rules::{Rule, RuleId};
pub use shorthand::streams_named;
pub use ties::{Tie, TieKind};

use crate::diagnostic::Diagnostic;
use crate::drl::syntax::RuleBody;
use crate::project::Project;

pub struct Analysis {
    pub types: types::Types,
    /// The scope of each DRL package.
    pub packages: BTreeMap<String, types::ScopeId>,
    pub streams: streams::Streams,
    pub rules: Vec<Rule>,
    pub globals: globals::Globals,
    pub lifetimes: lifetime::Lifetimes,
    pub handlers: Vec<Handler>,
    pub keys: keys::Keys,
    /// Those of the project's files too. Errors come first; each severity is in the order of files and lines.
    pub diagnostics: Vec<Diagnostic>,
    ties: ties::Ties,
}

impl Analysis {
    pub fn of(project: &Project) -> Self {
        Self::with_ties(project, |_| true)
    }

    /// Heeds only the kinds of tie that `keep` accepts. Leaving one out breaks the promise, which tests must show.
    pub fn with_ties(project: &Project, keep: impl Fn(TieKind) -> bool) -> Self {
        let mut diagnostics = project.diagnostics.clone();
        let out = &mut diagnostics;
        let mut classes = classes::Classes::read(project);
        let mut streams = streams::Streams::read(project, &mut classes, out);
        let base = base::Base::index(project, &mut classes);
        let mut rules = rules::read_rules(&base, &mut classes.types, &streams, out);
        if project.data.streams.is_empty() {
            streams.infer(project, &mut classes, &rules, out);
        }
        let classes::Classes { mut types, packages, .. } = classes;
        let lifetimes = lifetime::Lifetimes::infer(&base, &mut types, &rules, &project.sources);
        let globals = globals::Globals::gather(&base, &types, &rules, &project.data, out);
        let index = facts::ReadIndex::new(&types, rules.iter().flat_map(|rule| &rule.reads).map(|read| &read.facts));
        let unfed = coverage::assign(&mut rules, &streams, &types, &index, &globals);

        let mut ties = ties::Ties::default();
        writes::tie(&mut ties, &rules, &types, &index, &globals, &unfed);
        globals.tie(&mut ties);
        agenda::tie(&mut ties, &rules, &globals);
        let firsts = handlers::tie_by_hand(&mut ties, &rules, &project.cluster.handlers, out);
        let sensitive = joins::order_sensitive(&ties, rules.len());
        joins::tie(&mut ties, &base, &rules, &streams, &sensitive);
        let context =
            self_joins::Context { base: &base, rules: &rules, types: &types, index: &index, sources: &project.sources };
        self_joins::tie(&mut ties, &context, &sensitive);
        let handlers = handlers::form(&mut rules, &ties, &project.cluster.handlers, &firsts, keep);

        let keys = keys::Keys::default();
        let mut analysis =
            Self { types, packages, streams, rules, globals, lifetimes, handlers, keys, diagnostics, ties };
        filter::assign(&mut analysis, &base, &index, &project.sources);
        keys::assign(&mut analysis, project, &base, &index);
        // Without the streams, most of these would only repeat that they could not be read.
        if !project.data.is_broken {
            analysis.check(project, &base, &index, &unfed);
        }
        analysis.diagnostics.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
        analysis
    }

    fn check(
        &mut self,
        project: &Project,
        base: &base::Base,
        index: &facts::ReadIndex,
        unfed: &std::collections::BTreeSet<facts::Facts>,
    ) {
        let mut out = std::mem::take(&mut self.diagnostics);
        for (rule, written) in self.rules.iter().zip(&base.rules) {
            if let RuleBody::Shorthand { comparisons, .. } = &written.item.body {
                shorthand::check(&rule.name, comparisons, &self.streams, &self.types, &mut out);
            }
        }
        coverage::check_rules(project, &self.rules, &self.streams, &self.types, unfed, &mut out);
        coverage::check_streams(project, &self.rules, &self.streams, &self.types, &mut out);
        coverage::check_inserts(project, &self.rules, &self.types, &mut out);
        out.extend(warnings::find(self, base, index));
        out.extend(self.suggest_roles());
        self.diagnostics = out;
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The rule's ancestors, eldest first, and then the rule.
    fn lineage(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        self.rules[rule.0].ancestors.iter().rev().copied().chain([rule])
    }

    /// The events of a stream that any of these rules could match.
    pub fn filters(&self, rules: impl IntoIterator<Item = RuleId>) -> BTreeMap<streams::StreamId, filter::Filter> {
        let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Rule { streams, filters, .. } in rules.into_iter().map(|rule| &self.rules[rule.0]) {
            for stream in streams {
                let own = filters.get(stream).cloned().unwrap_or_else(filter::Filter::everything);
                parts.entry(*stream).or_default().push(own);
            }
        }
        parts.into_iter().map(|(stream, filters)| (stream, filter::Filter::any(filters))).collect()
    }

    pub fn rule_named(&self, name: &str) -> Option<RuleId> {
        self.rules.iter().position(|rule| rule.name == name).map(RuleId)
    }
}
