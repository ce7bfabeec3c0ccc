//! The facts that a handler's patterns can match: which of them go to one shard only, and which must have a key.

use std::collections::{BTreeMap, BTreeSet};

use super::joins::{Branch, Walk};
use crate::analyse::streams::Stream;
use crate::analyse::ties::{Handler, Party, TieKind, Tied};
use crate::analyse::types::{Facts, Read, equality};
use crate::project::data::StreamKind;

/// The reads of facts that rules change, each with a rule that may change any of their fields, if there is one.
pub type Changed<'a> = BTreeMap<&'a Facts, Option<&'a Party>>;

#[derive(Clone)]
pub struct Supply<'a> {
    tied: &'a Tied<'a>,
    /// The inserts of the handler that each read can match.
    derived: BTreeMap<Facts, BTreeSet<&'a Facts>>,
    /// The reference facts that are not copied to every shard.
    pub references: BTreeSet<&'a Facts>,
    /// The facts of which Drools takes equal ones for one.
    pub merged: BTreeSet<&'a Facts>,
}

/// By handler.
pub fn changed<'a>(Tied { base, ties, handlers, .. }: &'a Tied) -> Vec<Changed<'a>> {
    let (mut found, mut seen) = (vec![Changed::new(); handlers.len()], BTreeSet::new());
    for (link, actor) in ties.effective().filter(|(link, _)| link.kind == TieKind::Change) {
        let store = link.via.as_ref().and_then(|name| base.globals.by_name.get(name));
        let is_opaque = link.is_opaque && store.is_none_or(|global| global.spec.key.is_none());
        let readers = ties.group(link.affected).iter().filter({
            let is_new = seen.insert((link.affected, is_opaque));
            move |_| is_new
        });
        for Party { rule, span, .. } in readers {
            let rule = &base.rules[rule.0];
            for read in rule.reads_at(*span) {
                let known = found[rule.handler.0].entry(&read.facts).or_default();
                *known = known.or(is_opaque.then_some(actor));
            }
        }
    }
    found
}

impl<'a> Supply<'a> {
    pub fn new(tied: &'a Tied<'a>, handler: &Handler, walks: &[Walk], changed: &Changed) -> Self {
        let (base, (derived, references, merged)) = (&tied.base, Default::default());
        let mut supply = Self { tied, derived, references, merged };
        let rules = || handler.rules.iter().map(|rule| &base.rules[rule.0]);
        let logical: BTreeSet<&Facts> =
            rules().filter(|rule| rule.inserts_logically()).flat_map(|rule| rule.effects.inserted()).collect();
        for facts in tied.inserted(handler) {
            let reads = base.index.matching(&base.types, facts);
            let is_output =
                || base.driver.outputs.iter().any(|&output| base.types.family(output).any(|own| own == facts.class));
            if (base.settings.equality || logical.contains(facts)) && (!reads.is_empty() || is_output()) {
                supply.merged.insert(facts);
            }
            reads.into_iter().for_each(|read| _ = supply.derived.entry(read).or_default().insert(facts));
        }
        let streams = tied.streams(handler).into_keys().map(|id| &base.streams.list[id.0]);
        supply.merged.extend(streams.filter(|_| base.settings.equality).map(|stream| &stream.facts));
        supply.merged.retain(|facts| equality::is_by_value(&base.types, facts.class));

        changed.keys().for_each(|read| supply.give_a_key(read));
        let branches = || walks.iter().filter(|walk| walk.is_followed).flat_map(|walk| &walk.branches);
        for branch in
            branches().filter(|branch| branch.patterns.iter().all(|read| !supply.is_keyed(read))).collect::<Vec<_>>()
        {
            let slots = branch.slots();
            let joined = branch.patterns.iter().find(|read| slots.iter().any(|slot| slot.0 == read.span));
            joined.or(branch.patterns.first()).iter().for_each(|read| supply.give_a_key(&read.facts));
        }
        supply.spread_keys(walks);
        supply
    }

    /// The same, but that these reference facts have a key too.
    pub fn with(&self, facts: &'a Facts, walks: &[Walk]) -> Self {
        let mut wider = self.clone();
        wider.references.insert(facts);
        wider.spread_keys(walks);
        wider
    }

    /// No pattern may match both facts that have a key and copies.
    fn spread_keys(&mut self, walks: &[Walk]) {
        let reads = || walks.iter().flat_map(|walk| &self.tied.base.rules[walk.rule.0].reads);
        while let Some(read) =
            reads().find(|read| self.is_keyed(read) && self.of(&read.facts).any(|own| self.is_copied(own)))
        {
            self.give_a_key(&read.facts);
        }
    }

    fn give_a_key(&mut self, read: &Facts) {
        let streams = self.tied.base.streams_feeding(read);
        self.references.extend(streams.filter(|own| own.spec.kind == StreamKind::Reference).map(|own| &own.facts));
    }

    fn is_copied(&self, (facts, stream): (&Facts, Option<&Stream>)) -> bool {
        stream.is_some_and(|stream| stream.spec.kind == StreamKind::Reference) && !self.references.contains(facts)
    }

    fn of(&self, read: &Facts) -> impl Iterator<Item = (&'a Facts, Option<&'a Stream>)> + use<'_, 'a> {
        let derived = self.derived.get(read).into_iter().flatten().map(|&facts| (facts, None));
        self.tied.base.streams_feeding(read).map(|stream| (&stream.facts, Some(stream))).chain(derived)
    }

    /// The facts, each of exactly its class, that a read can match.
    pub fn facts(&self, read: &Facts) -> impl Iterator<Item = &'a Facts> + use<'_, 'a> {
        self.of(read).map(|(facts, _)| facts)
    }

    /// Whether it matches facts that go to one shard only.
    pub fn is_keyed(&self, read: &Read) -> bool {
        self.of(&read.facts).any(|own| !self.is_copied(own))
    }

    /// Those patterns, at any depth.
    pub fn keyed<'b>(&self, branch: &'b Branch<'b>) -> Vec<&'b Read> {
        let own = branch.patterns.iter().copied().filter(|read| self.is_keyed(read));
        own.chain(branch.inner.iter().flat_map(|inner| self.keyed(inner))).collect()
    }

    /// The facts whose key matters: those that are joined, merged or stored by key, and those that such facts come from.
    pub fn joined(&self, walks: &[Walk]) -> BTreeSet<&'a Facts> {
        let mut makers: BTreeMap<&Facts, Vec<&Branch>> = BTreeMap::new();
        let mut pending: Vec<&Facts> = self.merged.iter().copied().collect();
        let supplied = |branch| self.keyed(branch).into_iter().flat_map(|read| self.facts(&read.facts));
        for walk in walks {
            for facts in self.tied.base.rules[walk.rule.0].effects.inserted() {
                makers.entry(facts).or_default().extend(&walk.branches);
            }
            let is_joined = |branch: &&Branch| self.keyed(branch).len() > 1 || walk.stores().next().is_some();
            pending.extend(walk.branches.iter().filter(is_joined).flat_map(supplied));
        }
        let mut joined = BTreeSet::new();
        while let Some(facts) = pending.pop() {
            joined.insert(facts);
            pending.extend(makers.remove(facts).into_iter().flatten().flat_map(supplied));
        }
        joined
    }
}
