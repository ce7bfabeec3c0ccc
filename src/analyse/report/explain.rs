//! Why rules are together: the chain of ties between two, and what holds the largest handler together.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::analyse::merge::Analysis;
use crate::analyse::rules::RuleId;
use crate::analyse::ties::{GroupId, Handler, Party, Tie, TieKind};

/// Each candidate costs one pass over the ties, so only so many are tried and shown.
const MOST_CANDIDATES: usize = 8;
const MOST_KNOTS: usize = 5;

/// A rule to rewrite, for a smaller handler.
#[derive(Clone, Debug)]
pub struct Knot {
    pub party: Party,
    /// The largest part of the handler that is left without the ties of this rule and of the knots before it.
    pub leaves: usize,
}

impl Analysis {
    /// The shortest chain of ties from one rule to another; `None` if they are in different handlers.
    pub fn chain(&self, from: RuleId, to: RuleId) -> Option<Vec<Tie>> {
        let mut parts: Vec<Vec<(GroupId, &Party)>> = vec![Vec::new(); self.rules.len()];
        for (index, group) in self.ties.groups.iter().enumerate() {
            group.iter().for_each(|party| parts[party.rule.0].push((GroupId(index), party)));
        }
        let mut across: BTreeMap<GroupId, Vec<(GroupId, TieKind, bool)>> = BTreeMap::new();
        for link in &self.ties.links {
            across.entry(link.actors).or_default().push((link.affected, link.kind, true));
            across.entry(link.affected).or_default().push((link.actors, link.kind, false));
        }
        let mut arrival: BTreeMap<RuleId, (RuleId, Tie)> = BTreeMap::new();
        let (mut entered, mut queue) = (BTreeSet::new(), VecDeque::from([from]));
        while let Some(rule) = queue.pop_front() {
            for &(group, own) in &parts[rule.0] {
                for (other, kind, acts) in
                    across.remove(&group).into_iter().flatten().filter(|step| entered.insert(step.0))
                {
                    for party in self.ties.group(other).iter().filter(|party| party.rule != from) {
                        arrival.entry(party.rule).or_insert_with(|| {
                            queue.push_back(party.rule);
                            let (actor, affected) = if acts { (own, party) } else { (party, own) };
                            (rule, Tie { kind, actor: actor.clone(), affected: affected.clone() })
                        });
                    }
                }
            }
        }
        let (mut chain, mut rule) = (Vec::new(), to);
        while rule != from {
            let (previous, tie) = arrival.remove(&rule)?;
            chain.push(tie);
            rule = previous;
        }
        chain.reverse();
        Some(chain)
    }

    pub fn largest_handler(&self) -> Option<&Handler> {
        self.handlers.iter().rev().max_by_key(|handler| handler.rules.len())
    }

    /// The rules whose ties hold a handler together, in the order in which rewriting them helps most.
    pub fn knots(&self, handler: &Handler) -> Vec<Knot> {
        // No rewriting parts the rules of such a base.
        if !self.base_of(handler.rules[0]).settings.has_one_session() {
            return Vec::new();
        }
        let mut candidates = self.busiest_actors(handler);
        let (mut knots, mut untied): (Vec<Knot>, BTreeSet<RuleId>) = Default::default();
        while knots.len() < MOST_KNOTS && knots.last().is_none_or(|knot| knot.leaves > 1) {
            let leaves = |party: &Party| {
                let leaders =
                    self.ties.leaders(self.rules.len(), |_, rule| rule != party.rule && !untied.contains(&rule));
                let mut sizes = vec![0; leaders.len()];
                handler.rules.iter().for_each(|rule| sizes[leaders[rule.0].0] += 1);
                sizes.into_iter().max().unwrap_or(0)
            };
            let Some((leaves, best)) = candidates.iter().enumerate().map(|(index, party)| (leaves(party), index)).min()
            else {
                break;
            };
            let party = candidates.remove(best).clone();
            untied.insert(party.rule);
            knots.push(Knot { party, leaves });
        }
        knots
    }

    /// The handler's rules that affect the most others, each with its deed that affects the most.
    fn busiest_actors(&self, handler: &Handler) -> Vec<&Party> {
        let mut reach_of_group: BTreeMap<GroupId, usize> = BTreeMap::new();
        for link in &self.ties.links {
            *reach_of_group.entry(link.actors).or_default() += self.ties.group(link.affected).len();
        }
        let mut actors: Vec<(usize, &Party)> = Vec::new();
        for (group, reach) in reach_of_group.into_iter().filter(|&(_, reach)| reach > 0) {
            let parties =
                self.ties.group(group).iter().filter(|party| handler.rules.binary_search(&party.rule).is_ok());
            actors.extend(parties.map(|party| (reach, party)));
        }
        actors.sort_by_key(|&(reach, party)| (std::cmp::Reverse(reach), party.rule));
        let mut seen = BTreeSet::new();
        let parties = actors.into_iter().map(|(_, party)| party);
        parties.filter(|party| seen.insert(party.rule)).take(MOST_CANDIDATES).collect()
    }
}
