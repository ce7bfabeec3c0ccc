//! From a project to its handlers: the rules that must share a session, and what may be done with each.
//!
//! The modules are listed in the order of the steps, and each uses only those above it.

// The diagnostics of all steps.
mod findings;
// The classes that the project mentions.
pub mod types;
// The rules, queries, windows and functions of a base, by name.
mod items;
// The streams, and the classes that their events can have.
pub mod streams;
// What a rule's code may do.
pub mod effects;
// Sets of events that constant tests describe.
pub mod filter;
// What each rule reads and does.
mod rules;
// State outside the session, and who uses it.
mod globals;
// What the application does to the session.
mod driver;
// All of the above for each rule base.
mod bases;
// Which events reach each rule.
mod coverage;
// What is known of the fields of inserted facts.
mod insertions;
// Which rules must share a session.
mod ties;
// Which handlers may be sharded, and by which fields.
pub mod keys;
// How a handler's state can be had again.
pub mod recovery;
// Where a base reads the local calendar.
mod calendar;
// All bases side by side.
mod merge;
// What is likely to go wrong when the rules run.
mod warnings;
// The work and memory of each handler, for the allocator.
mod estimate;
// Which fields a record may lack.
pub mod field_reads;
// What `check` tells.
pub mod report;

#[cfg(test)]
mod tests;

pub use bases::RuleBase;
pub use merge::Analysis;
pub use rules::{HandlerId, Rule, RuleId};
pub use streams::streams_named;
pub use ties::{Handler, Party, Tie, TieKind};
pub use types::jdk;

use crate::project::Project;

impl Analysis {
    pub fn of(project: &Project) -> Self {
        Self::with_ties(project, |_| true)
    }

    /// Heeds only the kinds of tie that `keep` accepts. Leaving one out breaks the promise, which tests must show.
    pub fn with_ties(project: &Project, keep: impl Fn(TieKind) -> bool) -> Self {
        let (mut findings, mut parts) = (findings::Findings::new(project), Vec::new());
        let drafts = bases::read(project, &mut findings);
        let spanning = ties::handlers::spanning(&project.cluster.handlers, &drafts);
        for mut draft in drafts {
            coverage::assign(&mut draft);
            keys::assign_session_keys(&mut draft.base, &mut findings.sure);
            let tied = ties::tie(draft, &spanning, &keep, &mut findings);
            let keys = keys::find(&tied, &mut findings.sure);
            let recovery = recovery::find(&tied);
            let calendar = calendar::find(project, &tied.base, &tied.items);
            warnings::of_base(&tied, calendar.as_ref(), &mut findings);
            parts.push(merge::Part { tied, keys, recovery, calendar });
        }
        let mut analysis = merge::merge(project, parts, &keep, &mut findings.sure);
        warnings::of_project(project, &analysis, &mut findings.sure);
        analysis.diagnostics = findings.finish();
        analysis
    }
}
