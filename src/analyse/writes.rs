//! Ties through facts: a rule that inserts, changes or deletes them is tied to every rule that can match them.

use std::collections::{BTreeMap, BTreeSet};

use super::effects::{Effect, How, State};
use super::facts::{Entry, Facts, ReadIndex};
use super::globals::Globals;
use super::rules::{Rule, RuleId};
use super::ties::{GroupId, Link, Party, TieKind, Ties};
use super::types::{TypeId, Types};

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
pub fn tie(
    ties: &mut Ties,
    rules: &[Rule],
    types: &Types,
    index: &ReadIndex,
    globals: &Globals,
    unfed: &BTreeSet<Facts>,
) {
    let holdings = Holdings::new(rules, types);
    let orphans: Vec<Facts> = index.of_unknown_descent(&Entry::Any).intersection(unfed).cloned().collect();
    let mut linked: Vec<(Write, GroupId, BTreeSet<Facts>)> = Vec::new();
    for (write, parties) in writes(rules, types, globals) {
        let mut matched = if write.is_exact {
            index.matching_exactly(types, &write.facts)
        } else {
            index.matching(types, &write.facts)
        };
        for held in holdings.of(write.facts.class, write.is_deep) {
            matched.extend(index.matching(types, &held));
        }
        // Where the hierarchy is unknown, a class may be a subtype of what is written, or its supertype.
        if write.kind == TieKind::Insert && !write.is_exact && !types.is_value(write.facts.class) {
            matched.extend(index.of_unknown_descent(&write.facts.entry));
        } else if types.unknown_ancestor(write.facts.class).is_some() {
            matched.extend(orphans.iter().filter(|facts| facts.entry.meets(&write.facts.entry)).cloned());
        }
        linked.push((write, ties.add_group(parties), matched));
    }
    let readers = readers(ties, rules, types, linked.iter().flat_map(|(_, _, matched)| matched).collect());
    for (write, actors, matched) in &linked {
        for (affected, can_cancel) in matched.iter().map(|facts| readers[facts]) {
            let is_order_sensitive = can_cancel || write.kind == TieKind::Change;
            ties.links.push(Link {
                kind: write.kind,
                actors: *actors,
                affected,
                via: write.via.clone(),
                is_order_sensitive,
            });
        }
    }
}

/// A group for each wanted read, and whether one more fact can undo a match of one of its rules.
fn readers(
    ties: &mut Ties,
    rules: &[Rule],
    types: &Types,
    wanted: BTreeSet<&Facts>,
) -> BTreeMap<Facts, (GroupId, bool)> {
    let mut groups: BTreeMap<&Facts, (Vec<Party>, bool)> = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        for read in rule.reads.iter().filter(|read| wanted.contains(&read.facts)) {
            let (parties, can_cancel) = groups.entry(&read.facts).or_default();
            parties.push(Party {
                rule: RuleId(index),
                span: read.span,
                deed: format!("reads {}", read.facts.describe(types)),
            });
            *can_cancel |= read.can_cancel;
        }
    }
    groups
        .into_iter()
        .map(|(facts, (parties, can_cancel))| (facts.clone(), (ties.add_group(parties), can_cancel)))
        .collect()
}

fn writes(rules: &[Rule], types: &Types, globals: &Globals) -> BTreeMap<Write, Vec<Party>> {
    let mut writes: BTreeMap<Write, Vec<Party>> = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        for (effect, &span) in &rule.effects.all {
            let mut add = |write: Write, deed: String| {
                writes.entry(write).or_default().push(Party { rule: RuleId(index), span, deed })
            };
            match effect {
                Effect::Insert { facts, is_exact } => {
                    let write = Write {
                        kind: TieKind::Insert,
                        facts: facts.clone(),
                        is_exact: *is_exact,
                        is_deep: false,
                        via: None,
                    };
                    add(write, format!("inserts {}", facts.describe(types)));
                }
                Effect::Change { facts, is_deep, how } if !globals.is_harmless(how) => {
                    let via = if let How::Handed(via) = how { via.clone() } else { None };
                    let write =
                        Write { kind: TieKind::Change, facts: facts.clone(), is_exact: false, is_deep: *is_deep, via };
                    add(write, deed(how, &facts.describe(types)));
                }
                _ => {}
            }
        }
    }
    writes
}

pub fn deed(how: &How, what: &str) -> String {
    match how {
        How::Modify => format!("modifies {what}"),
        How::Delete => format!("deletes {what}"),
        How::Setter => format!("changes {what}"),
        How::UnknownCall(method) => format!("calls `{method}` on {what}, which counts as a change"),
        How::Handed(Some(state)) => format!("hands {what} to `{state}`, which counts as a change"),
        How::Handed(None) => format!("hands {what} to unknown code, which counts as a change"),
        How::Unreadable => format!("has code that was not understood, which counts as a change of {what}"),
    }
}

/// The matched facts that rules put inside other facts, where a later change can reach them.
struct Holdings<'a> {
    types: &'a Types,
    direct: BTreeMap<TypeId, BTreeSet<Facts>>,
}

impl<'a> Holdings<'a> {
    fn new(rules: &[Rule], types: &'a Types) -> Self {
        let mut direct: BTreeMap<TypeId, BTreeSet<Facts>> = BTreeMap::new();
        for effects in rules.iter().map(|rule| &rule.effects).filter(|effects| !effects.stored.is_empty()) {
            for effect in effects.all.keys() {
                if let Effect::Insert { facts, .. } | Effect::Change { facts, .. } = effect {
                    direct.entry(facts.class).or_default().extend(effects.stored.iter().cloned());
                }
            }
        }
        Self { types, direct }
    }

    fn of(&self, class: TypeId, is_deep: bool) -> BTreeSet<Facts> {
        let (mut held, mut pending) = (BTreeSet::new(), Vec::from_iter(is_deep.then_some(class)));
        while let Some(class) = pending.pop() {
            let related = [self.types.ancestors(class), self.types.descendants(class), vec![Types::OBJECT]].concat();
            for facts in related.iter().filter_map(|class| self.direct.get(class)).flatten() {
                pending.extend(held.insert(facts.clone()).then_some(facts.class));
            }
        }
        held.retain(|facts| !self.types.is_immutable(facts.class));
        held
    }
}
