//! Ties through facts: a rule that inserts, changes or deletes them is tied to every rule that can match them.

use std::collections::{BTreeMap, BTreeSet};

use super::constants::{Constants, Values};
use super::graph::{GroupId, Party, TieKind, Ties};
use crate::analyse::bases::{ConstantTest, RuleBase};
use crate::analyse::effects::{Effect, State};
use crate::analyse::globals::Globals;
use crate::analyse::items::Items;
use crate::analyse::rules::{Rule, effects_of, numbered};
use crate::analyse::types::{Facts, TypeId, Types};
use crate::source::Sources;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    kind: TieKind,
    facts: Facts,
    is_exact: bool,
    /// The facts that these hold may change too.
    is_deep: bool,
    /// Any of their fields may change.
    is_opaque: bool,
    via: Option<State>,
}

/// Rules by the values of one field. A rule that may have any value is under `None`.
type ByValue<T> = BTreeMap<Option<String>, T>;

/// The rules that read some facts.
#[derive(Default)]
struct Readers<T> {
    all: T,
    /// Empty unless a field tells them apart.
    by_value: ByValue<T>,
    /// One more fact can undo a match of one of them.
    can_cancel: bool,
}

/// Gives the tests by which it has told readers apart.
pub fn tie(ties: &mut Ties, base: &RuleBase, items: &Items, sources: &Sources) -> Vec<ConstantTest> {
    let RuleBase { rules, types, globals, .. } = base;
    let holdings = holdings(rules);
    let reach =
        |(write, parties): (Write, Vec<Party>)| (reached(base, &holdings, &write), ties.add_group(parties), write);
    let linked: Vec<(BTreeSet<Facts>, GroupId, Write)> = writes(rules, types, globals).into_iter().map(reach).collect();
    let wanted: BTreeSet<&Facts> = linked.iter().flat_map(|(matched, ..)| matched).collect();
    let unsteady = unsteady(base, &linked);
    let steady = wanted.iter().copied().filter(|facts| !unsteady.contains(facts)).collect();
    let mut constants = Constants::new(base, items, sources, &steady);
    let readers = readers(ties, base, &wanted, &constants);
    for (matched, actors, write) in &linked {
        let mut by_field: BTreeMap<String, ByValue<GroupId>> = BTreeMap::new();
        for facts in matched {
            let (Readers { all, by_value, can_cancel }, field) =
                (&readers[facts], constants.field(facts).filter(|_| !write.is_deep).cloned());
            let whole = ByValue::from([(None, *actors)]);
            let writers = field.map_or(&whole, |field| {
                by_field.entry(field).or_insert_with_key(|field| split(ties, *actors, write, field, &mut constants))
            });
            for (value, &actors) in writers {
                let alike = [value, &None].into_iter().filter_map(|value| by_value.get(value));
                for &affected in if value.is_some() { alike.collect() } else { vec![all] } {
                    let link = ties.link(write.kind, actors, affected);
                    (link.via, link.is_opaque) = (write.via.clone(), write.is_opaque);
                    link.is_order_sensitive = *can_cancel || write.kind == TieKind::Change;
                }
            }
        }
    }
    constants.tests()
}

/// The reads that can match what is written.
fn reached(base: &RuleBase, holdings: &BTreeMap<TypeId, BTreeSet<Facts>>, write: &Write) -> BTreeSet<Facts> {
    let RuleBase { types, index, unfed, .. } = base;
    let mut matched = index.matching_insert(types, &write.facts, write.is_exact);
    if write.is_deep {
        matched.extend(held(types, holdings, write.facts.class).iter().flat_map(|held| index.matching(types, held)));
    }
    // Where the hierarchy is unknown, a class may be a subtype of what is written, or its supertype.
    if write.kind == TieKind::Insert && !write.is_exact && !types.is_value(write.facts.class) {
        matched.extend(index.of_unknown_descent(&write.facts.entry));
    } else if types.unknown_ancestor(write.facts.class).is_some() {
        matched.extend(index.of_unknown_descent(&write.facts.entry).intersection(unfed).cloned());
    }
    matched
}

/// The reads of facts in which any field may change, or which may stand for an equal logical fact.
fn unsteady(base: &RuleBase, linked: &[(BTreeSet<Facts>, GroupId, Write)]) -> BTreeSet<Facts> {
    let opaque = linked.iter().filter(|(.., write)| write.is_opaque).flat_map(|(matched, ..)| matched).cloned();
    let logical = base.rules.iter().filter(|rule| rule.inserts_logically()).flat_map(|rule| rule.effects.inserted());
    let others: BTreeSet<Facts> = logical.cloned().chain(base.driver.written()).collect();
    others.iter().flat_map(|facts| base.index.matching(&base.types, facts)).chain(opaque).collect()
}

/// The writers by the values that the field has in what they write.
fn split(ties: &mut Ties, actors: GroupId, write: &Write, field: &str, constants: &mut Constants) -> ByValue<GroupId> {
    let mut groups: ByValue<Vec<Party>> = ByValue::new();
    for party in ties.group(actors) {
        let values = match write.kind {
            TieKind::Insert => constants.inserted(party, &write.facts, field),
            _ => constants.matched(party.rule, &write.facts, field),
        };
        labels(values).into_iter().for_each(|value| groups.entry(value).or_default().push(party.clone()));
    }
    groups.into_iter().map(|(value, parties)| (value, ties.add_group(parties))).collect()
}

fn labels(values: Option<Values>) -> Vec<Option<String>> {
    values.filter(|values| !values.is_empty()).map_or(vec![None], |values| values.into_iter().map(Some).collect())
}

fn readers<'a>(
    ties: &mut Ties,
    base: &'a RuleBase,
    wanted: &BTreeSet<&Facts>,
    constants: &Constants,
) -> BTreeMap<&'a Facts, Readers<GroupId>> {
    let mut found: BTreeMap<&Facts, Readers<Vec<Party>>> = BTreeMap::new();
    for (id, rule) in numbered(&base.rules) {
        for read in rule.reads.iter().filter(|read| wanted.contains(&read.facts)) {
            let party = Party::new(id, read.span, format!("reads {}", read.facts.describe(&base.types)));
            let readers = found.entry(&read.facts).or_default();
            let values = constants.field(&read.facts).map(|field| labels(constants.matched(id, &read.facts, field)));
            values
                .into_iter()
                .flatten()
                .for_each(|value| readers.by_value.entry(value).or_default().push(party.clone()));
            readers.all.push(party);
            readers.can_cancel |= read.can_cancel;
        }
    }
    let mut add = |Readers { all, by_value, can_cancel }| Readers {
        all: ties.add_group(all),
        by_value: by_value.into_iter().map(|(value, parties)| (value, ties.add_group(parties))).collect(),
        can_cancel,
    };
    found.into_iter().map(|(facts, readers)| (facts, add(readers))).collect()
}

fn writes(rules: &[Rule], types: &Types, globals: &Globals) -> BTreeMap<Write, Vec<Party>> {
    let mut writes: BTreeMap<Write, Vec<Party>> = BTreeMap::new();
    for (rule, effect, span) in effects_of(rules) {
        let (write, deed) = match *effect {
            Effect::Insert { ref facts, is_exact } => {
                let (is_deep, is_opaque, via) = Default::default();
                let write = Write { kind: TieKind::Insert, facts: facts.clone(), is_exact, is_deep, is_opaque, via };
                (write, format!("inserts {}", facts.describe(types)))
            }
            Effect::Change { ref facts, is_deep, ref how } if !globals.is_harmless(how) => {
                let (is_opaque, via) = (how.is_opaque(), how.via());
                let write =
                    Write { kind: TieKind::Change, facts: facts.clone(), is_exact: false, is_deep, is_opaque, via };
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
