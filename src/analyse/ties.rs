//! Ties: the reasons why two rules must share a Drools session.
//!
//! Rules that do the same thing form a group, and a link ties every rule of one group to every rule of another.
//! So a thousand writers and a thousand readers of one type take one link, not a million ties.

use petgraph::unionfind::UnionFind;
use serde::Serialize;

use super::effects::State;
use super::rules::{Rule, RuleId};
use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TieKind {
    Insert,
    Change,
    Global,
    ActivationGroup,
    AgendaGroup,
    /// `halt`, or code that may do anything to the session.
    Session,
    SharedJoin,
    ByHand,
    /// The base has a fresh session for each event.
    PerEvent,
    Hook,
    /// Equal facts are one.
    Equality,
}

/// A rule's part in a tie.
#[derive(Clone, Debug)]
pub struct Party {
    pub rule: RuleId,
    pub span: Span,
    /// What the rule does, to follow its name in a sentence.
    pub deed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupId(pub(super) usize);

#[derive(Clone, Debug)]
pub struct Link {
    pub kind: TieKind,
    /// The rules that cause the tie, and those that they affect. Both are one group where the tie is mutual.
    pub actors: GroupId,
    pub affected: GroupId,
    /// The global or class whose code is only assumed to change a fact.
    pub via: Option<State>,
    /// The order in which the actors fire can change the result.
    pub is_order_sensitive: bool,
}

/// Two rules that a link ties directly.
#[derive(Clone, Debug)]
pub struct Tie {
    pub kind: TieKind,
    pub actor: Party,
    pub affected: Party,
}

#[derive(Clone, Debug, Default)]
pub struct Ties {
    pub(super) groups: Vec<Vec<Party>>,
    pub links: Vec<Link>,
}

impl Tie {
    pub fn reason(&self, rules: &[Rule], sources: &Sources) -> String {
        let part =
            |party: &Party| format!("\"{}\" {} ({})", rules[party.rule.0].name, party.deed, sources.place(party.span));
        format!("{}, and {}", part(&self.actor), part(&self.affected))
    }
}

impl Link {
    pub fn new(kind: TieKind, actors: GroupId, affected: GroupId) -> Self {
        Self { kind, actors, affected, via: None, is_order_sensitive: true }
    }
}

impl Ties {
    pub fn add_group(&mut self, parties: Vec<Party>) -> GroupId {
        self.groups.push(parties);
        GroupId(self.groups.len() - 1)
    }

    pub fn group(&self, id: GroupId) -> &[Party] {
        &self.groups[id.0]
    }

    pub fn actors_of(&self, kind: TieKind) -> impl Iterator<Item = &Party> {
        self.links.iter().filter(move |link| link.kind == kind).flat_map(|link| self.group(link.actors))
    }

    /// Adds the ties of rules whose numbers begin at `first_rule`, and tells what their groups are now.
    pub fn append(&mut self, other: &Self, first_rule: usize) -> impl Fn(GroupId) -> GroupId + use<> {
        let first_group = self.groups.len();
        let renumber = move |group: GroupId| GroupId(first_group + group.0);
        let party = |party: &Party| Party { rule: RuleId(first_rule + party.rule.0), ..party.clone() };
        self.groups.extend(other.groups.iter().map(|group| group.iter().map(party).collect()));
        let link =
            |link: &Link| Link { actors: renumber(link.actors), affected: renumber(link.affected), ..link.clone() };
        self.links.extend(other.links.iter().map(link));
        renumber
    }

    /// For each rule, the first rule of its handler, if only the ties that `keep` accepts were there.
    /// `found` is told of each tie that joins two handlers, which gives a tree of ties for each.
    pub fn join(
        &self,
        rule_count: usize,
        keep: impl Fn(&Link, RuleId) -> bool,
        mut found: impl FnMut(TieKind, &Party, &Party),
    ) -> Vec<RuleId> {
        let mut sets = UnionFind::<usize>::new(rule_count);
        let (mut joined_as_affected, mut joined_as_actors) =
            (vec![false; self.groups.len()], vec![false; self.groups.len()]);
        for link in &self.links {
            let mut actors = self.group(link.actors).iter().filter(|party| keep(link, party.rule));
            let affected = self.group(link.affected);
            let (Some(first_actor), Some(first_affected)) = (actors.next(), affected.first()) else { continue };
            let mut tie = |actor: &Party, other: &Party| {
                if sets.union(actor.rule.0, other.rule.0) {
                    found(link.kind, actor, other);
                }
            };
            let whole = !std::mem::replace(&mut joined_as_affected[link.affected.0], true);
            affected.iter().take(if whole { usize::MAX } else { 1 }).for_each(|other| tie(first_actor, other));
            if !std::mem::replace(&mut joined_as_actors[link.actors.0], true) {
                actors.for_each(|actor| tie(actor, first_affected));
            }
        }
        let mut first = vec![None; rule_count];
        (0..rule_count).map(|rule| *first[sets.find_mut(rule)].get_or_insert(RuleId(rule))).collect()
    }

    pub fn leaders(&self, rule_count: usize, keep: impl Fn(&Link, RuleId) -> bool) -> Vec<RuleId> {
        self.join(rule_count, keep, |_, _, _| {})
    }
}
