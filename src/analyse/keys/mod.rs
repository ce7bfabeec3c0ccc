//! Keys: whether a handler may run as several shards, each for a range of keys, and if not, what forbids it.
//!
//! Each rule is read as equalities between fields (`joins`), and `solve` finds the keys under which all matches lie
//! within one key. `obstacles` has what no key can mend.

mod families;
mod insisting;
mod joins;
mod lasting;
mod names;
mod obstacles;
mod order;
mod reasons;
mod sessions;
mod slots;
mod solve;
mod supply;
#[cfg(test)]
mod tests;
mod ways;

use std::collections::{BTreeMap, BTreeSet};

use super::rules::RuleId;
use super::streams::StreamId;
use super::ties::{Handler, Party, Tied};
use super::types::Facts;
use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};
pub(super) use joins::Walk;
pub(super) use lasting::Keeper;
pub use names::{common_key, key_name};
pub(super) use sessions::assign_session_keys;
pub use ways::fields_of;

/// The key of the facts of exactly each class: a field, a path such as `place.till`, or several with `, ` between them.
pub type Assignment = BTreeMap<Facts, String>;

#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// By handler. A list of obstacles is never empty.
    pub verdicts: Vec<Result<Keyed, Vec<Obstacle>>>,
    /// By handler.
    pub orders: Vec<Order>,
    pub families: Vec<Family>,
}

#[derive(Clone, Debug, Default)]
pub struct Keyed {
    /// An index into [`Keys::families`].
    pub family: usize,
    pub is_insisted: bool,
    /// Under each of these, every match lies within one key. The best comes first. Other facts may go to any shard.
    ways: Vec<Assignment>,
    /// The same, with a key for one more kind of reference fact.
    with_references: Vec<Assignment>,
}

/// The keys of handlers that agree on them, and so may share their shards' sessions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Family {
    /// `None` for a stream that every shard gets whole. The streams that are absent are dealt out in turn.
    pub fields: BTreeMap<StreamId, Option<String>>,
}

/// What the runtime does, in one engine as in a shard, so that other keys cannot change the order of a handler's matches.
#[derive(Clone, Debug, Default)]
pub enum Order {
    /// Nothing, since the order makes no difference.
    #[default]
    Free,
    /// Drools evaluates its rules even while a pattern has no fact.
    Linked,
    /// Its matches also fire key by key. Where there is no field, each fact is a key of its own.
    ByKey(BTreeMap<Facts, Option<String>>),
}

/// What a rule does that stands in the way.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub party: Party,
    /// What people usually write in its place.
    pub rewrite: &'static str,
}

impl Obstacle {
    pub fn new(rule: RuleId, span: Span, deed: impl Into<String>, rewrite: &'static str) -> Self {
        Self { party: Party::new(rule, span, deed), rewrite }
    }

    pub fn reason(&self, rules: &[super::rules::Rule], sources: &Sources) -> String {
        self.party.reason(rules, sources)
    }
}

pub(super) fn find(tied: &Tied, out: &mut Vec<Diagnostic>) -> Keys {
    let (mut found, mut orders) = (Vec::new(), Vec::new());
    let (changed, is_sensitive) = (supply::changed(tied), order::sensitive_links(tied));
    for (h, (handler, mut obstacles)) in tied.handlers.iter().zip(obstacles::of_handlers(tied)).enumerate() {
        let walks: Vec<Walk> = match tied.base.settings.has_one_session() {
            true => handler.rules.iter().map(|&rule| Walk::of(tied, rule)).collect(),
            false => Vec::new(),
        };
        obstacles.extend(walks.iter().flat_map(|walk| walk.obstacles.clone()));
        let solver = solve::Solver::new(tied, handler, &walks, &changed[h]);
        let solve = |given: &Assignment| {
            let ways = if walks.is_empty() { sessions::ways(tied, given) } else { solver.ways(given) };
            obstacles::add_to(ways, &obstacles)
        };
        let mut ways = solve(&Assignment::new());
        let insisted = insisting::keys(tied, handler, out).map(|(span, given)| {
            let safe = solve(&given);
            ways.iter_mut().for_each(|ways| ways.extend(safe.iter().flatten().take(1).cloned()));
            insisting::check(tied, handler, (span, given), safe, out)
        });
        orders.push(order::of(&solver, is_sensitive[h], ways.as_deref().ok()));
        found.push(match insisted {
            Some(way) => Ok(Keyed { is_insisted: true, ways: vec![way], ..Keyed::default() }),
            None => obstacles::add_to(ways, obstacles::of_placement(tied, handler).as_slice()).map(|ways| Keyed {
                ways: ways::best_first(tied, ways),
                with_references: solver.with_references().flat_map(|ways| ways::best_first(tied, ways)).collect(),
                ..Keyed::default()
            }),
        });
    }
    let families = families::form(tied, &mut found);
    Keys { verdicts: found, orders, families }
}

impl Tied<'_> {
    fn inserted(&self, handler: &Handler) -> BTreeSet<&Facts> {
        handler.rules.iter().flat_map(|rule| self.base.rules[rule.0].effects.inserted()).collect()
    }

    /// Each stream of the handler, with the first rule that reads it.
    fn streams(&self, handler: &Handler) -> BTreeMap<StreamId, RuleId> {
        let rules = handler.rules.iter().rev();
        rules.flat_map(|&rule| self.base.rules[rule.0].streams.iter().map(move |&stream| (stream, rule))).collect()
    }
}
