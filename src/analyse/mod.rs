//! What each rule reads and writes; the ties and handlers that follow; and warnings.
//!
//! Each rule base is analysed on its own, as a [`RuleBase`]. An [`Analysis`] puts them side by side.

mod across;
mod agenda;
mod base;
mod building;
pub mod calendar;
mod classes;
mod coverage;
mod division;
pub mod driver;
pub mod effects;
mod estimate;
mod explain;
pub mod facts;
pub mod field_reads;
mod fields;
pub mod filter;
pub mod globals;
mod handlers;
pub mod jdk;
mod joins;
pub mod keys;
pub mod lifetime;
mod links;
mod merge;
mod problem;
pub mod recovery;
pub mod report;
mod rule_base;
mod rules;
mod self_joins;
mod shorthand;
mod statics;
pub mod streams;
mod subtypes;
#[cfg(test)]
mod tests;
mod throws;
mod ties;
pub mod types;
mod typing;
mod warnings;
mod writes;

use std::collections::{BTreeMap, BTreeSet};

pub use handlers::{Handler, HandlerId};
pub use rule_base::RuleBase;
pub use rules::{Rule, RuleId};
pub use shorthand::streams_named;
pub use ties::{Tie, TieKind};

use crate::diagnostic::Diagnostic;
use crate::project::Project;

/// The whole project. The classes that a rule or a stream mentions are those of its base.
pub struct Analysis {
    /// Never empty.
    pub bases: Vec<RuleBase>,
    pub streams: streams::Streams,
    /// Base by base.
    pub rules: Vec<Rule>,
    pub handlers: Vec<Handler>,
    pub keys: keys::Keys,
    /// By handler.
    pub recovery: Vec<recovery::Recovery>,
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
        let mut findings = across::Findings::new(project);
        let mut drafts = across::read(project, &mut findings);
        let shared = across::Shared::find(project, &mut drafts, &mut findings);
        let bases = drafts.into_iter().map(|draft| draft.finish(project, &shared, &keep, &mut findings)).collect();
        let mut analysis = merge::merge(project, bases, &keep, &mut findings.sure);
        // Without the streams, these would only repeat that they could not be read.
        if !project.data.is_broken {
            coverage::check_streams(project, &analysis, &mut findings.sure);
            findings.sure.extend(recovery::notes(&analysis));
        }
        analysis.diagnostics = findings.finish();
        analysis
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn base_of(&self, rule: RuleId) -> &RuleBase {
        &self.bases[self.rules[rule.0].base]
    }

    /// Those in which the class of one of [`Self::streams`] is found.
    pub fn types_of(&self, stream: &streams::Stream) -> &types::Types {
        &self.bases[stream.base].types
    }

    /// The handlers of single bases that a handler is made of, each with the index of its base.
    fn parts(&self, handler: &Handler) -> BTreeSet<(usize, HandlerId)> {
        let part = |&rule: &RuleId| {
            let base = self.base_of(rule);
            (self.rules[rule.0].base, base.rules[rule.0 - base.first_rule].handler)
        };
        handler.rules.iter().map(part).collect()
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
