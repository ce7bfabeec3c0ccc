//! The ties of a set of rules, and the groups of rules that they join.
//!
//! Rules that do the same thing form a group, and a link ties every rule of one group to every rule of another.
//! So a thousand writers and a thousand readers of one type take one link, not a million ties.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use serde::Serialize;

use crate::analyse::effects::State;
use crate::analyse::rules::{Rule, RuleId, numbered};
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
    PerKey,
    Hook,
    /// Equal facts are one.
    Equality,
}

/// A rule's part in a tie, or in whatever else needs a reason.
#[derive(Clone, Debug)]
pub struct Party {
    pub rule: RuleId,
    pub span: Span,
    /// What the rule does, to follow its name in a sentence.
    pub deed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupId(pub usize);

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
    /// The actors may change any field of the facts.
    pub is_opaque: bool,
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
    pub groups: Vec<Vec<Party>>,
    pub links: Vec<Link>,
    /// Its rules that are tied to those of other bases, by what ties them.
    pub bridges: BTreeMap<Bridge, GroupId>,
}

/// What ties rules of several bases.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bridge {
    State(State),
    /// An entry of the cluster's `handlers`.
    ByHand(usize),
}

impl Party {
    pub fn new(rule: RuleId, span: Span, deed: impl Into<String>) -> Self {
        Self { rule, span, deed: deed.into() }
    }

    /// Where the rule as a whole is meant.
    pub fn whole(rules: &[Rule], rule: RuleId, deed: impl Into<String>) -> Self {
        Self::new(rule, rules[rule.0].span, deed)
    }

    pub fn reason(&self, rules: &[Rule], sources: &Sources) -> String {
        format!("\"{}\" {} ({})", rules[self.rule.0].name, self.deed, sources.place(self.span))
    }
}

impl Tie {
    pub fn reason(&self, rules: &[Rule], sources: &Sources) -> String {
        format!("{}, and {}", self.actor.reason(rules, sources), self.affected.reason(rules, sources))
    }
}

impl Ties {
    pub fn add_group(&mut self, parties: Vec<Party>) -> GroupId {
        self.groups.push(parties);
        GroupId(self.groups.len() - 1)
    }

    /// A group of all the rules.
    pub fn add_everyone(&mut self, rules: &[Rule], deed: &str) -> GroupId {
        self.add_group(numbered(rules).map(|(id, rule)| Party::new(id, rule.span, deed)).collect())
    }

    pub fn link(&mut self, kind: TieKind, actors: GroupId, affected: GroupId) -> &mut Link {
        let index = self.links.len();
        self.links.push(Link { kind, actors, affected, via: None, is_order_sensitive: true, is_opaque: false });
        &mut self.links[index]
    }

    /// Ties each of the parties to all the others.
    pub fn link_all(&mut self, kind: TieKind, parties: Vec<Party>) -> GroupId {
        let members = self.add_group(parties);
        self.link(kind, members, members).actors
    }

    pub fn group(&self, id: GroupId) -> &[Party] {
        &self.groups[id.0]
    }

    /// The links that have rules on both sides, each with its first actor.
    pub fn effective(&self) -> impl Iterator<Item = (&Link, &Party)> {
        let links = self.links.iter().filter(|link| !self.group(link.affected).is_empty());
        links.filter_map(|link| Some((link, self.group(link.actors).first()?)))
    }

    /// Adds the ties of another base, whose rules are numbered from `first_rule` on, and links those that it bridges to.
    pub fn append(&mut self, other: Self, first_rule: usize) {
        let first_group = self.groups.len();
        let renumber = |group: GroupId| GroupId(first_group + group.0);
        let party = |party: Party| Party { rule: RuleId(first_rule + party.rule.0), ..party };
        self.groups.extend(other.groups.into_iter().map(|group| group.into_iter().map(party).collect()));
        let link = |link: Link| Link { actors: renumber(link.actors), affected: renumber(link.affected), ..link };
        self.links.extend(other.links.into_iter().map(link));
        for (bridge, group) in other.bridges {
            let kind = if matches!(bridge, Bridge::State(_)) { TieKind::Global } else { TieKind::ByHand };
            if let Some(before) = self.bridges.insert(bridge, renumber(group)) {
                self.link(kind, before, renumber(group));
            }
        }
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
