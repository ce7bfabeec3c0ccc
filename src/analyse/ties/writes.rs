//! Ties through facts: a rule that inserts, changes or deletes them is tied to every rule that can match them.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{GroupId, Party, TieKind, Ties};
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::{Effect, State};
use crate::analyse::globals::Globals;
use crate::analyse::rules::{Rule, effects_of, numbered};
use crate::analyse::types::{Entry, Facts, TypeId, Types};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    kind: TieKind,
    facts: Facts,
    is_exact: bool,
    /// The facts that these hold may change too.
    is_deep: bool,
    via: Option<State>,
}

/// `unfed` are the reads that no stream or insert is known to supply.
pub fn tie(ties: &mut Ties, base: &RuleBase) {
    let RuleBase { rules, types, index, globals, unfed, .. } = base;
    let holdings = holdings(rules);
    let orphans: Vec<Facts> = index.of_unknown_descent(&Entry::Any).intersection(unfed).cloned().collect();
    let mut linked: Vec<(Write, GroupId, BTreeSet<Facts>)> = Vec::new();
    for (write, parties) in writes(rules, types, globals) {
        let mut matched = index.matching_insert(types, &write.facts, write.is_exact);
        if write.is_deep {
            matched
                .extend(held(types, &holdings, write.facts.class).iter().flat_map(|held| index.matching(types, held)));
        }
        // Where the hierarchy is unknown, a class may be a subtype of what is written, or its supertype.
        if write.kind == TieKind::Insert && !write.is_exact && !types.is_value(write.facts.class) {
            matched.extend(index.of_unknown_descent(&write.facts.entry));
        } else if types.unknown_ancestor(write.facts.class).is_some() {
            matched.extend(orphans.iter().filter(|facts| facts.entry.meets(&write.facts.entry)).cloned());
        }
        linked.push((write, ties.add_group(parties), matched));
    }
    let readers = readers(ties, base, linked.iter().flat_map(|(_, _, matched)| matched).collect());
    for (write, actors, matched) in &linked {
        for (affected, can_cancel) in matched.iter().map(|facts| readers[facts]) {
            let link = ties.link(write.kind, *actors, affected);
            (link.via, link.is_order_sensitive) = (write.via.clone(), can_cancel || write.kind == TieKind::Change);
        }
    }
}

/// A group for each wanted read, and whether one more fact can undo a match of one of its rules.
fn readers(ties: &mut Ties, base: &RuleBase, wanted: BTreeSet<&Facts>) -> BTreeMap<Facts, (GroupId, bool)> {
    let mut groups: BTreeMap<&Facts, (Vec<Party>, bool)> = BTreeMap::new();
    for (id, rule) in numbered(&base.rules) {
        for read in rule.reads.iter().filter(|read| wanted.contains(&read.facts)) {
            let (parties, can_cancel) = groups.entry(&read.facts).or_default();
            parties.push(Party::new(id, read.span, format!("reads {}", read.facts.describe(&base.types))));
            *can_cancel |= read.can_cancel;
        }
    }
    let add = |(facts, (parties, can_cancel)): (&Facts, _)| (facts.clone(), (ties.add_group(parties), can_cancel));
    groups.into_iter().map(add).collect()
}

fn writes(rules: &[Rule], types: &Types, globals: &Globals) -> BTreeMap<Write, Vec<Party>> {
    let mut writes: BTreeMap<Write, Vec<Party>> = BTreeMap::new();
    for (rule, effect, span) in effects_of(rules) {
        let (write, deed) = match *effect {
            Effect::Insert { ref facts, is_exact } => {
                let write = Write { kind: TieKind::Insert, facts: facts.clone(), is_exact, is_deep: false, via: None };
                (write, format!("inserts {}", facts.describe(types)))
            }
            Effect::Change { ref facts, is_deep, ref how } if !globals.is_harmless(how) => {
                let write =
                    Write { kind: TieKind::Change, facts: facts.clone(), is_exact: false, is_deep, via: how.via() };
                (write, how.deed(&facts.describe(types)))
            }
            _ => continue,
        };
        writes.entry(write).or_default().push(Party { rule, span, deed });
    }
    writes
}

/// By class, the matched facts that rules put inside facts of that class, where a later change can reach them.
fn holdings(rules: &[Rule]) -> BTreeMap<TypeId, BTreeSet<Facts>> {
    let mut holdings: BTreeMap<TypeId, BTreeSet<Facts>> = BTreeMap::new();
    for (rule, effect, _) in effects_of(rules) {
        if let Effect::Insert { facts, .. } | Effect::Change { facts, .. } = effect {
            holdings.entry(facts.class).or_default().extend(rules[rule.0].effects.stored.iter().cloned());
        }
    }
    holdings
}

/// Those that can change, and that a fact of the class holds at any depth.
fn held(types: &Types, holdings: &BTreeMap<TypeId, BTreeSet<Facts>>, class: TypeId) -> BTreeSet<Facts> {
    let (mut held, mut pending) = (BTreeSet::new(), vec![class]);
    while let Some(class) = pending.pop() {
        for facts in types.family(class).chain([Types::OBJECT]).filter_map(|class| holdings.get(&class)).flatten() {
            pending.extend(held.insert(facts.clone()).then_some(facts.class));
        }
    }
    held.retain(|facts| !types.is_immutable(facts.class));
    held
}
