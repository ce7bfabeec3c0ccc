//! Ties: the reasons why two rules must share a Drools session, and the handlers that they form.

mod agenda;
mod constants;
mod driver;
mod focus;
mod globals;
mod graph;
pub mod handlers;
mod joins;
mod self_joins;
mod writes;

use super::bases::{Draft, RuleBase};
use super::findings::Findings;
use super::items::{Items, Scoped};
use super::rules::{RuleId, lineage};
use super::types::Declarations;
use crate::drl::syntax;
use crate::project::Project;
pub use focus::{focused_groups, waits_for_rounds};
pub use graph::{Bridge, GroupId, Link, Party, Tie, TieKind, Ties};
pub use handlers::Handler;

/// A base whose rules are tied into handlers, which are numbered from 0 here.
pub struct Tied<'p> {
    pub project: &'p Project,
    pub base: RuleBase,
    pub items: Items<'p>,
    pub declarations: Declarations<'p>,
    pub ties: Ties,
    pub handlers: Vec<Handler>,
    /// For each entry of the cluster's `handlers`, the first rule that it lists here.
    pub firsts: Vec<Option<RuleId>>,
}

/// `spanning` is from [`handlers::spanning`].
pub fn tie<'p>(draft: Draft<'p>, spanning: &[usize], keep: impl Fn(TieKind) -> bool, out: &mut Findings) -> Tied<'p> {
    let Draft { project, mut base, items, declarations } = draft;
    let (mut ties, specs) = (Ties::default(), &project.cluster.handlers);
    // In a fresh session any rule can fire on any event, if only by its absence.
    if base.settings.per_event {
        let members = ties.add_everyone(&base.rules, "is in a base with a fresh session for each event");
        ties.link(TieKind::PerEvent, members, members).is_order_sensitive = false;
    }
    if base.settings.per_key {
        let members = ties.add_everyone(&base.rules, "is in a base with a session for each key");
        ties.link(TieKind::PerKey, members, members).is_order_sensitive = false;
    }
    base.constants = writes::tie(&mut ties, &base, &items, &project.sources);
    globals::tie(&mut ties, &base.globals);
    agenda::tie(&mut ties, &base);
    let firsts = handlers::tie_by_hand(&mut ties, &base.rules, specs, spanning, out);
    let widened = driver::tie(&mut ties, &base);
    if base.settings.has_one_session() {
        let sensitive = joins::order_sensitive(&ties, base.rules.len());
        joins::tie(&mut ties, &base, &items, &sensitive);
        self_joins::tie(&mut ties, &base, &items, &project.sources, &sensitive);
    }
    widened.into_iter().for_each(|(rule, streams)| base.rules[rule.0].read_whole(streams));
    base.hooked = ties.effective().find(|(link, _)| link.kind == TieKind::Hook).map(|(_, first)| first.rule);
    let handlers = handlers::form(&mut base.rules, &ties, specs, &firsts, keep);
    Tied { project, base, items, declarations, ties, handlers, firsts }
}

impl<'p> Tied<'p> {
    pub fn lineage(&self, rule: RuleId) -> Vec<Scoped<&'p syntax::Rule>> {
        lineage(&self.items, &self.base.rules, rule)
    }

    /// Whether the user insists on shards of the handler.
    pub fn is_insisted(&self, handler: usize) -> bool {
        self.handlers[handler].specs.iter().any(|&spec| self.project.cluster.handlers[spec].shard_by.is_some())
    }

    /// By handler, the actor of the first link of which `result` has something to say, with that after its deed.
    pub fn first_links(&self, result: impl Fn(&Link, usize) -> Option<&'static str>) -> Vec<Option<Party>> {
        let mut found = vec![None; self.handlers.len()];
        for (link, actor) in self.ties.effective() {
            let handler = self.base.rules[actor.rule.0].handler.0;
            if let (None, Some(result)) = (&found[handler], result(link, handler)) {
                found[handler] = Some(Party::new(actor.rule, actor.span, format!("{}, {result}", actor.deed)));
            }
        }
        found
    }
}
